"""A sync is an import of the records that were edited since the last one."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import Field

from application.imports.importing import Import, ImportResult, import_rows
from application.imports.ports import ImportKind
from application.ledger.callers import FEEDERS, READERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, View, command, use_case
from application.readers.rows import Numbered, Rejection
from application.sync.memory import Memory
from application.sync.ports import Link, NotionLink, SheetsLink, SourceName
from domain.actors import Role
from domain.model import Model
from domain.refusals import Refusal, RuleBroken
from projections.paging import Page


@dataclass(frozen=True)
class _Kind:
    link: type[Link]
    records: ImportKind
    settings: str


_SOURCES: dict[SourceName, _Kind] = {
    "notion": _Kind(NotionLink, "accounts", "CASELEDGER_NOTION_TOKEN and CASELEDGER_NOTION_DATABASE"),
    "sheets": _Kind(SheetsLink, "tickets", "CASELEDGER_SHEETS_CREDENTIALS and CASELEDGER_SHEETS_SPREADSHEET"),
}


class SyncNotConfigured(RuleBroken):
    pass


class SyncRequest(Model):
    dry_run: bool = Field(default=False, description="Store nothing, and add `rows` to the answer.")
    full: bool = Field(
        default=False,
        description="Import unedited records too. Corrections in the ledger still stand.",
        examples=[False],
    )


class LastRun(View):
    at: datetime
    error: str | None = Field(default=None, description="A code. Sync on demand to see the whole message.")
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0


class SyncView(View):
    source: SourceName
    records: ImportKind
    configured: bool
    every_seconds: float | None = Field(description="Null if it runs on demand only.")
    last_run: LastRun | None


def configured_sources(call: Call) -> list[SourceName]:
    """Accounts come before the tickets that name them."""
    return [name for name, kind in _SOURCES.items() if kind.link in call.ledger.ports]


@use_case(*FEEDERS)
def sync(call: Call, source: SourceName, request: SyncRequest) -> ImportResult:
    if source not in configured_sources(call):
        raise SyncNotConfigured(f"The {source} sync is off. Set {_SOURCES[source].settings}.")
    if call != call.step and not request.dry_run:
        with suppress(_FirstRequest):
            return _earlier_answer(call)
    try:
        result = _import_edits(
            replace(call.step, caller=replace(call.caller, channel=source)), source, request
        )
    except Refusal as refusal:
        if not request.dry_run:
            _note(call, source, error=refusal.code)
        raise
    if request.dry_run:
        return result
    counts = result.model_dump(include={"imported", "updated", "unchanged"})
    _note(call, source, **counts, rejected=len(result.rejected))
    return _answer(call, result)


@use_case(*READERS, Role.ADMIN)
def list_syncs(call: Call) -> Page[SyncView]:
    views = []
    for name, kind in _SOURCES.items():
        link = call.ledger.ports[kind.link] if name in configured_sources(call) else None
        with call.ledger.store.reading() as session:
            last = session.bookmarks.get(f"sync:{name}:last")
        view = SyncView(
            source=name,
            records=kind.records,
            configured=link is not None,
            every_seconds=link.every.total_seconds() if link and link.every else None,
            last_run=LastRun.model_validate_json(last) if last else None,
        )
        views.append(view)
    return Page(items=views, next=None)


def _import_edits(call: Call, source: SourceName, request: SyncRequest) -> ImportResult:
    kind, warnings = _SOURCES[source], list[str]()
    link = call.ledger.ports[kind.link]
    snapshot = link.source.read(warnings.append)
    found = snapshot.records
    records = [record for record in found if isinstance(record, Numbered)]
    memory = Memory(call.ledger, source, link.account)
    edited = memory.edited(records, request.full)
    remembers = not (request.dry_run or memory.is_current)
    if remembers:
        memory.begin()
    job = Import(kind=kind.records, account=link.account, dry_run=request.dry_run)
    result = import_rows(call, job, [*edited, *(r for r in found if isinstance(r, Rejection))])
    if remembers:
        refused = {rejection.row for rejection in result.rejected}
        memory.finish([record for record in edited if record.row not in refused])
    whole = {
        "unchanged": result.unchanged + len(records) - len(edited),
        "warnings": (*warnings, *result.warnings),
        "columns": tuple(snapshot.columns),
        "rejected": tuple(map(snapshot.located, result.rejected)),
    }
    return result.model_copy(update=whole)


def _note(call: Call, source: SourceName, **outcome: Any) -> None:
    with call.ledger.store.housekeeping() as session:
        session.bookmarks.put(
            f"sync:{source}:last", LastRun(at=call.ledger.clock(), **outcome).model_dump_json()
        )


class _FirstRequest(Exception):
    pass


@command(*FEEDERS)
def _earlier_answer(tx: Transaction) -> ImportResult:
    """The decorator answers a retry, or refuses a reused key, before the source is read."""
    tx.finish()
    raise _FirstRequest


@command(*FEEDERS)
def _answer(_: Transaction, result: ImportResult) -> ImportResult:
    return result
