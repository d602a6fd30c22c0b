"""The breaches of an uptime target: each outage, in each period that fell short, for each resource."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from functools import cache

from domain.moments import day_of, instant
from domain.names import code_key, ticket_key
from domain.sla.credits import Offered, by_version, payable, share_out, show_percent
from domain.sla.downtime import Downtime, rate_of, reaches, resources_of, span_of, window_of
from domain.sla.downtime_credits import price_downtime
from domain.sla.exclusions import triggered
from domain.sla.facts import CaseFacts, Contract, Outage, contract_for
from domain.sla.misses import Miss
from domain.sla.periods import Period
from domain.sla.results import Notice, OpenPoint
from domain.sla.schedule import DAY, Span
from domain.sla.terms import Terms

_Part = tuple[Miss, Period, Span]

_PERIOD_SPLIT = (
    "An amendment changed the resources or the billing cycle from {}, so its versions share that credit by "
    "their downtime. If that is wrong, a manager corrects the terms."
)


def uptime_misses(
    cases: Sequence[CaseFacts], contracts: Sequence[Contract], as_of: datetime, offered: Offered
) -> tuple[list[Miss], list[tuple[Miss, Notice]]]:
    """A priced breach for each outage in each period that fell short; and misses that are not binding."""
    candidates: dict[str, _Part] = {}
    for case in cases:
        for outage in case.outages:
            for part in sorted(_parts(outage, case, contracts, as_of), key=lambda part: part[2]):
                candidates.setdefault(part[0].key, part)
    _keep_paid_keys(candidates, offered)
    exempt = {miss.subject for miss, _, _ in candidates.values() if miss.exemption == "yes"}
    downtime_of = _downtimes([outage for case in cases for outage in case.outages], exempt, contracts, as_of)
    falls_short = cache(_falls_short)

    misses, alerts = [], []
    groups: dict[tuple[Period, str | None, Span | None], list[Miss]] = defaultdict(list)
    for miss, period, span in candidates.values():
        terms, downtime = miss.contract.terms, downtime_of(miss)
        miss.weight = downtime.hours(span, miss.credit)
        if not miss.weight or not falls_short(downtime, period):
            continue
        if terms.uptime and not terms.uptime.binding:
            figure = show_percent(downtime.percent_up(period))
            message = f"Uptime from {period} is {figure}, under a target that is not binding."
            alerts.append(
                (miss, Notice(code="non_binding_target_missed", message=message, ticket_id=miss.subject))
            )
            continue
        miss.interruption = downtime.interruption_at(span[0])
        misses.append(miss)
        if payable(miss):
            groups[period, miss.resource, miss.interruption if _is_priced_alone(miss) else None].append(miss)
    priced = [(period, miss) for (period, _, _), group in groups.items() for miss in group]
    for (period, _, within), group in groups.items():
        for version in by_version(group):
            rivals = _rivals(version[0], period, priced) if contracts[1:] else []
            price = price_downtime(version, period, downtime_of(version[0]), within)
            share_out(price, version, group if within else [*group, *rivals], offered)
            for miss in version if rivals else ():
                miss.doubt = OpenPoint(code="period_split", message=_PERIOD_SPLIT.format(period))
    return misses, alerts


def _rivals(miss: Miss, period: Period, priced: Sequence[tuple[Period, Miss]]) -> list[Miss]:
    """The downtime that an amendment measures over the same days, but for other resources or periods.

    Each version would charge the whole fee for those days, so they share the credit.
    """

    def has(one: Miss, other: Miss, days: Period) -> bool:
        terms = one.contract.terms
        return other.resource in resources_of(terms) and terms.period(other.day, terms.uptime_period) == days

    beside = ((days, one) for days, one in priced if days.overlaps(period))
    found = (one for days, one in beside if not (has(miss, one, days) or has(one, miss, period)))
    return list({one.subject: one for one in found}.values())


def _keep_paid_keys(candidates: dict[str, _Part], offered: Offered) -> None:
    """Terms corrected to other periods or resources would give a paid outage a new key, and pay it again."""
    unpaid = [miss for miss, _, _ in candidates.values() if miss.key not in offered]
    for key in sorted(key for key in offered if key not in candidates) if unpaid else ():
        if miss := next(
            (miss for miss in unpaid if key.startswith(f"{ticket_key(miss.subject)}:uptime:")), None
        ):
            unpaid.remove(miss)
            miss.key = key


def _downtimes(
    outages: Sequence[Outage], exempt: set[str], contracts: Sequence[Contract], as_of: datetime
) -> Callable[[Miss], Downtime]:
    """An outage that legal excluded is downtime only for its own breach, which then earns nothing."""
    counted = [outage for outage in outages if outage.excluded or outage.outage_id not in exempt]
    terms = {id(contract): contract.terms for contract in contracts}

    @cache
    def downtime(contract: int, resource: str | None, is_exempt: bool) -> Downtime:
        return Downtime(outages if is_exempt else counted, as_of, terms[contract], resource)

    return lambda miss: downtime(id(miss.contract), miss.resource, miss.exemption == "yes")


def _parts(
    outage: Outage, case: CaseFacts, contracts: Sequence[Contract], as_of: datetime
) -> Iterator[_Part]:
    """The outage, cut at the ends of the periods over which uptime is measured."""
    for contract in () if outage.excluded else contracts:
        terms, credit = contract.terms, contract.terms.credit_for("uptime")
        if not (terms.measures_uptime and rate_of(outage, terms)):
            continue
        start, end = span_of(outage, as_of)
        start = max(
            [start, *(instant(day, terms.zone) for day in (terms.starts, contract.effective_from) if day)]
        )
        while start < end and terms.runs_on(day := day_of(start, terms.zone)):
            period = terms.period(day, terms.uptime_period)
            resources = resources_of(terms) if contract_for(contracts, start) is contract else ()
            for resource in (name for name in resources if reaches(outage, name)):
                whose = f":{code_key(resource)}" if resource and len(resources) > 1 else ""
                miss = Miss(
                    key=f"{ticket_key(outage.outage_id)}:uptime:{period.first}{whose}",
                    case_id=case.case_id,
                    subject=outage.outage_id,
                    metric="uptime",
                    clause=(terms.uptime and terms.uptime.clause) or (credit and credit.clause) or "",
                    breach_type="uptime",
                    contract=contract,
                    credit=credit,
                    exclusions=triggered(case, contract, "uptime", outage.outage_id),
                    day=day,
                    occurred_at=start,
                    resource=resource,
                )
                yield miss, period, (start, min(end, window_of(period, terms)[1]))
            start = instant(period.last + DAY, terms.zone)


def _falls_short(downtime: Downtime, period: Period) -> bool:
    terms: Terms = downtime.terms
    figure, credit = downtime.percent_up(period), terms.credit_for("uptime")
    if terms.uptime:
        return figure < Fraction(terms.uptime.percent)
    if credit and credit.tiers_by == "downtime_minutes":
        figure = 60 * downtime.hours(window_of(period, terms))
    return credit is None or not credit.tiers or any(tier.holds(figure) for tier in credit.tiers)


def _is_priced_alone(miss: Miss) -> bool:
    """A cap on each outage needs each one's own price, and not its share of the period's."""
    credit = miss.credit
    if credit is None or not (credit.pro_rata_times or credit.fraction_per_hour):
        return False
    return any(cap.period == "breach" for cap in (*credit.caps, *miss.contract.terms.caps))
