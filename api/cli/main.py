"""Exit 0 is success, 1 a refusal or a failed check, and 2 a wrong call."""

import argparse
import io
import sys
from collections.abc import Sequence

from api.cli.tree import Commands
from api.version import version
from application.discovery import modules


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="caseledger",
        description="An append-only ledger of customer complaints.",
        epilog="CASELEDGER_HOME (./.caseledger) holds the SQLite ledger. "
        "CASELEDGER_DATABASE_URL selects PostgreSQL.",
    )
    parser.add_argument("--version", action="version", version=f"caseledger {version()}")
    commands = Commands(parser)
    for module in modules("api.cli.commands"):
        module.register(commands)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)

    from api.cli.running import run

    return run(options)
