"""An outage of the service. It is recorded once, and reaches every account that was promised uptime."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID, uuid5

from pydantic import AwareDatetime, Field

from domain.actors import Stamp
from domain.cases.precedence import outdated_facts
from domain.cases.trails import Act, Step, Trail, outcome_of, speaks_for_a_system
from domain.events import Entry, Event
from domain.model import Code, Model, Personal
from domain.money import Number
from domain.names import ticket_key
from domain.refusals import RuleBroken
from domain.sla.facts import Outage, WideOutage
from domain.streams import Stream

_IDS = UUID("5b0b6f0e-6f0c-4f5e-9d53-0c3a51b7e2d4")


class ServiceFacts(Model):
    outage_id: Code
    started_at: AwareDatetime
    ended_at: AwareDatetime | None = None
    excluded: bool = Field(False, description="Time that is not downtime, such as planned maintenance.")
    in_doubt: bool = Field(False, description="It counts, but may be no downtime: only slowness, say.")
    error_rate: Number | None = Field(None, description="The share of requests that failed, from 0 to 1.")
    components: tuple[Code, ...] = Field((), description="The parts that were down; all by default.")
    accounts: tuple[UUID, ...] = Field((), description="The accounts that it reached; all by default.")
    note: Personal | None = None

    def on(self, component: str | None = None) -> Outage:
        """As the rules for uptime read it."""
        shared = {name: fact for name, fact in self if name in Outage.model_fields}
        return Outage(**shared, component=component)

    def as_one(self) -> WideOutage:
        return WideOutage(**dict(self.on()), components=self.components)


class ServiceOutageRecorded(ServiceFacts, Event, name="outage.recorded"):
    """All its facts, as they stand after a report or a correction."""

    confirmed: tuple[Code, ...] = ()
    """Facts that staff had entered, and that a monitor has now reported too."""
    reason: Personal | None = None
    """A correction has one."""

    def describe(self) -> str:
        return f"Service outage {self.outage_id} {'corrected' if self.reason else 'recorded'}"

    def excerpt(self) -> str | None:
        return self.reason or self.note


class ServiceOutageRetracted(Event, name="outage.retracted"):
    reason: Personal

    def describe(self) -> str:
        return "Service outage retracted"

    def excerpt(self) -> str:
        return self.reason


class OutageWasRetracted(RuleBroken):
    pass


def stream_id(outage_id: str) -> UUID:
    return uuid5(_IDS, ticket_key(outage_id))


def facts_after(steps: list[Step]) -> ServiceFacts | None:
    facts = outcome_of(steps)
    if "started_at" not in facts or "outage_id" not in facts:
        return None
    return ServiceFacts.model_construct(**facts)


class ServiceOutage(Stream, kind="outage"):
    def __init__(self) -> None:
        self.facts: ServiceFacts
        self.is_retracted = False
        self.steps: list[Step] = []

    @classmethod
    def first(cls, facts: ServiceFacts, by: Stamp) -> "ServiceOutage":
        facts.on().check()
        return cls.start(
            ServiceOutageRecorded(**dict(facts)), by, facts.started_at, stream_id(facts.outage_id)
        )

    @property
    def trail(self) -> Trail:
        return Trail(self.steps)

    def report(self, sent: Mapping[str, Any], by: Stamp) -> list[str]:
        """Takes what is new, and gives the names of the facts that it set aside as outdated."""
        outdated = outdated_facts(self.trail, sent)
        facts = self._with({name: fact for name, fact in sent.items() if name not in outdated})
        stated = dict(ServiceFacts(outage_id=facts.outage_id, **sent))
        confirmed = self.trail.confirmed_by(stated, facts) if speaks_for_a_system(by.actor) else ()
        self._record(facts, by, confirmed)
        return outdated

    def correct(self, sent: Mapping[str, Any], reason: str, by: Stamp) -> None:
        """It brings a retracted outage back."""
        self._record(self._with(sent), by, reason=reason)

    def retract(self, reason: str, by: Stamp) -> None:
        if self.is_retracted:
            raise OutageWasRetracted(f"Outage {self.facts.outage_id} was retracted already.")
        self.record(ServiceOutageRetracted(reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        event = entry.event
        if isinstance(event, ServiceOutageRetracted):
            self.is_retracted = True
            self.steps.append(Step(Act.REMOVED, entry))
            return
        facts = {name: getattr(event, name) for name in ServiceFacts.model_fields}
        if self.is_retracted or not self.steps:
            self.steps.append(Step(Act.ENTERED, entry, facts))
        else:
            news = {
                n: fact for n, fact in facts.items() if fact != getattr(self.facts, n) or n in event.confirmed
            }
            self.steps.append(Step(Act.CORRECTED if event.reason else Act.REPORTED, entry, news))
        self.facts, self.is_retracted = ServiceFacts.model_construct(**facts), False

    def _with(self, news: Mapping[str, Any]) -> ServiceFacts:
        facts = ServiceFacts(**dict(self.facts) | dict(news))
        facts.on().check()
        return facts

    def _record(
        self, facts: ServiceFacts, by: Stamp, confirmed: tuple[str, ...] = (), reason: str | None = None
    ) -> None:
        if dict(facts) != dict(self.facts) or confirmed or self.is_retracted:
            self.record(ServiceOutageRecorded(**dict(facts), confirmed=confirmed, reason=reason), by)
