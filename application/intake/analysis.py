"""From a folder of evidence to a case's report."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from application.erasure.keep_out_reactions import SCREEN_FILE
from application.findings.assessing import last_briefed_position, record_assessment
from application.intake.folder import Folder, TakenFolder, take_folder
from application.jobs.worker import Worker
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from domain.actors import Role
from domain.cases.assessments import BRIEFING
from domain.cases.case import Case
from projections.case_report import CaseReport, report_on
from projections.dossier import Dossier


@dataclass(frozen=True)
class Analysis:
    taken: TakenFolder
    report: CaseReport
    has_confirmed_terms: bool


@use_case(Role.OPERATOR)
def analyze_folder(
    call: Call, folder: Folder, as_of: datetime | None, on_reading: Callable[[str], None] = lambda _: None
) -> Analysis:
    """A run that takes in nothing records nothing, and reports the same news as the run before it."""
    taken = take_folder(call, folder, on_reading)
    if taken.changed:
        # There may be no worker, and a new file that mentions an erased person must not stay.
        Worker(call.ledger).drain([SCREEN_FILE])
        _brief(call, taken.case_id, as_of)
    with call.ledger.reading(call.caller) as ledger:
        dossier = Dossier(ledger, ledger.get(Case, taken.case_id), as_of)
        report = report_on(dossier, last_briefed_position(dossier.case, skip=1))
        return Analysis(taken, report, any(contract.confirmed for contract in dossier.contracts))


@command(Role.OPERATOR)
def _brief(tx: Transaction, case_id: UUID, as_of: datetime | None) -> Receipt:
    record_assessment(tx, tx.get(Case, case_id), BRIEFING, as_of)
    return Receipt(id=case_id)
