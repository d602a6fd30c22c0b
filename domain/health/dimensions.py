"""The four scores. Each starts from a value and takes steps, and each step is shown with its fact."""

from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from domain.money import Money, plain, show_amount
from domain.signals import CueKind, SignalKind

UNKNOWN = Decimal(5)
"""What a missing score counts as, and what a score starts from when its main fact is missing."""

_LEVELS = {"low": Decimal(4), "medium": Decimal(6), "high": Decimal(8)}
_HALF = Decimal("0.5")


@dataclass(frozen=True)
class HealthFacts:
    today: date
    annual_value: Money | None = None
    unit: str | None = None
    """Of `revenue` and `expenses`."""
    revenue: Decimal = Decimal(0)
    expenses: Decimal = Decimal(0)
    """Issued compensation included."""
    other_revenue: tuple[Money, ...] = ()
    """In other units, which are never converted."""
    renewal_date: date | None = None
    satisfaction: Literal["low", "medium", "high"] | None = None
    nps: Decimal | None = None
    was_heard: bool = False
    """There is a recent message or a CRM note, so that a signal could have shown."""
    churn_threat: bool = False
    legal_threat: bool = False
    public_post: bool = False
    complaints: int = 0
    """Recent messages that complain."""
    wants_to_expand: bool = False
    budget: Money | None = None
    open_cases: int = 0
    breaches: int = 0
    suggested: frozenset[SignalKind | CueKind] = frozenset()
    """The kinds of signal that no person has confirmed. They count all the same, and say so."""

    def told(self, kind: SignalKind | CueKind, words: str) -> str:
        return f"{words} (suggested)" if kind in self.suggested else words

    @property
    def complaining(self) -> str:
        return self.told(CueKind.COMPLAINT, counted(self.complaints, "complaining message"))

    @property
    def days_to_renewal(self) -> int | None:
        """Negative once the date has passed."""
        return (self.renewal_date - self.today).days if self.renewal_date else None


def tenths(score: Decimal) -> Decimal:
    return score.quantize(Decimal("0.1"), ROUND_HALF_UP)


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


@dataclass
class Dimension:
    total: Decimal
    is_known: bool
    reasons: list[str] = field(default_factory=list)

    @classmethod
    def starting(cls, value: Decimal, reason: str) -> "Dimension":
        return cls(value, True, [f"{reason}: starts at {plain(tenths(value))}"])

    @classmethod
    def missing(cls, what: str) -> "Dimension":
        return cls(UNKNOWN, False, [f"Missing: {what}"])

    def step(self, points: Decimal | int, reason: str) -> None:
        if points:
            self.total, self.is_known = self.total + points, True
            self.reasons.append(f"{reason}: {tenths(Decimal(points)):+}")

    @property
    def value(self) -> Decimal:
        return _within(self.total, 1, 10)

    @property
    def score(self) -> Decimal | None:
        return tenths(self.value) if self.is_known else None


def financial_contribution(facts: HealthFacts, largest: Decimal | None) -> Dimension:
    """`largest` is the greatest annual value among the accounts with this one's unit."""
    others = " and ".join(map(str, facts.other_revenue))
    if not facts.revenue or facts.unit is None:
        unscored = f"Revenue of {others} is not scored, as units are never converted"
        return (
            Dimension(UNKNOWN, False, [unscored]) if others else Dimension.missing("no revenue is recorded")
        )
    net, annual = facts.revenue - facts.expenses, facts.annual_value
    score = Dimension.starting(Decimal(1), f"Revenue of {show_amount(facts.revenue, facts.unit)}")
    if annual and largest:
        size = _within(annual.amount / largest, 0, 1)
        score.step(4 * size, f"The annual value, {annual}, is {size:.0%} of the largest account's")
    else:
        score.reasons.append("Missing: no annual value, so size earns nothing")
    is_comparable = annual is not None and annual.unit == facts.unit
    basis = annual.amount if annual and is_comparable else facts.revenue
    share = f"{net / basis:.0%} of the {'annual value' if is_comparable else 'revenue'}"
    score.step(5 * _within(net / basis, 0, 1), f"Net revenue, {show_amount(net, facts.unit)}, is {share}")
    cost = facts.expenses / facts.revenue
    spent = f"Expenses and credits, {show_amount(facts.expenses, facts.unit)}, are {cost:.1%} of revenue"
    score.step(-min(20 * cost, Decimal(3)), spent)
    if others:
        score.reasons.append(f"Further revenue of {others} is not converted or scored")
    return score


