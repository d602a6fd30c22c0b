"""How a ticket or an outage came to be as it is: who set each of its facts, and when."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from domain.actors import Actor, Role
from domain.cases.case import Case, CaseMoved
from domain.cases.outages import OutageRecorded, OutageRetracted
from domain.cases.tickets import TicketLogged, TicketRemoved, TicketRevised
from domain.events import Entry
from domain.model import Model
from domain.names import ticket_key
from domain.sla.facts import Outage
from domain.sla.tickets import Ticket
from domain.streams import Part, folds

Subject = Literal["ticket", "outage"]

CLOSED = "is_closed"
"""Counts among a ticket's facts, since no other change of status touches a clock."""

_SYNCS = ("sheets", "notion")


def is_sync(actor: Actor) -> bool:
    """Whoever starts a sync, its facts are the source's."""
    return actor.channel in _SYNCS


def speaks_for_a_system(actor: Actor) -> bool:
    """A helpdesk, a monitor or billing, as against one of the staff."""
    return actor.role in (Role.BRIDGE, Role.OPERATOR) or is_sync(actor)


class Act(Enum):
    ENTERED = auto()
    REPORTED = auto()
    CORRECTED = auto()
    REMOVED = auto()
    REFILED = auto()
    """It came from another case of the account."""
    TRANSFERRED = auto()
    """It came from another account."""


@dataclass(frozen=True)
class Step:
    act: Act
    entry: Entry[Any]
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Those that it set, or confirmed."""


@dataclass(frozen=True)
class Trail:
    steps: Sequence[Step]

    @property
    def life(self) -> Sequence[Step]:
        """The steps since it was last entered."""
        start = max((n for n, step in enumerate(self.steps) if step.act is Act.ENTERED), default=0)
        return self.steps[start:]

    def behind(self, name: str) -> list[Step]:
        """The steps that this fact's value rests on. A report adds to a list, and replaces anything else."""
        found: list[Step] = []
        for step in (step for step in self.life if name in step.facts):
            adds = step.act is Act.REPORTED and isinstance(step.facts[name], tuple)
            kept = adds and name not in getattr(step.entry.event, "confirmed", ())
            found = [*(one for one in found if kept and one.facts[name]), step]
        return found

    def confirmed_by(self, report: Mapping[str, Any], state: Model) -> tuple[str, ...]:
        """The facts that rested on the word of staff, and that a system's `report` now bears out."""
        if all(speaks_for_a_system(step.entry.actor) for step in self.steps):
            return ()
        return tuple(
            name
            for name, fact in report.items()
            if fact == getattr(state, name) and self.is_word_of_staff(name)
        )

    def is_word_of_staff(self, name: str) -> bool:
        return not all(speaks_for_a_system(step.entry.actor) for step in self.behind(name))


def outcome_of(steps: Iterable[Step]) -> dict[str, Any]:
    """The facts that these steps leave."""
    facts: dict[str, Any] = {}
    for step in steps:
        facts = {} if step.act is Act.REMOVED else facts | dict(step.facts)
    facts.pop(CLOSED, None)
    return facts


class Trails(Part[Case]):
    """The steps that were taken on this case. What was moved here has earlier ones on another."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.steps: dict[tuple[Subject, str], list[Step]] = defaultdict(list)
        self._held: dict[tuple[Subject, str], Any] = {}

    def ever_held(self, subject: Subject, id: str) -> bool:
        return (subject, ticket_key(id)) in self.steps

    @folds
    def _on_ticket_logged(self, entry: Entry[TicketLogged]) -> None:
        self._set(("ticket", entry.event.ticket_id), Act.ENTERED, entry, (*Ticket.model_fields, CLOSED))

    @folds
    def _on_ticket_revised(self, entry: Entry[TicketRevised]) -> None:
        event = entry.event
        was_closed = self._held["ticket", ticket_key(event.ticket_id)].is_closed
        closing = (CLOSED,) if event.is_closed != was_closed else ()
        act = Act.REPORTED if event.reason is None else Act.CORRECTED
        self._set(("ticket", event.ticket_id), act, entry, event.changed + event.confirmed + closing)

    @folds
    def _on_outage_recorded(self, entry: Entry[OutageRecorded]) -> None:
        event = entry.event
        known = self._held.get(("outage", ticket_key(event.outage_id)))
        changed = [n for n in Outage.model_fields if not known or getattr(known, n) != getattr(event, n)]
        act = Act.REPORTED if known else Act.ENTERED
        self._set(("outage", event.outage_id), act, entry, (*changed, *event.confirmed))

    @folds
    def _on_ticket_removed(self, entry: Entry[TicketRemoved]) -> None:
        self._remove(("ticket", ticket_key(entry.event.ticket_id)), entry)

    @folds
    def _on_outage_retracted(self, entry: Entry[OutageRetracted]) -> None:
        self._remove(("outage", ticket_key(entry.event.outage_id)), entry)

    @folds
    def _on_case_moved(self, entry: Entry[CaseMoved]) -> None:
        for held in self._held:
            self.steps[held].append(Step(Act.TRANSFERRED, entry))

    def _set(self, named: tuple[Subject, str], act: Act, entry: Entry[Any], names: Iterable[str]) -> None:
        key = named[0], ticket_key(named[1])
        self._held[key] = entry.event
        self.steps[key].append(Step(act, entry, {name: getattr(entry.event, name) for name in names}))

    def _remove(self, key: tuple[Subject, str], entry: Entry[Any]) -> None:
        del self._held[key]
        self.steps[key].append(Step(Act.REMOVED, entry))
