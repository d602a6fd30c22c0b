"""Money that went out for downtime which corrections have since undone or made cheaper.

A period's uptime earns one credit, however its outages come to be named or shared out. So that money still
counts towards the period's credit, and towards the caps, until it is reversed.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction

from domain.sla.credits import Offered
from domain.sla.facts import Contract, contract_for
from domain.sla.misses import Miss, rounded
from domain.sla.periods import Period

_UPTIME_KEY = re.compile(r":uptime:(\d{4}-\d\d-\d\d)(?::[^:]*)?$")


def stranded(misses: Sequence[Miss], contracts: Sequence[Contract], offered: Offered) -> list[Miss]:
    """For each paid key that no outage has any longer, a breach that earns nothing."""
    if not (misses and any(contract.terms.measures_uptime for contract in contracts)):
        return []
    keys, found = {miss.key for miss in misses}, []
    for key in sorted(offered.keys() - keys):
        if named := _UPTIME_KEY.search(key):
            day = max(date.fromisoformat(named[1]), min(contract.first_day for contract in contracts))
            found += (
                [_unearned(key, day, contract, misses[0])]
                if (contract := contract_for(contracts, day))
                else []
            )
    return found


def _unearned(key: str, day: date, contract: Contract, like: Miss) -> Miss:
    credit = contract.terms.credit_for("uptime")
    return Miss(key, like.case_id, key, "uptime", "", "uptime", contract, credit, [], day, like.occurred_at)


def handed_on(misses: Sequence[Miss], gone: Sequence[Miss], offered: Offered) -> Offered:
    """`offered`, with what is `gone` moved to its period's breaches, so that a cap counts it only once."""
    if not gone:
        return offered
    moved = dict(offered)
    for lost in gone:
        unpaid = [(miss, miss.earned) for miss in _of_the_period(misses, _period(lost))]
        for key, part in _spread(moved[lost.key], unpaid, moved):
            moved[key], moved[lost.key] = moved.get(key, Decimal(0)) + part, moved[lost.key] - part
    return moved


def covered(own: Collection[str], misses: Sequence[Miss], offered: Offered) -> dict[str, Decimal]:
    """By key, the part of their `own` credit that was given for the rest of the same period's downtime."""
    periods: dict[Period, list[Miss]] = defaultdict(list)
    for miss in (each for each in misses if each.metric == "uptime"):
        periods[_period(miss)].append(miss)
    found: dict[str, Decimal] = {}
    for group in periods.values():
        if mine := [(miss, miss.amount) for miss in group if miss.key in own and miss.amount]:
            others = [miss for miss in group if miss.key not in own]
            owed = rounded(sum((miss.amount for miss in others), Fraction(0)), group[0].unit)
            excess = sum((offered.get(miss.key, Decimal(0)) for miss in others), Decimal(0)) - owed
            found.update(_spread(excess, mine, offered))
            # What was offered here and is not yet issued must fit too.
            if (left := excess - sum(found.get(miss.key, 0) for miss, _ in mine)) > 0:
                for key, part in _spread(left, mine, found):
                    found[key] = found.get(key, Decimal(0)) + part
    return found


def _period(miss: Miss) -> Period:
    terms = miss.contract.terms
    return terms.period(miss.day, terms.uptime_period)


def _of_the_period(misses: Iterable[Miss], period: Period) -> Iterator[Miss]:
    return (miss for miss in misses if miss.metric == "uptime" and _period(miss) == period)


def _spread(
    amount: Decimal, claims: Sequence[tuple[Miss, Fraction]], met: Offered
) -> Iterator[tuple[str, Decimal]]:
    """In order of time, over what is not yet `met` of each claim."""
    for miss, claim in sorted(claims, key=lambda each: (each[0].occurred_at, each[0].key)):
        if (part := min(amount, rounded(claim, miss.unit) - met.get(miss.key, Decimal(0)))) > 0:
            amount -= part
            yield miss.key, part
