"""What a person still has to settle about the service's outages, before an account's credit is certain."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from domain.cases.outages import Outages
from domain.moments import day_of
from domain.sla.downtime import days_of, measured_around
from domain.sla.facts import CaseFacts
from domain.sla.periods import Period
from domain.sla.results import Assessment, Notice, OpenPoint
from projections.service_outages import Reach

_RECENT = timedelta(days=62)
_NAMED = 5


def outage_doubts(reach: Reach, first: date, last: date) -> Iterator[OpenPoint]:
    """Of these days, and of the rest of the periods over which they are measured."""
    days = measured_around(reach.contracts, Period(first, last))
    first, last = days.first, days.last
    for outage in reach.between(first, last):
        facts, name = outage.facts, outage.facts.outage_id
        if facts.excluded or day_of(facts.started_at) > last or day_of(facts.ended_at or last) < first:
            continue
        holder = reach.holder_of(name)
        own = Outages.of(holder).get(name) if holder else None
        if holder and own and not own.service_id:
            if (own.started_at, own.ended_at) != (facts.started_at, facts.ended_at):
                message = (
                    f"Case {holder.key} has other times for outage {name} than the service's record, and "
                    "its own count. Correct one of the two, or take the service's onto the case."
                )
                yield OpenPoint(code="outage_in_doubt", message=message, ticket_id=name)
        elif facts.in_doubt:
            message = f"Outage {name} is counted, but may be no downtime. Confirm, correct or retract it."
            yield OpenPoint(code="outage_in_doubt", message=message, ticket_id=name)


def with_service_outages(sla: Assessment, reach: Reach, case: CaseFacts, as_of: datetime) -> Assessment:
    """A case's credit is as doubtful as the outages of its periods. One with none is told of recent ones."""
    if case.outages:
        days = days_of(case.outages, as_of)
        doubts = outage_doubts(reach, days.first, days.last)
        return sla.model_copy(update={"open_points": (*sla.open_points, *doubts)})
    day = day_of(case.claimed_at or as_of)
    recent = (one.facts for one in reach.between(day - _RECENT, day))
    if not (names := [one.outage_id for one in recent if not one.excluded and day_of(one.started_at) <= day]):
        return sla
    message = (
        f"The service was down ({', '.join(names[-_NAMED:])}), and this case holds no outage. "
        "The month-end run shows what the account is owed for that."
    )
    return sla.model_copy(update={"notices": (*sla.notices, Notice(code="service_outage", message=message))})
