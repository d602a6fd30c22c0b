"""Loading exports, and syncing with Notion and Google Sheets."""

import json
import shutil
import tempfile
import time
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, get_args

from api.cli.arguments import Commands, Parsers, add_reading_flags, read_options, runs
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.imports.importing import Import, ImportResult, import_file
from application.imports.ports import ImportKind
from application.sync.syncing import SyncRequest, list_syncs, sync
from domain.model import storable
from domain.refusals import Unavailable


def register(parsers: Parsers) -> None:
    load = runs(parsers["import"], _load, json=True)
    load.add_argument("kind", choices=get_args(ImportKind))
    load.add_argument(
        "file", type=Path, metavar="FILE", help="a table; for messages also mail or a chat export"
    )
    load.add_argument("--account", type=_name, metavar="NAME", help="for records that name no account")
    load.add_argument("--dry-run", action="store_true", help="show what would happen, and store nothing")
    add_reading_flags(load)

    sources = Commands(parsers["sync"])
    for name, summary in (("notion", "Sync the accounts in Notion"), ("sheets", "Sync the sheet of tickets")):
        parser = sources.add(name, summary, _sync, json=True)
        parser.set_defaults(source=name)
        parser.add_argument(
            "--dry-run", action="store_true", help="show what would happen, and store nothing"
        )
        parser.add_argument("--full", action="store_true", help="import unedited records too")
    sources.add("status", "Show each source's schedule and last run", _status, json=True)


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("is blank")
    return text


_ROWS_SHOWN = 10
_SECONDS_BETWEEN_NOTES = 2


def _load(options: Namespace) -> int:
    request = Import(kind=options.kind, account=options.account, dry_run=options.dry_run)
    name, progress = storable(options.file.name), _Progress(options.kind)
    with _seekable(options.file) as source, operator_call() as call:
        note(f"Reading {name}")
        try:
            result = import_file(call, request, source, name, read_options(options), progress)
        except (KeyboardInterrupt, Unavailable):
            if not request.dry_run:
                note(f"Stopped after {progress.done:,} records. Run the same command again to go on.")
            raise
    for warning in result.warnings:
        note(f"Warning: {warning}")
    for rejection in result.rejected:
        note(f"{name}: row {rejection.row}: {rejection.reason}")
    if options.json:
        say_json(result.model_dump(mode="json", exclude={"id", "position", "version"}))
    else:
        _summarise(result)
    return 1 if result.rejected else 0


class _Progress:
    def __init__(self, kind: str) -> None:
        self.done = 0
        self._kind, self._next_note = kind, 0.0

    def __call__(self, done: int) -> None:
        self.done = done
        if time.monotonic() >= self._next_note:
            self._next_note = time.monotonic() + _SECONDS_BETWEEN_NOTES
            note(f"{done:,} {self._kind} done")


@contextmanager
def _seekable(path: Path) -> Iterator[BinaryIO]:
    with path.open("rb") as source:
        if source.seekable():
            yield source
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy


def _summarise(result: ImportResult) -> None:
    for row in (result.rows or ())[:_ROWS_SHOWN]:
        stated = {name: fact for name, fact in row.items() if fact not in (None, []) and fact is not False}
        say(json.dumps(stated, ensure_ascii=False)[:1000])
    if (more := len(result.rows or ()) - _ROWS_SHOWN) > 0:
        say(f"… and {more:,} more; --json shows them all.")
    _say_columns(result)
    counts = f"{result.imported:,} imported, {result.updated:,} updated, {result.unchanged:,} unchanged"
    counts += f", {len(result.rejected):,} rejected."
    if result.unmatched:
        counts += f" {result.unmatched:,} with no account."
    say(counts if result.rows is None else f"Dry run, nothing stored: {counts}")


def _say_columns(result: ImportResult) -> None:
    for use in result.columns:
        note("\n".join(use.lines))


def _sync(options: Namespace) -> int:
    with operator_call() as call:
        result = sync(call, options.source, SyncRequest(dry_run=options.dry_run, full=options.full))
    for problem in (*result.warnings, *(f"row {r.row}: {r.reason}" for r in result.rejected)):
        note(f"{options.source}: {problem}")
    counts = f"{result.imported:,} imported, {result.updated:,} updated, {result.unchanged:,} unchanged"
    if options.json:
        say_json(result.model_dump(mode="json", exclude={"id", "position", "version"}))
    else:
        _say_columns(result)
        say(f"{'Dry run: ' if options.dry_run else ''}{counts}, {len(result.rejected):,} rejected.")
    return 1 if result.rejected else 0


def _status(options: Namespace) -> None:
    with operator_call() as call:
        page = list_syncs(call)
    if options.json:
        say_json(page)
        return
    for view in page.items:
        schedule = f"every {view.every_seconds:g} seconds" if view.every_seconds else "on demand"
        line = f"{view.source}: {schedule if view.configured else 'off'}"
        if last := view.last_run:
            counts = f"{last.imported:,} imported, {last.updated:,} updated, {last.rejected:,} rejected"
            line += f"; last run {last.at:%Y-%m-%d %H:%M} UTC: {last.error or counts}"
        say(line)
