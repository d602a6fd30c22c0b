"""A desk's opening hours, as a contract states them."""

import re
from datetime import date, tzinfo
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator

from domain.model import Code, Model
from domain.moments import YEARS, ZoneName, parse_moment, parse_zone
from domain.sla.schedule import Schedule

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_FULL_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _time_of_day(value: Any) -> str:
    found = (
        re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])(?::00)?", value.strip()) if isinstance(value, str) else None
    )
    if not found or (int(found[1]), int(found[2])) > (24, 0):
        raise ValueError('is not a time of day; write it in quotes, from "00:00" to "24:00"')
    return f"{int(found[1]):02}:{found[2]}"


TimeOfDay = Annotated[str, BeforeValidator(_time_of_day), Field(examples=["09:00"])]
Day = Annotated[date, BeforeValidator(parse_moment)]
Days = Annotated[tuple[Day, ...], Field(max_length=10_000)]
Shifts = Annotated[tuple[tuple[TimeOfDay, TimeOfDay], ...], Field(max_length=24)]


class NationalDays(Model):
    """A country's holidays and make-up working days, as they were known when the terms were recorded."""

    country: Code
    first_year: int
    last_year: int
    holidays: Days = ()
    workdays: Days = ()


class Calendar(Model):
    timezone: ZoneName | None = Field(None, description="An IANA zone. The default is the contract's.")
    hours: dict[Weekday, Shifts] = Field(
        description="Open intervals by weekday. One that ends at or before its start ends on the next day."
    )
    holidays: Days = Field((), description="Days on which no shift starts.")
    workdays: Days = Field((), description="Days that are worked although they are a weekend or a holiday.")
    country: Code | None = Field(None, description="Adds the public holidays of a place such as US or DE-BY.")
    national: NationalDays | None = Field(
        None, description="Filled in from `country` when terms are recorded."
    )

    @field_validator("hours", mode="before")
    @classmethod
    def _any_spelling_of_weekdays(cls, hours: Any) -> Any:
        if not isinstance(hours, dict):
            return hours
        named = {}
        for key, shifts in hours.items():
            name = str(key).strip().lower()
            day = name[:3] if len(name) >= 3 and any(full.startswith(name) for full in _FULL_NAMES) else key
            if day in named:
                raise ValueError(f"{day} is listed twice")
            named[day] = () if shifts is None else shifts
        return named

    @field_validator("hours")
    @classmethod
    def _has_open_time(cls, hours: dict[Weekday, Shifts]) -> dict[Weekday, Shifts]:
        if not any(hours.values()):
            raise ValueError("the calendar has no open time; give hours for at least one weekday")
        if any(start == "24:00" for shifts in hours.values() for start, _ in shifts):
            raise ValueError("an interval cannot start at 24:00; start it at 00:00 on the next day")
        return hours

    def resolved(self, years: range) -> Self:
        """With the national days of `years` written out. Raises ValueError for an unknown country."""
        if self.country is None:
            return self.model_copy(update={"national": None})
        known = self.national
        if (
            known
            and known.country == self.country
            and known.first_year <= years[0] <= years[-1] <= known.last_year
        ):
            return self
        return self.model_copy(update={"national": national_days(self.country, years)})

    def schedule(self, default_zone: tzinfo) -> Schedule:
        """The calendar's own days overrule the country's."""
        holidays, workdays = set(self.holidays), set(self.workdays)
        if self.national:
            holidays |= set(self.national.holidays)
            workdays |= set(self.national.workdays) - set(self.holidays)
        return Schedule(
            zone=parse_zone(self.timezone) if self.timezone else default_zone,
            week=tuple(tuple(_in_minutes(*shift) for shift in self.hours.get(day, ())) for day in WEEKDAYS),
            holidays=frozenset(holidays),
            workdays=frozenset(workdays),
        )


def national_days(country: str, years: range) -> NationalDays:
    # Imported here because it is slow to load, and replay never needs it.
    import holidays

    code, _, region = country.upper().partition("-")
    try:
        found = holidays.country_holidays(code, subdiv=region or None, years=years)
    except (NotImplementedError, TypeError, AttributeError):
        raise ValueError(f"unknown country {country!r}; use an ISO 3166 code such as US or DE-BY") from None
    return NationalDays(
        country=country,
        first_year=years[0],
        last_year=years[-1],
        holidays=tuple(sorted(day for day in found if day.year in years)),
        workdays=tuple(sorted(day for day in found.weekend_workdays if day.year in years)),
    )


def business_days_after(day: date, count: int, calendar: Calendar | None = None) -> date:
    """The `count`th working day after `day`. With no calendar, Monday to Friday are worked."""
    years = range(day.year, min(day.year + 2 + count // 50, YEARS.stop))
    return (calendar or weekdays()).resolved(years).schedule(parse_zone("UTC")).working_day_after(day, count)


def weekdays(country: str | None = None) -> Calendar:
    """Whole days from Monday to Friday, less the country's holidays."""
    return Calendar(hours=dict.fromkeys(WEEKDAYS[:5], (("00:00", "24:00"),)), country=country)


def _in_minutes(start: str, end: str) -> tuple[int, int]:
    opens, closes = (int(text[:2]) * 60 + int(text[3:]) for text in (start, end))
    return opens, closes if closes > opens else closes + 1440
