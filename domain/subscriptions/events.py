from datetime import datetime
from typing import Literal

from domain.events import Event
from domain.model import Code, Personal

DisabledBecause = Literal["asked", "gone", "failing", "erased"]


class SubscriptionCreated(Event, name="subscription.created"):
    url: Personal
    secret: Personal
    types: tuple[Code, ...] = ()
    description: Personal | None = None
    after: int
    """The position after which its feed starts."""


class SubscriptionChanged(Event, name="subscription.changed"):
    url: Personal
    types: tuple[Code, ...]
    description: Personal | None = None


class SubscriptionDisabled(Event, name="subscription.disabled"):
    cause: DisabledBecause

    def describe(self) -> str:
        return f"Subscription disabled ({self.cause})"


class SubscriptionEnabled(Event, name="subscription.enabled"):
    pass


class SubscriptionDeleted(Event, name="subscription.deleted"):
    pass


class SecretRotated(Event, name="subscription.secret_rotated"):
    secret: Personal
    overlap_until: datetime
    """Earlier secrets sign too, until then at the latest."""


class DeliveryAbandoned(Event, name="subscription.delivery_abandoned"):
    event_position: int
    type: Code
    attempts: int
    error: Code

    def describe(self) -> str:
        return f"Event {self.event_position} became a dead letter ({self.error})"


class RedeliveryRequested(Event, name="subscription.redelivery_requested"):
    event_positions: tuple[int, ...]


class Redelivered(Event, name="subscription.redelivered"):
    event_position: int
