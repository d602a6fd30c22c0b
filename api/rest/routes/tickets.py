"""Tickets and outages."""

from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import outages, tickets
from application.cases.outages import NewOutage, OutageChange, OutageReceipt, OutageView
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


outage_routes = Routes("Outages", prefix="/v1/cases/{case_id}/outages")


@outage_routes.write("", outages.record_outage, creates=True)
def record_outage(call: Calling, case_id: CaseId, body: NewOutage) -> OutageReceipt:
    """Records downtime, or adds to the account's outage with this id."""
    return outages.record_outage(call, case_id, body)


@outage_routes.read("", outages.list_outages, past=True)
def list_outages(call: Calling, case_id: CaseId, window: Paging) -> Page[OutageView]:
    """The outages recorded on this case."""
    return outages.list_outages(call, case_id, window)


@outage_routes.read("/{outage_id:path}", outages.get_outage, past=True)
def read_outage(call: Calling, case_id: CaseId, outage_id: str) -> OutageView:
    """One outage, with its start and end."""
    return outages.get_outage(call, case_id, outage_id)


@outage_routes.write("/{outage_id:path}", outages.revise_outage, method="PATCH")
def revise_outage(call: Calling, case_id: CaseId, outage_id: str, body: OutageChange) -> OutageReceipt:
    """Ends or corrects an outage."""
    return outages.revise_outage(call, case_id, outage_id, body)


@outage_routes.write("/{outage_id:path}/retract", outages.retract_outage)
def retract_outage(call: Calling, case_id: CaseId, outage_id: str, body: Reason) -> Receipt:
    """The outage no longer counts against uptime."""
    return outages.retract_outage(call, case_id, outage_id, body)
