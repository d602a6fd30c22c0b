"""Faults that several accounts reported in one product."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from uuid import UUID

from pydantic import Field
from sqlalchemy import func, select, tuple_

from application.accounts.matching import surviving
from application.cases.scanning import BATCH, check_days
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Case
from domain.cases.tickets import TicketState
from domain.links import LinkKind, Links
from domain.moments import day_of, instant
from domain.names import code_key
from domain.sla.schedule import DAY
from domain.streams import Stream
from projections.findings.systemic import Pair, Report, reports_in, tickets_of
from projections.findings.wording import fault_name
from projections.indexes.faults import faults, pairs_in


class AffectedAccount(View):
    id: UUID
    name: str
    reports: int
    case_keys: list[str]


class SharedFault(View):
    product: str
    fault: str = Field(description="Its code or symptom, or else the words of a ticket about it.")
    reports: int = Field(description="Tickets and customers' messages.")
    first_reported_on: date
    last_reported_on: date
    accounts: list[AffectedAccount]


class SharedFaults(View):
    first: date
    last: date
    items: list[SharedFault] = Field(description="The most widespread first.")


@dataclass
class _Tally:
    spelled: Pair
    tickets: list[TicketState] = field(default_factory=list)
    days: dict[UUID, list[date]] = field(default_factory=lambda: defaultdict(list))
    case_keys: dict[UUID, list[str]] = field(default_factory=lambda: defaultdict(list))


@query(*READERS)
def report_shared_faults(
    ledger: Reading, first: date | None = None, last: date | None = None
) -> SharedFaults:
    """The policy's rule for systemic issues says how many accounts it takes, and the default span of days."""
    rules, last = ledger.rules.findings, last or day_of(ledger.now)
    first = first or last - timedelta(days=rules.systemic_days)
    check_days(first, last)
    tallies: dict[Pair, _Tally] = {}
    for report, case_keys in _reports(ledger, _sources(ledger, first, last, rules.systemic_accounts)):
        if first <= (day := day_of(report.at)) <= last:
            account_id = surviving(ledger, report.account_id).id
            for pair, spelled in pairs_in(report.topics).items():
                tally = tallies.setdefault(pair, _Tally(spelled))
                tally.tickets += tickets_of([report])
                tally.days[account_id].append(day)
                tally.case_keys[account_id] += case_keys
    items = [
        _fault(ledger, t)
        for t in tallies.values()
        if _distinct_accounts(ledger, t) >= rules.systemic_accounts
    ]
    items.sort(key=lambda item: (-len(item.accounts), -item.reports, item.product, item.fault))
    # A ticket's stated fault is also known by its wording, and would be listed twice under one name.
    once: dict[object, SharedFault] = {}
    for item in items:
        accounts = frozenset(account.id for account in item.accounts)
        once.setdefault((code_key(item.product), code_key(item.fault), accounts), item)
    return SharedFaults(first=first, last=last, items=list(once.values()))


def _sources(ledger: Reading, first: date, last: date, accounts: int) -> list[UUID]:
    """The cases and messages that ever reported a fault which enough accounts may share."""
    own = faults.c
    during = (own.reported_at.between(instant(first), instant(last + DAY)), own.position <= ledger.position)
    shared = select(own.product, own.fault).where(*during).group_by(own.product, own.fault)
    shared = shared.having(func.count(own.account_id.distinct()) >= accounts).correlate(None)
    found = select(own.source_id).where(*during, tuple_(own.product, own.fault).in_(shared))
    return list(ledger.db.scalars(found.group_by(own.source_id).order_by(func.min(own.position))))


def _reports(ledger: Reading, ids: list[UUID]) -> Iterator[tuple[Report, list[str]]]:
    for start in range(0, len(ids), BATCH):
        for stream in ledger.get_many(Stream, ids[start : start + BATCH]):
            filed = ledger.get_many(Case, [stream.id, *Links.of(stream).to(LinkKind.CASE)])
            yield from ((report, [case.key for case in filed]) for report in reports_in(ledger, stream.id))
        ledger.forget()


def _distinct_accounts(ledger: Reading, tally: _Tally) -> int:
    """An account that is a probable duplicate of another one here does not count."""
    return sum(surviving(ledger, id).probable_duplicates.isdisjoint(tally.days) for id in tally.days)


def _fault(ledger: Reading, tally: _Tally) -> SharedFault:
    days = [day for own in tally.days.values() for day in own]
    return SharedFault(
        product=tally.spelled[0],
        fault=fault_name(tally.spelled[1], tally.tickets, quoted="{}"),
        reports=len(days),
        first_reported_on=min(days),
        last_reported_on=max(days),
        accounts=[
            AffectedAccount(
                id=id,
                name=surviving(ledger, id).name,
                reports=len(own),
                case_keys=list(dict.fromkeys(tally.case_keys[id])),
            )
            for id, own in tally.days.items()
        ],
    )
