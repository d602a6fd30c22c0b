"""Briefings and notices to staff."""

from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.codes import spaced
from domain.delivery.channels import Channel
from domain.delivery.outgoing import (
    Delivered,
    Delivery,
    DeliveryDeferred,
    DeliveryFailed,
    DeliveryStarted,
    DeliveryStatus,
    OutcomeUnknown,
)
from domain.events import Entry
from domain.links import Linking
from domain.model import ERASED, Code, Personal
from domain.streams import Stream

BRIEFING = "briefing"

MAX_DOUBTS = 6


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
        what = "Briefing" if self.topic == BRIEFING else f"Notice of {spaced(self.topic)}"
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


class Notification(Stream, kind="notification"):
    """One message to one member of staff, or to their shared chat."""

    def __init__(self) -> None:
        self.queued: NotificationQueued
        self.delivery = Delivery()

    @property
    def channel(self) -> str:
        return self.queued.channel

    @property
    def is_erased(self) -> bool:
        return ERASED in (self.queued.to, self.queued.subject, self.queued.text)

    @property
    def is_pending(self) -> bool:
        """A send in doubt is repeated: for staff, twice is better than never."""
        if self.delivery.status is DeliveryStatus.OUTCOME_UNKNOWN:
            return len(self.entries(OutcomeUnknown)) < MAX_DOUBTS
        return self.delivery.status is DeliveryStatus.QUEUED

    def abandon(self, cause: str, by: Stamp) -> None:
        self.record(NotificationDeliveryFailed(attempt=self.delivery.attempts, cause=cause), by)

    def apply(self, entry: Entry[Any]) -> None:
        if isinstance(entry.event, NotificationQueued):
            self.queued = entry.event
        self.delivery.apply(entry)
