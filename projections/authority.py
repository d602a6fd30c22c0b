"""Gathers what the rules of authority need from an account's cases, and applies them to one case."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain
from uuid import UUID

from sqlalchemy import ColumnElement

from domain.accounts.account import DuplicateSuspected
from domain.accounts.merging import AccountAbsorbed
from domain.actors import Role
from domain.authority import refunds
from domain.authority.credits import Owed
from domain.authority.earlier_grants import EarlierGrantRecorded
from domain.authority.limits import Allowance, Grant, exceeds, over_budget
from domain.authority.own_word import Fact, Word, own_word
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
from domain.names import ticket_key
from domain.refusals import RuleBroken
from domain.sla.results import Breach
from projections.dossier import Dossier
from projections.grants import customers_grants, decided_alone, live
from projections.indexes.compensations import compensations
from projections.indexes.finance import transactions_with
from projections.offers import offered_credits, with_absorbed
from projections.paid_tickets import Orphan, orphans, started_at
from projections.view import LedgerView
from projections.without_proposer import WithoutProposer
from projections.words import BreachWords, payment_words, subject_of, word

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
        self._offered = offered_credits(ledger, case.account_id)
        self._asked_at = leaving_out.proposed.recorded_at if leaving_out else ledger.now

    @cached_property
    def allowance(self) -> Allowance:
        return Allowance(self._grants(None), self.rules, self.ledger.now)

    @cached_property
    def owed(self) -> Owed:
        breaches = sorted(self.dossier.sla.breaches, key=lambda breach: (breach.occurred_on, breach.key))
        offered = {}
        for breach in breaches:
            parts = [
                part for credit, part in self._offered.paying(breach.key) if credit is not self._left_out
            ]
            offered[breach.key] = sum((*parts, *self._paid_under_other_names(breach)), Decimal(0))
        return Owed(breaches, offered)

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
        yield from self._account_grounds(award, role, self._grants(proposer_id))
        if award.money and not exceeds([award.money], self.rules.limits_of(role)):
            spent = decided_alone(self.ledger, proposer_id)
            yield from filter(None, [over_budget(award.money, spent, role, self.rules)])
        if award.basis is Basis.GOODWILL:
            yield from self._goodwill_grounds()
        elif award.basis is Basis.REFUND and award.money:
            yield from filter(None, [self._uncovered(award.money, payment)])
        yield from self._fact_grounds(award, payment, proposer_id)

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
        payment = self.payment(proposed.event.payment_id)
        if compensation.approved is proposed:
            grounds = chain(
                self._grounds_since(proposed), self._fact_grounds(award, payment, compensation.proposer_id)
            )
        else:
            # The second person is shown the proposer's word as it stood at the proposal, and no later word.
            grounds = chain(self._own_word(award, payment, compensation.proposer_id, proposed.position))
        if ground := next(grounds, None):
            raise NeedsApproval(
                f"Things have changed since this was proposed. {ground.message} "
                "Withdraw it, and propose it again for a manager to decide."
            )

    def _grounds_since(self, proposed: Entry[CompensationProposed]) -> Iterator[Ground]:
        """What would have escalated it, had a merge, a flag, an import or a withdrawal come first."""
        entries = (*self.case.history, *self.dossier.account.history)
        since = [entry.event for entry in entries if entry.position > proposed.position]
        if any(isinstance(event, _ACCOUNT_NEWS) for event in since):
            grants = self._grants(proposed.actor.principal_id)
            decided = [grant for grant in grants if grant.status is not CompensationStatus.ESCALATED]
            yield from self._account_grounds(proposed.event, proposed.actor.role, decided)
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

    def _account_grounds(self, award: Award, role: Role, grants: list[Grant]) -> Iterator[Ground]:
        yield from Allowance(grants, self.rules, self.ledger.now).grounds(award.basis, award.money, role)
        if self.dossier.account.probable_duplicates:
            message = "The account is a probable duplicate. A manager can merge it, or dismiss the flag."
            yield Ground(code="probable_duplicate", message=message)

    def _grants(self, person_id: UUID | None) -> list[Grant]:
        return list(customers_grants(self.ledger, self.case, person_id, self._left_out))

    def _others(self, *conditions: ColumnElement[bool]) -> list[Compensation]:
        return [one for one in live(self.ledger, *conditions) if one is not self._left_out]

    def _uncovered(self, money: Money, payment: FinanceEntry | None) -> Ground | None:
        others = self._others(compensations.c.payment_id == payment.id) if payment else []
        return refunds.uncovered(money, payment, (refund.money for refund in others if refund.money))

    def _fact_grounds(
        self, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None
    ) -> Iterator[Ground]:
        """Why the facts behind it need a second person."""
        own = list(self._own_word(award, payment, proposer_id))
        yield from own
        if payment and not own:
            yield from filter(None, [refunds.unbooked(payment)])
        if late := next((b for b in self._paid_by(award) if self._behind(b).is_late), None):
            message = f"No claim for {late.ticket_id} was made before its window closed on {late.claim_by}."
            yield Ground(code="late_claim", message=message)
        if award.basis is Basis.SLA_CREDIT and self.dossier.suggested_rulings:
            message = "A message from legal suggests a ruling, and legal has not recorded it yet."
            yield Ground(code="ruling_suggested", message=message)

    def _own_word(
        self, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None, since: int = 0
    ) -> Iterator[Ground]:
        words = list(self._words(award, payment, proposer_id))
        if award.breaches and award.unit and proposer_id:
            credited = {(subject_of(paid.metric), ticket_key(paid.ticket_id)) for paid in award.breaches}
            without = WithoutProposer(self.dossier, self._offered, credited, proposer_id, since)
            if replace(self.owed, breaches=without.assess().breaches).uncovered(award.breaches, award.unit):
                words += without.undone
            # That it is not the same breach under a new name is the word of whoever retracted the old one.
            words += (
                word(
                    self.ledger,
                    Fact.RETRACTION,
                    f"retracted {gone.paid.ticket_id}, which had been credited",
                    gone.removal.entry,
                )
                for gone in self._orphans
            )
        return own_word(words, proposer_id, since)

    def _words(self, award: Award, payment: FinanceEntry | None, person_id: UUID | None) -> Iterator[Word]:
        if payment:
            yield from payment_words(self.ledger, payment)
        for breach in self._paid_by(award):
            yield from self._behind(breach).words(person_id)

    def _paid_by(self, award: Award) -> list[Breach]:
        keys = {paid.key for paid in award.breaches}
        return [breach for breach in self.owed.breaches if breach.key in keys] if keys else []

    def _behind(self, breach: Breach) -> BreachWords:
        return BreachWords(self.dossier, breach, self._asked_at)

    @cached_property
    def _orphans(self) -> list[Orphan]:
        index = compensations.c
        credits = self._others(
            index.account_id.in_(self._accounts),
            index.basis == Basis.SLA_CREDIT.value,
            index.counted_at > self.ledger.now - _RENAMES_WATCHED,
        )
        return list(orphans(self.ledger, credits))

    def _paid_under_other_names(self, breach: Breach) -> Iterator[Decimal]:
        """A ticket that was credited, retracted, and logged again under a new id is the same breach."""
        for orphan in self._orphans:
            is_other = orphan.paid.metric == breach.metric and orphan.paid.key != breach.key
            if is_other and orphan.started_at == started_at(
                self.case, breach.metric, breach.ticket_id, self.ledger.position
            ):
                yield orphan.paid.amount
