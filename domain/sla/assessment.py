"""From a case's facts and the account's contracts to clocks, breaches and credits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from domain.sla.facts import CaseFacts, Contract, Outage, Ruling, contract_for
from domain.sla.results import (
    RULES_VERSION,
    Assessment,
    Breach,
    Clock,
    Notice,
    Row,
    Total,
    TriggeredExclusion,
)

__all__ = [
    "RULES_VERSION",
    "Assessment",
    "Breach",
    "CaseFacts",
    "Clock",
    "Contract",
    "Notice",
    "Outage",
    "Row",
    "Ruling",
    "Total",
    "TriggeredExclusion",
    "assess",
    "contract_for",
]


def assess(
    case: CaseFacts,
    contracts: Sequence[Contract],
    as_of: datetime,
    *,
    others: Callable[[], Iterable[CaseFacts]],
    offered: Mapping[str, Decimal],
) -> Assessment:
    raise NotImplementedError
