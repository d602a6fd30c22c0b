"""A case's SLA analysis and timeline, and the whole ledger's events."""

from collections.abc import Collection
from datetime import datetime

from pydantic import Field

from application.cases.lookup import dossier_of
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.sla.assessment import Assessment
from projections.paging import Page, Window
from projections.timeline import PublicEvent, TimelineItem, case_entries, public_event, timeline_of


class SlaView(Assessment, View):
    position: int = Field(description="What the ledger knew.")
    as_of: datetime = Field(description="When the clocks were read.")


@query(*READERS)
def analyse_sla(ledger: Reading, reference: str, as_of: datetime | None = None) -> SlaView:
    dossier = dossier_of(ledger, reference, as_of)
    return SlaView(**dict(dossier.sla), position=ledger.position, as_of=dossier.as_of)


@query(*READERS)
def read_timeline(ledger: Reading, reference: str, window: Window) -> Page[TimelineItem]:
    entries = [
        entry for entry in case_entries(dossier_of(ledger, reference)) if entry.position > window.after
    ]
    shown = entries[: window.limit]
    cursor = str(shown[-1].position) if len(entries) > len(shown) else None
    return Page(items=timeline_of(ledger, shown), next=cursor)


@query(*READERS)
def read_events(ledger: Reading, window: Window, types: Collection[str] = ()) -> Page[PublicEvent]:
    found = ledger.session.log.entries_after(window.after, window.limit + 1, ledger.position, types)
    items = [public_event(entry, digest) for entry, digest in found[: window.limit]]
    return Page(items=items, next=str(items[-1].position) if len(found) > len(items) else None)
