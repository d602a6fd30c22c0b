"""Amounts that managers entered and approved for a credit that no formula fits, as breaches."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction

from domain.moments import instant
from domain.names import code_key, ticket_key
from domain.sla.clauses import OtherCredit
from domain.sla.credits import has_its_fees
from domain.sla.facts import Contract, EnteredAmount, contract_for
from domain.sla.misses import Miss
from domain.sla.periods import Period
from domain.sla.results import ENTERED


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


def entered_misses(contracts: Sequence[Contract], as_of: datetime) -> Iterator[Miss]:
    """Every version carries the account's amounts. One whose clause the terms have lost is not owed."""
    for entered in contracts[0].amounts if contracts else ():
        found = other_credit(contracts, entered.clause, entered.period)
        if not (found and entered.approved and entered.case_id and entered.money.amount):
            continue
        (contract, credit), period = found, entered.period
        if contract.terms.period(period.first, credit.period) != period:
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
