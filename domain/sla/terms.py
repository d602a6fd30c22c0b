"""A contract's service levels.

Validation refuses what can never be right. `Terms.check` also refuses what is merely incomplete, which a
proposal read from a document may be, and confirmed terms may not.
"""

from collections.abc import Hashable, Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from domain.model import Code, Model, Personal
from domain.moments import YEARS, ZoneName, day_of, parse_zone
from domain.money import Money
from domain.names import code_key
from domain.refusals import InvalidInput
from domain.sla.calendars import Calendar, Day
from domain.sla.durations import Delay, Duration, Within, parse_duration
from domain.sla.periods import PeriodKind
from domain.sla.priorities import numbered_level
from domain.sla.remedies import Cap, ClockMetric, Credit, Exclusion, Percent, Tier

__all__ = ["Calendar", "Cap", "Credit", "Exclusion", "Rung", "Target", "Terms", "Tier", "UptimeTarget"]

# The years whose national holidays are stored where the terms leave a date open.
_UNDATED_YEARS = range(2015, 2046)
_MAX_YEARS = 100

_NamedOrInline = Annotated[
    Annotated[Code, Tag("name")] | Annotated[Calendar, Tag("inline")],
    Discriminator(lambda value: "inline" if isinstance(value, dict | Calendar) else "name"),
]
_EXAMPLE: dict[str, Any] = {
    "reference": "MSA-204",
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "48000", "unit": "EUR"},
    "timezone": "Europe/Madrid",
    "calendars": {
        "office": {
            "country": "ES",
            "hours": {day: [["09:00", "18:00"]] for day in ("mon", "tue", "wed", "thu", "fri")},
        }
    },
    "priorities": {"Urgent": "P1", "High": "P2"},
    "targets": [
        {"clause": "4.1", "metric": "response", "priority": "P1", "within": "2h"},
        {
            "clause": "4.1",
            "metric": "response",
            "priority": "P2",
            "within": "1 business day",
            "calendar": "office",
        },
    ],
    "credits": [
        {"clause": "7", "metric": "response", "percent_per_breach": "0.25", "cap_percent_per_year": "10"}
    ],
    "ladder": [{"after": "1h", "to": "manager"}],
}


class Target(Model):
    clause: Code | None = None
    metric: ClockMetric
    priority: Code | None = Field(
        None, description="Left out, it covers every priority with no target of its own."
    )
    within: Within
    calendar: _NamedOrInline | None = Field(None, description="Left out, the clock runs round the clock.")
    binding: bool = Field(True, description="Missing a target that is not binding is an alert, not a breach.")

    @property
    def duration(self) -> Duration:
        return parse_duration(self.within)


class UptimeTarget(Model):
    clause: Code | None = None
    percent: Percent
    period: PeriodKind = "month"
    excluded_time: Literal["counts_as_up", "leaves_the_period"] = Field(
        "counts_as_up", description="How excluded outages, such as planned maintenance, enter the figure."
    )
    binding: bool = True


class Rung(Model):
    """Who hears of a breach that is still running, and when."""

    after: Delay = Field("0m", description="Time since the target was missed, round the clock.")
    to: Code = Field(description="A role or desk. It is stored for ever, so never a person's name.")
    metric: ClockMetric | None = None
    priority: Code | None = None


