"""Why a credit is incomplete. While there is an open point, what is owed so far is not all that may be."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime

from domain.moments import day_of
from domain.sla.clocks import TicketClock
from domain.sla.credits import caps_on
from domain.sla.downtime import rate_of, reaches, resources_of
from domain.sla.entered import amounts_for
from domain.sla.facts import Contract, Outage, contract_for
from domain.sla.misses import Miss
from domain.sla.overpaid import period_of
from domain.sla.periods import Period
from domain.sla.results import OpenPoint
from domain.sla.schedule import TICK


def open_points(
    contracts: Sequence[Contract],
    days: Iterable[date],
    as_of: datetime,
    *,
    clocks: Iterable[TicketClock] = (),
    outages: Iterable[Outage] = (),
    misses: Sequence[Miss] = (),
) -> tuple[OpenPoint, ...]:
    """For these days or instants of an account, and for its clocks, outages and priced breaches in them."""
    points: list[OpenPoint] = []
    seen = set()
    for moment in days:
        contract = contract_for(contracts, moment)
        day = day_of(moment, contract.terms.zone) if contract else moment
        if contract is None:
            points.append(_uncovered(contracts, day))
        elif (contract.id, day) not in seen:
            seen.add((contract.id, day))
            points += (
                *_of_the_terms(contracts, contract, day),
                *_of_other_credits(contract, day, as_of, misses),
            )
    points += (point for read in clocks for point in _of_a_clock(read))
    points += (point for outage in outages for point in _of_an_outage(outage, contracts))
    points += (point for miss in misses for point in (miss.open_point, miss.doubt) if point)
    return tuple({point.message: point for point in points}.values())


def pooled_over(read: TicketClock) -> Period | None:
    """The days whose tickets a tier, a share or a minimum counts together with this one."""
    terms, credit = read.book.terms, read.book.credit_for(read.clock.metric, read.clock.priority)
    kinds = [
        one.share_period for one in terms.targets if one.share_percent and one.metric == read.clock.metric
    ]
    kinds += [credit.period or "month"] if credit and credit.tiers else []
    kinds += ["month"] if credit and terms.minimum_credit else []
    periods = (terms.period(read.day, kind) for kind in kinds)
    return max(periods, key=lambda period: period.days, default=None)


def doubt_the_dependent(misses: Sequence[Miss]) -> None:
    """A breach that waits for legal may lift another's tier, or hold the room under its cap."""
    waiting = [miss for miss in misses if miss.exemption == "pending_legal"]
    for miss in (each for each in misses if waiting and each.exemption == "no"):
        is_tiered = miss.metric == "uptime" or (miss.credit and miss.credit.tiers)
        peers = (
            one for one in waiting if is_tiered and one.metric == miss.metric and one.day in period_of(miss)
        )
        rivals = (one for one in waiting if miss.cap and one.amount and _is_under_one_cap(miss, one))
        if other := next(peers, None) or next(rivals, None):
            message = (
                f"The credit depends on {other.subject}, to which an exclusion may apply. Legal rules on it."
            )
            miss.doubt = OpenPoint(code="depends_on_ruling", message=message, ticket_id=other.subject)


def _is_under_one_cap(miss: Miss, other: Miss) -> bool:
    terms, kinds = miss.contract.terms, (cap.period for cap, _ in caps_on(miss) if cap.period != "breach")
    return any(
        abs(other.day - miss.day).days <= 366
        if kind == "12_months"
        else other.day in terms.period(miss.day, kind)
        for kind in kinds
    )


def _uncovered(contracts: Sequence[Contract], day: date) -> OpenPoint:
    if not contracts:
        message = "No contract terms are on record. Upload the contract, or have a manager enter its terms."
        return OpenPoint(code="no_terms", message=message)
    ended = [c.terms.ends for c in contracts if c.terms.ends and c.terms.ends < day_of(day, c.terms.zone)]
    if ended:
        message = (
            f"The terms ended on {max(ended)}. A manager enters the renewal, or the terms that followed."
        )
        return OpenPoint(code="terms_ended", message=message)
    first = min(contract.first_day for contract in contracts)
    return OpenPoint(
        code="no_terms", message=f"No terms cover the days before {first}. A manager enters them."
    )


