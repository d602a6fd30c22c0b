"""Sets the timers again when a due time moves, and stands a ladder down once nobody waits."""

from typing import Any

from application.ledger.transaction import Transaction, reacts_to
from application.timers.scheduling import ACCOUNT_TIMERS, schedule_commitments, schedule_tickets
from domain.accounts.account import Account
from domain.accounts.contracts import ContractConfirmed, ContractRecorded, Contracts, ContractWithdrawn
from domain.cases.case import Case, CaseMoved, CaseReopened
from domain.cases.commitments import CommitmentTerms
from domain.cases.escalations import Escalations, EscalationWithdrawn
from domain.cases.extent import Extent
from domain.cases.tickets import TicketRemoved, TicketRevised, TicketState
from domain.cases.timers import SlaEscalated
from domain.events import Entry
from domain.names import ticket_key
from domain.sla.timers import awaited_metrics
from projections.indexes.cases import cases_with_open_tickets

_REASON = "The customer no longer waits on this clock. Any breach stays on record."


@reacts_to(TicketState)
def follow_ticket(tx: Transaction, entry: Entry[TicketState]) -> None:
    if not entry.event.is_closed:
        schedule_tickets(tx, tx.get(Case, entry.originator_id), [ticket_key(entry.event.ticket_id)])


@reacts_to(CaseReopened, CaseMoved)
def follow_case(tx: Transaction, entry: Entry[Any]) -> None:
    case = tx.get(Case, entry.originator_id)
    schedule_tickets(tx, case, Extent.of(case).open_tickets)


@reacts_to(ContractRecorded, ContractConfirmed, ContractWithdrawn)
def follow_terms(tx: Transaction, entry: Entry[Any]) -> None:
    if cases_with_open_tickets(tx.db, entry.originator_id, after=0, limit=1):
        tx.enqueue(ACCOUNT_TIMERS, entry.originator_id)


@reacts_to(CommitmentTerms)
def follow_commitment(tx: Transaction, entry: Entry[CommitmentTerms]) -> None:
    schedule_commitments(tx, tx.get(Case, entry.originator_id))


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
