"""A target for a share of tickets: a late one is a breach only in a period in which too many were."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from domain.moments import day_of
from domain.money import plain
from domain.names import code_key
from domain.sla.clocks import TicketClock
from domain.sla.credits import show_percent
from domain.sla.periods import Period
from domain.sla.results import Notice
from domain.sla.schedule import TICK


def tolerated(clocks: Sequence[TicketClock], as_of: datetime) -> dict[str, Notice]:
    """By key, the late clocks that are no breach, or none yet, each with the reason."""
    groups: dict[tuple[str, str, Period], list[TicketClock]] = defaultdict(list)
    for read in clocks:
        if (target := read.target) and target.share_percent and read.clock.status != "unknown":
            period = read.book.terms.period(read.day, target.share_period)
            groups[target.metric, code_key(target.priority or ""), period].append(read)
    found = {}
    for (metric, _, period), group in groups.items():
        late = [read for read in group if read.clock.breached]
        on_time = Fraction(100 * (len(group) - len(late)), len(group))
        for read in late:
            name, share = read.clock.ticket_id, (read.target and read.target.share_percent) or Decimal(100)
            said = f"{name} missed its {metric} time, which holds for {plain(share)}% of tickets"
            if day_of(as_of + TICK, read.book.zone) <= period.last:
                message = f"{said}. Whether that is a breach is known after {period.last}."
                found[read.key] = Notice(code="period_open", message=message, ticket_id=name)
            elif on_time >= Fraction(share):
                message = f"{said}; {show_percent(on_time)} were on time from {period}, so it is no breach."
                found[read.key] = Notice(code="share_met", message=message, ticket_id=name)
    return found


def excused(read: TicketClock, excuse: Notice) -> TicketClock:
    clock = read.clock.model_copy(update={"status": "missed", "breached": False})
    return replace(read, clock=clock, excuse=excuse)
