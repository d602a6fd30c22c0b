"""The part of the policy that governs compensation."""

from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, ValidationError

from domain.actors import Role
from domain.model import Code, Model
from domain.money import POINTS, Money, Number, Unit
from domain.refusals import InvalidInput

Amounts = dict[Unit, Annotated[Number, Field(gt=0)]]
StaffRole = Literal["agent", "manager"]


def exact_money(amount: Decimal, unit: str, field: str = "amount") -> Money:
    """Refuses an amount that is finer than its unit, where rounding would change what was asked."""
    try:
        return Money(amount=amount, unit=unit)
    except ValidationError as error:
        raise InvalidInput(error.errors()[0]["msg"].removeprefix("Value error, "), field) from None


def _default_limits() -> dict[StaffRole, Amounts]:
    limits = dict.fromkeys(("USD", "CNY", POINTS), Decimal(500))
    return {"agent": limits, "manager": dict(limits)}


def _as_money(amounts: Amounts) -> dict[str, Money]:
    return {unit: Money(amount=amount, unit=unit) for unit, amount in amounts.items()}


class Desk(Model):
    """A named group that decides escalations in place of the managers."""

    members: tuple[UUID, ...] = Field(max_length=1000)
    units: tuple[Unit, ...] = ()
    ceilings: Amounts = Field(default_factory=dict)


class CompensationRules(Model):
    limits: dict[StaffRole, Amounts] = Field(default_factory=_default_limits)
    """What a role decides alone, by unit. A role or unit that is left out always escalates."""
    window_days: int = Field(default=30, ge=0, le=3660)
    """How long compensation on an account's other cases counts towards the limit."""
    budget_multiple: Number = Field(default=Decimal(10), gt=0)
    """One person decides at most this many times their limit alone, over all accounts, in `budget_days`."""
    budget_days: int = Field(default=30, ge=1, le=3660)
    """How long what a person decided alone counts towards their budget."""
    goodwill_months: int = Field(default=12, ge=0, le=120)
    """A second goodwill grant within this many months escalates. 0 turns the rule off."""
    ceilings: Amounts = Field(default_factory=dict)
    """The most that a manager may approve, such as {USD: 10000}. A unit that is left out has no ceiling."""
    desks: dict[Code, Desk] = Field(default_factory=dict, max_length=100)
    """Managers who alone decide a unit, such as {loyalty: {units: [points], members: [Dana Reyes]}}."""

    def limits_of(self, role: Role) -> dict[str, Money]:
        amounts = next((amounts for name, amounts in self.limits.items() if name == role), {})
        return _as_money(amounts)

    def ceilings_for(self, unit: str) -> dict[str, Money]:
        """Those of whoever decides this unit. A desk's own ceiling replaces the managers'."""
        desk = self.desk_for(unit)
        return _as_money(self.ceilings | (self.desks[desk].ceilings if desk else {}))

    def desk_for(self, unit: str | None) -> str | None:
        return next((name for name, desk in self.desks.items() if unit in desk.units), None)
