from datetime import datetime
from uuid import UUID

from sqlalchemy import select

from application.cases.lookup import find_case
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Status
from projections.indexes.cases import cases
from projections.paging import Page, Window


class CaseView(View):
    id: UUID
    key: str
    title: str
    account_id: UUID
    status: Status
    owner_id: UUID | None
    opened_at: datetime
    updated_at: datetime
    version: int


@query(*READERS)
def get_case(ledger: Reading, reference: str) -> CaseView:
    case = find_case(ledger, reference)
    return CaseView(
        id=case.id,
        key=case.key,
        title=case.title,
        account_id=case.account_id,
        status=case.status,
        owner_id=case.owner_id,
        opened_at=case.opened.recorded_at,
        updated_at=case.modified_on,
        version=case.version,
    )


@query(*READERS)
def list_cases(
    ledger: Reading, window: Window, account_id: UUID | None = None, status: Status | None = None
) -> Page[CaseView]:
    listed = select(*(cases.c[name] for name in CaseView.model_fields))
    if account_id:
        listed = listed.where(cases.c.account_id == account_id)
    if status:
        listed = listed.where(cases.c.status == status.value)
    rows, cursor = window.of_rows(ledger.db, listed, cases.c.position)
    return Page(items=[CaseView.model_validate(row, from_attributes=True) for row in rows], next=cursor)
