"""Legal holds and retention periods, either of which stops an erasure."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal, Self
from uuid import UUID

from pydantic import Field, model_validator
from sqlalchemy import select

from application.accounts.matching import find_account, surviving
from application.cases.lookup import find_case
from application.erasure.planning import loaded
from application.erasure.watch import accounts_of
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.cases.events import CaseClosed
from domain.erasure.erasure import Hold
from domain.erasure.events import HoldPlaced
from domain.links import LinkKind, Links
from domain.model import Line, Model, Prose
from domain.refusals import RuleBroken
from domain.streams import Stream
from projections.indexes.erasures import held_ids, holds
from projections.paging import Page, Window

HOLDERS = (Role.LEGAL, Role.ADMIN, Role.OPERATOR)


class UnderLegalHold(RuleBroken):
    pass


class WithinRetention(RuleBroken):
    pass


class NewHold(Model):
    case: Line | None = Field(default=None, description="A case's id or key.", examples=["CL-1"])
    account: Line | None = Field(default=None, description="An account's id or name.", examples=[None])
    reason: Prose = Field(examples=["A claim has been filed."])

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.case is None) == (self.account is None):
            raise ValueError("give either a case or an account")
        return self


class HoldView(View):
    id: UUID
    target: Literal["account", "case"]
    target_id: UUID
    reason: str
    placed_at: datetime
    released_at: datetime | None


@command(*HOLDERS)
def place_hold(tx: Transaction, request: NewHold) -> Receipt:
    target = find_case(tx, request.case) if request.case else find_account(tx, request.account or "")
    placed = HoldPlaced(
        target="case" if request.case else "account", target_id=target.id, reason=request.reason
    )
    hold = tx.about(Hold.start(placed, tx.by))
    tx.save(hold)
    return Receipt(id=hold.id)


@command(*HOLDERS)
def release_hold(tx: Transaction, hold_id: UUID, request: Reason) -> Receipt:
    hold = tx.about(tx.get(Hold, hold_id))
    hold.release(request.reason, tx.by)
    tx.save(hold)
    return Receipt(id=hold.id)


@query(*HOLDERS, Role.AUDITOR, Role.MANAGER)
def list_holds(ledger: Reading, window: Window) -> Page[HoldView]:
    rows, cursor = window.of_rows(ledger.db, select(holds.c.id), holds.c.position)
    items = [
        HoldView(
            **dict(hold.placed.event),
            id=hold.id,
            placed_at=hold.placed.recorded_at,
            released_at=hold.released.recorded_at if hold.released else None,
        )
        for hold in ledger.get_many(Hold, (row.id for row in rows))
    ]
    return Page(items=items, next=cursor)


def under_hold(ledger: Reading) -> set[UUID]:
    """A hold follows its case or account into the one that it is merged with."""
    held = held_ids(ledger.db)
    held |= {surviving(ledger, account.id).id for account in ledger.get_many(Account, held)}
    merged = ledger.get_many(Case, held)
    while merged := ledger.get_many(
        Case, {id for c in merged if (id := getattr(c, "merged_into", None))} - held
    ):
        held |= {case.id for case in merged}
    return held


def is_held(stream: Stream, held: set[UUID]) -> bool:
    return not held.isdisjoint({stream.id, *accounts_of(stream), *Links.of(stream).current})


def obstacle(ledger: Reading, ids: Collection[UUID]) -> RuleBroken | None:
    """Why these streams may not lose any text now."""
    held, keep_days = under_hold(ledger), ledger.rules.retention.keep_days
    for stream in loaded(ledger, ids) if held or keep_days is not None else ():
        if is_held(stream, held):
            target = min(held & {stream.id, *accounts_of(stream), *Links.of(stream).current})
            return UnderLegalHold(
                f"It would touch the {ledger.get(Stream, target).kind} {target}, "
                "which is under a legal hold. "
                "Release the hold first."
            )
        cases = ledger.get_many(Case, [stream.id, *Links.of(stream).to(LinkKind.CASE)])
        for case in cases if keep_days is not None else ():
            closed = closed_at(case)
            until = closed + timedelta(days=keep_days or 0) if closed else None
            if until is None or until > ledger.now:
                period = (
                    f"until {until:%Y-%m-%d}"
                    if until
                    else f"while it is open, and for {keep_days} days after"
                )
                return WithinRetention(f"It would touch the case {case.id}, which the policy keeps {period}.")
    return None


def closed_at(case: Case) -> datetime | None:
    closings = case.entries(CaseClosed)
    return None if case.status is Status.OPEN else closings[-1].recorded_at if closings else case.modified_on
