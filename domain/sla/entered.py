"""Amounts that managers entered and approved for a credit that no formula fits, as breaches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

from domain.moments import instant
from domain.names import code_key, ticket_key
from domain.sla.clauses import OtherCredit
from domain.sla.credits import has_its_fees
from domain.sla.facts import Contract, EnteredAmount, contract_for
from domain.sla.misses import Miss
from domain.sla.periods import Period
from domain.sla.results import ENTERED, OpenPoint


def other_credit(
    contracts: Sequence[Contract], clause: str, period: Period
) -> tuple[Contract, OtherCredit] | None:
    """The clause, in the last version that has it on some day of the period."""
    for contract in (contract_for(contracts, day) for day in reversed(list(period))):
        for credit in contract.terms.other_credits if contract else ():
            if contract and code_key(credit.clause) == code_key(clause):
                return contract, credit
    return None


def amounts_for(contract: Contract, clause: str, period: Period) -> list[EnteredAmount]:
    return [
        one for one in contract.amounts if (code_key(one.clause), one.period) == (code_key(clause), period)
    ]


def breaches_by_day(credit: OtherCredit, misses: Iterable[Miss], period: Period) -> dict[date, Decimal]:
    """Their number, or their hours of downtime. No id counts, so a renamed outage is no news."""
    found: dict[date, Fraction] = defaultdict(Fraction)
    for miss in misses:
        if miss.metric == credit.metric and miss.day in period and miss.exemption != "yes":
            found[miss.day] += miss.weight
    return {day: round(Decimal(n.numerator) / n.denominator, 4) for day, n in sorted(found.items())}


def outdated_amounts(
    contracts: Sequence[Contract], days: Period, misses: Sequence[Miss]
) -> Iterator[OpenPoint]:
    """Only a person can say what news about these days does to an amount. `misses` are all of theirs."""
    amounts = contracts[0].amounts if contracts else ()
    for entered in (one for one in amounts if one.period.overlaps(days)):
        found, period = other_credit(contracts, entered.clause, entered.period), entered.period
        if not found or entered.breaches is None or not _stands(*found, period):
            continue
        then = {day: size for day, size in entered.breaches.items() if day in days}
        is_replaced = not all(one.approved for one in amounts_for(found[0], entered.clause, period))
        if then != breaches_by_day(found[1], misses, period) and not is_replaced:
            message = (
                f"The breaches have changed since the credit under clause {entered.clause} from {period} "
                "was entered. A manager enters its amount again, even if that is the same."
            )
            yield OpenPoint(code="amount_to_enter", message=message)


def _stands(contract: Contract, credit: OtherCredit, period: Period) -> bool:
    """Corrected terms may have other periods."""
    return contract.terms.period(period.first, credit.period) == period


def entered_misses(contracts: Sequence[Contract], as_of: datetime) -> Iterator[Miss]:
    """Every version carries the account's amounts. One whose clause the terms have lost is not owed."""
    for entered in contracts[0].amounts if contracts else ():
        found = other_credit(contracts, entered.clause, entered.period)
        if not (found and entered.approved and entered.case_id and entered.money.amount):
            continue
        (contract, credit), period = found, entered.period
        if not _stands(contract, credit, period):
            continue
        day = next(day for day in period if contract_for(contracts, day) is contract)
        if instant(day, contract.terms.zone) > as_of:
            continue
        miss = Miss(
            key=f"{ticket_key(f'clause {credit.clause}')}:{ENTERED}:{period.first}",
            case_id=entered.case_id,
            subject=f"clause {credit.clause}",
            metric=ENTERED,
            clause=credit.clause,
            breach_type="entered_credit",
            contract=contract,
            credit=None,
            exclusions=[],
            day=day,
            occurred_at=instant(day, contract.terms.zone),
            entered=entered.money,
        )
        if has_its_fees(miss):
            miss.earned = miss.shared = Fraction(entered.money.amount)
            miss.arithmetic = f"{entered.money} from {period}, entered by a manager and approved by a second"
        yield miss