class Terms(Model):
    """One version of a contract's service levels. A key that is not listed here is refused."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    reference: Personal | None = Field(None, description="The contract's number.")
    starts: Day | None = Field(
        None, description="The first day covered, and the start of each contract year."
    )
    ends: Day | None = Field(None, description="The last day covered.")
    annual_value: Money | None = Field(None, description="The fee that percentages are taken of.")
    timezone: ZoneName | None = Field(None, description="Where the contract's days begin; UTC by default.")
    calendars: dict[Code, Calendar] = Field({}, max_length=50, description="Opening hours, by name.")
    priorities: dict[Code, Code] = Field({}, max_length=500, description="A tool's names to the contract's.")
    targets: tuple[Target, ...] = Field(
        (), max_length=200, description="Response, update and resolution times."
    )
    uptime: UptimeTarget | None = Field(None, description="Measured from recorded outages.")
    credits: tuple[Credit, ...] = Field((), max_length=100, description="What a breach earns.")
    caps: tuple[Cap, ...] = Field((), max_length=10, description="Caps on all credits together.")
    exclusions: tuple[Exclusion, ...] = Field((), max_length=100, description="What may void a credit.")
    ladder: tuple[Rung, ...] = Field((), max_length=50, description="Escalation after a breach.")
    warn_at_percent: Percent = Field(Decimal(75), description="The share of a target at which a timer warns.")

    @model_validator(mode="before")
    @classmethod
    def _as_yaml_gives_it(cls, data: Any) -> Any:
        """A key with nothing after it is left out, and a reference may be all digits."""
        if not isinstance(data, dict):
            return data
        given = {
            key: value for key, value in data.items() if value is not None or key not in cls.model_fields
        }
        if type(given.get("reference")) is int:
            given["reference"] = str(given["reference"])
        return given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.starts and self.ends and self.ends < self.starts:
            raise ValueError(f"ends ({self.ends}) is before starts ({self.starts})")
        for index, target in enumerate(self.targets):
            if isinstance(target.calendar, str) and target.calendar not in self.calendars:
                raise ValueError(f"targets.{index}.calendar: no calendar is named {target.calendar!r}")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return parse_zone(self.timezone or "UTC")

    @property
    def unit(self) -> str | None:
        """The unit that credits are paid in."""
        if self.annual_value:
            return self.annual_value.unit
        return next((money.unit for money in self._sums()), None)

    def covers(self, day: date) -> bool:
        """An instant is covered if its day in the contract's zone is."""
        if isinstance(day, datetime):
            day = day_of(day, self.zone)
        return (self.starts or date.min) <= day <= (self.ends or date.max)

    def overlaps(self, other: "Terms") -> bool:
        starts = max(self.starts or date.min, other.starts or date.min)
        return starts <= min(self.ends or date.max, other.ends or date.max)

    def calendar_of(self, target: Target) -> Calendar | None:
        return self.calendars[target.calendar] if isinstance(target.calendar, str) else target.calendar

    def priority_of(self, name: str) -> str | None:
        """The contract's name for a tool's priority, or None if it has none."""
        own = {code_key(p): p for p in (*self.priorities.values(), *(t.priority for t in self.targets)) if p}
        mapped = {code_key(theirs): ours for theirs, ours in self.priorities.items()}
        if found := own.get(code_key(mapped.get(code_key(name), name))):
            return found
        if (level := numbered_level(name)) is None:
            return None
        spellings = {ours: ours for ours in own.values()} | self.priorities
        alike = {own[code_key(ours)] for theirs, ours in spellings.items() if numbered_level(theirs) == level}
        return alike.pop() if len(alike) == 1 else None

    def credit_for(self, metric: str, priority: str | None = None) -> Credit | None:
        by_priority = {code_key(c.priority or ""): c for c in self.credits if c.metric == metric}
        return by_priority.get(code_key(priority or "")) or by_priority.get("")

    def check(self) -> None:
        """Refuses terms that cannot be confirmed, because some clock or credit could not be worked out."""
        _refuse_repeats(
            "targets", "metric and priority", ((t.metric, code_key(t.priority or "")) for t in self.targets)
        )
        _refuse_repeats(
            "credits", "metric and priority", ((c.metric, code_key(c.priority or "")) for c in self.credits)
        )
        _refuse_repeats("exclusions", "id", (code_key(exclusion.id) for exclusion in self.exclusions))
        for theirs, ours in self.priorities.items():
            if code_key(self.priority_of(theirs) or "") != code_key(ours):
                raise InvalidInput(f"{theirs!r} is mapped twice, to different priorities", "priorities")
        for index, target in enumerate(self.targets):
            if target.duration.needs_calendar and not target.calendar:
                raise InvalidInput(f"{target.within} needs a calendar; name one", f"targets.{index}.calendar")
            if target.duration.in_calendar_days and target.calendar:
                reason = f"{target.within} on a calendar is ambiguous; write business days, or hours"
                raise InvalidInput(reason, f"targets.{index}.within")
        for index, credit in enumerate(self.credits):
            self._check_credit(credit, f"credits.{index}")
        if not self.annual_value and any(not cap.amount for cap in self.caps):
            raise InvalidInput("is needed, because a cap is a share of it", "annual_value")
        if len(units := {money.unit for money in self._sums()}) > 1:
            raise InvalidInput(
                f"the terms mix {' and '.join(sorted(units))}; units are never converted", "credits"
            )

    def resolved(self) -> Self:
        """With each country's days written out, so that no later release of `holidays` changes a clock."""
        first = self.starts.year - 1 if self.starts else min(_UNDATED_YEARS[0], (self.ends or date.max).year)
        last = self.ends.year + 2 if self.ends else max(_UNDATED_YEARS[-1], first + 20)
        years = range(max(first, YEARS[0]), min(last + 1, first + _MAX_YEARS, YEARS.stop))

        def resolve(calendar: Calendar, place: str) -> Calendar:
            try:
                return calendar.resolved(years)
            except ValueError as error:
                raise InvalidInput(str(error), f"{place}.country") from None

        calendars = {
            name: resolve(calendar, f"calendars.{name}") for name, calendar in self.calendars.items()
        }
        targets = tuple(
            target.model_copy(update={"calendar": resolve(target.calendar, f"targets.{index}.calendar")})
            if isinstance(target.calendar, Calendar)
            else target
            for index, target in enumerate(self.targets)
        )
        return self.model_copy(update={"calendars": calendars, "targets": targets})

    def _check_credit(self, credit: Credit, place: str) -> None:
        if credit.needs_annual_value and not self.annual_value:
            raise InvalidInput(f"is needed, because {place} is a share of the annual value", "annual_value")
        if credit.metric == "uptime":
            if self.uptime and credit.period not in (None, self.uptime.period):
                raise InvalidInput("differs from the period of the uptime target", f"{place}.period")
        elif not any(
            target.metric == credit.metric
            and (
                not credit.priority
                or not target.priority
                or code_key(target.priority) == code_key(credit.priority)
            )
            for target in self.targets
        ):
            raise InvalidInput(f"no {credit.metric} target could ever earn this credit", place)

    def _sums(self) -> list[Money]:
        fixed = (money for credit in self.credits for money in credit.fixed_sums)
        return [money for money in (self.annual_value, *fixed, *(cap.amount for cap in self.caps)) if money]


def _refuse_repeats(field: str, what: str, keys: Iterable[Hashable]) -> None:
    seen: dict[Hashable, int] = {}
    for index, key in enumerate(keys):
        if seen.setdefault(key, index) != index:
            raise InvalidInput(f"has the same {what} as {field}.{seen[key]}", f"{field}.{index}")
