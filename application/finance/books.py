"""Recording, reading and correcting single entries. An agent only reads them, since refunds rest on them."""

from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import ConfigDict, Field
from sqlalchemy import select

from application.accounts.matching import surviving
from application.finance.entries import upsert_entry
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, Upserted, View, command, query
from application.readers.rows import TransactionRow
from domain.actors import Role
from domain.authority.rules import exact_money
from domain.finance import Booking, FinanceEntry, TransactionStatus
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment, placed
from domain.money import Number, Unit
from domain.refusals import InvalidInput
from projections.indexes.finance import transactions
from projections.offers import with_absorbed
from projections.paging import Page, Window

BOOKKEEPERS = (Role.MANAGER, Role.OPERATOR)

_EXAMPLE = {
    "transaction_id": "INV-88",
    "type": "revenue",
    "amount": "900",
    "unit": "USD",
    "date": "2026-05-04",
}


class NewTransaction(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    transaction_id: Code | None = Field(default=None, description="Billing's id. Sent again, it revises.")
    type: Literal["revenue", "expense"]
    amount: Annotated[Number, Field(gt=0)]
    unit: Unit
    date: Moment
    description: Prose | None = None
    category: Line | None = None


class TransactionCorrection(Model):
    """Only the fields that are sent change."""

    reason: Prose = Field(examples=["The invoice was for 950."])
    type: Literal["revenue", "expense"] | None = None
    amount: Annotated[Number, Field(gt=0, examples=["950"])] | None = None
    unit: Unit | None = None
    date: Moment | None = None
    description: Prose | None = None
    category: Line | None = None
    account_id: UUID | None = Field(default=None, description="Files it under this account; null under none.")


class TransactionReceipt(Upserted):
    set_aside: bool = Field(default=False, description="The ledger knows better; `warnings` says why.")
    warnings: tuple[str, ...] = ()


class TransactionView(Booking, View):
    id: UUID
    account_id: UUID | None
    retracted: bool
    status: TransactionStatus
    reason: str | None = Field(description="Given when it was last filed, dismissed or retracted.")
    recorded_at: datetime
    version: int


@command(*BOOKKEEPERS, Role.BRIDGE)
def add_transaction(tx: Transaction, account_id: UUID, request: NewTransaction) -> TransactionReceipt:
    exact_money(request.amount, request.unit)
    taken = upsert_entry(tx, TransactionRow(**dict(request)), surviving(tx, account_id), from_file=False)
    return TransactionReceipt(
        id=taken.entry.id, outcome=taken.outcome, set_aside=bool(taken.warnings), warnings=taken.warnings
    )


@command(*BOOKKEEPERS)
def correct_transaction(tx: Transaction, entry_id: UUID, correction: TransactionCorrection) -> Receipt:
    entry = tx.about(tx.get(FinanceEntry, entry_id))
    facts = correction.model_dump(exclude_unset=True, exclude={"reason", "account_id"})
    for name in ("type", "amount", "unit", "date"):
        if facts.get(name, "") is None:
            raise InvalidInput("cannot be cleared", name)
    if correction.amount or correction.unit:
        exact_money(correction.amount or entry.booking.amount, correction.unit or entry.booking.unit)
    if correction.date:
        facts["date"] = placed(correction.date, UTC)
    entry.revise(facts, None, tx.by, correction.reason)
    if "account_id" in correction.model_fields_set:
        account_id = correction.account_id and surviving(tx, correction.account_id).id
        entry.file_under(account_id, correction.reason, tx.by)
    tx.save(entry)
    return Receipt(id=entry.id)


@command(*BOOKKEEPERS)
def dismiss_transaction(tx: Transaction, entry_id: UUID, request: Reason) -> Receipt:
    entry = tx.about(tx.get(FinanceEntry, entry_id))
    entry.dismiss(request.reason, tx.by)
    tx.save(entry)
    return Receipt(id=entry.id)


@command(*BOOKKEEPERS)
def retract_transaction(tx: Transaction, entry_id: UUID, request: Reason) -> Receipt:
    entry = tx.about(tx.get(FinanceEntry, entry_id))
    entry.retract(request.reason, tx.by)
    tx.save(entry)
    return Receipt(id=entry.id)


@query(*READERS)
def get_transaction(ledger: Reading, entry_id: UUID) -> TransactionView:
    return _view(ledger, ledger.get(FinanceEntry, entry_id))


@query(*READERS)
def list_transactions(
    ledger: Reading,
    window: Window,
    account_id: UUID | None = None,
    unmatched: bool = False,
    status: TransactionStatus | None = None,
) -> Page[TransactionView]:
    index = transactions.c
    listed = select(index.id).where(index.account_id.is_(None)) if unmatched else select(index.id)
    if status:
        listed = listed.where(index.status == status)
    if account_id:
        listed = listed.where(index.account_id.in_(with_absorbed(ledger, surviving(ledger, account_id).id)))
    rows, cursor = window.of_rows(ledger.db, listed, index.position)
    entries = ledger.get_many(FinanceEntry, (row.id for row in rows))
    return Page(items=[_view(ledger, entry) for entry in entries], next=cursor)


def _view(ledger: Reading, entry: FinanceEntry) -> TransactionView:
    return TransactionView(
        **{name: getattr(entry.booking, name) for name in Booking.model_fields},
        id=entry.id,
        account_id=entry.account_id and surviving(ledger, entry.account_id).id,
        retracted=entry.retracted,
        status=entry.status,
        reason=entry.reason,
        recorded_at=entry.recorded.recorded_at,
        version=entry.version,
    )
