"""Importing a file. Nothing is stored until its preview has been shown."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import Any, get_args

from adapters.tables.reader import is_register
from adapters.tables.vocabulary import HEADINGS
from api.console.addresses import action, page
from api.console.uploads import carrying, file_in, read_options
from api.console.visits import Screen, Visit
from application.imports import importing
from application.imports.importing import Import, ImportResult
from application.imports.ports import ImportKind
from application.imports.preview import preview_file
from application.readers.ports import MAX_FILE_BYTES, File, FileKind, ReadOptions
from domain.refusals import InvalidInput

ROWS_SHOWN = 10
KINDS: tuple[str, ...] = get_args(ImportKind)

_FIELDS: dict[str, list[str]] = {kind: list(headings) for kind, headings in HEADINGS.items()}
_FIELDS |= {
    "tickets": list(dict.fromkeys([*_FIELDS["tickets"], "response_time_h", "response_time_min"])),
    "messages": [*_FIELDS["messages"], "staff"],
    "grants": _FIELDS["transactions"],
}
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*(Z|[+-]\d\d:\d\d|)")
_ELSEWHERE = {
    FileKind.CONTRACT: "This is a contract. Upload it on its account's page, where its terms can be checked.",
    FileKind.TERMS: "These are a contract's terms. Upload them on their account's page.",
}


@page("/import", importing.import_file)
def import_page(visit: Visit) -> Screen:
    return _form(visit)


@action("/import/file", importing.import_file, import_page, upload=True)
def import_file(visit: Visit) -> Screen:
    sent = visit.sent
    if (file := file_in(sent)) is None:
        raise InvalidInput("choose one to import", "file")
    options = read_options(sent)
    sent.fields["kind"] = sent["kind"] or _kind_of(visit, file, options)
    request = sent.parse(Import, dry_run=False)
    digest = hashlib.sha256(repr((request, options)).encode() + file.content).hexdigest()
    if sent["intent"] == "import" and sent["digest"] == digest:
        result = importing.import_file(visit.call, request, BytesIO(file.content), file.name, options)
        return Screen("imports/result.html", result=result, name=file.name, kind=request.kind)
    rehearsal = request.model_copy(update={"dry_run": True})
    return _form(
        visit, importing.import_file(visit.call, rehearsal, BytesIO(file.content), file.name, options), digest
    )


def _kind_of(visit: Visit, file: File, options: ReadOptions) -> str:
    """A guess, which the preview shows."""
    if is_register(file, options):
        return "complaints"
    seen = preview_file(visit.call, file, replace(options, media=False))
    kinds = (
        {"messages"} if seen.kind in (FileKind.MAIL, FileKind.CHAT) else {use.kind for use in seen.columns}
    )
    if len(kinds) == 1 and kinds.issubset(KINDS):
        return kinds.pop()
    if kinds.intersection(KINDS):
        raise InvalidInput(f"This file holds {' and '.join(sorted(kinds))}. Say which to import.")
    raise InvalidInput(
        _ELSEWHERE.get(
            seen.kind, "This file holds no records to import. Upload it on the case that it is about."
        )
    )


def _form(visit: Visit, preview: ImportResult | None = None, digest: str = "") -> Screen:
    file = None
    with suppress(InvalidInput):
        file = file_in(visit.sent)
    if carried := carrying(file):
        # So that a refusal does not ask for it again.
        visit.sent.file = None
    rows = list(preview.rows or ())[:ROWS_SHOWN] if preview else []
    uses = preview.columns if preview else ()
    return Screen(
        "imports/form.html",
        kinds=KINDS,
        fields=_FIELDS.get(visit.sent["kind"], []),
        headings=list(
            dict.fromkeys(
                name for use in uses for names in (*use.fields.values(), use.unused) for name in names
            )
        ),
        file=file,
        carried=carried,
        preview=preview,
        rows=[{name: words for name, fact in row.items() if (words := _in_words(fact))} for row in rows],
        digest=digest,
        max_bytes=MAX_FILE_BYTES,
    )


def _in_words(fact: Any) -> str:
    if isinstance(fact, dict | list):
        return ", ".join(filter(None, map(_in_words, fact.values() if isinstance(fact, dict) else fact)))
    if isinstance(fact, str) and (moment := _ISO_TIME.fullmatch(fact)):
        return f"{moment[1]} {moment[2]} {moment[3].replace('Z', 'UTC')}".strip()
    return "" if fact is None or fact is False else "Yes" if fact is True else str(fact)
