"""One thing that needs a person, and who that is."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID, uuid5

from domain.events import Entry
from domain.moments import instant
from domain.sla.schedule import DAY, TICK
from projections.findings.finding import Citation
from projections.indexing import microseconds

_NO_DUE_TIME = 10**18 - 1
_YEAR_ONE = 62_135_596_800 * 10**6


class Kind(StrEnum):
    """Of two items that are due together, the one whose kind is named first is the more urgent."""

    ALERT = "alert"
    DELIVERY = "delivery"
    DEADLINE = "deadline"
    CLOCK = "clock"
    PROMISE = "promise"
    UNANSWERED = "unanswered"
    APPROVAL = "approval"
    QUESTION = "question"
    UNDERMINED_CREDIT = "undermined_credit"
    REPLY = "reply"
    CREDIT_TO_ISSUE = "credit_to_issue"
    ANSWER = "answer"
    TERMS = "terms"
    OUTAGE = "outage"
    INBOX = "inbox"
    CREDIT_TO_OFFER = "credit_to_offer"
    OPEN_POINT = "open_point"
    FOLLOW_UP = "follow_up"


_RANKS = {kind: rank for rank, kind in enumerate(Kind)}

Target = Literal[
    "case", "ticket", "commitment", "escalation", "compensation", "reply", "file",
    "account", "contract", "amount", "outage", "message", "ledger",
]  # fmt: skip


@dataclass(frozen=True)
class Audience:
    role: Literal["everyone", "caseworker", "manager", "legal"] | None
    """A caseworker is any manager, the case's owner, or any agent while it has none. Everyone adds legal."""
    label: str
    desk: str | None = None
    """Narrows the managers to a desk's members."""
    also: frozenset[UUID | None] = frozenset()
    barred: frozenset[UUID | None] = frozenset()


CASEWORKER = Audience("caseworker", "Case owner")
MANAGERS = Audience("manager", "Manager")
LAWYERS = Audience("legal", "Legal")


@dataclass(frozen=True)
class Item:
    kind: Kind
    key: object
    """Tells it from its stream's other items of this kind, and stays the same for as long as it waits."""
    to: Audience
    what: str
    """It is stored and mailed, so it holds no personal text and admits no fault. It starts with a verb."""
    since: Entry[Any]
    due: date | None = None
    target: Target = "case"
    target_id: UUID | None = None
    quotes: Entry[Any] | None = None
    """The event whose own words are shown beside `what`, to those who may read the case."""
    can_be_seen: bool = False
    """For a case's item that no act is bound to settle: marking it as seen takes it off the list."""
    suggestion: Citation | None = None
    """The words that it hangs on, if only a reading calls for it."""

    def id_on(self, stream_id: UUID) -> UUID:
        return uuid5(stream_id, f"{self.kind}:{self.key}")

    @property
    def due_at(self) -> datetime | None:
        """A day is due at its end."""
        if self.due is None or isinstance(self.due, datetime):
            return self.due and instant(self.due)
        return instant(self.due) + (DAY - TICK)

    def place_on(self, stream_id: UUID) -> str:
        """Sorts the most urgent first, and then the oldest."""
        tie = self.id_on(stream_id).int % 10**12
        return f"{place_in_time(self.due_at)}{_RANKS[self.kind]:02}{self.since.position:012}{tie:012}"


def place_in_time(due_at: datetime | None) -> str:
    """Digits of one width, which every collation sorts alike, and which serve as a cursor."""
    return f"1{_NO_DUE_TIME if due_at is None else microseconds(due_at) + _YEAR_ONE:018}"
