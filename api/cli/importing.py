"""`caseledger import`."""

import json
import shutil
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from api.cli.running import note, operator_call, say, say_json
from application.imports.importing import Import, import_file
from application.imports.results import ImportResult
from application.intake.ports import ReadOptions
from domain.model import storable
from domain.refusals import Unavailable

_ROWS_SHOWN = 10
_SECONDS_BETWEEN_NOTES = 2


def load(options: Namespace) -> int:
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


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(
        options.unit, options.timezone, options.date_order, dict(options.map), encoding=options.encoding
    )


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
    counts = f"{result.imported:,} imported, {result.updated:,} updated, {result.unchanged:,} unchanged"
    counts += f", {len(result.rejected):,} rejected."
    if result.unmatched:
        counts += f" {result.unmatched:,} with no account."
    say(counts if result.rows is None else f"Dry run, nothing stored: {counts}")
