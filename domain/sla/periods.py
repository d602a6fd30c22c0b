"""The months, quarters and contract years by which credits are measured and capped."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from typing import Literal

from domain.moments import YEARS, instant
from domain.refusals import InvalidInput
from domain.sla.schedule import Span

PeriodKind = Literal["month", "quarter", "year"]
MONTHS: dict[PeriodKind, int] = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, order=True)
class Period:
    first: date
    last: date

    @classmethod
    def around(
        cls, day: date, kind: PeriodKind, anniversary: date | None = None, billing_day: int = 1
    ) -> "Period":
        """Months run from the `billing_day`, years from the `anniversary`, quarters by the calendar."""
        months = MONTHS[kind]
        origin = (
            anniversary
            if anniversary and kind == "year"
            else date(day.year, 1, billing_day if kind == "month" else 1)
        )
        passed = months_between(origin, day) // months * months
        return cls(months_after(origin, passed), months_after(origin, passed + months) - timedelta(days=1))

    def span(self, zone: tzinfo) -> Span:
        return instant(self.first, zone), instant(self.last + timedelta(days=1), zone)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __iter__(self) -> Iterator[date]:
        return (self.first + timedelta(days=n) for n in range(self.days))

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


def months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def months_between(origin: date, day: date) -> int:
    """Whole months, rounded down."""
    months = (day.year - origin.year) * 12 + day.month - origin.month
    return months - (months_after(origin, months) > day)


def month_named(month: str) -> Period:
    found = re.fullmatch(r"([0-9]{4})-(0?[1-9]|1[0-2])", month.strip())
    if not found or int(found[1]) not in YEARS:
        raise InvalidInput("is not a month; write it like 2026-05", "month")
    return Period.around(date(int(found[1]), int(found[2]), 1), "month")
