"""What people said of the marks, as labelled texts that a reader can be trained or scored on."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from application.findings.marking import MarkSource
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import query
from domain.events import EVENT_TYPES
from domain.marks import MarkChanged, MarkChanges, MarkedText
from domain.messages import Message
from domain.model import ERASED
from domain.quotations import is_quoted
from domain.signals import CueKind, Party, SignalKind
from domain.streams import Stream

_EVENTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Correction:
    text: str
    party: Party | None
    """None for a page of a file, and for a CRM note."""
    expected: list[SignalKind]
    unsure: list[SignalKind]
    """The kinds that nobody judged. Whoever removes one mark has said nothing of the others."""
    complaint: bool | None


@query(*READERS)
def list_corrections(ledger: Reading) -> list[Correction]:
    """Erased and retracted texts are left out."""
    found: list[Correction | None] = []
    for id in dict.fromkeys(_corrected(ledger)):
        ledger.forget()
        source = ledger.get(Stream, id)
        if isinstance(source, MarkSource) and not (isinstance(source, Message) and source.retracted):
            party = source.party if isinstance(source, Message) else None
            found += (_correction(text, party) for text in source.texts if ERASED not in text.text)
    return list(filter(None, found))


def _corrected(ledger: Reading) -> Iterator[UUID]:
    types, after = [name for name, kind in EVENT_TYPES.items() if issubclass(kind, MarkChanged)], 0
    while found := ledger.session.log.entries_after(after, _EVENTS_AT_ONCE, ledger.position, types):
        yield from (entry.originator_id for entry, _ in found)
        after = found[-1][0].position


def _correction(text: MarkedText, party: Party | None) -> Correction | None:
    removed = {one.kind for one in MarkChanges.of(text.stream).rejected if is_quoted(text.text, one.quote)}
    marks = [(mark.marking.kind, mark.suggested) for mark in text.standing]
    # A kind is absent only once its last mark has gone.
    verdicts = dict.fromkeys(removed - {kind for kind, _ in marks}, False)
    verdicts |= {kind: True for kind, suggested in marks if not suggested}
    if verdicts.keys().isdisjoint({*SignalKind, CueKind.COMPLAINT}):
        return None
    return Correction(
        text.text,
        party,
        expected=[kind for kind in SignalKind if verdicts.get(kind)],
        unsure=[kind for kind in SignalKind if kind not in verdicts],
        complaint=verdicts.get(CueKind.COMPLAINT),
    )
