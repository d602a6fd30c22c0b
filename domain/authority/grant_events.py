from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal
from domain.moments import Moment
from domain.money import Money, Number, Unit


class EarlierGrantRecorded(Event, name="account.earlier_grant_recorded"):
    """Goodwill that was given outside the ledger. It counts towards limits, and posts nothing."""

    grant_id: UUID
    amount: Number
    unit: Unit
    granted_at: Moment
    reference: Code | None = None
    note: Personal | None = None

    @property
    def money(self) -> Money:
        return Money.model_construct(amount=self.amount, unit=self.unit)

    def describe(self) -> str:
        return f"Earlier goodwill of {self.money} recorded"

    def excerpt(self) -> str | None:
        return self.note


class EarlierGrantRetracted(Event, name="account.earlier_grant_retracted"):
    grant_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Earlier goodwill retracted"

    def excerpt(self) -> str:
        return self.reason
