"""What the outbox needs from mail and chat services. A port is provided only once it is configured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from domain.delivery.channels import Channel
from projections.case_report import CaseReport


@dataclass(frozen=True)
class Thread:
    """The source ids of the message that is answered, and of those above it."""

    parent: str
    grandparent: str | None = None
    root: str | None = None
    topic: str | None = None
    """The part of its chat that it is in, as the channel's adapter named it."""


@dataclass(frozen=True, repr=False)
class Envelope:
    id: str
    """The same on every attempt."""
    to: str
    subject: str | None
    text: str
    date: datetime
    thread: Thread | None = None
    internal: bool = False
    """Written by the ledger, for staff. It may be shortened to fit."""
    decision: str | None = None
    """`<case id>:<escalation id>`, for Approve and Reject buttons."""


class NotSent(Exception):
    """It certainly did not go. `cause` is stored, so it is a code."""

    def __init__(self, cause: str, *, for_now: bool, wait: timedelta | None = None) -> None:
        super().__init__(cause)
        self.cause, self.for_now, self.wait = cause, for_now, wait


class MaybeSent(Exception):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class Sender(Protocol):
    def send(self, envelope: Envelope) -> str | None:
        """Makes one attempt, and gives the message's id at the service. Raises `NotSent` or `MaybeSent`."""


class MailSender(Sender, Protocol):
    pass


class SlackSender(Sender, Protocol):
    pass


class TelegramSender(Sender, Protocol):
    pass


SENDERS: Mapping[Channel, Callable[..., Sender]] = {
    Channel.EMAIL: MailSender,
    Channel.SLACK: SlackSender,
    Channel.TELEGRAM: TelegramSender,
}


@dataclass(frozen=True)
class StaffChats:
    """The shared Slack channel and Telegram chat that get every notice."""

    addresses: Mapping[Channel, str] = field(default_factory=dict)


class BriefingWriter(Protocol):
    def __call__(self, report: CaseReport) -> tuple[str, str]:
        """The subject and the text."""
