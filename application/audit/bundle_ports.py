"""What exporting needs from the bundle format."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, TYPE_CHECKING, Protocol
from uuid import UUID

from application.audit.ports import Verification

if TYPE_CHECKING:
    from application.audit.replay import Replay


@dataclass(frozen=True)
class Selection:
    """What goes into a case's bundle."""

    case_id: UUID
    own: frozenset[UUID]
    """Streams that go in with their texts and files."""
    related: frozenset[UUID]
    """Streams that go in without them."""
    account_streams: frozenset[UUID]
    """All that is the account's. A file from which any other stream was filled is left out."""
    topics: frozenset[str]
    """The keys of the case's products and faults. Related streams show these, for a replay to count."""


@dataclass(frozen=True)
class LedgerSummary:
    ledger_id: UUID
    position: int
    as_of: datetime
    cases: Sequence[tuple[str, str, str, datetime]]
    """Key, title, status and when it was opened, newest first."""
    has_more: bool


class Bundler(Protocol):
    def write(
        self, out: IO[bytes], up_to: int, now: datetime, report: str, selection: Selection | None
    ) -> Verification:
        """Without a selection, the whole ledger. Gives the verification of what it wrote."""

    def verify(
        self, bundle: IO[bytes], notes: Sequence[str] = (), keys: Collection[str] = ()
    ) -> Verification: ...

    def case_report(self, replay: "Replay") -> str: ...

    def ledger_report(self, summary: LedgerSummary) -> str: ...
