"""Running the server and the worker, and looking after their database."""

import signal
from argparse import ArgumentTypeError, Namespace
from threading import Event

from api.cli.arguments import Parsers, runs
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from api.key_and_journal import in_service
from api.monitoring import monitored
from application.jobs import Worker


def register(parsers: Parsers) -> None:
    serve = runs(parsers["serve"], _serve)
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=_port, help="8000 by default; 0 takes a free one")
    serve.add_argument("--demo", action="store_true", help="load the example, and print how to sign in")
    serve.add_argument(
        "--no-worker", action="store_true", help="leave background work to `caseledger worker`"
    )

    runs(parsers["rebuild"], _rebuild, json=True)
    runs(parsers["migrate"], _migrate)
    worker = runs(parsers["worker"], _work)
    worker.add_argument("--once", action="store_true", help="run what is due, then stop")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


def _serve(options: Namespace) -> None:
    # The web framework is slow to import, and the other commands do without it.
    from api.server import address_of, listen, serve

    with (
        listen(options.host, options.port, or_any=options.demo) as socket,
        operator_call() as call,
        in_service(call.ledger),
    ):
        address = address_of(socket)
        if options.demo:
            from api.demo.loading import load_demo

            greeting = load_demo(call, address)
            serve(call.ledger, socket, not options.no_worker, lambda: say(greeting))
        else:
            serve(call.ledger, socket, not options.no_worker, lambda: note(f"Serving on {address}"))


def _rebuild(options: Namespace) -> None:
    with operator_call() as call:
        events = call.ledger.rebuild()
    if options.json:
        say_json({"events": events})
    else:
        say(f"Rebuilt the projections from {events:,} events.")


def _migrate(_: Namespace) -> None:
    with operator_call() as call:
        say(f"Ledger {call.ledger.store.ledger_id} is up to date.")


def _work(options: Namespace) -> None:
    with operator_call() as call, in_service(call.ledger):
        worker = Worker(call.ledger)
        if options.once:
            worker.schedule_recurring()
            note(f"Ran {worker.drain()} jobs.")
            return
        stopping = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        with monitored(call.ledger, worker.is_alive):
            worker.start()
            note("The worker is running.")
            stopping.wait()
            worker.stop()
