"""Refused attempts, downloads, exports and key changes. Each is a stream of its own."""

from typing import Literal
from uuid import UUID

from domain.codes import spaced
from domain.events import Event
from domain.model import Code
from domain.streams import Stream

Export = Literal["case", "ledger", "person", "backup", "pack", "pack_with_legal_advice"]


class AttemptRefused(Event, name="audit.attempt_refused"):
    """Someone tried to pay, promise or admit what they may not."""

    area: Code
    action: Code
    code: Code
    roles: tuple[Code, ...]
    subject_id: UUID | None = None
    mutes: bool = False
    """This caller's further attempts are only counted, until the hour is over."""

    def describe(self) -> str:
        return f"Attempt refused ({spaced(self.action)}): {spaced(self.code)}"


class AttemptsCounted(Event, name="audit.attempts_counted"):
    """Refused attempts that came too fast to be recorded one by one."""

    principal_id: UUID | None
    count: int

    def describe(self) -> str:
        return f"{self.count} further attempts were refused"


class EvidenceDownloaded(Event, name="audit.evidence_downloaded"):
    case_id: UUID | None
    """None for a contract that is filed under its account alone."""
    evidence_id: UUID

    def describe(self) -> str:
        return "Evidence downloaded"


class Exported(Event, name="audit.exported"):
    what: Export
    up_to: int
    subject_id: UUID | None = None

    def describe(self) -> str:
        return f"Exported ({spaced(self.what)}) up to position {self.up_to}"


class KeyRotated(Event, name="audit.key_rotated"):
    key: Code
    previous_key: Code | None

    def describe(self) -> str:
        return "Signing key rotated"


class AuditNote(Stream, kind="audit"):
    """Holds one event, so that a download or a refusal changes no case's version and loads nothing."""
