"""Lengths of time as contracts write them: `90m`, `24h`, `1h 30m`, `5 business days`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

MAX_DAYS = 3660

_PART = re.compile(r"(\d{1,7}(?:\.\d{1,6})?) ?(?:(business|working|calendar) ?)?([a-z]+),? ?(?:and )?")
_MINUTES = {
    spelling: minutes
    for spellings, minutes in (
        ("m min mins minute minutes", 1),
        ("h hr hrs hour hours", 60),
        ("d day days", 1440),
        ("w week weeks", 10080),
    )
    for spelling in spellings.split()
}
_UNITS = {1: "minutes", 60: "hours", 1440: "days", 10080: "weeks"}
_HINT = "is not a length of time; write it like 90m, 24h, 3 days or 5 business days"


@dataclass(frozen=True)
class Duration:
    """Either a `length` or a number of `business_days`."""

    length: timedelta = timedelta(0)
    business_days: int = 0
    needs_calendar: bool = False
    in_calendar_days: bool = False


@lru_cache(maxsize=1024)
def parse_duration(text: str) -> Duration:
    spelled = " ".join(text.lower().split())
    parts = _PART.findall(spelled)
    if not parts or _PART.sub("", spelled) or any(unit not in _MINUTES for _, _, unit in parts):
        raise ValueError(_HINT)
    minutes = sum(Fraction(number) * _MINUTES[unit] for number, _, unit in parts)
    if minutes > MAX_DAYS * 1440:
        raise ValueError(f"is longer than {MAX_DAYS:,} days")
    business = any(kind in ("business", "working") for _, kind, _ in parts)
    in_days = any(_MINUTES[unit] >= 1440 for _, _, unit in parts)
    if business and in_days:
        if len(parts) > 1 or _MINUTES[parts[0][2]] != 1440 or minutes % 1440:
            raise ValueError("must be a whole number of business days; otherwise write it in hours")
        return Duration(business_days=int(minutes // 1440), needs_calendar=True)
    if minutes % 1:
        raise ValueError("must be a whole number of minutes")
    return Duration(timedelta(minutes=int(minutes)), needs_calendar=business, in_calendar_days=in_days)


def parts_of(text: str) -> Iterator[tuple[Decimal, str]]:
    """`1h 30m` has 1 in hours and 30 in minutes. What is no length of time has none."""
    for number, _, unit in _PART.findall(" ".join(text.lower().split())):
        if unit in _MINUTES:
            yield Decimal(number), _UNITS[_MINUTES[unit]]


def _duration(value: Any) -> Duration:
    if not isinstance(value, str) or len(value) > 60:
        raise ValueError(_HINT)
    return parse_duration(value)


def _positive(value: Any) -> Any:
    duration = _duration(value)
    if not (duration.length or duration.business_days):
        raise ValueError("must be longer than zero")
    return value.strip()


def _elapsed(value: Any) -> Any:
    if _duration(value).needs_calendar:
        raise ValueError("runs round the clock; write it like 30m, 4h or 2 days")
    return value.strip()


Within = Annotated[str, BeforeValidator(_positive), Field(examples=["4h", "5 business days"])]
Delay = Annotated[str, BeforeValidator(_elapsed), Field(examples=["2h"])]
