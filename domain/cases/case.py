"""A case: its account, status and owner. Everything else about it is a `Part`, in a file of its own."""

from datetime import date
from enum import StrEnum
from typing import Literal
from uuid import UUID

from domain.actors import Stamp
from domain.events import Entry, Event
from domain.links import Link, LinkKind
from domain.model import ERASED, Code, Personal
from domain.moments import Moment, show_moment
from domain.refusals import RuleBroken
from domain.streams import Stream, folds

Origin = Literal["person", "ticket", "message", "credit", "register"]


class CaseOpened(Event, name="case.opened"):
    account_id: UUID
    number: int
    title: Personal
    key: Personal | None = None
    origin: Origin = "person"
    """What it was opened for. A case that only holds a synced ticket gives it up to a complaint. One that
    only carries a credit, for which nobody asked, is no complaint either."""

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
    closed_at: Moment | None = None
    """If it was closed earlier than this was recorded."""
    undated: bool = False
    """A register says that it is closed, and not since when."""

    def describe(self) -> str:
        dated = f", with the date {show_moment(self.closed_at)}" if self.closed_at else ""
        return "Case closed" + (f" as {self.outcome}" if self.outcome else "") + dated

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


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"


class CaseIsClosed(RuleBroken):
    pass


class CaseIsOpen(RuleBroken):
    pass


class CaseWasMerged(RuleBroken):
    pass


def numbered_key(number: int) -> str:
    return f"CL-{number}"


class Case(Stream, kind="case"):
    """Holds status and owner. Tickets, guidance, compensation and the rest are each a `Part` of it."""

    def __init__(self) -> None:
        self.opened: Entry[CaseOpened]
        self.account_id: UUID
        self.title = ""
        self.status = Status.OPEN
        self.owner_id: UUID | None = None
        self.closing: Entry[CaseClosed] | None = None
        self.merged_into: UUID | None = None
        self.absorbed: list[UUID] = []
        """Every case that was merged into this one. Their compensation counts as this case's."""

    @property
    def key(self) -> str:
        key = self.opened.event.key
        return numbered_key(self.opened.event.number) if key is None or key == ERASED else key

    @property
    def closed_at(self) -> date | None:
        if self.closing is None or self.closing.event.undated:
            return None
        return self.closing.event.closed_at or self.closing.recorded_at

    @property
    def filing(self) -> tuple[Link, Link]:
        """The links that file a message or a file under this case."""
        return Link(kind=LinkKind.CASE, id=self.id), Link(kind=LinkKind.ACCOUNT, id=self.account_id)

    def require_unmerged(self) -> None:
        if self.merged_into:
            raise CaseWasMerged(f"Case {self.key} was merged into case {self.merged_into}. Use that one.")

    def require_open(self) -> None:
        self.require_unmerged()
        if self.status is Status.CLOSED:
            raise CaseIsClosed("This case is closed. Reopen it first.")

    def retitle(self, title: str, by: Stamp) -> None:
        if title != self.title:
            self.record(CaseRetitled(title=title), by)

    def assign(self, owner_id: UUID | None, by: Stamp) -> None:
        if owner_id != self.owner_id:
            self.record(CaseAssigned(owner_id=owner_id), by)

    def close(self, closing: CaseClosed, by: Stamp) -> None:
        self.require_open()
        self.record(closing, by, closing.closed_at)

    def correct_closing(self, closing: CaseClosed, by: Stamp) -> None:
        self.require_unmerged()
        if self.closing and self.closing.event != closing:
            self.record(closing, by, closing.closed_at)

    def reopen(self, reason: str | None, by: Stamp) -> None:
        self.require_unmerged()
        if self.status is Status.OPEN:
            raise CaseIsOpen("This case is open already.")
        self.record(CaseReopened(reason=reason), by)

    def merge_into(self, survivor: "Case", reason: str, by: Stamp) -> None:
        self.require_unmerged()
        survivor.require_open()
        if self.status is Status.OPEN:
            self.close(CaseClosed(outcome="merged"), by)
        self.record(CaseMerged(into_id=survivor.id, reason=reason), by)
        survivor.record(CaseAbsorbed(case_ids=(self.id, *self.absorbed), reason=reason), by)

    @folds
    def _on_case_opened(self, entry: Entry[CaseOpened]) -> None:
        self.opened, self.account_id, self.title = entry, entry.event.account_id, entry.event.title

    @folds
    def _on_case_retitled(self, entry: Entry[CaseRetitled]) -> None:
        self.title = entry.event.title

    @folds
    def _on_case_moved(self, entry: Entry[CaseMoved]) -> None:
        self.account_id = entry.event.account_id

    @folds
    def _on_case_assigned(self, entry: Entry[CaseAssigned]) -> None:
        self.owner_id = entry.event.owner_id

    @folds
    def _on_case_closed(self, entry: Entry[CaseClosed]) -> None:
        self.status, self.closing = Status.CLOSED, entry

    @folds
    def _on_case_reopened(self, entry: Entry[CaseReopened]) -> None:
        self.status, self.closing = Status.OPEN, None

    @folds
    def _on_case_merged(self, entry: Entry[CaseMerged]) -> None:
        self.merged_into = entry.event.into_id

    @folds
    def _on_case_absorbed(self, entry: Entry[CaseAbsorbed]) -> None:
        self.absorbed += entry.event.case_ids
