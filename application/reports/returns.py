"""The return that a regulator asks for: the register's lines, counted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import get_args

from pydantic import Field

from application.cases.scanning import check_days
from application.ledger.callers import READERS
from application.ledger.use_cases import Call, View, use_case
from application.reports.lines import RegisterLine, candidates, in_order, lines_of
from application.reports.measures import (
    BANDS,
    Bands,
    Grouping,
    Measure,
    Period,
    Regulator,
    group_key,
    group_of,
    measures_of,
)
from domain.moments import day_of
from domain.money import Money, Number
from domain.names import words
from domain.policy.deadlines import DeadlineRules

MAX_MONTHS = 36
"""A longer trend goes by years."""

Counted = tuple[RegisterLine, list[Measure]]


class Figures(View):
    """Each count's name is the `measure` under which the register lists its cases."""

    open_at_start: int
    received: int
    closed: int = Field(description="One whose closing has no date counts where it was received.")
    open: int = Field(description="At the end of the last day.")
    upheld: int = Field(description="Of those closed. In whole or in part.")
    not_upheld: int
    no_verdict: int = Field(description="Withdrawn, settled, or with an outcome that is not known.")
    percent_upheld: Number | None = Field(description="Of those closed. Null if none has a verdict.")
    percent_upheld_of_decided: Number | None = Field(description="Of those with a verdict.")
    time_to_close: dict[Measure, int] = Field(
        description="Each counts in the first band that it fits.",
        examples=[{"within_3_business_days": 4, "within_8_weeks": 9, "over_8_weeks": 1, "time_unknown": 0}],
    )
    deadline_missed: int = Field(description="Of those received. Overdue, or answered late.")
    no_deadline: int
    redress: list[Money] = Field(description="On those closed. A total for each unit.")
    with_redress: int
    redress_unknown: int = Field(description="Closed with monetary relief of an unknown amount.")
    redress_on_open: list[Money]
    open_with_redress: int
    vulnerable: int = Field(description="Of those received.")
    vulnerability_unknown: int
    referred: int = Field(description="To the ombudsman on these days. With no date, where it was received.")
    referral_unknown: int = Field(description="Of those received.")


class Group(Figures):
    name: str | None = Field(description="Null for those of which it is not known.")


class Stretch(Figures):
    first: date
    last: date


class ComplaintsReturn(View):
    first: date
    last: date
    regulator: Regulator = Field(description="Whose bands of time it uses.")
    position: int
    as_of: datetime
    known_at: str = Field(
        description="Gives this return again, and from the register the cases behind a figure.",
        examples=["42"],
    )
    total: Figures
    by_product: list[Group]
    by_cause: list[Group]
    by_outcome: list[Group]
    trend: list[Stretch] = Field(description=f"By month, or beyond {MAX_MONTHS} months by year.")

    @property
    def is_monthly(self) -> bool:
        return _month(self.last) - _month(self.first) < MAX_MONTHS

    @property
    def groups(self) -> dict[Grouping, list[Group]]:
        return {"product": self.by_product, "cause": self.by_cause, "outcome": self.by_outcome}


@use_case(*READERS)
def report_return(
    call: Call, first: date | None = None, last: date | None = None, regulator: Regulator | None = None
) -> ComplaintsReturn:
    """By default from the first complaint until today."""
    check_days(first, last)
    with call.ledger.reading(call.caller, call.known_at) as ledger:
        regulator = regulator or _regulator_of(ledger.rules.deadlines)
        bands, wanted = BANDS[regulator], Period(first or date.min, last or date.max)
        lines = lines_of(ledger, candidates(ledger, first, last, None, carried=True))
        found = in_order(line for line in lines if measures_of(line, wanted, bands))
    # In a zone ahead of UTC, something may have happened tomorrow.
    days = [day for line in found for day in (line.received_on, line.closed_on, line.referred_on) if day]
    last = last or max(day_of(ledger.now), first or date.min, *days)
    period = Period(first or min([last, *days]), last)
    counted = _counted(found, period, bands)
    return ComplaintsReturn(
        first=period.first,
        last=period.last,
        regulator=regulator,
        position=ledger.position,
        as_of=ledger.now,
        # A position alone would read the deadlines at its own time, not at this one.
        known_at=str(call.known_at) if isinstance(call.known_at, int) else ledger.now.isoformat(),
        total=_figures(counted, bands),
        by_product=_groups(counted, "product", period, bands),
        by_cause=_groups(counted, "cause", period, bands),
        by_outcome=_groups(counted, "outcome", period, bands),
        trend=[
            Stretch(first=one.first, last=one.last, **dict(_figures(_counted(found, one, bands), bands)))
            for one in _stretches(period)
        ],
    )


def _regulator_of(rules: DeadlineRules) -> Regulator:
    """Known by the names of the shipped presets that the policy attaches. Failing that, the FCA."""
    attached = [id for id, preset in rules.presets.items() if preset.products or preset.tags]
    named = (word for id in (*rules.automatic, *attached) for word in words(id))
    return next((one for word in named for one in BANDS if one == word), "fca")


def _counted(lines: Sequence[RegisterLine], period: Period, bands: Bands) -> list[Counted]:
    return [(line, measures) for line in lines if (measures := measures_of(line, period, bands))]


def _figures(counted: Sequence[Counted], bands: Bands) -> Figures:
    counts = Counter(measure for _, measures in counted for measure in measures)
    upheld, decided = counts["upheld"], counts["upheld"] + counts["not_upheld"]

    def redress(among: Measure) -> list[Money]:
        return Money.totals(paid for line, own in counted if among in own for paid in line.compensation)

    return Figures(
        **{measure: counts[measure] for measure in _COUNTS},
        percent_upheld=_percent(upheld, counts["closed"]) if decided else None,
        percent_upheld_of_decided=_percent(upheld, decided) if decided else None,
        time_to_close={band: counts[band] for band in (*bands.names, _TIME_UNKNOWN)},
        redress=redress("with_redress"),
        redress_on_open=redress("open_with_redress"),
    )


def _percent(part: int, whole: int) -> Decimal:
    return (Decimal(100 * part) / whole).quantize(Decimal("0.1"), ROUND_HALF_UP)


def _groups(counted: Sequence[Counted], by: Grouping, period: Period, bands: Bands) -> list[Group]:
    """The largest first, and the unknown last."""
    members: dict[str | None, tuple[str | None, list[Counted]]] = {}
    for one in counted:
        name = group_of(one[0], by, period)
        members.setdefault(group_key(name), (name, []))[1].append(one)
    groups = (Group(name=name, **dict(_figures(own, bands))) for name, own in members.values())
    return sorted(groups, key=lambda group: (group.name is None, -group.received, group.name))


def _month(day: date) -> int:
    return day.year * 12 + day.month - 1


def _stretches(period: Period) -> Iterator[Period]:
    start, end = _month(period.first), _month(period.last)
    step = 1 if end - start < MAX_MONTHS else 12
    for month in range(start - start % step, end + 1, step):
        first, following = (date(one // 12, one % 12 + 1, 1) for one in (month, month + step))
        yield Period(max(first, period.first), min(following - timedelta(days=1), period.last))


_TIME_UNKNOWN: Measure = "time_unknown"
_COUNTS: list[Measure] = [measure for measure in get_args(Measure) if measure in Figures.model_fields]
