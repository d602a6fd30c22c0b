"""Sources have an order. A correction outlives the reports that it corrected, and a report the older ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from typing import Any

from domain.actors import Stamp
from domain.cases.tickets import TicketState, ticket_fields
from domain.cases.trails import CLOSED, Act, Step, Trail, is_sync, speaks_for_a_system
from domain.model import ERASED
from domain.moments import instant
from domain.sla.tickets import Ticket, adds_nothing, precedes

_RESPONSE = ("responded_at", "response_time_h", "response_unknown")
CLOCK_FACTS = (
    *("opened_at", "priority", "priority_changes", "pauses", "reopenings"),
    *_RESPONSE,
    *("updates", "resolved_at", "seen_open_until", CLOSED),
)
# What was true of a ticket once stays true, so even an older report may supply these.
_LASTING = ("issue", "priority", "responded_at", "response_time_h", "product", "fault")
_OF_THE_CLOSING = ("resolved_at", "resolution")

Facts = dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    ticket: Ticket
    """The new state."""
    taken: Ticket
    """What was left of the report."""
    set_aside: list[str]
    confirmed: tuple[str, ...]


@dataclass(frozen=True)
class Precedence:
    """Weighs a report that arrives `by` someone against how the ticket came to be as it is."""

    known: Ticket
    trail: Trail
    by: Stamp
    zone: tzinfo | None

    def weigh(self, report: Ticket, *, from_file: bool) -> Verdict:
        erased = {name for name, fact in ticket_fields(self.known).items() if fact == ERASED}
        sent = {name: fact for name, fact in ticket_fields(report).items() if name in report.model_fields_set}
        sent |= dict.fromkeys(erased & sent.keys(), ERASED)
        if self._merged(self.known, sent) == self.known:
            return Verdict(self.known, report, [], self._confirmed(report, self.known))
        facts, causes = self._without_corrected(sent, report.updated_at), []
        if facts != sent and (corrected := self._lost(sent, facts)):
            causes.append(f"a person corrected its {corrected}, which a new correction can change")
        if outdated := self._outdated(facts, report.updated_at, from_file and not is_sync(self.by.actor)):
            whole, facts = facts, self._gaps_filled(facts)
            causes += [outdated] if self._lost(whole, facts) else []
        merged = self._merged(self.known, facts)
        lead = f"This report of ticket {report.ticket_id} was set aside, because"
        confirmed = () if outdated else self._confirmed(report, merged)
        return Verdict(merged, self._as_report(facts), [f"{lead} {cause}." for cause in causes], confirmed)

    def _without_corrected(self, sent: Facts, as_of: date | None) -> Facts:
        """Only what is news since a correction replaces it."""
        facts, life = dict(sent), self.trail.life
        for index, correction in ((n, step) for n, step in enumerate(life) if step.act is Act.CORRECTED):
            is_earlier = as_of is not None and self._precedes(as_of, correction.entry.recorded_at)
            names = {"status" if name == CLOSED else name for name in correction.facts}
            names.update(_RESPONSE if names.intersection(_RESPONSE) else ())
            if as_of and not is_earlier:
                # A status comes round again: a ticket that was closed in error is closed in earnest later.
                names.discard("status")
            for name in names & facts.keys():
                wrong = [step.facts[name] for step in life[:index] if name in step.facts]
                if isinstance(fact := facts[name], tuple):
                    dropped = {one for old in wrong for one in old or ()} - set(correction.facts[name] or ())
                    facts[name] = tuple(one for one in fact if one not in dropped)
                elif is_earlier or any(adds_nothing(fact, old) for old in wrong):
                    del facts[name]
        return facts

    def _outdated(self, facts: Facts, as_of: date | None, from_file: bool) -> str | None:
        """Why the report is taken for an older one."""
        newest = list(filter(None, map(self._as_of, self.trail.life)))
        if self.known.is_closed and self.known.resolved_at is None and self.known.seen_open_until:
            newest += [] if self._merged(self.known, facts).is_closed else [self.known.seen_open_until]
        if as_of and any(self._precedes(as_of, moment) for moment in newest):
            return "the ledger has a newer one"
        if as_of and all(self._precedes(moment, as_of) for moment in newest):
            return None
        # Once a ticket's reports are dated, one that cannot be placed among them is not taken for the newest.
        is_dated = bool(as_of or self.known.updated_at)
        if (is_dated or from_file) and self._goes_back(facts):
            return "it repeats an earlier one. If the ticket did go back to that, give a later updated_at"
        if is_dated and self._reopens_undated(facts):
            return (
                "nothing shows it to be newer than the closing. To reopen the ticket, give a later updated_at"
            )
        return None

    def _as_of(self, step: Step) -> date | None:
        """When the report behind this step was written, at the earliest."""
        if step.act is Act.CORRECTED:
            return None
        moment: date | None = step.facts.get("updated_at") or step.facts.get("resolved_at")
        if moment and step.entry.actor.principal_id != self.by.actor.principal_id:
            # A source's clock orders its own reports. A date in the future must not lock other sources out.
            return min(moment, step.entry.recorded_at, key=instant)
        return moment

    def _goes_back(self, facts: Facts) -> bool:
        """Whether it would set a clock back to how it stood before."""
        merged = self._merged(self.known, facts)
        if all(getattr(merged, name) == getattr(self.known, name) for name in CLOCK_FACTS):
            return False
        states = (step.entry.event for step in self.trail.life)
        return any(self._merged(state, facts) == state for state in states if isinstance(state, TicketState))

    def _reopens_undated(self, facts: Facts) -> bool:
        is_told = any(one not in self.known.reopenings for one in facts.get("reopenings", ()))
        return self.known.is_closed and not is_told and not self._merged(self.known, facts).is_closed

    def _gaps_filled(self, facts: Facts) -> Facts:
        known = self.known
        gaps = (*_LASTING, *(_OF_THE_CLOSING if known.is_closed and not known.reopenings else ()))
        return {
            name: fact
            for name, fact in facts.items()
            if fact is not None and (name == "updates" or (name in gaps and getattr(known, name) is None))
        }

    def _confirmed(self, report: Ticket, merged: Ticket) -> tuple[str, ...]:
        if not speaks_for_a_system(self.by.actor):
            return ()
        silent = _RESPONSE if report.response_unknown else ()
        names = (*CLOCK_FACTS, "updated_at")
        return self.trail.confirmed_by({n: getattr(report, n) for n in names if n not in silent}, merged)

    def _lost(self, whole: Facts, part: Facts) -> str:
        """The facts that only the whole would have set."""
        one, other = (ticket_fields(self._merged(self.known, facts)) for facts in (whole, part))
        return ", ".join(name for name in one if name != "updated_at" and one[name] != other[name])

    def _merged(self, state: Ticket, facts: Facts) -> Ticket:
        return state.revised_by(self._as_report(facts), self.by.recorded_at, zone=self.zone)

    def _as_report(self, facts: Facts) -> Ticket:
        required: Facts = {"ticket_id": self.known.ticket_id, "opened_at": self.known.opened_at}
        return Ticket.model_construct(**required | facts)

    def _precedes(self, one: date, other: date) -> bool:
        return precedes(one, other, self.zone or UTC)


def outdated_facts(trail: Trail, sent: Mapping[str, Any]) -> list[str]:
    """Those in a report of an outage that go back to an earlier value, or take back its end."""
    outdated = []
    for name, fact in sent.items():
        values = [step.facts[name] for step in trail.life if name in step.facts]
        if values and fact != values[-1] and (fact is None or fact in values):
            outdated.append(name)
    return outdated
