"""The fields of the terms, and what can never be right in them."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from domain.model import Code, Model, Personal
from domain.moments import ZoneName
from domain.money import Money, Unit
from domain.names import code_key
from domain.sla.calendars import Calendar, Day
from domain.sla.clauses import OtherCredit, UnreadClause
from domain.sla.example import EXAMPLE
from domain.sla.offerings import Plan, Resource
from domain.sla.remedies import Cap, Credit, Exclusion, Percent
from domain.sla.targets import Rung, Target, UptimeTarget

MAX_UNREAD = 1000
BY_PLAN = ("targets", "credits", "caps", "other_credits")


class StatedTerms(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    reference: Personal | None = Field(None, description="The contract's number.")
    starts: Day | None = Field(
        None, description="The first day covered, and the start of each contract year."
    )
    ends: Day | None = Field(None, description="The last day covered, unless the contract renews.")
    renews_every_months: Annotated[int, Field(ge=1, le=120)] | None = Field(
        None, title="Renews automatically for (months)", description="Again and again, after its last day."
    )
    uplift_percent: Percent | None = Field(None, description="By which the fees rise at each renewal.")
    annual_value: Money | None = Field(None, description="The fee that percentages are taken of.")
    monthly_fee: Money | None = Field(None, description="In place of an annual value.")
    invoiced_in: Unit | None = Field(
        None,
        title="The fee is each month's invoice, in",
        description="A currency. Credits are then shares of what was invoiced, not of a fixed fee.",
    )
    billing_day: Annotated[int, Field(ge=1, le=31)] = Field(
        1, title="Billing cycle starts on day", description="The contract's months run from this day."
    )
    resources: tuple[Resource, ...] = Field(
        (), max_length=500, description="If uptime and its credit are worked out for each resource."
    )
    ignores_other_components: bool = Field(
        False,
        description="Outages of components that are not among the resources do not concern the account.",
    )
    plans: tuple[Plan, ...] = Field((), max_length=50, description="If the contract lists several.")
    plan: Code | None = Field(None, title="The account's plan")
    timezone: ZoneName | None = Field(None, description="Where the contract's days begin; UTC by default.")
    calendars: dict[Code, Calendar] = Field({}, max_length=50, description="Opening hours, by name.")
    priorities: dict[Code, Code] = Field({}, max_length=500, description="A tool's names to the contract's.")
    targets: tuple[Target, ...] = Field(
        (), max_length=200, description="Response, update and resolution times."
    )
    uptime: UptimeTarget | None = Field(None, description="Measured from recorded outages.")
    credits: tuple[Credit, ...] = Field((), max_length=100, description="What a breach earns.")
    caps: tuple[Cap, ...] = Field((), max_length=10, description="Caps on all credits together.")
    other_credits: tuple[OtherCredit, ...] = Field(
        (), max_length=50, description="Credits that no formula fits, whose amounts are entered."
    )
    minimum_credit: Money | None = Field(None, description="For a month's credits together.")
    under_minimum: Literal["not_paid", "raised"] = Field(
        "not_paid", title="A credit under the minimum is", description="Not paid, or raised to the minimum."
    )
    exclusions: tuple[Exclusion, ...] = Field((), max_length=100, description="What may void a credit.")
    ladder: tuple[Rung, ...] = Field((), max_length=50, description="Escalation after a breach.")
    warn_at_percent: Percent = Field(Decimal(75), description="The share of a target at which a timer warns.")
    unread: tuple[UnreadClause, ...] = Field(
        (), max_length=MAX_UNREAD, description="Each stays until a manager enters it or rules it irrelevant."
    )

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
        for index, credit in enumerate(self.credits):
            if (name := credit.claim_calendar) and name not in self.calendars:
                raise ValueError(f"credits.{index}.claim_calendar: no calendar is named {name!r}")
        if self.annual_value and self.monthly_fee:
            raise ValueError("give annual_value or monthly_fee, not both")
        if self.renews_every_months and not self.ends:
            raise ValueError("renews_every_months needs ends, the last day before the first renewal")
        if self.uplift_percent and not self.renews_every_months:
            raise ValueError("uplift_percent goes with renews_every_months")
        named = {
            f"{field}.{n}.plan": one.plan for field in BY_PLAN for n, one in enumerate(getattr(self, field))
        }
        for place, name in {"plan": self.plan, **named}.items():
            if name and code_key(name) not in {code_key(plan.name) for plan in self.plans}:
                raise ValueError(f"{place}: no plan is named {name!r}")
        return self
