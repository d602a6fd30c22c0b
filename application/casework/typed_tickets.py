"""A ticket that a person types in as new. A helpdesk's report, in contrast, revises the one with its id."""

from application.cases.lookup import addressed_case
from application.cases.ticket_intake import take_ticket
from application.casework.lifecycle import WarnedReceipt
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, command, use_case
from application.readers.marking import Marker
from domain.cases.case import Case
from domain.refusals import InvalidInput
from domain.signals import Topics
from domain.sla.tickets import Ticket
from projections.indexes.cases import case_holding


@use_case(*CASEWORKERS)
def enter_ticket(call: Call, reference: str, ticket: Ticket) -> WarnedReceipt:
    return _enter_ticket(call, reference, ticket, Marker(call.ledger).ticket(ticket))


@command(*CASEWORKERS)
def _enter_ticket(tx: Transaction, reference: str, ticket: Ticket, topics: Topics) -> WarnedReceipt:
    case = addressed_case(tx, reference)
    if holder_id := case_holding(tx.db, case.account_id, ticket.ticket_id):
        key = tx.get(Case, holder_id).key
        raise InvalidInput(f"is on case {key} already. Correct or move it there", "ticket_id")
    taken = take_ticket(tx, case.account_id, ticket, topics, case=case, sent="alone")
    return WarnedReceipt(id=case.id, warnings=taken.warnings)
