"""The same fault in the same product, at different accounts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

from domain.accounts.account import Account
from domain.cases.case import Case
from domain.cases.reviews import FindingType, Severity
from domain.cases.tickets import Tickets, TicketState
from domain.events import Entry
from domain.links import LinkKind
from domain.messages import Message
from domain.moments import instant, show_moment
from domain.names import code_key
from domain.signals import Topics
from domain.streams import Stream
from projections.findings.finding import BY_THE_READER, Citation, Finding, raised
from projections.findings.sources import Sources
from projections.findings.wording import counted, fault_name, listed
from projections.indexes.faults import pairs_in, pairs_of_others, reports_by_account, topics_reported
from projections.view import LedgerView

Pair = tuple[str, str]

MAX_PAIRS = 100
ACCOUNTS_NAMED = 5
_ASKED_ONE_BY_ONE = 10
_SPARE_CANDIDATES = 200
"""Accounts whose rows may turn out to be duplicates, corrected or retracted."""


@dataclass(frozen=True)
class Report:
    account_id: UUID
    entry: Entry[Any]
    topics: Topics

    @property
    def at(self) -> datetime:
        event = self.entry.event
        return instant(event.opened_at if isinstance(event, TicketState) else self.entry.occurred_at)


def systemic_issues(sources: Sources) -> Iterator[Finding]:
    dossier = sources.dossier
    reports = [*_in_tickets(dossier.case)]
    reports += (Report(dossier.account.id, m.received, topics_reported(m)) for m in dossier.customer_messages)
    own: dict[Pair, list[Report]] = defaultdict(list)
    for report in reports:
        for pair in pairs_in(report.topics):
            own[pair].append(report)
    by_product: dict[str, dict[Pair, list[Report]]] = defaultdict(dict)
    pairs = list(islice(own, MAX_PAIRS))
    if len(pairs) > _ASKED_ONE_BY_ONE:
        reported = pairs_of_others(dossier.ledger.db, pairs, dossier.account.id)
        pairs = [pair for pair in pairs if pair in reported]
    for pair in pairs:
        if theirs := _shared(
            dossier.ledger, dossier.account, pair, sorted(report.at for report in own[pair])
        ):
            by_product[pair[0]][pair] = theirs
    for product, shared in by_product.items():
        yield _finding(sources, product, {pair: own[pair] for pair in shared}, shared)


def _shared(ledger: LedgerView, account: Account, pair: Pair, times: Sequence[datetime]) -> list[Report]:
    """One report from each of a few other accounts, if enough accounts reported within one span."""
    rules = ledger.rules.findings
    span, needed = timedelta(days=rules.systemic_days), rules.systemic_accounts - 1
    accounts, found = [_survivor(ledger, account.id)], list[Report]()

    def is_near(moment: datetime) -> bool:
        return _between(times, moment - span, moment + span) > 0

    candidates = reports_by_account(ledger.db, pair, times[0] - span, times[-1] + span, ledger.position)
    for rows in islice(candidates, needed + _SPARE_CANDIDATES):
        ids = [row.source_id for row in rows if row.account_id != account.id and is_near(row.reported_at)]
        standing = (report for id in dict.fromkeys(ids) for report in reports_in(ledger, id))
        if report := next((r for r in standing if pair in pairs_in(r.topics) and is_near(r.at)), None):
            other = _survivor(ledger, report.account_id)
            if not any(_may_be_one(other, known) for known in accounts):
                accounts.append(other)
                found.append(Report(other.id, report.entry, report.topics))
                if (
                    len(found) >= max(needed, ACCOUNTS_NAMED + 1)
                    and _in_one_span(times, found, span) >= needed
                ):
                    break
    return found if _in_one_span(times, found, span) >= needed else []


def _in_one_span(times: Sequence[datetime], others: Sequence[Report], span: timedelta) -> int:
    """The most of the others' reports that one span holds together with one of ours."""
    theirs = sorted(report.at for report in others)
    starts = (start for start in (*times, *theirs) if _between(times, start, start + span))
    return max(_between(theirs, start, start + span) for start in starts)


def _between(ordered: Sequence[datetime], first: datetime, last: datetime) -> int:
    return bisect_right(ordered, last) - bisect_left(ordered, first)


