"""Goodwill that an account was given before the ledger. It counts against limits, and posts nothing."""

from typing import Any
from uuid import UUID

from domain.accounts.account import Account
from domain.actors import Stamp
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.moments import Moment, instant
from domain.money import Money, Number, Unit
from domain.refusals import InvalidInput
from domain.streams import Part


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


class EarlierGrants(Part[Account]):
    def __init__(self, stream: Account) -> None:
        super().__init__(stream)
        self.recorded: dict[UUID, EarlierGrantRecorded] = {}
        self.retracted: set[UUID] = set()

    @property
    def standing(self) -> list[EarlierGrantRecorded]:
        return [grant for id, grant in self.recorded.items() if id not in self.retracted]

    def like(self, grant: EarlierGrantRecorded) -> UUID | None:
        """The same grant, even if it was retracted: importing a file again must not bring it back."""
        return next((id for id, known in self.recorded.items() if _facts(known) == _facts(grant)), None)

    def add(self, grant: EarlierGrantRecorded, by: Stamp) -> None:
        # A bare date may be today's in a zone ahead of UTC.
        if (instant(grant.granted_at) - by.recorded_at).days > 0:
            raise InvalidInput("is in the future; only goodwill that was given can be recorded", "granted_at")
        self.stream.record(grant, by, grant.granted_at)

    def retract(self, grant_id: UUID, reason: str, by: Stamp) -> None:
        if grant_id not in self.retracted:
            self.stream.record(EarlierGrantRetracted(grant_id=grant_id, reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case EarlierGrantRecorded():
                self.recorded[event.grant_id] = event
            case EarlierGrantRetracted():
                self.retracted.add(event.grant_id)


def _facts(grant: EarlierGrantRecorded) -> tuple[object, ...]:
    return grant.amount, grant.unit, instant(grant.granted_at), grant.reference
