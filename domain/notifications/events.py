from uuid import UUID

from domain.delivery.channels import Channel
from domain.delivery.events import (
    Delivered,
    DeliveryDeferred,
    DeliveryFailed,
    DeliveryStarted,
    OutcomeUnknown,
)
from domain.links import Linking
from domain.model import Code, Personal

BRIEFING = "briefing"


class NotificationQueued(Linking, name="notification.queued"):
    case_id: UUID | None = None
    """None for a notice of a principal's access."""
    topic: Code
    """`briefing`, or the type of the event that it tells of."""
    about: int
    """The position of that event, or of the briefing's assessment."""
    channel: Channel
    to: Personal
    subject: Personal
    text: Personal
    escalation_id: UUID | None = None
    """One that the reader is asked to approve or reject."""

    def describe(self) -> str:
        what = "Briefing" if self.topic == BRIEFING else f"Notice of {self.topic}"
        return f"{what} queued for staff by {self.channel}"

    def excerpt(self) -> str:
        return self.to


class NotificationDeliveryStarted(DeliveryStarted, name="notification.delivery_started"):
    pass


class NotificationDelivered(Delivered, name="notification.delivered"):
    pass


class NotificationDeliveryDeferred(DeliveryDeferred, name="notification.delivery_deferred"):
    pass


class NotificationDeliveryFailed(DeliveryFailed, name="notification.delivery_failed"):
    pass


class NotificationOutcomeUnknown(OutcomeUnknown, name="notification.outcome_unknown"):
    pass
