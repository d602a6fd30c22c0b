"""When a case came in, and when it next needs someone."""

from datetime import date, datetime

from domain.cases.commitments import Commitments
from domain.cases.extent import Extent
from domain.cases.timers import watched_ticket
from domain.moments import instant
from domain.sla.clocks import read_clocks
from domain.sla.results import Clock
from domain.sla.rulebook import Rulebooks
from projections.dossier import Dossier


def received_at(dossier: Dossier) -> date:
    """The earliest of the case's opening, its tickets and the customer's messages."""
    contacts = [dossier.case.opened.occurred_at, dossier.claimed_at, *(t.opened_at for t in dossier.tickets)]
    return min(filter(None, contacts), key=instant)


def waiting_clocks(dossier: Dossier, books: Rulebooks | None = None) -> list[Clock]:
    """The clocks on which the customer still waits. Cases of one account may share its `books`."""
    case, clocks = dossier.case, list[Clock]()
    for key in sorted(Extent.of(case).open_tickets):
        books = books or Rulebooks(dossier.contracts)
        if (ticket := watched_ticket(case, key)) and (book := books.at(ticket.opened_at)):
            clocks += (read.clock for read in read_clocks(ticket, book, instant(dossier.as_of), book.metrics))
    return [clock for clock in clocks if clock.waiting]


def next_due(dossier: Dossier, clocks: list[Clock]) -> datetime | None:
    """The earliest due time of those clocks and of the outstanding commitments. It may have passed."""
    commitments = (one.terms.due_at for one in Commitments.of(dossier.case).outstanding)
    return min((*commitments, *(clock.due_at for clock in clocks if clock.due_at)), default=None)
