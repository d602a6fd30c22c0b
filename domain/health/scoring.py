"""From the four scores to the overall one, and to a level of risk."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from domain.health import dimensions
from domain.health.dimensions import Dimension, HealthFacts, counted, tenths
from domain.health.rules import HealthRules
from domain.signals import SignalKind

IMMINENT_DAYS = 30
NEAR_DAYS = 90

_TROUBLES_NAMED = 3
_LEAVING = "threatens to leave"
_LOW_NPS = 7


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
    return Health(four, score, *min(_risks(facts, four, score, rules), key=lambda found: found[0].rank))


def _risks(
    facts: HealthFacts, four: dict[str, Dimension], score: Decimal | None, rules: HealthRules
) -> Iterator[tuple[Risk, str]]:
    """The worst stands, so that a large contract cannot average away a threat to leave."""
    days, troubles = facts.days_to_renewal, ", ".join([*_troubles(facts)][:_TROUBLES_NAMED])
    why = _with_renewal(troubles or _weakest(four), days)
    if facts.churn_threat and days is not None and days <= IMMINENT_DAYS:
        yield Risk.CRITICAL, facts.told(SignalKind.CHURN_THREAT, _with_renewal(_LEAVING, days))
    if facts.churn_threat or facts.legal_threat:
        yield Risk.HIGH, why
    if facts.satisfaction == "low" and days is not None and days <= NEAR_DAYS:
        yield Risk.HIGH, why
    is_vague = not troubles and (days is None or (facts.satisfaction is None and facts.nps is None))
    limits = zip(Risk, (rules.critical_below, rules.high_below, rules.medium_below), strict=False)
    for risk, limit in limits:
        # A middling score that only comes of missing facts is explained by them, below.
        if score is not None and score < limit and not (is_vague and risk is Risk.MEDIUM):
            yield risk, why
    if days is None or (facts.satisfaction is None and facts.nps is None):
        yield Risk.MEDIUM, f"{'The renewal date' if days is None else 'Satisfaction'} is missing"
    if days is not None and days < 0:
        yield Risk.MEDIUM, "The renewal date has passed"
    yield Risk.LOW, f"The score is {rules.medium_below} or more, and there is no threat"


def _troubles(facts: HealthFacts) -> Iterator[str]:
    """The gravest first."""
    found = {
        facts.told(SignalKind.CHURN_THREAT, _LEAVING): facts.churn_threat,
        facts.told(SignalKind.LEGAL_THREAT, "threatens legal action"): facts.legal_threat,
        facts.told(SignalKind.SOCIAL_MEDIA, "complains in public or threatens to"): facts.public_post,
        "low satisfaction": facts.satisfaction == "low",
        f"an NPS of {facts.nps}": facts.nps is not None and facts.nps < _LOW_NPS,
        counted(facts.breaches, "SLA breach", "SLA breaches"): facts.breaches,
        facts.complaining: facts.complaints,
        counted(facts.open_cases, "open case"): facts.open_cases,
        "costs more than it pays": facts.revenue and facts.expenses > facts.revenue,
    }
    return (words for words, holds in found.items() if holds)


def _weakest(four: dict[str, Dimension]) -> str:
    name, one = min(four.items(), key=lambda pair: (not pair[1].is_known, pair[1].value))
    return f"{name.replace('_', ' ')} is only {tenths(one.value)} of 10"


def _with_renewal(words: str, days: int | None) -> str:
    words = words[:1].upper() + words[1:]
    if days is None or days > NEAR_DAYS:
        return words
    if days == 0:
        return f"{words}, on the day of renewal"
    return (
        f"{words}, {counted(abs(days), 'day')} {'before renewal' if days > 0 else 'after the renewal date'}"
    )
