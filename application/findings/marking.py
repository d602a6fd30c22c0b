"""Marks that people add, confirm and remove, and those that a model or an assistant proposes."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from application.cases.lookup import dossier_of, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, Upserted, View, command, query
from domain.accounts.account import Account
from domain.actors import is_person, require_person
from domain.evidence import Evidence
from domain.marks import Mark, MarkedText, Marking, MarkKind, Proposer
from domain.messages import Message
from domain.model import Code, Line, Model, Prose
from domain.moments import show_moment
from domain.money import Number, Unit
from domain.quotations import QuotationNotInSource, is_quoted
from domain.refusals import NotFound
from domain.signals import SUBJECTS
from projections.dossier import Dossier
from projections.paging import Page, Window

MarkSource = Message | Evidence | Account


class Proposal(Model):
    kind: MarkKind = Field(examples=["churn_threat"])
    quote: Prose = Field(
        description="The source's own words, word for word.", examples=["The oven failed again last night."]
    )
    subject: Code | None = Field(
        default=None, description="A post's platform, what a promise offers, or a demand's or amount's kind."
    )
    deadline: Line | None = Field(default=None, description="A demand's, as the quotation words it.")
    amount: Number | None = Field(default=None, description="An amount's figure, which the quotation states.")
    unit: Unit | None = None
    page: int | None = Field(default=None, ge=1, description="Of a file. By default, the first that has it.")
    model: Code | None = Field(default=None, description="The model that proposes it, if you do not.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        allowed = SUBJECTS.get(self.kind, ())
        if self.subject and self.subject not in allowed:
            raise ValueError(f"the subject of {self.kind} is one of: {', '.join(allowed) or 'none'}")
        if self.deadline and self.kind != "demand":
            raise ValueError("only a demand has a deadline")
        if (self.kind == "amount") != (self.amount is not None) or (self.unit and self.amount is None):
            raise ValueError("the kind amount needs an amount, and no other kind has an amount or a unit")
        return self


class NewMark(Proposal):
    source_id: UUID = Field(description="A message or file of the case, or its account for the CRM note.")


class MarkView(View):
    id: UUID
    source_id: UUID
    page: int | None
    kind: MarkKind
    quote: str
    subject: str | None
    deadline: str | None
    amount: Number | None
    unit: str | None
    proposer: Proposer
    name: str | None = Field(description="The reader's or the model's.")
    suggested: bool = Field(description="No person has confirmed it.")


class TextView(View):
    source_id: UUID
    page: int | None
    source: str
    text: str
    marks: list[MarkView]


@command(*CASEWORKERS)
def add_mark(tx: Transaction, reference: str, request: NewMark) -> Upserted:
    sources = Dossier(tx, find_case(tx, reference)).mark_sources
    if (source := next((one for one in sources if one.id == request.source_id), None)) is None:
        raise NotFound("That is not a message or file of this case, nor its account.")
    mark_id, is_new = mark_source(tx, tx.about(source), request)
    return Upserted(id=mark_id, outcome="created" if is_new else "unchanged")


def mark_source(tx: Transaction, source: MarkSource, proposal: Proposal) -> tuple[UUID, bool]:
    """The mark's id, and whether it is new. A rejected proposal records nothing."""
    texts = [text for text in source.texts if proposal.page in (None, text.page)]
    if not texts:
        raise QuotationNotInSource("the source has no such text, or is not read yet", "page")
    text = next((text for text in texts if is_quoted(text.text, proposal.quote)), texts[0])
    caller = Proposer.PERSON if is_person(tx.by.actor) else Proposer.ASSISTANT
    marking = Marking(**{name: getattr(proposal, name) for name in Marking.model_fields})
    before = source.version
    mark_id = text.add(marking, Proposer.MODEL if proposal.model else caller, proposal.model, tx.by)
    tx.save(source)
    return mark_id, source.version > before


@command(*CASEWORKERS)
def confirm_mark(tx: Transaction, reference: str, mark_id: UUID) -> Receipt:
    text, mark = _to_judge(tx, reference, mark_id)
    confirmed = text.confirm(mark, tx.by)
    tx.save(text.stream)
    return Receipt(id=confirmed)


@command(*CASEWORKERS)
def remove_mark(tx: Transaction, reference: str, mark_id: UUID, request: Reason) -> Receipt:
    text, mark = _to_judge(tx, reference, mark_id)
    text.remove(mark, request.reason, tx.by)
    tx.save(text.stream)
    return Receipt(id=mark_id)


@query(*READERS)
def list_marks(ledger: Reading, reference: str, window: Window) -> Page[MarkView]:
    return window.of_items([_view(text, mark) for text, mark in marks_on(dossier_of(ledger, reference))])


@query(*READERS)
def list_texts(ledger: Reading, reference: str, window: Window, about: str = "") -> Page[TextView]:
    """`about` is the id of a source or of a mark, and keeps only its texts."""
    views = [
        TextView(
            source_id=source.id,
            page=text.page,
            source=_name_of(source, text.page),
            text=text.text,
            marks=[_view(text, mark) for mark in text.standing],
        )
        for source in dossier_of(ledger, reference).mark_sources
        for text in source.texts
        if text.text.strip() and about in ("", str(source.id), *(str(mark.id) for mark in text.standing))
    ]
    return window.of_items(views)


def _name_of(source: MarkSource, page: int | None) -> str:
    if isinstance(source, Message):
        return f"Message from {source.party}, {show_moment(source.occurred_at)}"
    return f"{source.name}, page {page}" if isinstance(source, Evidence) else "CRM note"


def _view(text: MarkedText, mark: Mark) -> MarkView:
    return MarkView(
        **dict(mark.marking),
        id=mark.id,
        source_id=text.stream.id,
        page=text.page,
        proposer=mark.proposer,
        name=mark.name,
        suggested=mark.suggested,
    )


def marks_on(dossier: Dossier) -> list[tuple[MarkedText, Mark]]:
    return [
        (text, mark) for source in dossier.mark_sources for text in source.texts for mark in text.standing
    ]


def _to_judge(tx: Transaction, reference: str, mark_id: UUID) -> tuple[MarkedText, Mark]:
    require_person(tx.by.actor)
    for text, mark in marks_on(Dossier(tx, find_case(tx, reference))):
        if mark.id == mark_id:
            tx.about(text.stream)
            return text, mark
    raise NotFound("This case has no such mark. It may have been confirmed or removed, or its text changed.")
