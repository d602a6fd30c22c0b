"""One account's month: what its contract owes, beside what has been offered and issued for it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal
from uuid import UUID

from application.cases.scanning import cases_touching, dossiers_for
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.cases.assessments import CaseAssessed
from domain.cases.case import Case
from domain.cases.compensations import Basis, BreachPayment, Compensation, CompensationStatus
from domain.lazy import cached_property
from domain.sla.assessment import Pricing
from domain.sla.facts import CaseFacts, Outage
from domain.sla.misses import Miss
from domain.sla.periods import Period
from domain.sla.results import OpenPoint, Row
from domain.sla.statement import CaseBreach, by_case, points_in, priced
from projections.contracts import contracts_of
from projections.findings.wording import listed
from projections.offers import account_compensations, offered_credits
from projections.outage_doubts import outage_doubts
from projections.related_cases import days_around, related_cases
from projections.service_outages import Reach

Amounts = dict[str, Decimal]
"""By unit."""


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
        """A run's credit stays in that month's file, so that billing never sees it in two."""

        def is_billed(credit: Compensation, paid: BreachPayment) -> bool:
            month = credit.proposed.event.month
            return month in self.period if month else self._is_for_this_month(credit, paid)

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
        return sums([*self.owed.items(), *((unit, -n) for unit, n in (*live, *self.covered.items()))])

    @property
    def covered(self) -> Amounts:
        """By what other months of the same quarter or billing cycle were given beyond their share."""
        return sums((one.unit, self._covered.get(one.key, Decimal(0))) for one in self.breaches if one.unit)

    @cached_property
    def to_propose(self) -> list[tuple[CaseBreach, Decimal]]:
        """What has never been asked for. Whatever was refused, cut or reversed is left to a person."""
        asked: Amounts = defaultdict(Decimal, self._covered)
        owed = {breach.key: breach.amount for breach in self.breaches}
        for one in (one for one in self._compensations if one.status is not CompensationStatus.WITHDRAWN):
            for paid in one.proposed.event.breaches:
                # One that ended, and was for more than is now owed, was about other facts.
                asked[paid.key] += paid.amount if one.is_live or paid.amount <= owed.get(paid.key, 0) else 0
        # What was overpaid on one breach counts against the month's others.
        room, found = sums([*self.outstanding.items(), *((u, -n) for u, n in self.provisional.items())]), []
        for breach in sorted(self.breaches, key=lambda one: (one.occurred_on, one.key)):
            part = min(breach.amount - asked[breach.key], room.get(breach.unit or "", Decimal(0)))
            if breach.unit and breach.is_settled and part > 0:
                room[breach.unit] -= part
                found.append((breach, part))
        return found

    @cached_property
    def _compensations(self) -> list[Compensation]:
        found = account_compensations(self.ledger, self.account.id)
        return [one for one in found if one.basis is Basis.SLA_CREDIT]

    @cached_property
    def _covered(self) -> Amounts:
        paid = (p.key for one in self._compensations for p in one.breaches if self._is_for_this_month(one, p))
        found = self._pricing.covered({*paid, *(miss.key for miss in self.misses)})
        unpaid = {one.key: one.amount - self._pricing.offered.get(one.key, 0) for one in self.breaches}
        return {key: min(part, unpaid[key]) for key, part in found.items() if unpaid.get(key, 0) > 0}

    @cached_property
    def _tabulated(self) -> tuple[list[Row], list[CaseBreach]]:
        return by_case(self._pricing.cases, self.misses)

    @cached_property
    def _pricing(self) -> Pricing:
        offered = dict(offered_credits(self.ledger, self.account.id)) if self._compensations else {}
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
        proposed = credit.proposed.event
        if proposed.month:
            return proposed.month in self.period
        assessments = self.ledger.get(Case, credit.case_id).entries(CaseAssessed)
        then = (one for e in assessments if e.position == proposed.assessed_at for one in e.event.breaches)
        return any(one.key == paid.key and one.occurred_on in self.period for one in then)


def sums(amounts: Iterable[tuple[str, Decimal]]) -> Amounts:
    totals: Amounts = defaultdict(Decimal)
    for unit, amount in amounts:
        totals[unit] += amount
    return {unit: amount for unit, amount in sorted(totals.items()) if amount}
