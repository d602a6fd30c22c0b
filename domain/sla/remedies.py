"""What a contract gives for a missed target: credits, their caps, and the exclusions that void them."""

import re
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from domain.model import Code, Model
from domain.money import Money, Number
from domain.names import name_key
from domain.sla.durations import Delay
from domain.sla.periods import PeriodKind


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _without_sign(value: Any) -> Any:
    return value.strip().removesuffix("%").strip() if isinstance(value, str) else value


def _fraction(value: Any) -> str:
    text = str(value).replace(" ", "")
    if not re.fullmatch(r"[0-9]{1,9}(/[1-9][0-9]{0,8}|\.[0-9]{1,12})?", text) or not 0 < Fraction(text) <= 1:
        raise ValueError("is not a fraction above 0 and up to 1; write it like 1/30 or 0.05")
    return text


ClockMetric = Annotated[Literal["response", "update", "resolution"], BeforeValidator(_lower)]
Metric = Annotated[Literal["response", "update", "resolution", "uptime"], BeforeValidator(_lower)]
Percent = Annotated[Number, Field(gt=0, le=100), BeforeValidator(_without_sign)]
Bound = Annotated[Number, Field(ge=0), BeforeValidator(_without_sign)]


def _exactly_one(model: Model, *names: str) -> None:
    if sum(bool(getattr(model, name)) for name in names) != 1:
        raise ValueError(f"give exactly one of {', '.join(names)}")


_DIRECT = re.compile(r"(?<=\w)(?: direct(?: sales)?|官方直营|直营|直销)$", re.I)


class Tier(Model):
    """A band of the measured figure and its credit. Where bands overlap, the largest credit applies."""

    at_least: Bound | None = None
    above: Bound | None = None
    below: Bound | None = None
    at_most: Bound | None = None
    percent: Percent | None = Field(None, description="Of the fee that the credit's `fee` names.")
    amount: Money | None = None

    @model_validator(mode="after")
    def _is_a_band(self) -> Self:
        _exactly_one(self, "percent", "amount")
        lows = [bound for bound in (self.at_least, self.above) if bound is not None]
        highs = [bound for bound in (self.below, self.at_most) if bound is not None]
        if len(lows) > 1 or len(highs) > 1 or not (lows or highs):
            raise ValueError(
                "a tier needs a lower bound (at_least or above), an upper (below or at_most), or both"
            )
        if lows and highs and not self.holds(Fraction(lows[0] + highs[0]) / 2):
            raise ValueError("no figure lies between the tier's bounds")
        return self

    def holds(self, figure: Fraction) -> bool:
        return (
            (self.at_least is None or figure >= Fraction(self.at_least))
            and (self.above is None or figure > Fraction(self.above))
            and (self.below is None or figure < Fraction(self.below))
            and (self.at_most is None or figure <= Fraction(self.at_most))
        )


class Cap(Model):
    clause: Code | None = None
    period: PeriodKind = Field(description="A calendar month, a calendar quarter or a contract year.")
    percent: Percent | None = Field(None, description="Of the fee for that period.")
    days: Annotated[int, Field(gt=0, le=366)] | None = Field(
        None, description="Days of service, 365 to a year."
    )
    amount: Money | None = None

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        _exactly_one(self, "percent", "days", "amount")
        return self


