"""A message from legal rules on nothing. If it reads like a ruling, legal is asked to record one."""

from uuid import uuid4

from application.ledger.transaction import Transaction
from domain.cases.case import Case, Status
from domain.cases.escalations import LEGAL, SUGGESTION, EscalationRaised, Escalations
from domain.cases.legal import Legal
from domain.messages import Message
from domain.moments import instant
from domain.signals import CueKind, Party

_REASON = "A message from legal suggests a ruling. Record it as guidance, or say that there is none."


def suggests_ruling(message: Message) -> bool:
    cues = message.marks.cues if message.marks and not message.retracted else ()
    return message.party is Party.LEGAL and any(cue.kind is CueKind.RULING_SUGGESTED for cue in cues)


def ask_legal_to_record(tx: Transaction, case: Case, message: Message) -> None:
    written = instant(message.occurred_at)
    if case.status is Status.CLOSED or any(instant(g.occurred_at) > written for g in Legal.of(case).guidance):
        return
    # A ruling on the whole case is awaited already, and no credit is paid before it.
    if any(q.topic == SUGGESTION or (q.exclusion and not q.tickets) for q in Escalations.of(case).open):
        return
    asked = EscalationRaised(
        escalation_id=uuid4(), to=LEGAL, topic=SUGGESTION, subject=str(message.id), reason=_REASON
    )
    Escalations.of(case).ask(asked, tx.system, message.occurred_at)
    tx.save(case)