def reports_in(ledger: LedgerView, source_id: UUID) -> Iterator[Report]:
    """What a case's tickets, or a message, report at the ledger's position."""
    for stream in ledger.get_many(Stream, [source_id]):
        if isinstance(stream, Case):
            yield from _in_tickets(stream)
        elif isinstance(stream, Message):
            cases = ledger.get_many(Case, stream.links.to(LinkKind.CASE))
            for account_id in ([case.account_id for case in cases] or stream.links.to(LinkKind.ACCOUNT))[-1:]:
                yield Report(account_id, stream.received, topics_reported(stream))


def tickets_of(reports: Sequence[Report]) -> list[TicketState]:
    return [report.entry.event for report in reports if isinstance(report.entry.event, TicketState)]


def _in_tickets(case: Case) -> Iterator[Report]:
    return (Report(case.account_id, entry, entry.event.topics) for entry in Tickets.of(case).latest.values())


def _survivor(ledger: LedgerView, account_id: UUID) -> Account:
    account = ledger.get(Account, account_id)
    return _survivor(ledger, account.merged_into) if account.merged_into else account


def _may_be_one(one: Account, other: Account) -> bool:
    return one.id == other.id or one.id in other.probable_duplicates or other.id in one.probable_duplicates


def _finding(
    sources: Sources, key: str, own: dict[Pair, list[Report]], shared: dict[Pair, list[Report]]
) -> Finding:
    dossier = sources.dossier
    spelled = [pairs_in(reports[0].topics)[pair] for pair, reports in own.items()]
    # In this account's words, since another's stay on its own cases.
    named_faults = (
        fault_name(fault, tickets_of(reports))
        for (_, fault), reports in zip(spelled, own.values(), strict=True)
    )
    product, faults = spelled[0][0], listed({code_key(name): name for name in named_faults}.values())
    others = {report.account_id: report for reports in shared.values() for report in reports}
    named = list(others.values())[:ACCOUNTS_NAMED]
    more = len(others) > len(named)
    accounts = ("more than " if more else "") + counted(len(named), "other account")
    if sources.names_others:
        names = [dossier.ledger.get(Account, report.account_id).name for report in named]
        who = listed(_with_ticket(name, report) for name, report in zip(names, named, strict=True))
        who, affected = who + ", among others," * more, [*names, *["others"] * more]
    else:
        names, who, affected = ["another account"] * len(named), accounts, [accounts]
    ours = {report.entry.position: report for reports in own.values() for report in reports}.values()
    theirs = [_as_known(r, _foreign(r, name, product)) for r, name in zip(named, names, strict=True)]
    first = sorted(ours, key=lambda report: not isinstance(report.entry.event, TicketState))[:3]
    mine = [_as_known(r, sources.cite(r.entry, r.entry.event.excerpt(), _what(r))) for r in first]
    # The threshold takes that many accounts, so the weakest of the best decides.
    best = sorted(theirs, key=lambda citation: citation.suggested_by is not None)
    return raised(
        dossier,
        FindingType.SYSTEMIC_ISSUE,
        Severity.CRITICAL,
        f"Systemic: {who} also reported {faults} on {product}",
        f"This account and {accounts} reported {faults} on {product} within "
        f"{dossier.ledger.rules.findings.systemic_days} days of each other. "
        "Their tickets stay on their own cases, and add nothing to this credit.",
        [*theirs, *mine],
        needs=[mine, best[: dossier.ledger.rules.findings.systemic_accounts - 1][-1:]],
        subject=key,
        grounds=(fault for _, fault in shared),
        affected="; ".join([dossier.account.name, *affected]),
    )


def _as_known(report: Report, citation: Citation) -> Citation:
    """A ticket is a record of a fault. That a message reports one is a reading."""
    return citation if isinstance(report.entry.event, TicketState) else citation.read_by(BY_THE_READER)


def _with_ticket(name: str, report: Report) -> str:
    event = report.entry.event
    return f"{name} ({event.ticket_id})" if isinstance(event, TicketState) else name


def _what(report: Report) -> str | None:
    event = report.entry.event
    return (
        f"{event.ticket_id}, opened {show_moment(event.opened_at)}"
        if isinstance(event, TicketState)
        else None
    )


def _foreign(report: Report, name: str, product: str) -> Citation:
    """Another account's words and files stay on its own cases."""
    event = report.entry.event
    source = f"ticket {event.ticket_id}" if isinstance(event, TicketState) else "a message"
    return Citation(
        position=report.entry.position,
        source=f"{source} of {name}",
        detail=f"another account's report on {product}",
        occurred_at=event.opened_at if isinstance(event, TicketState) else report.entry.occurred_at,
    )
