"""The tree of commands, and the argument types that they share. Kept light, so that --help is quick."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import datetime

Run = Callable[[Namespace], int | None]
"""Returns the exit status, or None for success."""


class Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        self._groups: dict[str, Commands] = {}

    def add(self, name: str, summary: str, run: Run, *, json: bool = False) -> ArgumentParser:
        parser = self._subparsers.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        if json:
            parser.add_argument("--json", action="store_true", help="print one JSON document")
        return parser

    def group(self, name: str, summary: str) -> "Commands":
        if name not in self._groups:
            self._groups[name] = Commands(
                self._subparsers.add_parser(name, help=summary, description=summary)
            )
        return self._groups[name]


def as_of(text: str) -> datetime:
    from api.parsing import parse_as_of

    try:
        return parse_as_of(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} {error}") from None


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, metavar="NAME", help="for text that is not Unicode (default: detected)"
    )


def _encoding(text: str) -> str:
    from application.intake.ports import parse_encoding

    try:
        return parse_encoding(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def zone(text: str) -> str:
    from domain.moments import parse_zone

    try:
        return parse_zone(text).key
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def known_at(text: str) -> int | datetime:
    from api.parsing import parse_known_at

    try:
        return parse_known_at(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} {error}") from None