def _of_the_terms(contracts: Sequence[Contract], contract: Contract, day: date) -> Iterator[OpenPoint]:
    terms = contract.terms
    if not contract.confirmed:
        message = "The terms are only proposed. A manager confirms, corrects or rejects them."
        yield OpenPoint(code="terms_unconfirmed", message=message)
    elif any(_would_replace(one, contract, day) for one in contracts if not one.confirmed):
        message = "A revised contract is proposed as an amendment. A manager confirms or rejects it."
        yield OpenPoint(code="amendment_proposed", message=message)
    if terms.plans and not terms.plan:
        names = ", ".join(plan.name for plan in terms.plans)
        yield OpenPoint(
            code="plan_missing", message=f"The account's plan is not chosen. A manager picks one of {names}."
        )
    for topic in dict.fromkeys(clause.topic for clause in terms.unread):
        unread = [clause for clause in terms.unread if clause.topic == topic]
        places = [
            f"clause {c.clause}" if c.clause else f"page {c.page}" for c in unread if c.clause or c.page
        ]
        where = f" ({', '.join(list(dict.fromkeys(places))[:10])})" if places else ""
        count, them = ("A clause", "it") if len(unread) == 1 else (f"{len(unread)} clauses", "each")
        about = f"{'an' if topic == 'exclusion' else 'a'} {topic}"
        way = f"A manager enters {them}, or rules it irrelevant."
        message = f"{count} about {about}{where} did not become a term. {way}"
        yield OpenPoint(code="unread_clause", message=message)


def _would_replace(proposed: Contract, contract: Contract, day: date) -> bool:
    """An operator's file that came after a proposal is the answer to it."""
    is_answered = contract.relayed and contract.position > proposed.position
    is_renewed = not contract.covers(day)
    return bool(proposed.amends or is_renewed) and proposed.runs_on(day) and not is_answered


def _of_other_credits(
    contract: Contract, day: date, as_of: datetime, misses: Sequence[Miss]
) -> Iterator[OpenPoint]:
    terms = contract.terms
    for credit in terms.other_credits:
        period = terms.period(day, credit.period)
        entered = amounts_for(contract, credit.clause, period)
        what = f"The credit under clause {credit.clause} from {period}"
        if any(not one.approved for one in entered):
            message = f"{what} has been entered. A second manager approves it."
            yield OpenPoint(code="amount_to_approve", message=message)
        elif not entered and (
            credit.metric is None
            or any(m.metric == credit.metric and m.day in period and m.exemption != "yes" for m in misses)
        ):
            when = " once the period has ended" if day_of(as_of + TICK, terms.zone) <= period.last else ""
            message = f"{what} has no formula. A manager enters its amount{when}, even if that is 0."
            yield OpenPoint(code="amount_to_enter", message=message)


def _of_a_clock(read: TicketClock) -> Iterator[OpenPoint]:
    clock, terms = read.clock, read.book.terms
    name = clock.ticket_id
    if read.gap == "unmapped_priority":
        message = (
            f"The terms do not know the priority {clock.priority!r}. A manager maps it to one of theirs."
        )
        yield OpenPoint(code="unmapped_priority", message=message, ticket_id=name)
        return
    can_earn = clock.binding and (
        any(other.metric == clock.metric for other in terms.other_credits)
        or (clock.metric in read.book.credited and read.gap == "no_priority")
        or read.book.credit_for(clock.metric, clock.priority)
    )
    if can_earn and read.excuse and read.excuse.code == "period_open":
        yield OpenPoint(code="period_open", message=read.excuse.message, ticket_id=name)
    elif can_earn and clock.breached is None:
        lack = {
            "no_priority": "it has no priority. Correct the ticket",
            "no_calendar": "its target names no calendar. A manager adds one to the terms",
        }.get(read.gap or "", "a time is missing. Correct the ticket")
        message = f"The {clock.metric} time of {name} could earn a credit, but {lack}."
        yield OpenPoint(code="unknown_clock", message=message, ticket_id=name)


def _of_an_outage(outage: Outage, contracts: Sequence[Contract]) -> Iterator[OpenPoint]:
    """It may last into terms that began after it."""
    days = Period(day_of(outage.started_at), day_of(outage.ended_at or date.max))
    reached = (contract_for(contracts, outage.started_at), *(c for c in contracts if c.first_day in days))
    if not (terms := next((c.terms for c in reached if c and c.terms.measures_uptime), None)):
        return
    if lack := _lack_of(outage):
        message = f"Outage {outage.outage_id} {lack}. Give its end."
        yield OpenPoint(code="outage_in_doubt", message=message, ticket_id=outage.outage_id)
    is_placed = terms.ignores_other_components or any(reaches(outage, name) for name in resources_of(terms))
    if not (is_placed or outage.excluded) and rate_of(outage, terms):
        message = (
            f"The terms have no resource {outage.component!r}, which was down. "
            "A manager adds it, or says that other components do not concern the account."
        )
        yield OpenPoint(code="unknown_component", message=message, ticket_id=outage.outage_id)


def _lack_of(outage: Outage) -> str | None:
    if outage.excluded:
        return None if outage.ended_at else "is maintenance with no end, and excuses all downtime since"
    if outage.ended_at == outage.started_at:
        return "ends as it starts"
    return None if outage.ended_at else "has no end, and is counted up to now"
