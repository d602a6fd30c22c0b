from enum import StrEnum
from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.cases.events import (
    CaseAbsorbed,
    CaseAssigned,
    CaseClosed,
    CaseMerged,
    CaseMoved,
    CaseOpened,
    CaseReopened,
    CaseRetitled,
)
from domain.events import Entry
from domain.links import Link, LinkKind
from domain.model import ERASED
from domain.refusals import RuleBroken
from domain.streams import Stream, folds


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
        self.record(closing, by)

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

    @folds(
        CaseOpened, CaseRetitled, CaseMoved, CaseAssigned, CaseClosed, CaseReopened, CaseMerged, CaseAbsorbed
    )
    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case CaseOpened():
                self.opened, self.account_id, self.title = entry, event.account_id, event.title
            case CaseRetitled():
                self.title = event.title
            case CaseMoved():
                self.account_id = event.account_id
            case CaseAssigned():
                self.owner_id = event.owner_id
            case CaseClosed():
                self.status, self.closing = Status.CLOSED, entry
            case CaseReopened():
                self.status, self.closing = Status.OPEN, None
            case CaseMerged():
                self.merged_into = event.into_id
            case CaseAbsorbed():
                self.absorbed += event.case_ids
