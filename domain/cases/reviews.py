"""The kinds of finding, and what people say of them. Findings themselves are derived, never stored."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import SerializationInfo, ValidationInfo, field_serializer, field_validator

from domain.actors import Stamp
from domain.cases.case import Case
from domain.codes import spaced
from domain.events import Entry, Event
from domain.model import Personal, seal, unseal
from domain.names import name_key
from domain.streams import Part


class FindingType(StrEnum):
    SLA_BREACH = "sla_breach"
    NON_AUTHORIZED_CHANNEL = "non_authorized_channel"
    SLA_EXEMPTION_CLAUSE = "sla_exemption_clause"
    ENGINEERING_BLAME_SHIFT = "engineering_blame_shift"
    SALES_OVERCOMMIT = "sales_overcommit"
    HIGH_DEFECT_RATE = "high_defect_rate"
    SOCIAL_MEDIA_RISK = "social_media_risk"
    SYSTEMIC_ISSUE = "systemic_issue"
    FIRMWARE_BUG_CONFIRMED = "firmware_bug_confirmed"
    SARCASM_DETECTED = "sarcasm_detected"


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """Zero for the gravest."""
        return list(Severity).index(self)


class FindingStatus(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    DISMISSED = "dismissed"

    @property
    def stands(self) -> bool:
        return self in {FindingStatus.OPEN, FindingStatus.CONFIRMED}


class FindingAdded(Event, name="case.finding_added"):
    finding_id: UUID
    finding_type: FindingType
    severity: Severity
    reason: Personal
    affected_party: Personal | None = None
    positions: tuple[int, ...] = ()
    """The events that it cites."""

    def describe(self) -> str:
        return f"Finding {spaced(self.finding_type)} added"

    def excerpt(self) -> str:
        return self.reason


class FindingReviewed(Event):
    """The base of a person's verdicts."""

    finding_id: UUID
    finding_type: FindingType
    reason: Personal
    grounds: tuple[str, ...] = ()
    """Keys of the facts that had raised the finding when it was reviewed."""

    @property
    def _grounds_are_names(self) -> bool:
        """Those of sellers, which belong in the vault."""
        return self.finding_type is FindingType.NON_AUTHORIZED_CHANNEL

    @field_serializer("grounds")
    def _store_grounds(self, grounds: tuple[str, ...], info: SerializationInfo) -> Any:
        return [seal(ground, info) if self._grounds_are_names else ground for ground in grounds]

    @field_validator("grounds", mode="before")
    @classmethod
    def _load_grounds(cls, grounds: Any, info: ValidationInfo) -> Any:
        return [unseal(ground, info) for ground in grounds]

    def covers(self, grounds: Iterable[str]) -> bool:
        key = name_key if self._grounds_are_names else str
        return set(map(key, grounds)) <= set(map(key, self.grounds))

    def excerpt(self) -> str:
        return self.reason


class FindingConfirmed(FindingReviewed, name="case.finding_confirmed"):
    def describe(self) -> str:
        return f"Finding {spaced(self.finding_type)} confirmed"


class FindingDismissed(FindingReviewed, name="case.finding_dismissed"):
    def describe(self) -> str:
        return f"Finding {spaced(self.finding_type)} dismissed"


class Reviews(Part[Case]):
    """The findings that people added, and the latest verdict on each finding."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.added: dict[UUID, Entry[FindingAdded]] = {}
        self.verdicts: dict[UUID, Entry[FindingReviewed]] = {}

    def add(self, finding: FindingAdded, by: Stamp) -> None:
        self.stream.record(finding, by)

    def review(self, verdict: FindingReviewed, by: Stamp) -> None:
        known = self.verdicts.get(verdict.finding_id)
        if known is None or known.event != verdict:
            self.stream.record(verdict, by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case FindingAdded():
                self.added[event.finding_id] = entry
            case FindingReviewed():
                self.verdicts[event.finding_id] = entry
