from typing import Literal
from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal


class CaseOpened(Event, name="case.opened"):
    account_id: UUID
    number: int
    title: Personal
    key: Personal | None = None
    origin: Literal["person", "ticket", "message"] = "person"
    """What it was opened for. A case that only holds a synced ticket gives it up to a complaint."""

    def excerpt(self) -> str:
        return self.title


class CaseRetitled(Event, name="case.retitled"):
    title: Personal

    def excerpt(self) -> str:
        return self.title


class CaseAssigned(Event, name="case.assigned"):
    owner_id: UUID | None


class CaseClosed(Event, name="case.closed"):
    outcome: Code | None = None
    root_cause: Personal | None = None
    reason: Personal | None = None

    def describe(self) -> str:
        return "Case closed" + (f" as {self.outcome}" if self.outcome else "")

    def excerpt(self) -> str | None:
        return self.reason


class CaseReopened(Event, name="case.reopened"):
    reason: Personal | None = None

    def excerpt(self) -> str | None:
        return self.reason


class CaseMoved(Event, name="case.moved"):
    """To another account, as when two accounts are merged."""

    account_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Case moved to another account"

    def excerpt(self) -> str:
        return self.reason


class CaseMerged(Event, name="case.merged"):
    """Its facts went to another case. Its decisions stay here, and it never reopens."""

    into_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Case merged into another"

    def excerpt(self) -> str:
        return self.reason


class CaseAbsorbed(Event, name="case.absorbed"):
    case_ids: tuple[UUID, ...]
    """The case that was merged into this one, then any that it had absorbed."""
    reason: Personal

    def describe(self) -> str:
        return "Another case merged into this one"

    def excerpt(self) -> str:
        return self.reason
