"""Measuring a text reader on labelled messages. It opens no ledger."""

import pkgutil
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from adapters.reports.markdown import table
from adapters.signals.labelled import read_labelled
from adapters.signals.reader import SignalReader
from adapters.signals.scoring import Score, Tally, score
from api.cli.arguments import Parsers, add_encoding, runs
from api.cli.running import say, say_json
from api.composition import language_model
from api.settings import Settings
from application.language_model.reader import ReaderWithModel
from application.readers.ports import TextReader, UnreadableFile
from domain.refusals import InvalidInput

READERS: dict[str, Callable[[], TextReader]] = {
    "default": SignalReader,
    "llm": lambda: ReaderWithModel(SignalReader(), language_model(Settings())()),
}


def register(parsers: Parsers) -> None:
    parser = runs(parsers["score"], _score, json=True)
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table with the columns text and expected, and optionally party, language and unsure",
    )
    parser.add_argument(
        "--reader",
        default="default",
        metavar="NAME",
        help=f"{', '.join(READERS)}, or MODULE:CLASS for a reader of your own (default: default)",
    )
    parser.add_argument("--mistakes", action="store_true", help="also list each wrong and missed signal")
    add_encoding(parser)


def _score(options: Namespace) -> None:
    reader = _reader(options.reader)
    with options.file.open("rb") as file:
        try:
            messages = read_labelled(file, options.encoding)
        except UnreadableFile as error:
            raise UnreadableFile(error.reason, options.file.name) from None
    result = score(reader, messages)
    if options.json:
        say_json(result.model_dump(exclude=None if options.mistakes else {"mistakes"}))
        return
    say(_summary(result))
    for mistake in result.mistakes if options.mistakes else ():
        say(f'Row {mistake.row}, {mistake.outcome} {mistake.kind}: "{" ".join(mistake.quote.split())}"')


def _reader(name: str) -> TextReader:
    if name in READERS:
        return READERS[name]()
    if ":" not in name:
        raise InvalidInput(f"{name!r} is not one of {', '.join(READERS)}, or MODULE:CLASS", "--reader")
    try:
        reader: TextReader = pkgutil.resolve_name(name)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InvalidInput(f"{name} could not be loaded: {error}", "--reader") from None
    if not hasattr(reader, "read"):
        raise InvalidInput(f"{name} has no method read(text, party)", "--reader")
    return reader


def _summary(result: Score) -> str:
    groups: list[tuple[str, Tally]] = [
        ("All", result.overall),
        *result.languages.items(),
        *result.kinds.items(),
    ]
    rows = [
        (
            name,
            _share(tally.right, tally.right + tally.wrong),
            _share(tally.right, tally.right + tally.missed),
            _share(tally.ordinary_marked, tally.ordinary, ".1%"),
        )
        for name, tally in groups
    ]
    readers = ", ".join(f"{count:,} by {name}" for name, count in result.readers.items())
    return f"Messages read: {readers}\n\n" + table(("", "Precision", "Recall", "Ordinary marked"), rows)


def _share(part: int, whole: int, form: str = ".2f") -> str:
    return f"{part / whole:{form}} ({part}/{whole})" if whole else "none"
