"""Loads the circumstances that `domain.authority.decision` weighs, for one case."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import TypeVar
from uuid import UUID

from sqlalchemy import ColumnElement

from application.findings.assessing import assessment_of
from application.ledger.transaction import Transaction
from domain.authority.credits import Owed
from domain.authority.limits import Allowance, Grant
from domain.authority.own_word import Fact, Word, own_word
from domain.cases.case import Case
from domain.cases.compensations import (
    Award,
    Basis,
    Compensation,
    Ground,
)
from domain.finance import FinanceEntry
from domain.lazy import cached_property
from domain.money import Money
from domain.names import ticket_key
from domain.sla.results import Breach
from projections.dossier import Dossier
from projections.grants import Orphan, customers_grants, decided_alone, live, orphans, started_at
from projections.indexes.compensations import compensations
from projections.indexes.finance import transactions_with
from projections.offers import offered_credits, with_absorbed
from projections.own_word import BreachWords, payment_words, subject_of, word
from projections.view import LedgerView
from projections.without_proposer import WithoutProposer

A = TypeVar("A")

_RENAMES_WATCHED = timedelta(days=366)


class Authority:
    """For deciding now, never for the past. `leaving_out` is the compensation that is being checked again."""

    def __init__(self, ledger: LedgerView, case: Case, leaving_out: Compensation | None = None) -> None:
        self.ledger, self.case, self._left_out = ledger, case, leaving_out
        self.dossier = Dossier(ledger, case)
        self.account, self.rules, self.now = self.dossier.account, ledger.rules.compensation, ledger.now
        self._accounts = with_absorbed(ledger, case.account_id)
        self._offered = offered_credits(ledger, case.account_id)
        self._asked_at = leaving_out.proposed.recorded_at if leaving_out else ledger.now

    @cached_property
    def allowance(self) -> Allowance:
        return Allowance(self.grants(None), self.rules, self.ledger.now)

    @cached_property
    def owed(self) -> Owed:
        return self._derived("owed", self._find_owed)

    def _derived(self, key: Hashable, derive: Callable[[], A]) -> A:
        return self.dossier.derived((key, self._left_out and self._left_out.id), derive)

    def _find_owed(self) -> Owed:
        breaches = sorted(self.dossier.sla.breaches, key=lambda breach: (breach.occurred_on, breach.key))
        offered, covered = {}, self.dossier.sla.covered
        for breach in breaches:
            parts = [
                part for credit, part in self._offered.paying(breach.key) if credit is not self._left_out
            ]
            # Pricing may already have found that it is a retracted ticket under a new id.
            elsewhere = max(
                covered.get(breach.key, Decimal(0)), sum(self._paid_under_other_names(breach), Decimal(0))
            )
            offered[breach.key] = sum(parts, elsewhere)
        given = {key: -amount for key, amount in covered.items() if amount < 0}
        return Owed(breaches, offered, self.dossier.sla.open_points, given)

    def payment(self, reference: str | UUID | None) -> FinanceEntry | None:
        """The account's revenue entry with this id or transaction id."""
        if reference is None:
            return None
        ids = [reference] if isinstance(reference, UUID) else transactions_with(self.ledger.db, reference)
        for entry in self.ledger.get_many(FinanceEntry, ids):
            if entry.account_id in self._accounts and entry.booking.type == "revenue" and not entry.retracted:
                return entry
        return None

    def grants(self, person_id: UUID | None) -> list[Grant]:
        own = {self.case.id, *self.case.absorbed}
        return list(customers_grants(self.ledger, self.case.account_id, own, person_id, self._left_out))

    def decided_alone(self, person_id: UUID | None) -> list[Money]:
        return decided_alone(self.ledger, person_id)

    def refunded(self, payment: FinanceEntry) -> list[Money]:
        return [one.money for one in self._others(compensations.c.payment_id == payment.id) if one.money]

    def last_changed(self, payment_id: UUID) -> int:
        return self.ledger.get(FinanceEntry, payment_id).history[-1].position

    def claimed_late(self, award: Award) -> Breach | None:
        late = (breach for breach in self._paid_by(award) if self._behind(breach).is_late)
        return self._derived(("late", award.breaches), lambda: next(late, None))

    @property
    def is_ruling_suggested(self) -> bool:
        return bool(self.dossier.suggested_rulings)

    def _others(self, *conditions: ColumnElement[bool]) -> list[Compensation]:
        return [one for one in live(self.ledger, *conditions) if one is not self._left_out]

    def own_word(
        self, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None, since: int = 0
    ) -> Iterator[Ground]:
        key = "words", award.breaches, award.unit, payment and payment.id, proposer_id, since
        words = self._derived(key, lambda: self._all_words(award, payment, proposer_id, since))
        return own_word(words, proposer_id, since)

    def _all_words(
        self, award: Award, payment: FinanceEntry | None, proposer_id: UUID | None, since: int
    ) -> list[Word]:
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
        return words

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
        for orphan in self._orphans if breach.metric != "uptime" else ():
            is_other = orphan.paid.metric == breach.metric and orphan.paid.key != breach.key
            if is_other and orphan.started_at == started_at(
                self.case, breach.metric, breach.ticket_id, self.ledger.position
            ):
                yield orphan.paid.amount


def record_basis(tx: Transaction, authority: Authority, purpose: str) -> int:
    """Records the very assessment that a decision was checked against, and gives its position."""
    entry = authority.case.record(assessment_of(authority.dossier, purpose), tx.by)
    tx.save(authority.case)
    return entry.position
