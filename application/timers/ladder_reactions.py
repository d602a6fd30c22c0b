"""Takes a ladder's escalation off the queue once the customer no longer waits."""

from application.ledger.transaction import Transaction, reacts_to
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.cases.case import Case
from domain.cases.escalations import Escalations, EscalationWithdrawn
from domain.cases.tickets import TicketRemoved, TicketRevised
from domain.cases.timers import SlaEscalated
from domain.events import Entry
from domain.names import ticket_key
from domain.sla.timers import awaited_metrics

_REASON = "The customer no longer waits on this clock. Any breach stays on record."


@reacts_to(TicketRevised, TicketRemoved)
def stand_down(tx: Transaction, entry: Entry[TicketRevised | TicketRemoved]) -> None:
    ticket, case = entry.event, tx.get(Case, entry.originator_id)
    escalations = Escalations.of(case)
    unsettled = {escalation.id for escalation in escalations.open}
    # A ticket that moved to another case is still waited on.
    if not unsettled or (isinstance(ticket, TicketRemoved) and ticket.moved_to):
        return
    rungs = {
        rung.event.escalation_id: rung.event.metric
        for rung in case.entries(SlaEscalated)
        if rung.event.escalation_id in unsettled
        and ticket_key(rung.event.ticket_id) == ticket_key(ticket.ticket_id)
    }
    awaited: set[str] = set()
    if rungs and isinstance(ticket, TicketRevised):
        awaited = awaited_metrics(ticket, Contracts.of(tx.get(Account, case.account_id)).versions, tx.now)
    for escalation_id, metric in rungs.items():
        if metric not in awaited:
            escalations.end(EscalationWithdrawn(escalation_id=escalation_id, reason=_REASON), tx.by)
    tx.save(case)
