from contextlib import suppress

from application.casework.lifecycle import require_nothing_outstanding
from application.ledger.transaction import Transaction, reacts_to
from domain.cases.case import Case, CaseClosed, Status
from domain.cases.compensations import CompensationDropped, CompensationIssued
from domain.cases.escalations import EscalationAnswered
from domain.events import Entry, Event
from domain.refusals import RuleBroken
from projections.dossier import Dossier


@reacts_to(CompensationIssued, CompensationDropped, EscalationAnswered)
def close_credit_case(tx: Transaction, entry: Entry[Event]) -> None:
    """A case that only carries a credit closes once nothing waits on it."""
    case = tx.get(Case, entry.originator_id)
    if case.opened.event.origin == "credit" and case.status is Status.OPEN and not Dossier(tx, case).messages:
        with suppress(RuleBroken):
            require_nothing_outstanding(tx, case)
            case.close(CaseClosed(), tx.system)
            tx.save(case)
