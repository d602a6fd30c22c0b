from typing import Literal

from domain.events import Event, Source
from domain.links import Linking, Unlinking
from domain.model import Code, Model, Personal
from domain.moments import Moment
from domain.money import Money, Number, Unit


class Booking(Model):
    """What the books say of one entry."""

    transaction_id: Code | None = None
    type: Literal["revenue", "expense"]
    amount: Number
    unit: Unit
    date: Moment
    account_name: Personal | None = None
    """As the source wrote it, which helps to file an entry that matched no account."""
    description: Personal | None = None
    category: Personal | None = None

    @property
    def money(self) -> Money:
        return Money.model_construct(amount=self.amount, unit=self.unit)


class Booked(Booking, Event):
    """The base of the events that carry a whole entry."""

    source: Source | None = None

    def excerpt(self) -> str | None:
        return self.description


class TransactionRecorded(Booked, Linking, name="transaction.recorded"):
    fingerprint: Personal | None = None
    """A digest of the content, for an entry with no transaction id."""

    def describe(self) -> str:
        return f"{self.type.capitalize()} of {self.money} recorded"


class TransactionRevised(Booked, name="transaction.revised"):
    changed: tuple[Code, ...]
    reason: Personal | None = None

    def describe(self) -> str:
        return f"Transaction revised ({', '.join(self.changed)})"

    def excerpt(self) -> str | None:
        return self.reason


class TransactionRetracted(Event, name="transaction.retracted"):
    reason: Personal

    def excerpt(self) -> str:
        return self.reason


class TransactionLinked(Linking, name="transaction.linked"):
    pass


class TransactionUnlinked(Unlinking, name="transaction.unlinked"):
    pass
