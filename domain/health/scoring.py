"""From the four scores to the overall one, and to a level of risk."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from domain.health import dimensions
from domain.health.dimensions import Dimension, HealthFacts, tenths
from domain.health.rules import HealthRules

IMMINENT_DAYS = 30
NEAR_DAYS = 90


class Risk(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 is the most urgent."""
        return list(Risk).index(self)


@dataclass(frozen=True)
class Health:
    dimensions: dict[str, Dimension]
    score: Decimal | None
    """None when all four are missing."""
    risk: Risk
    risk_reason: str


def assess_health(facts: HealthFacts, rules: HealthRules, largest: Decimal | None = None) -> Health:
    """`largest` is the greatest annual value among the accounts with this one's unit."""
    satisfaction = dimensions.satisfaction(facts)
    four = {
        "financial_contribution": dimensions.financial_contribution(facts, largest),
        "satisfaction": satisfaction,
        "renewal_safety": dimensions.renewal_safety(facts, satisfaction.value, rules.renewal_horizon_days),
        "expansion_potential": dimensions.expansion_potential(facts),
    }
    weights: dict[str, Decimal] = dict(rules.weights)
    weighted = sum((weights[name] * one.value for name, one in four.items()), Decimal(0))
    score = tenths(weighted / sum(weights.values())) if any(one.is_known for one in four.values()) else None
    return Health(four, score, *min(_risks(facts, score, rules), key=lambda found: found[0].rank))


def _risks(facts: HealthFacts, score: Decimal | None, rules: HealthRules) -> Iterator[tuple[Risk, str]]:
    """The worst stands, so that a large contract cannot average away a threat to leave."""
    days = facts.days_to_renewal
    if score is not None:
        limits = zip(Risk, (rules.critical_below, rules.high_below, rules.medium_below), strict=False)
        yield from ((risk, f"The score is under {limit}") for risk, limit in limits if score < limit)
    if facts.churn_threat and days is not None and days <= IMMINENT_DAYS:
        yield Risk.CRITICAL, f"A threat to leave, with the renewal due within {IMMINENT_DAYS} days"
    if facts.churn_threat or facts.legal_threat:
        yield Risk.HIGH, "A threat to leave" if facts.churn_threat else "A legal or regulator threat"
    if facts.satisfaction == "low" and days is not None and days <= NEAR_DAYS:
        yield Risk.HIGH, f"Low satisfaction, with the renewal due within {NEAR_DAYS} days"
    if days is None or (facts.satisfaction is None and facts.nps is None):
        yield Risk.MEDIUM, f"{'The renewal date' if days is None else 'Satisfaction'} is missing"
    if days is not None and days < 0:
        yield Risk.MEDIUM, "The renewal date has passed"
    yield Risk.LOW, f"The score is {rules.medium_below} or more, and there is no threat"
