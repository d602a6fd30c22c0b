from argparse import Namespace

from api.cli.tree import Commands


def register(commands: Commands) -> None:
    commands.add("rebuild", "Drop the projections, and build them again from the events", _rebuild, json=True)
    commands.add("migrate", "Create the database's tables, or bring them up to this release", _migrate)
    worker = commands.add("worker", "Run background work, without the API", _work)
    worker.add_argument("--once", action="store_true", help="run what is due, then stop")


def _rebuild(options: Namespace) -> None:
    from api.cli.running import operator_call, say, say_json

    with operator_call() as call:
        events = call.ledger.rebuild()
    if options.json:
        say_json({"events": events})
    else:
        say(f"Rebuilt the projections from {events:,} events.")


def _migrate(_: Namespace) -> None:
    from api.cli.running import operator_call, say

    with operator_call() as call:
        say(f"Ledger {call.ledger.store.ledger_id} is up to date.")


def _work(options: Namespace) -> None:
    import signal
    from threading import Event

    from api.cli.running import note, operator_call
    from api.key_and_journal import in_service
    from api.monitoring import monitored
    from application.jobs.worker import Worker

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
