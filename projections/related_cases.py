"""Which of an account's other cases can bear on a case's credits, through a cap, a tier or an outage."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from uuid import UUID

from sqlalchemy import bindparam, false, or_, select, true

from domain.moments import day_of
from domain.sla.facts import CaseFacts, Contract
from domain.sla.periods import Period, PeriodKind
from domain.sla.rulebook import Rulebook
from domain.sla.schedule import NEVER
from domain.sla.terms import Target, Terms
from projections.indexes.clock_spans import SEVERAL_PRIORITIES, UNBOUNDED, clock_spans
from projections.indexes.compensations import breach_offers
from projections.offers import with_absorbed
from projections.queries import Query
from projections.view import LedgerView

_METRICS = ("response", "update", "resolution")
_ANY_ZONE = timedelta(days=2)
_FURTHEST = timedelta(days=366 + 92)
"""As far as an assessment looks."""


def related_cases(
    ledger: LedgerView, account_id: UUID, case: CaseFacts, contracts: Sequence[Contract], as_of: datetime
) -> list[UUID]:
    """A superset, oldest first: loading only these gives the same assessment as loading every case."""
    books = [Rulebook(contract) for contract in contracts]
    first, last = days_around(case, contracts, as_of)
    # A ticket that was on time counts for attainment, and one with an unknown clock for any pooled credit.
    all_count = any(counts_every_ticket(book.terms) for book in books)
    safe_within = cache(lambda metric, priority: _safe_within(books, metric, priority))
    candidates = _candidates(all_count, frozenset(metric for book in books for metric in book.credited)).rows(
        ledger.db,
        account_id=account_id,
        accounts=with_absorbed(ledger, account_id),
        up_to=ledger.position,
        first=first - _ANY_ZONE,
        last=last + _ANY_ZONE,
        **{metric: safe_within(metric, SEVERAL_PRIORITIES) for metric in _METRICS},
    )
    found = (
        id
        for id, certain, priority, *spans in candidates
        if certain or any(span > safe_within(m, priority) for m, span in zip(_METRICS, spans, strict=True))
    )
    return [id for id in dict.fromkeys(found) if id != case.case_id]


def counts_every_ticket(terms: Terms) -> bool:
    pooled = (one.tiers or terms.minimum_credit for one in terms.credits if one.metric != "uptime")
    return any(pooled) or any(target.share_percent for target in terms.targets)


@cache
def _candidates(all_count: bool, credited: frozenset[str]) -> Query:
    own, offers = clock_spans.c, breach_offers.c
    # Money that went out uses up a cap even after a correction has undone the breach.
    offered = select(offers.breach_key).where(offers.account_id.in_(bindparam("accounts", expanding=True)))
    was_offered_for = or_(false(), *((own.ticket_key + f":{one}").in_(offered) for one in sorted(credited)))
    in_period = own.opened_at.between(bindparam("first"), bindparam("last"))
    is_slow = or_(*(own[metric] > bindparam(metric) for metric in _METRICS))
    is_certain = or_(
        own.position > bindparam("up_to"),
        own.opened_at.is_(None),
        in_period & (true() if all_count else was_offered_for),
    )
    found = select(own.case_id, is_certain, own.priority, *(own[metric] for metric in _METRICS)).where(
        own.account_id == bindparam("account_id"),
        own.case_position <= bindparam("up_to"),
        is_certain | (in_period & is_slow),
    )
    return Query(found.order_by(own.case_position))


def _safe_within(books: Sequence[Rulebook], metric: str, priority: str | None) -> int:
    """The seconds within which a ticket of this priority misses no credited target of any version."""
    targets: list[Target | None] = []
    for book in (book for book in books if metric in book.credited):
        if priority == SEVERAL_PRIORITIES:
            targets += (target for target in book.terms.targets if target.metric == metric)
        else:
            targets.append(book.stage(metric, priority, NEVER).target)
    return min((_shortest(target) for target in targets if target), default=UNBOUNDED)


def _shortest(target: Target) -> int:
    if days := target.duration.business_days:
        # A response time may be stated in working hours, of which a business day can have very few.
        return 0 if target.metric == "response" else max(days - 3, 0) * 86_400
    return int(target.duration.length.total_seconds())


def days_around(case: CaseFacts, contracts: Sequence[Contract], as_of: datetime) -> tuple[date, date]:
    """The case's days, widened until no period of a cap or a tier crosses either end."""
    versions, amounts = [contract.terms for contract in contracts], contracts[0].amounts if contracts else ()
    moments = [ticket.opened_at for ticket in case.tickets]
    moments += (at for outage in case.outages for at in (outage.started_at, outage.ended_at or as_of))
    moments += (
        day for one in amounts if one.case_id == case.case_id for day in (one.period.first, one.period.last)
    )
    days = [day_of(at, zone) for zone in {terms.zone for terms in versions} for at in moments or [as_of]]
    kinds = {(kind, terms.starts, terms.billing_day) for terms in versions for kind in _period_kinds(terms)}
    span = first, last = min(days), max(days)
    if any(cap.period == "12_months" for terms in versions for cap in terms.all_caps):
        return first - _FURTHEST - _ANY_ZONE, last + _FURTHEST + _ANY_ZONE
    while True:
        periods = [Period.around(day, *kind) for day in span for kind in kinds] or [Period(*span)]
        wider = (
            max(min(period.first for period in periods), first - _FURTHEST - _ANY_ZONE),
            min(max(period.last for period in periods), last + _FURTHEST + _ANY_ZONE),
        )
        if wider == span:
            return span
        span = wider


def _period_kinds(terms: Terms) -> Iterator[PeriodKind]:
    for cap in terms.all_caps:
        yield "month" if cap.period == "breach" or cap.period == "12_months" else cap.period
    yield from (credit.period or "month" for credit in terms.credits if credit.tiers)
    yield from (target.share_period for target in terms.targets if target.share_percent)
    if terms.minimum_credit:
        yield "month"
    if terms.measures_uptime:
        yield terms.uptime_period
