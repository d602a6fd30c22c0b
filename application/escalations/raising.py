from uuid import uuid4

from application.ledger.transaction import Transaction
from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.escalations import MANAGER, QUESTION, Escalation, EscalationRaised, Escalations


def raise_escalation(
    tx: Transaction,
    case: Case,
    *,
    reason: str,
    by: Stamp,
    to: str = MANAGER,
    topic: str = QUESTION,
    subject: str | None = None,
    tickets: tuple[str, ...] = (),
) -> Escalation:
    """Asks a question and saves the case. With a `subject`, it asks once for that topic and subject."""
    raised = EscalationRaised(
        escalation_id=uuid4(), to=to, topic=topic, reason=reason, subject=subject, tickets=tickets
    )
    escalation = Escalations.of(case).ask(raised, by)
    tx.save(case)
    return escalation
