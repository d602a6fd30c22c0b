from argparse import Namespace

from api.cli.tree import Commands, as_of, known_at


def register(commands: Commands) -> None:
    health = commands.add("health", "Score each account, the most urgent first", _report)
    health.add_argument("--as-of", type=as_of, metavar="TIME", help="the day of the report (default: now)")
    health.add_argument("--known-at", type=known_at, metavar="X", help="a ledger position or a recorded time")
    form = health.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON document")
    form.add_argument("--format", choices=["markdown", "csv", "json"], help="markdown by default")


def _report(options: Namespace) -> None:
    import sys
    from dataclasses import replace

    from adapters.reports.health import health_csv, health_markdown
    from api.cli.running import operator_call, say, say_json
    from application.health.health import report_health

    with operator_call() as call:
        report = report_health(replace(call, known_at=options.known_at), options.as_of)
    if options.json or options.format == "json":
        say_json(report)
    elif options.format != "csv":
        say(health_markdown(report).rstrip())
    elif sys.stdout.isatty():
        say(health_csv(report).decode("utf-8-sig").replace("\r\n", "\n").rstrip())
    else:
        sys.stdout.buffer.write(health_csv(report))
        sys.stdout.buffer.flush()
