"""A case as a complaint."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from application.cases.commitments import NOT_LEGAL_ADVICE, CommitmentView, commitment_view
from application.cases.lookup import dossier_of
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.complaints import ResponseKind
from domain.cases.outcomes import Outcome
from domain.moments import Moment
from domain.money import Money
from projections.complaints import Complaint, How


class ResponseView(View):
    id: UUID
    kind: ResponseKind
    sent_at: Moment | None = Field(description="Null where a register gave no date.")
    how: How
    recorded_at: datetime


class ComplaintView(View):
    is_complaint: bool
    received_at: Moment
    forwarded_at: Moment | None
    is_closed: bool
    closed_at: Moment | None = Field(description="Null also where a register gave no date.")
    outcome: Outcome | None
    cause: str | None
    products: list[str]
    redress: list[Money] = Field(description="Issued and not reversed, or imported.")
    vulnerable: bool | None = Field(description="Null means that nobody has said.")
    referred: bool | None
    referred_at: Moment | None
    referral_reference: str | None
    responses: list[ResponseView]
    deadlines: list[CommitmentView]
    notice: str = NOT_LEGAL_ADVICE


@query(*READERS)
def get_complaint(ledger: Reading, reference: str, as_of: datetime | None = None) -> ComplaintView:
    return complaint_view(Complaint(dossier_of(ledger, reference, as_of)))


def complaint_view(complaint: Complaint) -> ComplaintView:
    return ComplaintView(
        is_complaint=complaint.is_complaint,
        received_at=complaint.received_at,
        forwarded_at=complaint.stated.forwarded_at,
        is_closed=complaint.is_closed,
        closed_at=complaint.closed_at,
        outcome=complaint.outcome,
        cause=complaint.cause,
        products=complaint.products,
        redress=complaint.redress,
        vulnerable=complaint.vulnerable,
        referred=complaint.referred,
        referred_at=complaint.referred_at,
        referral_reference=complaint.stated.referral_reference,
        responses=[
            ResponseView(
                id=one.id, kind=one.kind, sent_at=one.sent_at, how=one.how, recorded_at=one.entry.recorded_at
            )
            for one in complaint.responses
        ],
        deadlines=[commitment_view(one, complaint.dossier.as_of) for one in complaint.deadlines],
    )
