from typing import Any

from domain.actors import Stamp
from domain.delivery.events import OutcomeUnknown
from domain.delivery.outgoing import Delivery, DeliveryStatus
from domain.events import Entry
from domain.model import ERASED
from domain.notifications.events import NotificationDeliveryFailed, NotificationQueued
from domain.streams import Stream

MAX_DOUBTS = 6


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
