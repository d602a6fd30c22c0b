from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from api.cli.tree import Commands, add_encoding, zone


def register(commands: Commands) -> None:
    load = commands.add(
        "import", "Load an export. It is safe to repeat, and notifies nobody", _load, json=True
    )
    load.add_argument("kind", choices=["tickets", "accounts", "transactions", "messages", "grants"])
    load.add_argument(
        "file", type=Path, metavar="FILE", help="a table; for messages also mail or a chat export"
    )
    load.add_argument("--account", type=_name, metavar="NAME", help="for records that name no account")
    load.add_argument("--dry-run", action="store_true", help="show what would happen, and store nothing")
    _add_reading_flags(load)

    read = commands.add("read", "Show what is read from a file, and store nothing", _read, json=True)
    read.add_argument("file", type=Path, metavar="FILE")
    _add_reading_flags(read)

    contracts = commands.group("contract", "Work with contracts")
    extract = contracts.add("extract", "Propose terms, each with its page and quotation", _extract, json=True)
    extract.add_argument("file", type=Path, metavar="FILE", help="PDF, DOCX or text")
    add_encoding(extract)


def _add_reading_flags(parser: ArgumentParser) -> None:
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


def _load(options: Namespace) -> int:
    from api.cli.importing import load

    return load(options)


def _read(options: Namespace) -> int:
    from api.cli.previews import read

    return read(options)


def _extract(options: Namespace) -> None:
    from api.cli.previews import extract

    extract(options)


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("is blank")
    return text


def _unit(text: str) -> str:
    from domain.money import parse_unit

    try:
        return parse_unit(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r}: {error}") from None


def _mapping(text: str) -> tuple[str, str]:
    from api.parsing import parse_mapping

    try:
        return parse_mapping(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
