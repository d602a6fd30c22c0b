"""A message on its way out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from domain.delivery.events import (
    Delivered,
    DeliveryDeferred,
    DeliveryFailed,
    DeliveryStarted,
    OutcomeUnknown,
)
from domain.events import Entry

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 7200, 21_600)
RETRY_FOR = timedelta(days=4)


class DeliveryStatus(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"
    OUTCOME_UNKNOWN = "outcome_unknown"


@dataclass
class Delivery:
    """From one decision to send until its outcome."""

    status: DeliveryStatus = DeliveryStatus.QUEUED
    attempts: int = 0
    first_tried_at: datetime | None = None
    retry_at: datetime | None = None
    sent_at: datetime | None = None
    cause: str | None = None

    def next_try(self, now: datetime, asked: timedelta | None) -> datetime | None:
        """Never sooner than the service `asked`. None when it is time to give up."""
        if now - (self.first_tried_at or now) >= RETRY_FOR:
            return None
        backoff = timedelta(seconds=RETRY_SECONDS[min(self.attempts, len(RETRY_SECONDS)) - 1])
        return now + (max(asked, backoff) if asked and self.attempts > 3 else asked or backoff)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case DeliveryStarted():
                self.status, self.retry_at = DeliveryStatus.SENDING, None
                self.attempts += 1
                self.first_tried_at = self.first_tried_at or entry.recorded_at
            case Delivered():
                self.status, self.sent_at, self.cause = DeliveryStatus.SENT, entry.recorded_at, None
            case DeliveryDeferred():
                self.status, self.cause, self.retry_at = DeliveryStatus.QUEUED, event.cause, event.retry_at
            case DeliveryFailed():
                self.status, self.cause = DeliveryStatus.FAILED, event.cause
            case OutcomeUnknown():
                self.status, self.cause = DeliveryStatus.OUTCOME_UNKNOWN, event.cause
