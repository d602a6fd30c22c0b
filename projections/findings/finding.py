"""The shapes of a finding and an alert."""

from collections.abc import Iterable
from uuid import UUID, uuid5

from pydantic import ConfigDict, Field

from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.model import Model
from domain.moments import Moment
from projections.dossier import Dossier

RULES_VERSION = "findings/1"
MAX_CITED = 20

SUBJECTS = {
    FindingType.SLA_BREACH: "a missed SLA target",
    FindingType.NON_AUTHORIZED_CHANNEL: "the purchase channel",
    FindingType.SLA_EXEMPTION_CLAUSE: "the contract's exclusion",
    FindingType.ENGINEERING_BLAME_SHIFT: "the blame put on the customer's side",
    FindingType.SALES_OVERCOMMIT: "the promise by sales",
    FindingType.HIGH_DEFECT_RATE: "the defect rate",
    FindingType.SOCIAL_MEDIA_RISK: "the public post",
    FindingType.SYSTEMIC_ISSUE: "other customers' reports",
    FindingType.FIRMWARE_BUG_CONFIRMED: "the technical teams' word on the firmware",
    FindingType.SARCASM_DETECTED: "the customer's tone",
}
"""What each type is about, in words that admit nothing."""


class Derived(Model):
    """Part of an answer. Its schema lists every field as present, since every field is sent."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Citation(Derived):
    position: int = Field(description="The event that holds it.", examples=[42])
    source: str = Field(examples=["tickets.csv, row 5"])
    quote: str | None = Field(None, description="The source's own words.")
    detail: str | None = Field(None, examples=["4411: response took 26 h, against a target of 24 h"])
    party: str | None = Field(None, description="Who said it.")
    occurred_at: Moment | None = None


class Finding(Derived):
    finding_id: UUID = Field(description="The same at every position, and after any rebuild or erasure.")
    finding_type: FindingType
    severity: Severity
    status: FindingStatus = FindingStatus.OPEN
    status_reason: str | None = None
    affected_party: str
    headline: str = Field(description="One line, which admits no fault.")
    explanation: str
    evidence: tuple[Citation, ...] = Field(description=f"At most {MAX_CITED} items.")
    grounds: tuple[str, ...] = Field(
        (), exclude=True, description="Keys of the facts that raise it. A new one outlives a dismissal."
    )

    @property
    def positions(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(citation.position for citation in self.evidence))

    def settled(self, status: FindingStatus, reason: str | None) -> "Finding":
        return self.model_copy(update={"status": status, "status_reason": reason})


class Alert(Derived):
    kind: str = Field(examples=["churn_threat"])
    severity: Severity
    message: str
    evidence: tuple[Citation, ...] = ()


def raised(
    dossier: Dossier,
    kind: FindingType,
    severity: Severity,
    headline: str,
    explanation: str,
    evidence: Iterable[Citation],
    *,
    grounds: Iterable[object],
    subject: str = "",
    affected: str | None = None,
) -> Finding:
    """`subject` tells findings of one type apart. It goes into the id, so it is a code."""
    return Finding(
        finding_id=uuid5(dossier.case.id, f"{kind}:{subject}"),
        finding_type=kind,
        severity=severity,
        affected_party=affected or dossier.account.name,
        headline=headline,
        explanation=explanation,
        evidence=cited(evidence),
        grounds=tuple(sorted(set(map(str, grounds)))),
    )


def cited(evidence: Iterable[Citation]) -> tuple[Citation, ...]:
    return tuple(dict.fromkeys(evidence))[:MAX_CITED]
