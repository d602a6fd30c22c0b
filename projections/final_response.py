"""What the ledger requires of a case's final response."""

from domain.cases.case import Case
from domain.cases.commitments import Commitments
from domain.cases.compensations import CompensationStatus
from domain.replies.completeness import Recourse, Required
from projections.complaints import Complaint
from projections.dossier import Dossier
from projections.view import LedgerView


def required_of(ledger: LedgerView, case: Case) -> Required | None:
    """None for a case under no preset."""
    family = (case, *ledger.get_many(Case, case.absorbed))
    ids = [one.terms.preset for home in family for one in Commitments.of(home).regulatory if one.terms.preset]
    if not ids:
        return None
    complaint, presets = Complaint(Dossier(ledger, case)), ledger.rules.deadlines.presets
    recourses = {
        preset.ombudsman: Recourse(
            names=preset.ombudsman,
            contact=preset.ombudsman_contact,
            months=preset.referral_months,
            days=preset.referral_days,
        )
        for preset in filter(None, map(presets.get, ids))
        if preset.ombudsman
    }
    return Required(
        outcome=complaint.outcome,
        redress=tuple(complaint.amounts(CompensationStatus.APPROVED, CompensationStatus.ISSUED)),
        recourses=tuple(recourses.values()),
    )
