from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import tickets
from application.cases.tickets import (
    BatchReceipt,
    NewTicket,
    TicketBatch,
    TicketCorrection,
    TicketReceipt,
    TicketView,
)
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Tickets")


@routes.write("/cases/{case_id}/tickets", tickets.log_ticket, creates=True)
def log_ticket(call: Calling, case_id: CaseId, body: NewTicket) -> TicketReceipt:
    """Logs a ticket, or revises the account's ticket with this id. A field left out keeps its value."""
    return tickets.log_ticket(call, case_id, body)


@routes.write("/accounts/{account_id}/tickets", tickets.sync_tickets, method="PUT")
def sync_tickets(call: Calling, account_id: UUID, body: TicketBatch) -> BatchReceipt:
    """A helpdesk's batch, taken whole or not at all. A new ticket with no `case` gets one of its own."""
    return tickets.sync_tickets(call, account_id, body)


@routes.read("/cases/{case_id}/tickets", tickets.list_tickets, past=True)
def list_tickets(call: Calling, case_id: CaseId, window: Paging) -> Page[TicketView]:
    """The helpdesk tickets on this case."""
    return tickets.list_tickets(call, case_id, window)


@routes.read("/cases/{case_id}/tickets/{ticket_id:path}", tickets.get_ticket, past=True)
def read_ticket(call: Calling, case_id: CaseId, ticket_id: str) -> TicketView:
    """One ticket, as it stands after corrections."""
    return tickets.get_ticket(call, case_id, ticket_id)


@routes.write("/cases/{case_id}/tickets/{ticket_id:path}", tickets.correct_ticket, method="PATCH")
def correct_ticket(call: Calling, case_id: CaseId, ticket_id: str, body: TicketCorrection) -> Receipt:
    """Says that the record was wrong. Unlike a revision, this can take a breach back."""
    return tickets.correct_ticket(call, case_id, ticket_id, body)


@routes.write("/cases/{case_id}/tickets/{ticket_id:path}/retract", tickets.retract_ticket)
def retract_ticket(call: Calling, case_id: CaseId, ticket_id: str, body: Reason) -> Receipt:
    """The ticket no longer counts in findings or credits."""
    return tickets.retract_ticket(call, case_id, ticket_id, body)
