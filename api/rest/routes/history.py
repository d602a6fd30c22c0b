"""What a support tool needs first: a customer's history, and a ticket by its id."""

from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application import history
from application.cases import tickets
from application.cases.tickets import FoundTicket
from application.history import History
from projections.paging import Page

routes = Routes("Look-ups")


@routes.read("/accounts/{account_id}/history", history.read_history)
def read_customer_history(call: Calling, account_id: UUID) -> History:
    """The customer's cases, compensation and payments, and what the caller may grant them alone."""
    return history.read_history(call, account_id)


@routes.read("/tickets/{ticket_id:path}", tickets.find_tickets)
def find_ticket(
    call: Calling, ticket_id: str, window: Paging, account_id: UUID | None = None
) -> Page[FoundTicket]:
    """Every ticket with this id, each with its case. An id is unique only within an account."""
    return tickets.find_tickets(call, ticket_id, window, account_id)
