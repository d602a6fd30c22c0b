"""The questions that the ledger puts to legal on a reader's word alone."""

from domain.cases.escalations import SUGGESTION
from domain.cases.reviews import FindingType
from domain.names import code_key
from projections.findings.contract import exemption_clauses
from projections.findings.finding import Citation, finding_id
from projections.findings.legal_alerts import suggested_ruling
from projections.findings.sources import Sources


def suggestion_behind(sources: Sources, topic: str, exclusion: str | None) -> Citation | None:
    if exclusion:
        id = finding_id(sources.dossier, FindingType.SLA_EXEMPTION_CLAUSE, code_key(exclusion))
        return next((one.suggestion for one in exemption_clauses(sources) if one.finding_id == id), None)
    return next((one.suggestion for one in suggested_ruling(sources)), None) if topic == SUGGESTION else None
