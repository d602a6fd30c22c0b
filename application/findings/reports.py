from datetime import datetime

from application.cases.lookup import dossier_of
from application.findings.assessing import last_briefed_position
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import query
from projections.case_report import CaseReport, report_on


@query(*READERS)
def case_report(
    ledger: Reading, reference: str, as_of: datetime | None = None, since: int | None = 0
) -> CaseReport:
    """What came after the position `since` counts as new. None stands for the last briefing's."""
    dossier = dossier_of(ledger, reference, as_of)
    return report_on(dossier, last_briefed_position(dossier.case) if since is None else since)
