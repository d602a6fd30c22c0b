"""An account's monthly SLA report. Clocks are read at the month's end, so later events leave it as it was."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from fractions import Fraction
from uuid import UUID

from pydantic import Field

from application.accounts.matching import find_account
from application.cases.scanning import cases_touching, dossiers
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.accounts.contracts import Contracts
from domain.moments import day_of, instant
from domain.money import Number
from domain.refusals import InvalidInput
from domain.sla.credits import percent_figure
from domain.sla.facts import CaseFacts, Contract, Outage, contract_for
from domain.sla.performance import Performance, performance
from domain.sla.periods import Period, month_named
from domain.sla.results import Total
from domain.sla.schedule import DAY, TICK
from projections.contracts import contracts_of
from projections.offers import offered_credits
from projections.outage_doubts import outage_doubts
from projections.service_outages import Reach

MAX_TREND_MONTHS = 24


class MonthFigures(View):
    month: str
    tickets: int
    met: int
    missed: int
    attainment_percent: Number | None = Field(description="Over all binding targets.")
    mean_minutes_to_resolve: int | None
    uptime_percent: Number | None
    credits: tuple[Total, ...]
    incomplete: bool = Field(description="If so, `credits` are what is owed so far.")


class SlaReport(Performance, View):
    account_id: UUID
    account: str
    month: str = Field(examples=["2026-05"])
    as_of: datetime = Field(
        description="When the clocks were read: the month's end, or now if that is sooner."
    )
    outages: list[Outage]
    trend: list[MonthFigures] = Field(description="Oldest first, ending with this month.")


@query(*READERS)
def report_service_levels(
    ledger: Reading, reference: str, month: str | None = None, months: int = 3, as_of: datetime | None = None
) -> SlaReport:
    """`month` is last month by default. A later `as_of` follows its tickets beyond its end."""
    if not 1 <= months <= MAX_TREND_MONTHS:
        raise InvalidInput(f"is from 1 to {MAX_TREND_MONTHS}", "months")
    account = find_account(ledger, reference)
    contracts = contracts_of(ledger, account)
    today = day_of(as_of or ledger.now, Contracts.of(account).zone_or_utc(as_of or ledger.now))
    periods = [month_named(month) if month else _month_before(today)]
    while len(periods) < months:
        periods.insert(0, _month_before(periods[0].first))
    period = periods[-1]
    if period.first > today:
        raise InvalidInput("has not begun", "month")
    readings = [min(_end_of(one, contracts), as_of or ledger.now) for one in periods]
    read_at = readings[-1] = as_of or readings[-1]

    since = _reach(periods[0], contracts)
    ids = ledger.db.scalars(cases_touching(ledger, since, day_of(read_at), account.id)).all()
    facts = [
        replace(dossier.facts, tickets=[t for t in dossier.tickets if day_of(t.opened_at) >= since - DAY])
        for dossier in dossiers(ledger, ids, read_at)
        if dossier.case.account_id == account.id
    ]
    reach = Reach(ledger, account, contracts)
    facts.append(reach.loose(since, day_of(read_at)))
    offered = offered_credits(ledger, account.id).read_all()
    figures = [
        performance(facts, contracts, one, at, offered) for one, at in zip(periods, readings, strict=True)
    ]
    figures = [
        one.model_copy(update={"open_points": (*one.open_points, *outage_doubts(reach, one.first, one.last))})
        for one in figures
    ]
    return SlaReport(
        **dict(figures[-1]),
        account_id=account.id,
        account=account.name,
        month=f"{period.first:%Y-%m}",
        as_of=read_at,
        outages=_outages(facts, period.span(_zone_of(period, contracts)), read_at),
        trend=[_summary(one) for one in figures],
    )


def _month_before(day: date) -> Period:
    return Period.around(day.replace(day=1) - DAY, "month")


def _zone_of(period: Period, contracts: Sequence[Contract]) -> tzinfo:
    contract = contract_for(contracts, period.last) or contract_for(contracts, period.first)
    return contract.terms.zone if contract else UTC


def _end_of(period: Period, contracts: Sequence[Contract]) -> datetime:
    return period.span(_zone_of(period, contracts))[1] - TICK


def _reach(period: Period, contracts: Sequence[Contract]) -> date:
    """The first day whose tickets can run over into the period, or share a cap or tier with it."""
    overrunning = period.first - 92 * DAY
    versions = [contract.terms for contract in contracts]
    if not any(t.pools_all_credits or any(one.tiers or one.all_caps for one in t.credits) for t in versions):
        return overrunning
    if any(cap.period == "12_months" for terms in versions for cap in terms.all_caps):
        overrunning -= 366 * DAY
    years = (Period.around(overrunning, "year", contract.terms.starts).first for contract in contracts)
    return Period.around(min(years), "quarter").first


def _outages(facts: Sequence[CaseFacts], span: tuple[datetime, datetime], as_of: datetime) -> list[Outage]:
    found = [
        Outage(
            outage_id=outage.outage_id,
            started_at=outage.started_at,
            ended_at=outage.ended_at if outage.ended_at and outage.ended_at <= as_of else None,
            excluded=outage.excluded,
            component=outage.component,
            error_rate=outage.error_rate,
        )
        for case in facts
        for outage in case.outages
        if instant(outage.started_at) < min(span[1], as_of) and (outage.ended_at or as_of) > span[0]
    ]
    return sorted(found, key=lambda outage: (outage.started_at, outage.outage_id))


def _summary(figures: Performance) -> MonthFigures:
    binding = [line for line in figures.attainment if line.binding]
    met, missed = sum(line.met for line in binding), sum(line.missed for line in binding)
    return MonthFigures(
        month=f"{figures.first:%Y-%m}",
        tickets=figures.tickets,
        met=met,
        missed=missed,
        attainment_percent=percent_figure(Fraction(100 * met, met + missed)) if met + missed else None,
        mean_minutes_to_resolve=figures.mean_minutes_to_resolve,
        uptime_percent=figures.uptime_percent,
        credits=figures.totals,
        incomplete=bool(figures.open_points),
    )
