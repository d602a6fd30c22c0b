"""What a case has asked of someone with more authority: money, or a question."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.codes import spaced
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.names import code_key, ticket_key
from domain.refusals import Forbidden, NotFound, RuleBroken
from domain.streams import Part, folds

MANAGER, LEGAL = "manager", "legal"
MONEY, EXCLUSION, QUESTION, TAKEOVER = "compensation", "exclusion", "question", "takeover"
SUGGESTION = "suggested_ruling"


class EscalationEvent(Event):
    escalation_id: UUID


class EscalationRaised(EscalationEvent, name="case.escalation_raised"):
    to: Code
    """`manager`, `legal` or a desk. Managers answer for any name that the policy has no desk for."""
    topic: Code
    """`compensation`, `exclusion`, `question`, or another label such as `takeover` or `sla`."""
    reason: Personal
    compensation_id: UUID | None = None
    subject: Code | None = None
    """What exactly it is about, such as an exclusion's id. The ledger asks about a subject once."""
    tickets: tuple[Code, ...] = ()
    """Those that an exclusion is in question for, if not the whole case."""

    def describe(self) -> str:
        about = f"{self.topic} {self.subject}" if self.topic == EXCLUSION else self.topic
        return f"Escalated to {spaced(self.to)} ({spaced(about)})"

    def excerpt(self) -> str:
        return self.reason


class EscalationEnded(EscalationEvent):
    """The base of the events that take an escalation out of its queue."""

    reason: Personal | None = None
    compensation_id: UUID | None = None

    def describe(self) -> str:
        return f"Escalation {self.event_type.rpartition('_')[2]}"

    def excerpt(self) -> str | None:
        return self.reason


class EscalationApproved(EscalationEnded, name="case.escalation_approved"):
    pass


class EscalationRejected(EscalationEnded, name="case.escalation_rejected"):
    pass


class EscalationWithdrawn(EscalationEnded, name="case.escalation_withdrawn"):
    pass


class EscalationAnswered(EscalationEnded, name="case.escalation_answered"):
    guidance_id: UUID

    def describe(self) -> str:
        return "Escalation answered by legal guidance"


class EscalationStatus(StrEnum):
    OPEN = "open"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    ANSWERED = "answered"


_ENDINGS: dict[type[EscalationEnded], EscalationStatus] = {
    EscalationApproved: EscalationStatus.APPROVED,
    EscalationRejected: EscalationStatus.REJECTED,
    EscalationWithdrawn: EscalationStatus.WITHDRAWN,
    EscalationAnswered: EscalationStatus.ANSWERED,
}


class AlreadyDecided(RuleBroken):
    pass


class NeedsLegalGuidance(Forbidden):
    pass


@dataclass(eq=False)
class Escalation:
    raised: Entry[EscalationRaised]
    ended: Entry[EscalationEnded] | None = None

    @property
    def id(self) -> UUID:
        return self.raised.event.escalation_id

    @property
    def to(self) -> str:
        return self.raised.event.to

    @property
    def topic(self) -> str:
        return self.raised.event.topic

    @property
    def compensation_id(self) -> UUID | None:
        """None for a question."""
        return self.raised.event.compensation_id

    @property
    def exclusion(self) -> str | None:
        """The exclusion that legal is asked to rule on."""
        return self.raised.event.subject if self.topic == EXCLUSION else None

    @property
    def tickets(self) -> tuple[str, ...]:
        return self.raised.event.tickets

    @property
    def status(self) -> EscalationStatus:
        return _ENDINGS[type(self.ended.event)] if self.ended else EscalationStatus.OPEN

    def require_open(self) -> None:
        if self.ended:
            raise AlreadyDecided(f"This escalation was {self.status} already.")


class Escalations(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.by_id: dict[UUID, Escalation] = {}

    @property
    def all(self) -> list[Escalation]:
        return list(self.by_id.values())

    @property
    def open(self) -> list[Escalation]:
        return [escalation for escalation in self.by_id.values() if escalation.ended is None]

    def get(self, escalation_id: UUID) -> Escalation:
        if escalation := self.by_id.get(escalation_id):
            return escalation
        raise NotFound("This case has no escalation with that id.")

    def about(self, topic: str, subject: str) -> Escalation | None:
        for escalation in self.by_id.values():
            known = escalation.raised.event.subject
            if escalation.topic == topic and known and code_key(known) == code_key(subject):
                return escalation
        return None

    def is_asking(self, exclusion: str, *tickets: str) -> bool:
        """Whether an open question on the exclusion covers these tickets, or with none the whole case."""
        wanted = set(map(ticket_key, tickets))
        return any(
            not question.tickets or (wanted and wanted <= set(map(ticket_key, question.tickets)))
            for question in self.open
            if question.exclusion and code_key(question.exclusion) == code_key(exclusion)
        )

    def ask(self, raised: EscalationRaised, by: Stamp, occurred_at: date | None = None) -> Escalation:
        """A subject is raised once, whatever became of it. An exclusion may come up for other tickets."""
        if (
            raised.subject
            and raised.topic != EXCLUSION
            and (earlier := self.about(raised.topic, raised.subject))
        ):
            return earlier
        self.stream.record(raised, by, occurred_at)
        return self.by_id[raised.escalation_id]

    def end(self, ending: EscalationEnded, by: Stamp) -> None:
        escalation = self.get(ending.escalation_id)
        escalation.require_open()
        if escalation.exclusion and not isinstance(ending, EscalationAnswered):
            raise NeedsLegalGuidance(
                f"Only legal guidance settles this. Legal records whether {escalation.exclusion} applies."
            )
        if escalation.topic == SUGGESTION and not isinstance(ending, EscalationAnswered):
            raise NeedsLegalGuidance(
                "Only legal guidance settles this. Legal records what its message meant."
            )
        self.stream.record(ending.model_copy(update={"compensation_id": escalation.compensation_id}), by)

    def hand_over(self, question: Escalation, by: Stamp) -> None:
        """Withdraws a question that another case now carries."""
        question.require_open()
        reason = "The question went to another case with its ticket."
        self.stream.record(EscalationWithdrawn(escalation_id=question.id, reason=reason), by)

    @folds
    def _on_escalation_raised(self, entry: Entry[EscalationRaised]) -> None:
        self.by_id[entry.event.escalation_id] = Escalation(entry)

    @folds
    def _on_escalation_ended(self, entry: Entry[EscalationEnded]) -> None:
        self.by_id[entry.event.escalation_id].ended = entry
