"""Takes an item that asks only to be read off the list."""

from uuid import UUID

from sqlalchemy import select

from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from application.ledger.work_tables import catch_up
from application.work.views import may_mark_seen
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.seen import SeenWork
from domain.refusals import Forbidden, NotFound, RuleBroken
from projections.indexes.work import work

_ROLES = (*CASEWORKERS, Role.LEGAL)


class NeedsAnAct(RuleBroken):
    pass


@use_case(*_ROLES)
def mark_seen(call: Call, item_id: UUID) -> Receipt:
    catch_up(call.ledger)
    return _mark_seen(call, item_id)


@command(*_ROLES)
def _mark_seen(tx: Transaction, item_id: UUID) -> Receipt:
    row = tx.db.execute(select(work, may_mark_seen(tx).label("may")).where(work.c.id == item_id)).first()
    if row is None:
        raise NotFound("The work list has no item with that id. It may have been settled.")
    if not row.can_be_seen:
        raise NeedsAnAct(f"This item stays until it is done: {row.what}")
    if not row.may:
        raise Forbidden("This item is for someone else to mark as seen.")
    case = tx.about(tx.get(Case, row.case_id))
    SeenWork.of(case).mark(item_id, row.kind, tx.by)
    tx.save(case)
    return Receipt(id=item_id)
