"""The complaints register: one line for each complaint, as a regulator or an auditor asks for it."""

from datetime import date, datetime
from uuid import UUID

from pydantic import Field
from sqlalchemy import or_, select

from application.accounts.matching import find_account
from application.cases.scanning import began_by, cases_touching, check_days, dossiers
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Status
from domain.cases.commitments import CommitmentStatus
from domain.cases.labels import Labels
from domain.moments import day_of
from domain.money import Money
from domain.refusals import TooLarge
from projections.complaints import Complaint, How
from projections.indexes.cases import cases
from projections.indexes.links import links
from projections.indexes.principals import names_of

MAX_LINES = 200_000


class RegisterLine(View):
    case_id: UUID
    key: str
    account: str
    received_on: date = Field(
        description="The earliest of its opening, its tickets and the customer's messages."
    )
    title: str
    products: list[str]
    tags: list[str]
    owner: str | None
    status: Status
    closed_on: date | None
    days_open: int | None = Field(description="Null if it is closed, and its register gave no date.")
    outcome: str | None
    root_cause: str | None
    final_response: How | None = Field(description="How we know of it.")
    regulatory_due_at: datetime | None = Field(description="The earliest regulatory deadline.")
    regulatory_status: CommitmentStatus | None
    compensation: list[Money] = Field(
        description="Issued and not reversed, or imported. A total for each unit."
    )


class Register(View):
    first: date | None
    last: date | None
    as_of: datetime
    items: list[RegisterLine]


@query(*READERS)
def report_register(
    ledger: Reading,
    first: date | None = None,
    last: date | None = None,
    account: str | None = None,
    status: Status | None = None,
) -> Register:
    """The cases received on these days. One that was merged counts once, as its survivor."""
    check_days(first, last)
    account_id = find_account(ledger, account).id if account else None
    candidates = cases_touching(ledger, first, None, account_id)
    if last:
        # A message may be older than anything in its case's own stream.
        has_filings = select(links.c.target_id).where(links.c.target_id == cases.c.id).exists()
        candidates = candidates.where(or_(has_filings, began_by(last)))
    owners: dict[UUID | None, str] = {}
    items = []
    for dossier in dossiers(ledger, ledger.db.scalars(candidates).all(), ledger.now):
        case = dossier.case
        if case.merged_into or account_id not in (None, case.account_id) or status not in (None, case.status):
            continue
        if not (complaint := Complaint(dossier)).is_complaint:
            continue
        if case.owner_id and case.owner_id not in owners:
            owners |= names_of(ledger.db, [case.owner_id])
        line = _line(complaint, owners.get(case.owner_id))
        if (first or date.min) <= line.received_on <= (last or date.max):
            items.append(line)
        if len(items) > MAX_LINES:
            raise TooLarge(f"A register has at most {MAX_LINES:,} lines. Ask for fewer days, or one account.")
    items.sort(key=lambda line: line.received_on)
    return Register(first=first, last=last, as_of=ledger.now, items=items)


def _line(complaint: Complaint, owner: str | None) -> RegisterLine:
    dossier, case, deadline = complaint.dossier, complaint.case, complaint.deadline
    last_day = complaint.closed_on if complaint.is_closed else day_of(dossier.as_of, complaint.zone)
    final = complaint.final_response
    return RegisterLine(
        case_id=case.id,
        key=case.key,
        account=dossier.account.name,
        received_on=complaint.received_on,
        title=case.title,
        products=complaint.products,
        tags=sorted(Labels.of(case).tags),
        owner=owner,
        status=case.status,
        closed_on=complaint.closed_on,
        days_open=(last_day - complaint.received_on).days if last_day else None,
        outcome=complaint.outcome_label,
        root_cause=complaint.cause,
        final_response=final.how if final else None,
        regulatory_due_at=deadline.terms.due_at if deadline else None,
        regulatory_status=deadline.status(dossier.as_of) if deadline else None,
        compensation=complaint.redress,
    )
