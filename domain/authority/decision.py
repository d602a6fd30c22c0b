"""Whether one person may decide a compensation alone, and whether a decision still holds."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Protocol
from uuid import UUID

from domain.accounts.account import Account, DuplicateSuspected
from domain.accounts.merging import AccountAbsorbed
from domain.actors import Role
from domain.authority import refunds
from domain.authority.credits import Owed
from domain.authority.earlier_grants import EarlierGrantRecorded
from domain.authority.limits import Allowance, Grant, exceeds, over_budget
from domain.authority.rules import CompensationRules
from domain.cases.case import Case, CaseAbsorbed, CaseMoved
from domain.cases.compensations import (
    Award,
    Basis,
    Compensation,
    CompensationDropped,
    CompensationProposed,
    Compensations,
    CompensationStatus,
    Ground,
)
from domain.events import Entry
from domain.finance import FinanceEntry
from domain.money import Money
from domain.refusals import RuleBroken
from domain.sla.results import Breach, OpenPoint

_ACCOUNT_NEWS = (AccountAbsorbed, DuplicateSuspected, EarlierGrantRecorded, CaseMoved, CaseAbsorbed)


class NeedsApproval(RuleBroken):
    pass


class Circumstances(Protocol):
    """What the decision reads. Much of it is costly to load, so it is asked for only where it matters."""

    case: Case
    account: Account
    rules: CompensationRules
    now: datetime

    @property
    def owed(self) -> Owed: ...

    @property
    def is_ruling_suggested(self) -> bool: ...

    def grants(self, person_id: UUID | None) -> list[Grant]:
        """What the customer has had, as it counts against this person."""

    def decided_alone(self, person_id: UUID | None) -> list[Money]: ...

    def payment(self, reference: UUID | None) -> FinanceEntry | None: ...

    def refunded(self, payment: FinanceEntry) -> list[Money]: ...

    def last_changed(self, payment_id: UUID) -> int:
        """The position of the payment's last event."""

    def claimed_late(self, award: Award) -> Breach | None: ...

    def own_word(
        self, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None, since: int = 0
    ) -> Iterator[Ground]:
        """What it rests on that the proposer entered or changed, after the position `since`."""


def grounds_for(
    known: Circumstances, award: Award, payment: FinanceEntry | None, role: Role, proposer_id: UUID | None
) -> Iterator[Ground]:
    """Every reason why the proposer cannot decide this alone."""
    yield from _of_the_account(known, award, role, known.grants(proposer_id))
    if award.money and not exceeds([award.money], known.rules.limits_of(role)):
        yield from filter(
            None, [over_budget(award.money, known.decided_alone(proposer_id), role, known.rules)]
        )
    if award.basis is Basis.GOODWILL:
        yield from _of_goodwill(known)
    elif award.basis is Basis.REFUND and award.money:
        yield from filter(None, [_uncovered(known, award.money, payment)])
    yield from _of_the_facts(known, award, payment, proposer_id)


def incomplete(points: Iterable[OpenPoint]) -> Ground:
    codes = ", ".join(dict.fromkeys(point.code.replace("_", " ") for point in points))
    return Ground(code="incomplete", message=f"The credit is incomplete ({codes}). See its open points.")


def require_still_valid(known: Circumstances, compensation: Compensation, award: Award) -> None:
    """At approval and at issue: the facts may have been corrected since the proposal."""
    proposed, proposer_id = compensation.proposed, compensation.proposer_id
    payment_id = proposed.event.payment_id
    payment = known.payment(payment_id)
    if award.basis is Basis.SLA_CREDIT and award.unit:
        known.owed.require_still_owed(award.breaches, award.unit)
    has_changed = payment_id and known.last_changed(payment_id) > proposed.position
    if award.money and has_changed and (ground := _uncovered(known, award.money, payment)):
        raise refunds.PaymentChanged(
            f"The payment has changed since this was proposed. {ground.message} "
            "Withdraw the refund, and propose it again."
        )
    grounds: Iterator[Ground]
    if compensation.approved is proposed:
        grounds = chain(_since(known, proposed), _of_the_facts(known, award, payment, proposer_id))
    else:
        # The second person is shown the proposer's word as it stood at the proposal, and no later word.
        grounds = known.own_word(award, payment, proposer_id, proposed.position)
    if ground := next(grounds, None):
        raise NeedsApproval(
            f"Things have changed since this was proposed. {ground.message} "
            "Withdraw it, and propose it again for a manager to decide."
        )


def _since(known: Circumstances, proposed: Entry[CompensationProposed]) -> Iterator[Ground]:
    """What would have escalated it, had a merge, a flag, an import or a withdrawal come first."""
    entries = (*known.case.history, *known.account.history)
    since = [entry.event for entry in entries if entry.position > proposed.position]
    if any(isinstance(event, _ACCOUNT_NEWS) for event in since):
        grants = known.grants(proposed.actor.principal_id)
        decided = [grant for grant in grants if grant.status is not CompensationStatus.ESCALATED]
        yield from _of_the_account(known, proposed.event, proposed.actor.role, decided)
    dropped = (event.compensation_id for event in since if isinstance(event, CompensationDropped))
    if proposed.event.basis is Basis.GOODWILL and any(
        Compensations.of(known.case).get(id).basis is Basis.SLA_CREDIT for id in dropped
    ):
        yield from _of_goodwill(known)


def _of_the_account(known: Circumstances, award: Award, role: Role, grants: list[Grant]) -> Iterator[Ground]:
    yield from Allowance(grants, known.rules, known.now).grounds(award.basis, award.money, role)
    yield from as_a_duplicate(known.account)


def as_a_duplicate(account: Account) -> Iterator[Ground]:
    if account.probable_duplicates:
        message = "The account is a probable duplicate. A manager can merge it, or dismiss the flag."
        yield Ground(code="probable_duplicate", message=message)


def _of_goodwill(known: Circumstances) -> Iterator[Ground]:
    waiting = Compensations.of(known.case).with_status(CompensationStatus.ESCALATED)
    if known.owed.unoffered or any(one.basis is Basis.SLA_CREDIT for one in waiting):
        message = "An SLA credit on this case is pending, or is owed and has not been offered."
        yield Ground(code="sla_credit_first", message=message)


def _of_the_facts(
    known: Circumstances, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None
) -> Iterator[Ground]:
    own = list(known.own_word(award, payment, proposer_id))
    yield from own
    if payment and not own:
        yield from filter(None, [refunds.unbooked(payment)])
    if award.basis is Basis.SLA_CREDIT and (points := known.owed.open_points):
        yield incomplete(points)
    if late := known.claimed_late(award):
        message = f"No claim for {late.ticket_id} was made before its window closed on {late.claim_by}."
        yield Ground(code="late_claim", message=message)
    if award.basis is Basis.SLA_CREDIT and known.is_ruling_suggested:
        message = "A message from legal suggests a ruling, and legal has not recorded it yet."
        yield Ground(code="ruling_suggested", message=message)


def _uncovered(known: Circumstances, money: Money, payment: FinanceEntry | None) -> Ground | None:
    return refunds.uncovered(money, payment, known.refunded(payment) if payment else ())
