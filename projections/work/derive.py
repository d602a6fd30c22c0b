"""The rules, by the stream whose work they give. A new rule is added to one of these lists."""

from collections.abc import Callable, Iterable
from typing import Any

from domain.accounts.account import Account
from domain.cases.seen import SeenWork
from domain.messages import Message
from domain.outages import ServiceOutage
from domain.streams import Stream
from projections.view import LedgerView
from projections.work import customer, follow_ups, money, outside_cases
from projections.work.items import Item
from projections.work.situation import Situation

OF_A_CASE: tuple[Callable[[Situation], Iterable[Item]], ...] = (
    customer.clocks,
    customer.commitments,
    customer.unanswered,
    customer.replies,
    customer.failed_notices,
    money.escalations,
    money.answers,
    money.granted,
    money.owed,
    money.open_points,
    follow_ups.critical_alerts,
    follow_ups.findings,
    follow_ups.cause,
    follow_ups.files,
)
OF_OTHER_STREAMS: dict[type[Stream], tuple[Callable[[LedgerView, Any], Iterable[Item]], ...]] = {
    Account: (outside_cases.terms, outside_cases.amounts, outside_cases.duplicates),
    Message: (outside_cases.inbox,),
    ServiceOutage: (outside_cases.doubtful_outage,),
}


def work_of_case(now: Situation) -> list[Item]:
    case = now.case
    found = {item.id_on(case.id): item for rule in OF_A_CASE for item in rule(now)}
    return [item for id, item in found.items() if id not in SeenWork.of(case).ids]


def work_of(ledger: LedgerView, stream: Stream) -> list[Item]:
    """Of a stream that is no case."""
    if isinstance(stream, Account) and stream.merged_into:
        return []
    return [item for rule in OF_OTHER_STREAMS[type(stream)] for item in rule(ledger, stream)]
