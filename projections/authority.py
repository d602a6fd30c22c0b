"""Gathers what the rules of authority need from an account's cases, and applies them to one case."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from uuid import UUID

from sqlalchemy import ColumnElement

from domain.accounts.account import Account
from domain.accounts.events import DuplicateSuspected
from domain.accounts.merge_events import AccountAbsorbed
from domain.actors import Role
from domain.authority import refunds
from domain.authority.credits import Owed
from domain.authority.earlier_grants import EarlierGrants
from domain.authority.grant_events import EarlierGrantRecorded
from domain.authority.limits import Allowance, Grant, months_before
from domain.cases.case import Case
from domain.cases.compensation_events import Award, Basis, CompensationDropped, CompensationProposed, Ground
from domain.cases.compensations import LIVE, OUTSTANDING, Compensation, Compensations, CompensationStatus
from domain.cases.events import CaseAbsorbed, CaseMoved
from domain.events import Entry
from domain.finance.entry import FinanceEntry
from domain.moments import instant
from domain.money import Money
from domain.refusals import RuleBroken
from domain.sla.results import Breach
from projections import breach_history as history
from projections.dossier import Dossier
from projections.indexes.compensations import compensations
from projections.indexes.finance import transactions_with
from projections.offers import compensations_where, offered_credits, with_absorbed
from projections.view import LedgerView

_RENAMES_WATCHED = timedelta(days=366)
_ACCOUNT_NEWS = (AccountAbsorbed, DuplicateSuspected, EarlierGrantRecorded, CaseMoved, CaseAbsorbed)


class NeedsApproval(RuleBroken):
    pass


class Authority:
    """For deciding now, never for the past. `leaving_out` is the compensation that is being checked again."""

    def __init__(self, ledger: LedgerView, case: Case, leaving_out: Compensation | None = None) -> None:
        self.ledger, self.case, self._left_out = ledger, case, leaving_out
        self.dossier = Dossier(ledger, case)
        self.rules = ledger.rules.compensation
        self._accounts = with_absorbed(ledger, case.account_id)

    @cached_property
    def allowance(self) -> Allowance:
        return Allowance(list(self._grants()), self.rules, self.ledger.now)

    @cached_property
    def owed(self) -> Owed:
        breaches = sorted(self.dossier.sla.breaches, key=lambda breach: (breach.occurred_on, breach.key))
        credits = offered_credits(self.ledger, self.case.account_id)
        offered = {}
        for breach in breaches:
            parts = [part for credit, part in credits.paying(breach.key) if credit is not self._left_out]
            offered[breach.key] = sum((*parts, *self._paid_under_other_names(breach)), Decimal(0))
        return Owed(breaches, offered, dict(history.doubts(self.dossier, breaches)))

    def payment(self, reference: str | UUID | None) -> FinanceEntry | None:
        """The account's revenue entry with this id or transaction id."""
        if reference is None:
            return None
        ids = [reference] if isinstance(reference, UUID) else transactions_with(self.ledger.db, reference)
        for entry in self.ledger.get_many(FinanceEntry, ids):
            if entry.account_id in self._accounts and entry.booking.type == "revenue" and not entry.retracted:
                return entry
        return None

    def grounds(
        self, award: Award, payment: FinanceEntry | None, role: Role, proposer_id: UUID | None
    ) -> Iterator[Ground]:
        """Every reason why the proposer cannot decide this alone."""
        yield from self._account_grounds(award, role, self.allowance)
        if award.basis is Basis.SLA_CREDIT:
            yield from self._credit_grounds(award)
        elif award.basis is Basis.GOODWILL:
            yield from self._goodwill_grounds()
        elif award.money:
            found = [
                self._uncovered(award.money, payment),
                payment and refunds.unverified(payment, proposer_id),
            ]
            yield from filter(None, found)

    def require_still_valid(self, compensation: Compensation, award: Award) -> None:
        """At approval and at issue: the facts may have been corrected since the proposal."""
        proposed = compensation.proposed
        if award.basis is Basis.SLA_CREDIT and award.unit:
            self.owed.require_still_owed(award.breaches, award.unit)
        if award.money and (payment_id := proposed.event.payment_id):
            changed = self.ledger.get(FinanceEntry, payment_id).history[-1].position > proposed.position
            if changed and (ground := self._uncovered(award.money, self.payment(payment_id))):
                raise refunds.PaymentChanged(
                    f"The payment has changed since this was proposed. {ground.message} "
                    "Withdraw the refund, and propose it again."
                )
        if compensation.approved is proposed and (ground := next(self._grounds_since(proposed), None)):
            raise NeedsApproval(
                f"Things have changed since this was approved. {ground.message} "
                "Withdraw it, and propose it again for a manager to decide."
            )

    def _grounds_since(self, proposed: Entry[CompensationProposed]) -> Iterator[Ground]:
        """What would have escalated it, had a merge, a flag, an import or a withdrawal come first."""
        entries = (*self.case.history, *self.dossier.account.history)
        since = [entry.event for entry in entries if entry.position > proposed.position]
        if any(isinstance(event, _ACCOUNT_NEWS) for event in since):
            decided = [g for g in self.allowance.grants if g.status is not CompensationStatus.ESCALATED]
            allowance = Allowance(decided, self.rules, self.ledger.now)
            yield from self._account_grounds(proposed.event, proposed.actor.role, allowance)
        dropped = (e.compensation_id for e in since if isinstance(e, CompensationDropped))
        if proposed.event.basis is Basis.GOODWILL and any(
            Compensations.of(self.case).get(id).basis is Basis.SLA_CREDIT for id in dropped
        ):
            yield from self._goodwill_grounds()

    def _goodwill_grounds(self) -> Iterator[Ground]:
        waiting = Compensations.of(self.case).with_status(CompensationStatus.ESCALATED)
        if self.owed.unoffered or any(c.basis is Basis.SLA_CREDIT for c in waiting):
            message = "An SLA credit on this case is pending, or is owed and has not been offered."
            yield Ground(code="sla_credit_first", message=message)

    def _account_grounds(self, award: Award, role: Role, allowance: Allowance) -> Iterator[Ground]:
        yield from allowance.grounds(award.basis, award.money, role)
        if self.dossier.account.probable_duplicates:
            message = "The account is a probable duplicate. A manager can merge it, or dismiss the flag."
            yield Ground(code="probable_duplicate", message=message)

    def _grants(self) -> Iterator[Grant]:
        own, now, index = {self.case.id, *self.case.absorbed}, self.ledger.now, compensations.c
        recent = index.counted_at > now - timedelta(days=self.rules.window_days)
        goodwill = (index.basis == Basis.GOODWILL.value) & (
            (index.counted_at > months_before(now, self.rules.goodwill_months))
            | index.status.in_(OUTSTANDING)
        )
        for c in self._others(
            index.account_id.in_(self._accounts), index.case_id.in_(own) | recent | goodwill
        ):
            yield Grant(c.basis, c.money, c.counted_at, c.status, on_this_case=c.case_id in own)
        for account in self.ledger.get_many(Account, self._accounts):
            for earlier in EarlierGrants.of(account).standing:
                yield Grant(Basis.GOODWILL, earlier.money, instant(earlier.granted_at))

    def _others(self, *conditions: ColumnElement[bool]) -> list[Compensation]:
        found = compensations_where(self.ledger, compensations.c.status.in_(LIVE), *conditions)
        return [compensation for compensation in found if compensation is not self._left_out]

    def _uncovered(self, money: Money, payment: FinanceEntry | None) -> Ground | None:
        others = self._others(compensations.c.payment_id == payment.id) if payment else []
        return refunds.uncovered(money, payment, (refund.money for refund in others if refund.money))

    def _credit_grounds(self, award: Award) -> Iterator[Ground]:
        keys = {paid.key for paid in award.breaches}
        breaches = [breach for breach in self.owed.breaches if breach.key in keys]
        if late := next((b for b in breaches if history.claimed_late(self.dossier, b)), None):
            message = f"The claim for {late.ticket_id} came after its window closed on {late.claim_by}."
            yield Ground(code="late_claim", message=message)
        if any(history.channel_was_cleared(self.dossier, breach) for breach in breaches):
            message = "An agent changed a purchase channel that would have triggered an exclusion."
            yield Ground(code="channel_changed", message=message)
        if self._orphans:
            gone = self._orphans[0].paid.ticket_id
            message = f"{gone} was credited and then retracted, so this may be one breach under two names."
            yield Ground(code="paid_ticket_retracted", message=message)

    @cached_property
    def _orphans(self) -> list[history.Orphan]:
        index = compensations.c
        credits = self._others(
            index.account_id.in_(self._accounts),
            index.basis == Basis.SLA_CREDIT.value,
            index.counted_at > self.ledger.now - _RENAMES_WATCHED,
        )
        return list(history.orphans(self.ledger, credits))

    def _paid_under_other_names(self, breach: Breach) -> Iterator[Decimal]:
        """A ticket that was credited, retracted, and logged again under a new id is the same breach."""
        for orphan in self._orphans:
            is_other = orphan.paid.metric == breach.metric and orphan.paid.key != breach.key
            if is_other and orphan.started_at == history.started_at(
                self.case, breach.ticket_id, self.ledger.position
            ):
                yield orphan.paid.amount
