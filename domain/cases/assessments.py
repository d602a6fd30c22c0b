"""What the rules said when someone acted on it, kept because the rules' code will change."""

from uuid import UUID

from pydantic import AwareDatetime

from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.events import Event
from domain.model import Code, Model
from domain.sla.results import Breach, Row, TriggeredExclusion

BRIEFING = "briefing"


class AssessedFinding(Model):
    finding_id: UUID
    finding_type: FindingType
    severity: Severity
    status: FindingStatus
    positions: tuple[int, ...] = ()
    suggested: bool | None = None
    """None in a record from before findings said so."""


class CaseAssessed(Event, name="case.assessed"):
    purpose: Code
    """`briefing`, or the money decision that it backs."""
    assessed_position: int
    as_of: AwareDatetime
    rules: tuple[Code, ...]
    """Each set of rules with its version, such as `sla/1`."""
    findings: tuple[AssessedFinding, ...] = ()
    rows: tuple[Row, ...] = ()
    breaches: tuple[Breach, ...] = ()
    exclusions: tuple[TriggeredExclusion, ...] = ()

    def describe(self) -> str:
        counts = f"findings: {len(self.findings)}, breaches: {len(self.breaches)}"
        return f"Case assessed for {self.purpose} ({counts})"
