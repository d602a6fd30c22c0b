"""What the formula reads: numbers, dates and codes, and never anyone's words."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from domain.money import Money


@dataclass(frozen=True)
class HealthFacts:
    today: date
    annual_value: Money | None = None
    unit: str | None = None
    """Of `revenue` and `expenses`."""
    revenue: Decimal = Decimal(0)
    expenses: Decimal = Decimal(0)
    """Issued compensation included."""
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

    @property
    def days_to_renewal(self) -> int | None:
        """Negative once the date has passed."""
        return (self.renewal_date - self.today).days if self.renewal_date else None
