"""Limits that splitting cannot get round: every grant counts as a share of its own unit's limit."""

from calendar import monthrange
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from domain.actors import Role
from domain.authority.rules import CompensationRules
from domain.cases.compensations import Basis, CompensationStatus, Ground
from domain.money import MINOR_DIGITS, Money, show_amount
from domain.refusals import RuleBroken


class OverCeiling(RuleBroken):
    pass


@dataclass(frozen=True)
class Grant:
    """Something that the account has been given, or may yet be."""

    basis: Basis
    money: Money | None
    at: datetime
    status: CompensationStatus = CompensationStatus.ISSUED
    on_this_case: bool = False


def months_before(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 - months, 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, monthrange(year, month + 1)[1]))


@dataclass(frozen=True)
class Allowance:
    """What an account's other grants leave room for, at one moment."""

    grants: Sequence[Grant]
    rules: CompensationRules
    now: datetime

    def grounds(self, basis: Basis, money: Money | None, role: Role) -> Iterator[Ground]:
        """Why `role` cannot decide this alone."""
        if money is None:
            yield Ground(code="non_cash_remedy", message="A remedy that is not an amount always escalates.")
        elif ground := self._over_limit(money, role):
            yield ground
        yield from self.repeated(basis)

    def room(self, unit: str, role: Role, decided: Sequence[Money]) -> Decimal:
        """The most that is within both the limit for this customer, and the budget after `decided`."""
        limits, others = self.rules.limits_of(role), [grant.money for grant in self._recent() if grant.money]
        if any(other.unit not in limits for other in others):
            return Decimal(0)
        spent = _share((money for money in decided if money.unit in limits), limits)
        share = max(min(1 - _share(others, limits), Fraction(self.rules.budget_multiple) - spent), Fraction())
        digits = MINOR_DIGITS[unit]
        return Decimal(int(share * Fraction(limits[unit].amount) * 10**digits)).scaleb(-digits)

    def repeated(self, basis: Basis) -> Iterator[Ground]:
        if basis is Basis.GOODWILL and (earlier := self._last_goodwill()):
            yield Ground(
                code="repeat_goodwill",
                message=f"The account has another goodwill grant, of {earlier.at:%Y-%m-%d}, and a second "
                f"within {self.rules.goodwill_months} months escalates.",
            )

    def require_within(self, ceilings: Mapping[str, Money], money: Money) -> None:
        """Requests that still wait do not count: each meets the ceiling when it is decided."""
        if money.unit not in ceilings:
            return
        decided = (grant for grant in self._recent() if grant.status is not CompensationStatus.ESCALATED)
        others = [grant.money for grant in decided if grant.money and grant.money.unit in ceilings]
        if _share([money, *others], ceilings) > 1:
            together = f", with the {_listed(others)} granted already," if others else ""
            raise OverCeiling(
                f"{money}{together} is over your ceiling of {ceilings[money.unit]}. "
                "Approve less, reject it, or have an admin change the policy."
            )

    def _over_limit(self, money: Money, role: Role) -> Ground | None:
        limits = self.rules.limits_of(role)
        if (limit := limits.get(money.unit)) is None:
            return Ground(code="no_limit", message=f"The role {role} has no limit in {money.unit}.")
        if money.amount > limit.amount:
            return Ground(code="over_limit", message=f"{money} is over the {role}'s limit of {limit}.")
        others = [grant.money for grant in self._recent() if grant.money]
        # Any amount in a unit with no limit is more than the role could have decided.
        if any(other.unit not in limits for other in others) or _share([money, *others], limits) > 1:
            return Ground(
                code="over_limit_together",
                message=f"With the {_listed(others)} on this case, or on the account in the last "
                f"{self.rules.window_days} days, {money} is over the {role}'s limit of {limit}.",
            )
        return None

    def _recent(self) -> list[Grant]:
        since = self.now - timedelta(days=self.rules.window_days)
        # An approved one could be issued on the same day as this one, however old it is.
        return [
            grant
            for grant in self.grants
            if grant.on_this_case or grant.at > since or grant.status is CompensationStatus.APPROVED
        ]

    def _last_goodwill(self) -> Grant | None:
        if not self.rules.goodwill_months:
            return None
        since = months_before(self.now, self.rules.goodwill_months)
        # One that is not issued yet could be issued on the same day as this one, however old it is.
        counted = (g for g in self.grants if g.at > since or g.status is not CompensationStatus.ISSUED)
        return max(
            (g for g in counted if g.basis is Basis.GOODWILL), key=lambda grant: grant.at, default=None
        )


def over_budget(
    money: Money, decided: Iterable[Money], role: Role, rules: CompensationRules
) -> Ground | None:
    """`decided` is what the proposer has lately decided alone, for any customer."""
    limits, spent = rules.limits_of(role), Money.totals(decided)
    if money.unit not in limits or not exceeds([money, *spent], limits, rules.budget_multiple):
        return None
    budget = show_amount(limits[money.unit].amount * rules.budget_multiple, money.unit)
    together = f"With the {_listed(spent)} that they decided alone, " if spent else ""
    return Ground(
        code="over_budget",
        message=f"{together}{money} is over the proposer's budget of {budget} in {rules.budget_days} days.",
    )


def exceeds(amounts: Iterable[Money], limits: Mapping[str, Money], times: Decimal = Decimal(1)) -> bool:
    """Counts the amounts in the units that have a limit."""
    return _share((money for money in amounts if money.unit in limits), limits) > Fraction(times)


def _share(amounts: Iterable[Money], limits: Mapping[str, Money]) -> Fraction:
    return sum(
        (Fraction(money.amount) / Fraction(limits[money.unit].amount) for money in amounts), Fraction()
    )


def _listed(amounts: Iterable[Money]) -> str:
    return " and ".join(map(str, Money.totals(amounts)))
