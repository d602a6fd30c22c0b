"""How a command is declared, and the arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from datetime import datetime

from api.parsing import parse_as_of, parse_known_at, parse_mapping
from application.readers.ports import ReadOptions, parse_encoding
from domain.moments import parse_zone
from domain.money import parse_unit

Parsers = Mapping[str, ArgumentParser]
"""One for each command that `main.COMMANDS` lists."""
Run = Callable[[Namespace], int | None]
"""Returns the exit status, or None for success."""


def runs(parser: ArgumentParser, run: Run, *, json: bool = False) -> ArgumentParser:
    parser.set_defaults(run=run)
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON document")
    return parser


class Commands:
    """The commands below one such as `caseledger token`."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(self, name: str, summary: str, run: Run, *, json: bool = False) -> ArgumentParser:
        return runs(self._subparsers.add_parser(name, help=summary, description=summary), run, json=json)


def add_reading_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--unit", type=_unit, metavar="U", help="for amounts that name none, such as USD")
    parser.add_argument(
        "--timezone",
        type=zone,
        metavar="TZ",
        help="for times with no zone (default: the contract's, else UTC)",
    )
    parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for dates such as 03/04/2026")
    add_encoding(parser)
    parser.add_argument(
        "--map",
        type=_mapping,
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="names the column that holds a field; may be repeated",
    )


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(
        options.unit, options.timezone, options.date_order, dict(options.map), encoding=options.encoding
    )


def as_of(text: str) -> datetime:
    try:
        return parse_as_of(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} {error}") from None


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, metavar="NAME", help="for text that is not Unicode (default: detected)"
    )


def _encoding(text: str) -> str:
    try:
        return parse_encoding(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def zone(text: str) -> str:
    try:
        return parse_zone(text).key
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def known_at(text: str) -> int | datetime:
    try:
        return parse_known_at(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} {error}") from None


def _unit(text: str) -> str:
    try:
        return parse_unit(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r}: {error}") from None


def _mapping(text: str) -> tuple[str, str]:
    try:
        return parse_mapping(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
