from uuid import UUID

from pydantic import AwareDatetime

from domain.events import Event
from domain.model import Code
from domain.moments import show_moment


class TimerFired(Event):
    """The base of the events that a ticket's timers record. Each `timer` fires once in an account."""

    timer: str
    ticket_id: Code
    metric: Code
    due_at: AwareDatetime
    """When the target runs out, or ran out."""
    priority: Code | None = None


class SlaWarningRaised(TimerFired, name="case.sla_warning_raised"):
    binding: bool = True

    def describe(self) -> str:
        return f"Ticket {self.ticket_id} nears its {self.metric} target, due {show_moment(self.due_at)}"


class SlaBreached(TimerFired, name="case.sla_breached"):
    def describe(self) -> str:
        return f"Ticket {self.ticket_id} breached its {self.metric} target, due {show_moment(self.due_at)}"


class SlaTargetMissed(TimerFired, name="case.sla_target_missed"):
    """A target that is not binding ran out, which is no breach."""

    def describe(self) -> str:
        due = show_moment(self.due_at)
        return f"Ticket {self.ticket_id} missed its non-binding {self.metric} target, due {due}"


class SlaEscalated(TimerFired, name="case.sla_escalated"):
    """A breach reached a rung of the contract's ladder."""

    to: Code
    escalation_id: UUID | None = None

    def describe(self) -> str:
        return f"The {self.metric} breach of ticket {self.ticket_id} went up to {self.to}"