def satisfaction(facts: HealthFacts) -> Dimension:
    stated = []
    if facts.satisfaction:
        stated.append((_LEVELS[facts.satisfaction], f"The CRM rates satisfaction {facts.satisfaction}"))
    if facts.nps is not None:
        # One customer's answer runs from 0 to 10, and a net score from -100 to 100.
        value = facts.nps if 0 <= facts.nps <= 10 else (facts.nps + 100) / 20
        stated.append((_within(value, 1, 10), f"NPS is {plain(facts.nps)}"))
    score = Dimension.starting(*min(stated)) if stated else Dimension.missing("no satisfaction or NPS")
    score.step(-facts.churn_threat, facts.told(SignalKind.CHURN_THREAT, "A threat to leave"))
    score.step(-facts.legal_threat, facts.told(SignalKind.LEGAL_THREAT, "A legal or regulator threat"))
    score.step(-facts.public_post, facts.told(SignalKind.SOCIAL_MEDIA, "A public post, or the threat of one"))
    score.step(-_HALF * min(facts.complaints, 3), facts.complaining)
    score.step(-_HALF * min(facts.open_cases, 3), counted(facts.open_cases, "open case"))
    score.step(-_HALF * min(facts.breaches, 6), counted(facts.breaches, "SLA breach", "SLA breaches"))
    return score


def renewal_safety(facts: HealthFacts, contentment: Decimal, horizon_days: int) -> Dimension:
    """A near renewal is the more dangerous, the less content the customer is."""
    if (days := facts.days_to_renewal) is None:
        score = Dimension.missing("no renewal date or contract end")
    else:
        score = Dimension.starting(Decimal(10), f"The renewal date is {facts.renewal_date}")
        nearness = _within(1 - Decimal(days) / horizon_days, 0, 1)
        when = f"{counted(abs(days), 'day')} {'away' if days >= 0 else 'past'}"
        exposure = 2 + Decimal("0.4") * (10 - contentment)
        score.step(-nearness * exposure, f"It is {when}, with satisfaction at {tenths(contentment)}")
    score.step(-3 * facts.churn_threat, facts.told(SignalKind.CHURN_THREAT, "A threat to leave"))
    score.step(-facts.legal_threat, facts.told(SignalKind.LEGAL_THREAT, "A legal or regulator threat"))
    return score


def expansion_potential(facts: HealthFacts) -> Dimension:
    if facts.wants_to_expand:
        score = Dimension.starting(
            Decimal(7), facts.told(SignalKind.EXPANSION_INTENT, "The customer wants to buy more")
        )
        if facts.budget:
            score.step(*_budget_step(facts.budget, facts.annual_value))
    elif facts.was_heard:
        score = Dimension.starting(UNKNOWN, "No wish to buy more was heard")
    else:
        score = Dimension.missing("no recent message and no CRM note")
    score.step(-3 * facts.churn_threat, facts.told(SignalKind.CHURN_THREAT, "A threat to leave"))
    return score


def _budget_step(budget: Money, annual: Money | None) -> tuple[Decimal, str]:
    if annual is None or annual.unit != budget.unit:
        return _HALF, f"A budget of {budget}, which cannot be compared with the annual value"
    share = budget.amount / annual.amount
    return min(2 * share, Decimal(3)), f"A budget of {budget} is {share:.0%} of the annual value"


def _within(value: Decimal, least: int, most: int) -> Decimal:
    return max(Decimal(least), min(Decimal(most), value))
