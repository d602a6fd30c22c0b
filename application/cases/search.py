"""Full-text search over titles, tickets, messages and the text of files."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, select

from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Case
from domain.cases.ticket_events import TicketLogged
from domain.cases.tickets import Tickets
from domain.evidence.evidence import Evidence
from domain.links import LinkKind
from domain.messages.message import Message
from domain.names import ticket_key
from domain.refusals import InvalidInput
from domain.search import folded, terms_sought
from domain.streams import Stream
from projections.indexes.cases import cases
from projections.indexes.search import (
    DocumentKind,
    documents,
    documents_with,
    filed_texts,
    terms,
    ticket_texts,
)
from projections.paging import Page, Window

MAX_TERMS_SOUGHT = 50

_BEFORE, _SNIPPET_LENGTH = 60, 200


class CaseReference(View):
    id: UUID
    key: str
    title: str


class Hit(View):
    kind: DocumentKind
    id: UUID = Field(description="The message's or file's id; for a title or a ticket, the case's.")
    ticket_id: str | None
    cases: list[CaseReference] = Field(description="Empty for what is not filed under a case.")
    snippet: str = Field(description="Plain text around the first match.")


def sought(text: str) -> list[str]:
    found = terms_sought(text)
    if not 0 < len(found) <= MAX_TERMS_SOUGHT:
        raise InvalidInput(f"give 1 to {MAX_TERMS_SOUGHT} words, or as many Chinese characters", "q")
    return found


def cases_matching(text: str) -> Select[UUID]:
    return select(documents.c.case_id).where(documents.c.document.in_(documents_with(sought(text))))


@query(*READERS)
def search(
    ledger: Reading,
    text: str,
    window: Window,
    kind: DocumentKind | None = None,
    account_id: UUID | None = None,
) -> Page[Hit]:
    """Newest first."""
    wanted, own = sought(text), documents.c
    place = select(own.document).where(own.document == terms.c.document)
    if kind:
        place = place.where(own.kind == kind)
    if account_id:
        place = place.join_from(documents, cases, cases.c.id == own.case_id).where(
            cases.c.account_id == account_id
        )
    found = documents_with(wanted).where(
        place.exists(), terms.c.document < (window.after or ledger.position + 1)
    )
    page = ledger.db.scalars(found.order_by(terms.c.document.desc()).limit(window.limit + 1)).all()
    shown = select(own.document, own.kind, own.stream_id).where(own.document.in_(page[: window.limit]))
    rows = ledger.db.execute(shown.distinct().order_by(own.document.desc())).all()
    streams = {stream.id: stream for stream in ledger.get_many(Stream, (row.stream_id for row in rows))}
    hits = [_hit(ledger, streams[row.stream_id], row.kind, row.document, wanted) for row in rows]
    cursor = str(page[window.limit - 1]) if len(page) > window.limit else None
    return Page(items=[hit for hit in hits if hit], next=cursor)


def _hit(
    ledger: Reading, stream: Stream, kind: DocumentKind, document: int, wanted: Sequence[str]
) -> Hit | None:
    ticket_id = None
    if isinstance(stream, Message | Evidence):
        texts, filed = filed_texts(stream), ledger.get_many(Case, stream.links.to(LinkKind.CASE))
    else:
        case = ledger.get(Case, stream.id)
        texts, filed = [case.title], [case]
        if kind == "ticket":
            logged = next(entry.event for entry in case.entries(TicketLogged) if entry.position == document)
            # The index may be a moment ahead of this reading, or behind it.
            if (latest := Tickets.of(case).latest.get(ticket_key(logged.ticket_id))) is None:
                return None
            texts, ticket_id = ticket_texts(latest.event), logged.ticket_id
    references = [CaseReference(id=case.id, key=case.key, title=case.title) for case in filed]
    return Hit(
        kind=kind, id=stream.id, ticket_id=ticket_id, cases=references, snippet=_snippet(texts, wanted)
    )


def _snippet(texts: Sequence[str], wanted: Sequence[str]) -> str:
    text = " · ".join(texts)
    plain = folded(text)
    at = max(plain.find(max(wanted, key=len)), 0)
    # Folding can change a text's length, so the place is scaled back.
    start = max(at * len(text) // max(len(plain), 1) - _BEFORE, 0)
    end = start + _SNIPPET_LENGTH
    return ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")
