from argparse import ArgumentTypeError, Namespace

from api.cli.tree import Commands


def register(commands: Commands) -> None:
    serve = commands.add("serve", "Serve the API", _serve)
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=_port, help="8000 by default; 0 takes a free one")
    serve.add_argument("--demo", action="store_true", help="load the example, and print how to sign in")
    serve.add_argument(
        "--no-worker", action="store_true", help="leave background work to `caseledger worker`"
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


def _serve(options: Namespace) -> None:
    from api.cli.running import note, operator_call, say
    from api.key_and_journal import in_service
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
