"""What each figure of the return counts. The register lists a figure's cases by the same rules."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from application.reports.lines import RegisterLine
from domain.cases.case import Status
from domain.cases.outcomes import Outcome, outcome_in
from domain.model import ERASED
from domain.names import code_key
from domain.sla.calendars import business_days_after, weekdays

Regulator = Literal["fca", "asic", "cfpb"]
Grouping = Literal["product", "cause", "outcome"]
Measure = Literal[
    "open_at_start",
    "received",
    "closed",
    "open",
    "upheld",
    "not_upheld",
    "no_verdict",
    "within_3_business_days",
    "within_8_weeks",
    "over_8_weeks",
    "within_5_business_days",
    "within_30_days",
    "over_30_days",
    "within_15_days",
    "within_60_days",
    "over_60_days",
    "time_unknown",
    "deadline_missed",
    "no_deadline",
    "with_redress",
    "open_with_redress",
    "redress_unknown",
    "vulnerable",
    "vulnerability_unknown",
    "referred",
    "referral_unknown",
]

STILL_OPEN = "still_open"
"""In place of an outcome, so that the rows by outcome add up like the others."""


@dataclass(frozen=True)
class Bands:
    """A complaint is in the first band that it fits."""

    names: tuple[Measure, Measure, Measure]
    first_days: int
    second_days: int
    country: str | None = None
    """If the first band counts business days, whose."""

    def of(self, line: RegisterLine) -> Measure:
        if line.closed_on is None:
            return "time_unknown"
        days = (line.closed_on - line.received_on).days
        if days > self.second_days:
            return self.names[2]
        is_quick = days <= self.first_days or (
            self.country and line.closed_on <= _business_day(line.received_on, self.first_days, self.country)
        )
        return self.names[0 if is_quick else 1]


BANDS: dict[Regulator, Bands] = {
    "fca": Bands(("within_3_business_days", "within_8_weeks", "over_8_weeks"), 3, 56, "GB-ENG"),
    "asic": Bands(("within_5_business_days", "within_30_days", "over_30_days"), 5, 30, "AU"),
    "cfpb": Bands(("within_15_days", "within_60_days", "over_60_days"), 15, 60),
}

_VERDICTS: dict[Outcome | None, Measure] = {
    Outcome.UPHELD: "upheld",
    Outcome.PARTLY_UPHELD: "upheld",
    Outcome.NOT_UPHELD: "not_upheld",
}
_key = lru_cache(maxsize=4096)(code_key)
_outcome = lru_cache(maxsize=256)(outcome_in)
_SAYS_NOTHING = frozenset(map(code_key, (ERASED, "unknown", "not known", "n/a")))


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    def __contains__(self, day: date | None) -> bool:
        return day is not None and self.first <= day <= self.last


def bands_with(measure: Measure) -> Bands:
    return next((bands for bands in BANDS.values() if measure in bands.names), BANDS["fca"])


def measures_of(line: RegisterLine, period: Period, bands: Bands) -> list[Measure]:
    """The figures that this complaint counts in."""
    ended_on = _ended_on(line)
    is_in_hand = line.received_on <= period.last and (ended_on is None or ended_on >= period.first)
    found: list[Measure] = []
    if line.referred and (line.referred_on or line.received_on) in period:
        found.append("referred")
    if is_in_hand:
        found += _on_receipt(line) if line.received_on in period else ["open_at_start"]
        found += _on_closing(line, bands) if ended_on in period else _while_open(line)
    return found


def group_of(line: RegisterLine, by: Grouping, period: Period) -> str | None:
    """None where it is not known."""
    return _GROUPS[by](line, period)


def group_key(name: str | None) -> str | None:
    """Spellings that differ only in letter case or punctuation are one group."""
    return _key(name) if name else None


def _ended_on(line: RegisterLine) -> date | None:
    """One that was closed on an unknown day ends in the period that received it, so that the sums agree."""
    if line.status is Status.OPEN:
        return None
    return max(line.closed_on or line.received_on, line.received_on)


def _on_receipt(line: RegisterLine) -> list[Measure]:
    holds: dict[Measure, bool] = {
        "received": True,
        "deadline_missed": line.regulatory_status in ("overdue", "kept_late"),
        "no_deadline": line.regulatory_status is None,
        "vulnerable": line.vulnerable is True,
        "vulnerability_unknown": line.vulnerable is None,
        "referral_unknown": line.referred is None,
    }
    return [measure for measure, is_so in holds.items() if is_so]


def _on_closing(line: RegisterLine, bands: Bands) -> list[Measure]:
    outcome = _outcome(line.outcome)
    found: list[Measure] = ["closed", _VERDICTS.get(outcome, "no_verdict"), bands.of(line)]
    if line.compensation:
        found.append("with_redress")
    elif outcome is Outcome.MONETARY_RELIEF:
        found.append("redress_unknown")
    return found


def _while_open(line: RegisterLine) -> list[Measure]:
    return ["open", "open_with_redress"] if line.compensation else ["open"]


def _outcome_in(line: RegisterLine, period: Period) -> str | None:
    ended_on = _ended_on(line)
    return STILL_OPEN if ended_on is None or ended_on > period.last else _outcome(line.outcome)


def _known(name: str | None) -> str | None:
    return name if name and _key(name) not in _SAYS_NOTHING else None


_GROUPS: dict[Grouping, Callable[[RegisterLine, Period], str | None]] = {
    # A complaint about two products counts once, under both names, since which is the main one is a guess.
    "product": lambda line, _: _known(" + ".join(sorted(line.products, key=_key))),
    "cause": lambda line, _: _known(line.root_cause),
    "outcome": _outcome_in,
}


@lru_cache(maxsize=4096)
def _business_day(after: date, count: int, country: str) -> date:
    return business_days_after(after, count, weekdays(country))
