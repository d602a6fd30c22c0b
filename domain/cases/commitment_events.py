from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime

from domain.events import Event
from domain.model import Code, Personal
from domain.moments import show_moment

CommitmentKind = Literal["promise", "customer_deadline", "regulatory"]


class CommitmentEvent(Event):
    commitment_id: UUID


class CommitmentTerms(CommitmentEvent):
    """The base of the events that carry a whole commitment."""

    kind: CommitmentKind
    summary: Personal
    due_at: AwareDatetime
    remind_at: AwareDatetime | None = None
    owner_id: UUID | None = None
    """None leaves it with whoever owns the case."""
    preset: Code | None = None

    @property
    def label(self) -> str:
        labels = {"promise": "Promise", "customer_deadline": "Customer's deadline"}
        return labels.get(self.kind, "Regulatory deadline") + (f" ({self.preset})" if self.preset else "")


class CommitmentMade(CommitmentTerms, name="case.commitment_made"):
    moved_from: UUID | None = None

    def describe(self) -> str:
        verb = "moved here" if self.moved_from else "recorded"
        return f"{self.label} {verb}, due {show_moment(self.due_at)}"

    def excerpt(self) -> str:
        return self.summary


class CommitmentRevised(CommitmentTerms, name="case.commitment_revised"):
    reason: Personal

    def describe(self) -> str:
        return f"{self.label} revised, due {show_moment(self.due_at)}"

    def excerpt(self) -> str:
        return self.reason


class CommitmentNotice(CommitmentEvent):
    """The base of the events that a commitment's timer records."""

    kind: CommitmentKind
    due_at: AwareDatetime
    owner_id: UUID | None = None
    """The commitment's owner, or else the case's."""


class CommitmentReminded(CommitmentNotice, name="case.commitment_reminded"):
    def describe(self) -> str:
        return f"Reminder of a commitment due {show_moment(self.due_at)}"


class CommitmentMissed(CommitmentNotice, name="case.commitment_missed"):
    def describe(self) -> str:
        return f"Commitment missed: it was due {show_moment(self.due_at)}"


class CommitmentKept(CommitmentEvent, name="case.commitment_kept"):
    kept_at: AwareDatetime
    late: bool = False
    note: Personal | None = None

    def describe(self) -> str:
        return "Commitment kept late" if self.late else "Commitment kept"

    def excerpt(self) -> str | None:
        return self.note


class CommitmentCancelled(CommitmentEvent, name="case.commitment_cancelled"):
    reason: Personal
    moved_to: UUID | None = None

    def describe(self) -> str:
        return "Commitment moved to another case" if self.moved_to else "Commitment cancelled"

    def excerpt(self) -> str:
        return self.reason
