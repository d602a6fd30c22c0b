"""The bases of the events of one attempt. A `cause` is a code, never a server's own words."""

from pydantic import AwareDatetime

from domain.events import Event
from domain.model import Code, Personal
from domain.moments import show_moment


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
        return f"{self._noun} not sent yet ({self.cause}); next try {show_moment(self.retry_at)}"


class DeliveryFailed(Attempt):
    cause: Code

    def describe(self) -> str:
        return f"{self._noun} could not be sent ({self.cause})"


class OutcomeUnknown(Attempt):
    """It may or may not have gone."""

    cause: Code

    def describe(self) -> str:
        return f"{self._noun} may or may not have been sent ({self.cause})"
