"""A message on its way out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from pydantic import AwareDatetime

from domain.delivery.causes import in_words
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.moments import show_moment

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 7200, 21_600)
RETRY_FOR = timedelta(days=4)


class Attempt(Event):
    attempt: int

    @property
    def _noun(self) -> str:
        return self.event_type.partition(".")[0].capitalize()


class DeliveryStarted(Attempt):
    """Committed before the first byte leaves, so that a crash cannot hide an attempt."""

    def describe(self) -> str:
        return f"{self._noun} delivery started (attempt {self.attempt})"


class Delivered(Attempt):
    """The service accepted the message. Whether it was read, or bounces later, is not known."""

    external_id: Personal | None = None
    """Its id at the service: a Message-ID, or `<conversation>:<id>`."""

    def describe(self) -> str:
        return f"{self._noun} sent"


class DeliveryDeferred(Attempt):
    """It certainly did not go, and will be tried again."""

    cause: Code
    retry_at: AwareDatetime

    def describe(self) -> str:
        return f"{self._noun} not sent yet ({in_words(self.cause)}); next try {show_moment(self.retry_at)}"


class DeliveryFailed(Attempt):
    cause: Code

    def describe(self) -> str:
        return f"{self._noun} could not be sent ({in_words(self.cause)})"


class OutcomeUnknown(Attempt):
    """It may or may not have gone."""

    cause: Code

    def describe(self) -> str:
        return f"{self._noun} may or may not have been sent ({in_words(self.cause)})"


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
