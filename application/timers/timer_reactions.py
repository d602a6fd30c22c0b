"""Sets the timers again whenever something moves a due time."""

from typing import Any

from application.ledger.transaction import Transaction, reacts_to
from application.timers.scheduling import ACCOUNT_TIMERS, schedule_commitments, schedule_tickets
from domain.accounts.contracts import ContractConfirmed, ContractRecorded, ContractWithdrawn
from domain.cases.case import Case, CaseMoved, CaseReopened
from domain.cases.commitments import CommitmentTerms
from domain.cases.extent import Extent
from domain.cases.tickets import TicketState
from domain.events import Entry
from domain.names import ticket_key
from projections.indexes.cases import cases_with_open_tickets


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
