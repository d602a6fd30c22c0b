"""The shapes of a finding and an alert, and the one rule for which of them are only suggested."""

from collections.abc import Iterable, Sequence
from uuid import UUID, uuid5

from pydantic import ConfigDict, Field, computed_field

from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.marks import Proposer
from domain.model import Model
from domain.moments import Moment
from projections.dossier import Dossier

RULES_VERSION = "findings/1"
MAX_CITED = 20
BY_THE_READER = "the reader"
SUGGESTED = "It rests on what a reader or a model made of a text, and no person has confirmed it."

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
    suggested_by: str | None = Field(
        None, description="What read this into the text, until a person confirms it.", examples=["the reader"]
    )
    mark_id: UUID | None = Field(None, description="The mark behind it, to confirm or remove.")

    def read_by(self, reader: str | None, mark_id: UUID | None = None) -> "Citation":
        return self.model_copy(update={"suggested_by": reader, "mark_id": mark_id})


def named(proposer: Proposer, name: str | None = None) -> str | None:
    """For `suggested_by`."""
    names = {
        Proposer.READER: BY_THE_READER,
        Proposer.MODEL: f"the model {name}",
        Proposer.ASSISTANT: "an assistant",
    }
    return names.get(proposer)


def suggestion_in(*needs: Sequence[Citation]) -> Citation | None:
    """The words that a conclusion hangs on, if it is only suggested.

    A conclusion needs each of `needs`, and any one citation meets a need. It is established when a record
    or a person meets every need.
    """
    guessed = [one for need in needs if all(one.suggested_by for one in need) for one in need]
    return min(guessed, key=lambda citation: not citation.quote, default=None)


class Conclusion(Derived):
    suggestion: Citation | None = Field(None, description="The quotation to check, while it is suggested.")

    @computed_field(description=SUGGESTED)  # type: ignore[prop-decorator]
    @property
    def suggested(self) -> bool:
        return self.suggestion is not None


class Finding(Conclusion):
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
        changed: dict[str, object] = {"status": status, "status_reason": reason}
        if status is FindingStatus.CONFIRMED:
            evidence = tuple(citation.read_by(None, citation.mark_id) for citation in self.evidence)
            changed |= {"suggestion": None, "evidence": evidence}
        return self.model_copy(update=changed)


class Alert(Conclusion):
    kind: str = Field(examples=["churn_threat"])
    severity: Severity
    message: str
    evidence: tuple[Citation, ...] = ()


def warned(kind: str, severity: Severity, message: str, *needs: Iterable[Citation]) -> Alert:
    """An alert that a reading can raise. `needs` are as in `suggestion_in`."""
    met = [list(need) for need in needs]
    evidence = cited(citation for need in met for citation in need)
    return Alert(
        kind=kind, severity=severity, message=message, evidence=evidence, suggestion=suggestion_in(*met)
    )


def finding_id(dossier: Dossier, kind: FindingType, subject: str) -> UUID:
    return uuid5(dossier.case.id, f"{kind}:{subject}")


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
    needs: Sequence[Sequence[Citation]] = (),
) -> Finding:
    """`subject` tells findings of one type apart. It goes into the id, so it is a code.

    `needs` are as in `suggestion_in`. By default any of the evidence will do.
    """
    evidence = list(evidence)
    return Finding(
        finding_id=finding_id(dossier, kind, subject),
        finding_type=kind,
        severity=severity,
        affected_party=affected or dossier.account.name,
        headline=headline,
        explanation=explanation,
        evidence=cited(evidence),
        suggestion=suggestion_in(*needs or [evidence]),
        grounds=tuple(sorted(set(map(str, grounds)))),
    )


def caveat(citation: Citation) -> str:
    return f"suggested by {citation.suggested_by}, not confirmed"


def cited(evidence: Iterable[Citation]) -> tuple[Citation, ...]:
    """Of too many, suggestions are the first to go."""
    found = list(dict.fromkeys(evidence))
    kept = set(sorted(found, key=lambda citation: citation.suggested_by is not None)[:MAX_CITED])
    return tuple(citation for citation in found if citation in kept)
