"""Gives the complaints that a ledger already holds the deadlines that the policy now names."""

from dataclasses import replace

from sqlalchemy import select

from application.complaints.deadlines import keep_in_step
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.cases.case import Case
from projections.indexes.cases import cases

ATTACH_DEADLINES = "attach_deadlines"

_CASES_AT_ONCE = 250


@handles(ATTACH_DEADLINES)
def attach_deadlines(call: Call, job: Job) -> None:
    after: int | None = 0
    while after is not None:
        after = _attach(replace(call, quiet=True), after).resume_after
        call.ledger.store.yield_lock()


def attach_to_batch(tx: Transaction, after: int) -> int | None:
    """Takes the cases opened after this position, and gives the position to go on from."""
    own = cases.c
    ids = tx.db.scalars(
        select(own.id).where(own.position > after).order_by(own.position).limit(_CASES_AT_ONCE)
    )
    batch = tx.get_many(Case, ids.all())
    for case in batch:
        keep_in_step(tx, case)
    return batch[-1].opened.position if len(batch) == _CASES_AT_ONCE else None


class _Progress(Receipt):
    resume_after: int | None


@command(Role.SYSTEM)
def _attach(tx: Transaction, after: int) -> _Progress:
    return _Progress(id=tx.by.command_id, resume_after=attach_to_batch(tx, after))
