"""One account's month: what its contract owes, beside what has been offered and issued for it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

from application.cases.scanning import cases_touching, dossiers_for
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.cases.case import Case
from domain.cases.compensations import OUTSTANDING, Basis, BreachPayment, Compensation, CompensationStatus
from domain.lazy import cached_property
from domain.sla.assessment import Pricing
from domain.sla.entered import outdated_amounts
from domain.sla.facts import CaseFacts, Outage
from domain.sla.misses import Miss, rounded
from domain.sla.periods import Period
from domain.sla.results import OpenPoint, Row
from domain.sla.statement import CaseBreach, by_case, points_in, priced
from projections.contracts import contracts_of
from projections.findings.wording import listed
from projections.offers import account_compensations, credited_for, offered_credits
from projections.outage_doubts import outage_doubts
from projections.related_cases import days_around, related_cases
from projections.service_outages import Reach

Amounts = dict[str, Decimal]
"""By unit."""

_LIVE = (*OUTSTANDING, CompensationStatus.ISSUED)


@dataclass(frozen=True)
class Credit:
    """The part of a compensation that pays this month's breaches."""

    compensation: Compensation
    amount: Decimal
    unit: str


class AccountMonth:
    """A ticket belongs to the month in which it was opened, and downtime to that in which it fell."""

    def __init__(self, ledger: Reading, account: Account, period: Period) -> None:
        self.ledger, self.account, self.period = ledger, account, period
        self.contracts = contracts_of(ledger, account)
        self.reach = Reach(ledger, account, self.contracts)

    @cached_property
    def misses(self) -> list[Miss]:
        return [miss for miss in self._pricing.misses if miss.day in self.period]

    @property
    def rows(self) -> list[Row]:
        return self._tabulated[0]

    @property
    def breaches(self) -> list[CaseBreach]:
        """That of an outage which no case holds has the account's id as its `case_id`."""
        return self._tabulated[1]

    @cached_property
    def open_points(self) -> list[OpenPoint]:
        points = [*points_in(self.period, self._pricing)]
        points += outdated_amounts(self.contracts, self.period, self.misses)
        points += outage_doubts(self.reach, self.period.first, self.period.last)
        if pending := [one.ticket_id for one in self.breaches if one.exemption_applies == "pending_legal"]:
            message = f"An exclusion may apply to {listed(pending)}. Legal rules on it."
            points.append(OpenPoint(code="exclusion_pending", message=message))
        return points

    @cached_property
    def credits(self) -> list[Credit]:
        return self._credits(self._is_for_this_month)

    @property
    def billed(self) -> list[Credit]:
        """A credit stays in the month for which it was given, so that billing never sees it in two."""

        def is_billed(credit: Compensation, paid: BreachPayment) -> bool:
            day, miss = credited_for(self.ledger, credit, paid.key), self._by_key.get(paid.key)
            day = miss.day if miss and miss.occurred_on == day and not credit.proposed.event.month else day
            return day is not None and day in self.period

        return [
            one for one in self._credits(is_billed) if one.compensation.status is CompensationStatus.ISSUED
        ]

    def _credits(self, belongs: Callable[[Compensation, BreachPayment], bool]) -> list[Credit]:
        found = []
        for one in self._compensations:
            parts = [paid.amount for paid in one.breaches if belongs(one, paid)]
            if parts and one.money:
                found.append(Credit(one, sum(parts, Decimal(0)), one.money.unit))
        return found

    def total(self, *statuses: CompensationStatus) -> Amounts:
        return sums((one.unit, one.amount) for one in self.credits if one.compensation.status in statuses)

    @property
    def owed(self) -> Amounts:
        return sums((one.unit, one.amount) for one in self.breaches if one.unit)

    @property
    def provisional(self) -> Amounts:
        return sums((one.unit, one.amount) for one in self.breaches if one.unit and not one.is_settled)

    @property
    def outstanding(self) -> Amounts:
        """Owed, less all that is offered, issued or covered. It is negative where that is too much."""
        live = ((one.unit, one.amount) for one in self.credits if one.compensation.is_live)
        return sums([*self.owed.items(), *((unit, -n) for unit, n in (*live, *self._crossing(_LIVE)))])

    @property
    def covered(self) -> Amounts:
        """By what was issued for another month of the same period. Negative in the month that gives."""
        return sums(self._crossing([CompensationStatus.ISSUED]))

    @cached_property
    def to_propose(self) -> list[tuple[CaseBreach, Decimal]]:
        """What has never been asked for. Whatever was refused, cut or reversed is left to a person."""
        asked: Amounts = defaultdict(Decimal)
        for cover in self._pricing.covers:
            asked[cover.taker] += cover.amount
        # What was overpaid on one breach, or refused for it, counts against the month's others.
        room = [*self.outstanding.items(), *((unit, -n) for unit, n in self.provisional.items())]
        for credit, parts in self._asked_for():
            for key, part in parts.items():
                asked[key] += part
            kept = sum(paid.amount for paid in credit.breaches if paid.key in parts) if credit.is_live else 0
            room.append((credit.proposed.event.unit or "", kept - sum(parts.values(), Decimal(0))))
        left, found = sums(room), []
        for breach in sorted(self.breaches, key=lambda one: (one.occurred_on, one.key)):
            part = min(breach.amount - asked[breach.key], left.get(breach.unit or "", Decimal(0)))
            if breach.unit and breach.is_settled and part > 0:
                left[breach.unit] -= part
                found.append((breach, part))
        return found

    def _asked_for(self) -> Iterator[tuple[Compensation, Amounts]]:
        """With this month's parts. One that ended, for more than is now owed, was about other facts."""
        for one in (one for one in self._compensations if one.status is not CompensationStatus.WITHDRAWN):
            proposed = one.proposed.event
            parts = {
                paid.key: paid.amount for paid in proposed.breaches if self._is_for_this_month(one, paid)
            }
            shared = (miss.shared or 0 for key in parts if (miss := self._by_key.get(key)))
            owed = max([Fraction(self.owed.get(proposed.unit or "", 0)), *shared])
            if one.is_live or sum(parts.values()) <= rounded(Fraction(owed), proposed.unit):
                yield one, parts

    def _crossing(self, statuses: Collection[CompensationStatus]) -> Iterator[tuple[str, Decimal]]:
        """The overpayments in these statuses that cover this month from another, or another from this."""
        paid = {
            p.key: (one, p) for one in self._compensations if one.status in statuses for p in one.breaches
        }
        for cover in (each for each in self._pricing.covers if each.giver in paid):
            taker = self._by_key[cover.taker]
            if side := (taker.day in self.period) - self._is_for_this_month(*paid[cover.giver]):
                yield taker.unit or "", side * cover.amount

    @cached_property
    def _compensations(self) -> list[Compensation]:
        found = account_compensations(self.ledger, self.account.id)
        return [one for one in found if one.basis is Basis.SLA_CREDIT]

    @cached_property
    def _tabulated(self) -> tuple[list[Row], list[CaseBreach]]:
        return by_case(self._pricing.cases, self.misses)

    @cached_property
    def _pricing(self) -> Pricing:
        offered = offered_credits(self.ledger, self.account.id).read_all() if self._compensations else {}
        return priced(list(self._facts()) if self.contracts else [], self.contracts, self.ledger.now, offered)

    def _facts(self) -> Iterator[CaseFacts]:
        ledger, account_id, (first, last) = (
            self.ledger,
            self.account.id,
            (self.period.first, self.period.last),
        )
        # Whatever could bear on an outage of the whole month is needed.
        start, end = self.period.span(UTC)
        month = CaseFacts(account_id, outages=[Outage(outage_id="month", started_at=start, ended_at=end)])
        ids: list[UUID | None] = [
            *ledger.db.scalars(cases_touching(ledger, first, last, account_id)),
            *related_cases(ledger, account_id, month, self.contracts, ledger.now),
            *(one.case_id for one in self._compensations),
            *(one.case_id for one in self.contracts[0].amounts),
        ]
        cases = [one for one in ledger.get_many(Case, filter(None, ids)) if one.account_id == account_id]
        cases.sort(key=lambda case: case.opened.position)
        yield from (dossier.facts for dossier in dossiers_for(ledger, cases))
        yield self.reach.loose(*days_around(month, self.contracts, ledger.now))

    @cached_property
    def _by_key(self) -> dict[str, Miss]:
        return {miss.key: miss for miss in self._pricing.misses}

    def _is_for_this_month(self, credit: Compensation, paid: BreachPayment) -> bool:
        """If a correction has undone the breach, the money stays in the month for which it was given."""
        if miss := self._by_key.get(paid.key):
            return miss.day in self.period
        day = credited_for(self.ledger, credit, paid.key)
        return day is not None and day in self.period


def sums(amounts: Iterable[tuple[str, Decimal]]) -> Amounts:
    totals: Amounts = defaultdict(Decimal)
    for unit, amount in amounts:
        totals[unit] += amount
    return {unit: amount for unit, amount in sorted(totals.items()) if amount}
