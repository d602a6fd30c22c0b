"""What was said in a case, and where each fact came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from domain.accounts.account import NoteRecorded, ProfileRecorded
from domain.accounts.contracts import ContractRecorded
from domain.cases.tickets import TicketState
from domain.events import Entry, Source
from domain.evidence import Evidence, EvidenceRead
from domain.messages import MessageReceived
from domain.signals import Cue, CueKind, Marks, Party, Signal, SignalKind
from projections.dossier import Dossier
from projections.findings.finding import Citation
from projections.owners import is_anothers
from projections.timeline import case_entries


@dataclass(frozen=True)
class Statement:
    """A message, a page of a file or the CRM note, with what a reader marked in it."""

    entry: Entry[Any]
    party: Party | None
    marks: Marks
    page: int | None = None

    @property
    def key(self) -> str:
        return str(self.entry.originator_id)

    def signals(self, kind: SignalKind) -> list[Signal]:
        return [signal for signal in self.marks.signals if signal.kind is kind]

    def cues(self, kind: CueKind) -> list[Cue]:
        return [cue for cue in self.marks.cues if cue.kind is kind]

    def quotes(self, kind: SignalKind | CueKind) -> list[str]:
        marks = self.signals(kind) if isinstance(kind, SignalKind) else self.cues(kind)
        return [mark.quote for mark in marks]


class Sources:
    def __init__(self, dossier: Dossier, names_others: bool = False) -> None:
        self.dossier = dossier
        self.names_others = names_others
        """Whether other customers are named. What may leave the company only counts them."""

    @cached_property
    def statements(self) -> list[Statement]:
        """Messages in the order in which they were written, then files, then the latest CRM note."""
        found = [Statement(m.received, m.party, m.marks) for m in self.dossier.messages if m.marks]
        for source in self.dossier.mark_sources[len(self.dossier.messages) :]:
            found += (
                Statement(source.history[t.version - 1], None, t.marks, t.page)
                for t in source.texts
                if t.marks
            )
        return found

    @cached_property
    def entries(self) -> dict[int, Entry[Any]]:
        return {entry.position: entry for entry in case_entries(self.dossier)}

    def saying(self, kind: SignalKind | CueKind) -> list[Statement]:
        return [statement for statement in self.statements if statement.quotes(kind)]

    def quoting(self, statements: Iterable[Statement], kind: SignalKind | CueKind) -> Iterator[Citation]:
        return (self.quote(said, quote) for said in statements for quote in said.quotes(kind))

    def quote(self, said: Statement, quote: str) -> Citation:
        return self.cite(said.entry, quote, page=said.page).model_copy(update={"party": said.party})

    def cite(
        self, entry: Entry[Any], quote: str | None = None, detail: str | None = None, page: int | None = None
    ) -> Citation:
        is_message = isinstance(entry.event, MessageReceived)
        return Citation(
            position=entry.position,
            source=self._label(entry, page),
            quote=quote,
            detail=detail,
            party=entry.event.party if is_message else None,
            occurred_at=entry.occurred_at if is_message else None,
        )

    def cite_position(self, position: int | None, detail: str | None = None) -> list[Citation]:
        entry = self.entries.get(position or 0)
        return [self.cite(entry, entry.event.excerpt(), detail)] if entry else []

    def _label(self, entry: Entry[Any], page: int | None) -> str:
        event = entry.event
        source: Source | None = getattr(event, "source", None)
        if isinstance(event, EvidenceRead):
            source = Source(evidence_id=entry.originator_id, page=page if len(event.pages) > 1 else None)
        if isinstance(source, Source):
            ledger = self.dossier.ledger
            for file in ledger.get_many(Evidence, [source.evidence_id]):
                name = "an export" if is_anothers(ledger, file, self.dossier.account.id) else file.name
                places = {"row": source.row, "page": source.page}
                return ", ".join([name, *(f"{name} {n}" for name, n in places.items() if n)])
        if isinstance(event, ProfileRecorded | NoteRecorded):
            return "CRM note" if isinstance(event, NoteRecorded) else "CRM record"
        if isinstance(event, TicketState):
            return f"ticket {event.ticket_id}"
        return "contract terms" if isinstance(event, ContractRecorded) else str(event.describe())
