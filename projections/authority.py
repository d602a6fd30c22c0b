"""Gathers what the rules of authority need from an account's cases, and applies them to one case."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from uuid import UUID

from sqlalchemy import ColumnElement, select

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
from domain.cases.compensation_events import Award, Basis, Ground
from domain.cases.compensations import LIVE, OUTSTANDING, Compensation, Compensations, CompensationStatus
from domain.cases.escalation_events import EXCLUSION
from domain.cases.escalations import Escalations
from domain.cases.events import CaseAbsorbed, CaseMoved
from domain.cases.legal import Legal
from domain.cases.outages import Outages
from domain.cases.ticket_events import TicketRemoved
from domain.finance.entry import FinanceEntry
from domain.messages.message import Message
from domain.moments import instant
from domain.money import Money
from domain.names import code_key, ticket_key
from domain.refusals import RuleBroken
from domain.signals import Party
from domain.sla.results import Breach
from domain.sla.terms import Exclusion
from projections.dossier import Dossier
from projections.indexes.cases import case_holding
from projections.indexes.compensations import compensations, former_homes
from projections.indexes.finance import transactions_with
from projections.offers import compensations_where, offered_credits, with_absorbed
from projections.view import LedgerView

_RENAMES_WATCHED = timedelta(days=366)
_ACCOUNT_NEWS = (AccountAbsorbed, DuplicateSuspected, EarlierGrantRecorded, CaseMoved, CaseAbsorbed)


class NeedsApproval(RuleBroken):
    pass


def former_cases(ledger: LedgerView, case: Case, ticket_ids: Sequence[str]) -> Iterator[tuple[str, Case]]:
    """Each ticket's key with each other case of the account that the ticket was moved or retracted from."""
    accounts, homes = with_absorbed(ledger, case.account_id), former_homes.c
    keys = {ticket_key(ticket_id) for ticket_id in ticket_ids}
    for key, case_id in ledger.db.execute(select(former_homes).where(homes.ticket_key.in_(keys))).all():
        if case_id != case.id and (former := ledger.get(Case, case_id)).account_id in accounts:
            yield key, former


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
        offered = {
            b.key: sum((part for c, part in credits.paying(b.key) if c is not self._left_out), Decimal(0))
            for b in breaches
        }
        return Owed(breaches, offered, dict(self._doubts(breaches)))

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
            waiting = Compensations.of(self.case).with_status(CompensationStatus.ESCALATED)
            if self.owed.unoffered or any(c.basis is Basis.SLA_CREDIT for c in waiting):
                message = "An SLA credit on this case is pending, or is owed and has not been offered."
                yield Ground(code="sla_credit_first", message=message)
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
        if compensation.approved is proposed and self._account_changed_since(proposed.position):
            decided = [g for g in self.allowance.grants if g.status is not CompensationStatus.ESCALATED]
            allowance = Allowance(decided, self.rules, self.ledger.now)
            if ground := next(self._account_grounds(award, proposed.actor.role, allowance), None):
                raise NeedsApproval(
                    f"More is known of the account than when this was approved. {ground.message} "
                    "Withdraw it, and propose it again for a manager to decide."
                )

    def _account_grounds(self, award: Award, role: Role, allowance: Allowance) -> Iterator[Ground]:
        yield from allowance.grounds(award.basis, award.money, role)
        if self.dossier.account.probable_duplicates:
            message = "The account is a probable duplicate. A manager can merge it, or dismiss the flag."
            yield Ground(code="probable_duplicate", message=message)

    def _account_changed_since(self, position: int) -> bool:
        history = (*self.case.history, *self.dossier.account.history)
        return any(e.position > position and isinstance(e.event, _ACCOUNT_NEWS) for e in history)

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
        if late := next(filter(self._claimed_late, breaches), None):
            message = f"The claim for {late.ticket_id} came after its window closed on {late.claim_by}."
            yield Ground(code="late_claim", message=message)
        if any(self._channel_was_cleared(e) for breach in breaches for e in self._unruled_exclusions(breach)):
            message = "An agent changed a purchase channel that would have triggered an exclusion."
            yield Ground(code="channel_changed", message=message)
        if gone := next(self._paid_tickets_that_are_gone(), None):
            message = f"{gone} was credited and then retracted, so this may be one breach under two names."
            yield Ground(code="paid_ticket_retracted", message=message)

    def _claimed_late(self, breach: Breach) -> bool:
        """Taking the complaint off the case does not make it timely."""
        if breach.late_claim or breach.claim_by is None or self.dossier.claimed_at:
            return breach.late_claim
        removed = (s for s in self.dossier.ever_filed if isinstance(s, Message))
        claims = [instant(m.occurred_at) for m in removed if m.received.event.party is Party.CUSTOMER]
        return bool(claims) and min(claims).date() > breach.claim_by

    def _channel_was_cleared(self, exclusion: Exclusion) -> bool:
        cleared = False
        for before, after in pairwise(self.dossier.account.profiles):
            old, new = before.event.purchase_channel, after.event.purchase_channel
            if old and old != new and not exclusion.authorizes(old):
                cleared = after.actor.role is Role.AGENT
        return cleared

    def _paid_tickets_that_are_gone(self) -> Iterator[str]:
        index = compensations.c
        for credit in self._others(
            index.account_id.in_(self._accounts),
            index.basis == Basis.SLA_CREDIT.value,
            index.counted_at > self.ledger.now - _RENAMES_WATCHED,
        ):
            home = self.ledger.get(Case, credit.case_id)
            removed = [e.event.ticket_id for e in home.entries(TicketRemoved)]
            removed_keys = {ticket_key(ticket_id) for ticket_id in removed}
            outages = {ticket_key(outage.event.outage_id) for outage in Outages.of(home).latest.values()}
            for paid in credit.breaches:
                key = ticket_key(paid.ticket_id)
                if paid.metric == "uptime":
                    gone = key not in outages and not home.merged_into
                else:
                    gone = key in removed_keys and not case_holding(self.ledger.db, home.account_id, key)
                if gone:
                    yield paid.ticket_id

    def _unruled_exclusions(self, breach: Breach) -> list[Exclusion]:
        """Those that could void this breach's credit, and on which this case has no ruling."""
        ruled = {code_key(name) for name in Legal.of(self.case).rulings}
        return [
            exclusion
            for contract in self.dossier.contracts
            if contract.id == breach.contract_id
            for exclusion in contract.terms.exclusions
            if code_key(exclusion.id) not in ruled
            and breach.metric in (exclusion.metrics or (breach.metric,))
        ]

    def _doubts(self, breaches: Sequence[Breach]) -> Iterator[tuple[str, str]]:
        """An exclusion that was put to legal follows the ticket, whatever is corrected or moved since."""
        former = list(former_cases(self.ledger, self.case, [breach.ticket_id for breach in breaches]))
        absorbed = self.ledger.get_many(Case, self.case.absorbed)
        for breach in breaches:
            homes = [self.case, *absorbed, *(c for key, c in former if key == ticket_key(breach.ticket_id))]
            for exclusion in self._unruled_exclusions(breach):
                if any(_holds_against(home, exclusion.id) for home in homes):
                    yield breach.key, exclusion.id


def _holds_against(case: Case, exclusion: str) -> bool:
    for name, ruling in Legal.of(case).rulings.items():
        if code_key(name) == code_key(exclusion):
            return bool(ruling.event.exclusion_applies)
    return Escalations.of(case).about(EXCLUSION, exclusion) is not None
