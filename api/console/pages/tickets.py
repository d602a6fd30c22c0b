"""A case's tickets. A ticket's id may hold any character, so it travels in the query or the form."""

from fastapi import Response

from api.console.addresses import action, page
from api.console.edits import change_of, values_in
from api.console.pages.corrections import about_case, on_to_case
from api.console.visits import Screen, Visit, go_to
from application.accounts.contracts import list_contracts
from application.cases import tickets
from application.cases.listing import get_case
from application.casework import moving
from application.casework.typed_tickets import enter_ticket
from application.ledger.use_cases import Reason
from domain.sla.tickets import Ticket
from projections.paging import Window

_ALL, _ONE = "/cases/{case}/tickets", "/cases/{case}/ticket"
_TIMES = ("opened_at", "responded_at", "resolved_at")
_FACTS = ("issue", "priority", "status", "product", "fault", "resolution", "response_time_h", *_TIMES)


@page(_ALL, tickets.list_tickets)
def tickets_page(visit: Visit, case: str) -> Screen:
    listed = tickets.list_tickets(visit.call, case, visit.window)
    return about_case(
        visit, "correct/tickets.html", case, tickets=listed, priorities=_priorities(visit, case)
    )


@action(_ALL + "/log", enter_ticket, tickets_page)
def log_ticket(visit: Visit, case: str) -> Screen | Response:
    logged = enter_ticket(visit.call, case, visit.sent.parse(Ticket))
    return on_to_case(case, "logged", logged.warnings, "clocks")


@page(_ONE, tickets.correct_ticket)
def ticket_page(visit: Visit, case: str) -> Screen | Response:
    if not (id := visit.sent["ticket"] or visit.asked("id")):
        return go_to("tickets_page", case=case)
    ticket = tickets.get_ticket(visit.call, case, id)
    context = {
        "ticket": ticket,
        "values": values_in(visit, ticket, *_FACTS),
        "priorities": _priorities(visit, case),
    }
    return about_case(visit, "correct/ticket.html", case, **context)


@action(_ONE + "/correct", tickets.correct_ticket, ticket_page)
def correct_ticket(visit: Visit, case: str) -> Response:
    correction = change_of(visit.sent, tickets.TicketCorrection)
    tickets.correct_ticket(visit.call, case, visit.sent["ticket"], correction)
    return go_to("tickets_page", case=case, done="corrected")


@action(_ONE + "/move", moving.move_ticket, ticket_page)
def move_ticket(visit: Visit, case: str) -> Screen | Response:
    moved = moving.move_ticket(visit.call, case, visit.sent["ticket"], visit.sent.parse(moving.Move))
    return on_to_case(moved.id, "moved", moved.warnings, "clocks")


@action(_ONE + "/retract", tickets.retract_ticket, ticket_page)
def retract_ticket(visit: Visit, case: str) -> Response:
    tickets.retract_ticket(visit.call, case, visit.sent["ticket"], visit.sent.parse(Reason))
    return go_to("tickets_page", case=case, done="retracted")


def _priorities(visit: Visit, case: str) -> list[str]:
    """Those for which the account's contracts have a target."""
    versions = list_contracts(visit.call, get_case(visit.call, case).account_id, Window()).items
    return sorted({target.priority for one in versions for target in one.terms.targets if target.priority})
