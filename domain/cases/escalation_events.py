from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal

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
        return f"Escalated to {self.to} ({about})"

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
