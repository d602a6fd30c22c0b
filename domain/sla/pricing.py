"""Reads and prices a set of cases together, as caps and tiers require."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from domain.moments import instant
from domain.names import ticket_key
from domain.sla.caps import apply_caps
from domain.sla.clocks import TicketClock, read_clocks
from domain.sla.credits import Offered, price_tickets
from domain.sla.facts import CaseFacts
from domain.sla.misses import Miss
from domain.sla.results import Notice
from domain.sla.rulebook import Rulebooks
from domain.sla.tickets import Ticket
from domain.sla.uptime import uptime_misses


@dataclass
class Pricing:
    books: Rulebooks
    as_of: datetime
    offered: Offered
    cases: list[CaseFacts] = field(default_factory=list)
    clocks: list[TicketClock] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    uncovered: list[Ticket] = field(default_factory=list)
    alerts: list[tuple[Miss, Notice]] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)
    _undone: list[Miss] = field(default_factory=list)

    def add(self, case: CaseFacts, tickets: Iterable[Ticket], *, credited_only: bool = False) -> None:
        """Reads the clocks. A ticket that an earlier case brought is skipped, so that it earns once."""
        self.cases.append(case)
        for ticket in tickets:
            book, key = self.books.at(ticket.opened_at), ticket_key(ticket.ticket_id)
            if key in self._seen or (book and instant(ticket.opened_at, book.zone) > self.as_of):
                continue
            self._seen.add(key)
            if book is None:
                self.uncovered.append(ticket)
                continue
            for read in read_clocks(
                ticket, book, self.as_of, book.credited if credited_only else book.metrics
            ):
                self.clocks.append(read)
                if read.clock.breached:
                    self.misses.append(Miss.of(read, case))
                elif read.key in self.offered:
                    # A correction undid the breach, but the money went out and still uses up the cap.
                    self._undone.append(Miss.of(read, case))

    def price(self) -> None:
        # A clock that still runs counts as on time, so that a credit for attainment can only grow.
        on_time = [
            r for r in self.clocks if r.clock.binding and r.clock.status not in ("breached", "unknown")
        ]
        price_tickets(self.misses, on_time, self.as_of, self.offered)
        outages, self.alerts = uptime_misses(self.cases, self.books.contracts, self.as_of, self.offered)
        self.misses += outages
        apply_caps([*self.misses, *self._undone], self.offered)
