from decimal import Decimal

from pydantic import Field

from domain.model import Model
from domain.money import Number


class HealthWeights(Model):
    """Each counts as its share of the four together."""

    financial_contribution: Number = Field(default=Decimal(25), gt=0, le=1000)
    satisfaction: Number = Field(default=Decimal(30), gt=0, le=1000)
    renewal_safety: Number = Field(default=Decimal(30), gt=0, le=1000)
    expansion_potential: Number = Field(default=Decimal(15), gt=0, le=1000)


class HealthRules(Model):
    """Account health: the weights of the four scores, and where each level of risk starts."""

    weights: HealthWeights = HealthWeights()
    lookback_days: int = Field(default=180, ge=1, le=3660, description="How long signals and breaches count.")
    renewal_horizon_days: int = Field(
        default=365, ge=1, le=3660, description="A renewal further off than this costs nothing."
    )
    critical_below: Number = Field(default=Decimal(4), ge=1, le=10, description="An overall score.")
    high_below: Number = Field(default=Decimal(5), ge=1, le=10)
    medium_below: Number = Field(default=Decimal(7), ge=1, le=10)
