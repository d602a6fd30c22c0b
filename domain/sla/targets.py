"""What a contract promises: times for tickets, uptime, and who hears of a breach."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from domain.model import Code, Model
from domain.sla.calendars import Calendar
from domain.sla.durations import Delay, Duration, Within, parse_duration
from domain.sla.periods import PeriodKind
from domain.sla.remedies import ClockMetric, Percent

_NamedOrInline = Annotated[
    Annotated[Code, Tag("name")] | Annotated[Calendar, Tag("inline")],
    Discriminator(lambda value: "inline" if isinstance(value, dict | Calendar) else "name"),
]


class Target(Model):
    clause: Code | None = None
    plan: Code | None = Field(None, title="Only on the plan")
    metric: ClockMetric
    priority: Code | None = Field(
        None, description="Left out, it covers every priority with no target of its own."
    )
    within: Within
    calendar: _NamedOrInline | None = Field(None, description="Left out, the clock runs round the clock.")
    binding: bool = Field(True, description="Missing a target that is not binding is an alert, not a breach.")
    share_percent: Percent | None = Field(
        None,
        title="For this share of tickets (%)",
        description="Late tickets are breaches only in a period in which fewer than this were on time.",
    )
    share_period: PeriodKind = Field("month", title="The share is measured over a")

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
    shortest_outage: Delay | None = Field(
        None, title="Shortest outage that counts", description="A shorter one is not downtime."
    )
    down_from_error_percent: Percent | None = Field(
        None,
        title="Down from this error rate (%)",
        description="An outage then counts in whole or not at all. Left out, it counts by its error rate.",
    )


class Rung(Model):
    """Who hears of a breach that is still running, and when."""

    after: Delay = Field("0m", description="Time since the target was missed, round the clock.")
    to: Code = Field(description="A role or desk. It is stored for ever, so never a person's name.")
    metric: ClockMetric | None = None
    priority: Code | None = None
