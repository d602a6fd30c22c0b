"""A case's part of the work list, for its report: what has to be decided, by whom and by when."""

from uuid import UUID

from pydantic import Field

from domain.moments import Moment
from domain.routing.passage import Passage
from projections.findings.finding import Conclusion
from projections.work.derive import work_of, work_of_case
from projections.work.items import Kind, Target
from projections.work.situation import Situation


class Decision(Conclusion):
    id: UUID = Field(description="Of its item in the work list.")
    kind: Kind
    who: str = Field(examples=["Legal"])
    what: str
    due: Moment | None = Field(description="Its own deadline, else the customer's next one.")
    overdue: bool = False
    target: Target
    target_id: UUID | None


def decisions_of(now: Situation) -> list[Decision]:
    """With its account's work, the most urgent first. An answer concerns only whoever asked."""
    dossier, case = now.dossier, now.case
    held = (message for message in dossier.messages if Passage.of(message).case_ids[0] == case.id)
    found = [(case.id, item) for item in work_of_case(now) if item.kind is not Kind.ANSWER]
    found += ((one.id, item) for one in (dossier.account, *held) for item in work_of(dossier.ledger, one))
    return [
        Decision(
            id=item.id_on(stream_id),
            kind=item.kind,
            who=item.to.label,
            what=item.what,
            due=item.due,
            overdue=item.due_at is not None and item.due_at <= dossier.as_of,
            target=item.target,
            target_id=item.target_id,
            suggestion=item.suggestion,
        )
        for stream_id, item in sorted(found, key=lambda pair: pair[1].place_on(pair[0]))
    ]
