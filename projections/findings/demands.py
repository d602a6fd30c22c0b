"""What the customer asks for, apart from the tone, and whether we have answered."""

from datetime import date, datetime

from pydantic import Field

from domain.moments import Moment, instant
from domain.replies.events import AnswerRecorded, ReplyConfirmedSent, ReplyDelivered
from domain.signals import CueKind, DemandKind, Party, SignalKind
from projections.findings.deadlines import due_from
from projections.findings.finding import Citation, Derived
from projections.findings.sources import Sources, Statement

MAX_DEMANDS = 20


class StatedDemand(Derived):
    kind: DemandKind
    evidence: Citation
    deadline: str | None = Field(description="As the customer worded it.")
    due: Moment | None = Field(description="Counted from the message. Null where the wording leaves it open.")
    overdue: bool = Field(description="The deadline has passed, and no reply has gone out since the demand.")
    replied: bool


def demands_of(sources: Sources) -> list[StatedDemand]:
    """The latest ones, in the order in which they were made."""
    found, replied_at = [], last_reply(sources)
    for said in sources.statements:
        replied = _came_before(said, replied_at)
        for demand in said.marks.demands:
            # Only a message says when it was written.
            is_dated = demand.deadline and said.party is Party.CUSTOMER
            due = due_from(demand.deadline or "", said.entry.occurred_at) if is_dated else None
            found.append(
                StatedDemand(
                    kind=demand.kind,
                    evidence=sources.quote(said, demand),
                    deadline=demand.deadline,
                    due=due,
                    overdue=due is not None and not replied and has_passed(due, sources.dossier.as_of),
                    replied=replied,
                )
            )
    return found[-MAX_DEMANDS:]


def awaiting_reply(sources: Sources) -> list[Citation]:
    """The demands, complaints and threats that have had no reply since."""
    replied_at = last_reply(sources)
    pressing: tuple[CueKind | SignalKind, ...] = (
        SignalKind.LEGAL_THREAT,
        SignalKind.CHURN_THREAT,
        CueKind.COMPLAINT,
        SignalKind.SARCASM,
    )
    found: list[Citation] = []
    for said in sources.statements:
        if not _came_before(said, replied_at):
            found += (sources.quote(said, one) for one in said.marks.demands)
            found += (sources.quote(said, one) for kind in pressing for one in said.marked(kind))
    return found


def has_passed(due: date, as_of: datetime) -> bool:
    return instant(due) < as_of if isinstance(due, datetime) else due < as_of.date()


def last_reply(sources: Sources) -> datetime | None:
    given = ReplyDelivered | ReplyConfirmedSent | AnswerRecorded
    return max(
        (instant(e.occurred_at) for e in sources.entries.values() if isinstance(e.event, given)), default=None
    )


def _came_before(said: Statement, replied_at: datetime | None) -> bool:
    return replied_at is not None and instant(said.entry.occurred_at) <= replied_at