class Credit(Model):
    """One formula: `percent_per_breach`, `amount_per_breach`, `tiers` or `fraction_per_hour`."""

    clause: Code | None = None
    metric: Metric
    priority: Code | None = Field(None, description="Limits the credit to breaches at this priority.")
    percent_per_breach: Percent | None = None
    amount_per_breach: Money | None = None
    tiers: tuple[Tier, ...] = Field((), max_length=50, description="One credit for each `period`.")
    tiers_by: Literal["breaches", "attainment", "uptime"] | None = Field(
        None, description="What the tiers measure: a count, the percentage of tickets on time, or uptime."
    )
    period: PeriodKind | None = Field(None, description="Over which tiers are measured; a month by default.")
    fraction_per_hour: Annotated[str, BeforeValidator(_fraction)] | None = Field(
        None, description="Of the fee, for each hour of an outage.", examples=["1/30"]
    )
    outage_longer_than: Delay | None = Field(None, description="Shorter outages earn nothing by the hour.")
    hours_counted: Literal["exact", "completed", "started"] = Field(
        "exact", description="How a part of an hour counts."
    )
    fee: PeriodKind | None = Field(
        None,
        description="Whose fee a percentage or fraction is of. By default the year's for a breach, "
        "the period's for tiers, and the month's for a credit by the hour.",
    )
    cap_percent_per_month: Percent | None = Field(None, description="Of the month's fee.")
    cap_percent_per_quarter: Percent | None = Field(None, description="Of the quarter's fee.")
    cap_percent_per_year: Percent | None = Field(None, description="Of the annual value, by contract year.")
    caps: tuple[Cap, ...] = Field((), max_length=10, description="Other caps on this credit alone.")
    claim_within_days: Annotated[int, Field(ge=0, le=3660)] | None = None
    claim_from: Literal["breach", "month_end", "quarter_end"] = "breach"

    @model_validator(mode="after")
    def _is_one_formula(self) -> Self:
        _exactly_one(self, "percent_per_breach", "amount_per_breach", "tiers", "fraction_per_hour")
        uptime = self.metric == "uptime"
        if not self.tiers and (self.tiers_by or self.period):
            raise ValueError("tiers_by and period go with tiers")
        if self.tiers and self.tiers_by not in ((None, "uptime") if uptime else ("breaches", "attainment")):
            raise ValueError("tiers_by is breaches or attainment for a clock, and uptime for uptime")
        if not self.fraction_per_hour and (self.outage_longer_than or self.hours_counted != "exact"):
            raise ValueError("outage_longer_than and hours_counted go with fraction_per_hour")
        if self.fraction_per_hour and not uptime:
            raise ValueError("fraction_per_hour counts the hours of outages, so its metric must be uptime")
        if uptime and (self.priority or not (self.tiers or self.fraction_per_hour)):
            raise ValueError("a credit for uptime has tiers or fraction_per_hour, and no priority")
        return self

    @property
    def all_caps(self) -> tuple[Cap, ...]:
        percents: dict[PeriodKind, Any] = {
            "month": self.cap_percent_per_month,
            "quarter": self.cap_percent_per_quarter,
            "year": self.cap_percent_per_year,
        }
        short = (Cap(period=period, percent=percent) for period, percent in percents.items() if percent)
        return (*short, *self.caps)

    @property
    def fixed_sums(self) -> list[Money]:
        sums = [
            self.amount_per_breach,
            *(tier.amount for tier in self.tiers),
            *(cap.amount for cap in self.caps),
        ]
        return [money for money in sums if money]

    @property
    def needs_annual_value(self) -> bool:
        return bool(
            self.percent_per_breach
            or self.fraction_per_hour
            or any(tier.percent for tier in self.tiers)
            or any(not cap.amount for cap in self.all_caps)
        )


class Exclusion(Model):
    id: Code = Field(description="The name by which legal guidance refers to it.")
    clause: Code | None = None
    authorized_channels: tuple[Code, ...] = Field(
        (),
        max_length=1000,
        description="Buying elsewhere triggers it. With none, only a person can raise it.",
    )
    metrics: tuple[Metric, ...] = Field((), max_length=4, description="The credits it voids; all by default.")

    def authorizes(self, channel: str) -> bool:
        """To buy from a maker is to buy through its direct channel."""
        makers = (_DIRECT.sub("", name) for name in self.authorized_channels)
        allowed = {name_key(name) for name in (*self.authorized_channels, *makers)}
        return not allowed or name_key(channel) in allowed
