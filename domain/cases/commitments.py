"""Customers' deadlines, our promises and regulators' deadlines. None of them ever pauses."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime

from domain.actors import Role, Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.moments import Moment, show_moment
from domain.refusals import InvalidInput, NotFound, RuleBroken
from domain.streams import Part, folds

CommitmentKind = Literal["promise", "customer_deadline", "regulatory"]

CommitmentStatus = Literal["open", "overdue", "kept", "kept_late", "cancelled"]

LAPSED = "It lapsed, which breaks no rule."


class CommitmentEvent(Event):
    commitment_id: UUID


class CommitmentTerms(CommitmentEvent):
    """The base of the events that carry a whole commitment."""

    kind: CommitmentKind
    summary: Personal
    due_at: AwareDatetime
    remind_at: AwareDatetime | None = None
    owner_id: UUID | None = None
    """None leaves it with whoever owns the case."""
    preset: Code | None = None
    counted_from: Moment | None = None
    """The receipt from which a preset counts. An earlier response answered another complaint."""
    automatic: bool = False
    """The policy attached it."""
    optional: bool = False
    """Letting it pass breaks no rule, so it lapses and is never missed."""
    extended_by: UUID | None = None
    """The holding response that put it back."""

    @property
    def label(self) -> str:
        labels = {"promise": "Promise", "customer_deadline": "Customer's deadline"}
        return labels.get(self.kind, "Regulatory deadline") + (f" ({self.preset})" if self.preset else "")


class CommitmentMade(CommitmentTerms, name="case.commitment_made"):
    moved_from: UUID | None = None

    def describe(self) -> str:
        verb = "moved here" if self.moved_from else "recorded"
        return f"{self.label} {verb}, due {show_moment(self.due_at)}"

    def excerpt(self) -> str:
        return self.summary


class CommitmentRevised(CommitmentTerms, name="case.commitment_revised"):
    reason: Personal

    def describe(self) -> str:
        return f"{self.label} revised, due {show_moment(self.due_at)}"

    def excerpt(self) -> str:
        return self.reason


class CommitmentNotice(CommitmentEvent):
    """The base of the events that a commitment's timer records."""

    kind: CommitmentKind
    due_at: AwareDatetime
    owner_id: UUID | None = None
    """The commitment's owner, or else the case's."""


class CommitmentReminded(CommitmentNotice, name="case.commitment_reminded"):
    def describe(self) -> str:
        return f"Reminder of a commitment due {show_moment(self.due_at)}"


class CommitmentMissed(CommitmentNotice, name="case.commitment_missed"):
    def describe(self) -> str:
        return f"Commitment missed: it was due {show_moment(self.due_at)}"


class CommitmentKept(CommitmentEvent, name="case.commitment_kept"):
    kept_at: AwareDatetime
    late: bool = False
    note: Personal | None = None
    response_id: UUID | None = None
    """The response that kept a regulatory deadline."""
    undated: bool = False
    """A register said only whether it was in time, and `kept_at` is when that was imported."""

    def describe(self) -> str:
        if self.response_id:
            return f"Regulatory deadline kept{' late' if self.late else ''} by a response"
        return "Commitment kept late" if self.late else "Commitment kept"

    def excerpt(self) -> str | None:
        return self.note


class CommitmentCancelled(CommitmentEvent, name="case.commitment_cancelled"):
    reason: Personal
    moved_to: UUID | None = None
    by_rule: bool = False
    """Nobody decided it, so the policy may attach it again."""

    def describe(self) -> str:
        return "Commitment moved to another case" if self.moved_to else "Commitment cancelled"

    def excerpt(self) -> str:
        return self.reason


class CommitmentReopened(CommitmentEvent, name="case.commitment_reopened"):
    def describe(self) -> str:
        return "Regulatory deadline judged again, since its dates or its response changed"


class CommitmentSettled(RuleBroken):
    pass


@dataclass
class Commitment:
    terms: CommitmentTerms
    made: Entry[CommitmentMade]
    changed_at: datetime
    """When its times were last recorded. Nothing fires for a time that had passed by then."""
    reminded: bool = False
    missed: bool = False
    ever_missed: bool = False
    """Stays true when a passed due time is put back."""
    put_back_late: bool = False
    """A person moved it after it had passed, which no response makes good."""
    kept: CommitmentKept | None = None
    cancelled: CommitmentCancelled | None = None

    @property
    def id(self) -> UUID:
        return self.terms.commitment_id

    @property
    def outstanding(self) -> bool:
        return self.kept is None and self.cancelled is None

    @property
    def kept_at(self) -> datetime | None:
        return self.kept.kept_at if self.kept and not self.kept.undated else None

    def status(self, as_of: datetime) -> CommitmentStatus:
        if self.cancelled:
            return "cancelled"
        if self.kept and self.kept.kept_at <= as_of:
            return "kept_late" if self.kept.late else "kept"
        if as_of <= self.terms.due_at:
            return "open"
        return "cancelled" if self.terms.optional else "overdue"

    @property
    def next_alarm(self) -> datetime | None:
        due_at, remind_at = self.terms.due_at, self.terms.remind_at
        if not self.outstanding or self.missed or due_at < self.changed_at:
            return None
        return remind_at if remind_at and not self.reminded and remind_at >= self.changed_at else due_at


class Commitments(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.all: dict[UUID, Commitment] = {}

    @property
    def outstanding(self) -> list[Commitment]:
        """Neither kept nor cancelled, the earliest due first."""
        return sorted((one for one in self.all.values() if one.outstanding), key=lambda one: one.terms.due_at)

    @property
    def regulatory(self) -> list[Commitment]:
        """Those that were not cancelled."""
        return [one for one in self.all.values() if one.terms.kind == "regulatory" and not one.cancelled]

    def get(self, commitment_id: UUID) -> Commitment:
        if commitment := self.all.get(commitment_id):
            return commitment
        raise NotFound("This case has no commitment with that id.")

    def make(self, made: CommitmentMade, by: Stamp) -> None:
        _check(made)
        self.stream.record(made, by)

    def revise(self, revised: CommitmentRevised, by: Stamp) -> None:
        known = self._unsettled(revised.commitment_id).terms
        _check(revised)
        if any(getattr(known, name) != getattr(revised, name) for name in CommitmentTerms.model_fields):
            self.stream.record(revised, by)

    def keep(self, commitment_id: UUID, kept_at: datetime, note: str | None, by: Stamp) -> None:
        late = kept_at > self._unsettled(commitment_id).terms.due_at
        if kept_at > by.recorded_at:
            raise InvalidInput("is in the future", "kept_at")
        kept = CommitmentKept(commitment_id=commitment_id, kept_at=kept_at, late=late, note=note)
        self.stream.record(kept, by, kept_at)

    def settle(self, kept: CommitmentKept, by: Stamp) -> None:
        self._unsettled(kept.commitment_id)
        self.stream.record(kept, by, kept.kept_at)

    def reopen(self, commitment_id: UUID, by: Stamp) -> None:
        self.stream.record(CommitmentReopened(commitment_id=commitment_id), by)

    def drop(self, commitment_id: UUID, reason: str, by: Stamp) -> None:
        self.stream.record(CommitmentCancelled(commitment_id=commitment_id, reason=reason, by_rule=True), by)

    def cancel(self, commitment_id: UUID, reason: str, by: Stamp) -> None:
        self._unsettled(commitment_id)
        self.stream.record(CommitmentCancelled(commitment_id=commitment_id, reason=reason), by)

    def move(self, commitment_id: UUID, to: "Commitments", reason: str, by: Stamp) -> None:
        terms = self._unsettled(commitment_id).terms
        fields = {name: getattr(terms, name) for name in CommitmentTerms.model_fields}
        gone = CommitmentCancelled(commitment_id=commitment_id, reason=reason, moved_to=to.stream.id)
        self.stream.record(gone, by)
        to.stream.record(CommitmentMade(**fields, moved_from=self.stream.id), by)

    def sound_alarms(self, by: Stamp) -> None:
        """Records each reminder and miss that is due. A reminder that comes after the miss is left out."""
        now = by.recorded_at
        for commitment in self.outstanding:
            terms, alarm = commitment.terms, commitment.next_alarm
            if terms.optional and now > terms.due_at:
                self.drop(commitment.id, LAPSED, by)
            elif alarm is not None and now > alarm:
                notice = CommitmentMissed if now > terms.due_at else CommitmentReminded
                owner_id = terms.owner_id or self.stream.owner_id
                event = notice(
                    commitment_id=commitment.id, kind=terms.kind, due_at=terms.due_at, owner_id=owner_id
                )
                self.stream.record(event, by, terms.due_at if now > terms.due_at else alarm)

    @folds
    def _on_commitment_made(self, entry: Entry[CommitmentMade]) -> None:
        self.all[entry.event.commitment_id] = Commitment(entry.event, entry, entry.recorded_at)

    @folds
    def _on_commitment_revised(self, entry: Entry[CommitmentRevised]) -> None:
        event = entry.event
        known = self.all[event.commitment_id]
        if (event.due_at, event.remind_at) != (known.terms.due_at, known.terms.remind_at):
            # A recount or an extension says when it was due all along.
            if entry.actor.role is Role.SYSTEM:
                known.ever_missed = known.put_back_late
            elif entry.recorded_at > known.terms.due_at:
                known.ever_missed = known.put_back_late = True
            known.changed_at, known.reminded, known.missed = entry.recorded_at, False, False
        known.terms = event

    @folds
    def _on_commitment_reminded(self, entry: Entry[CommitmentReminded]) -> None:
        self.all[entry.event.commitment_id].reminded = True

    @folds
    def _on_commitment_missed(self, entry: Entry[CommitmentMissed]) -> None:
        known = self.all[entry.event.commitment_id]
        known.missed = known.ever_missed = True

    @folds
    def _on_commitment_kept(self, entry: Entry[CommitmentKept]) -> None:
        known = self.all[entry.event.commitment_id]
        known.kept = entry.event
        if entry.event.response_id and not entry.event.late:
            known.ever_missed = known.put_back_late

    @folds
    def _on_commitment_reopened(self, entry: Entry[CommitmentReopened]) -> None:
        self.all[entry.event.commitment_id].kept = None

    @folds
    def _on_commitment_cancelled(self, entry: Entry[CommitmentCancelled]) -> None:
        self.all[entry.event.commitment_id].cancelled = entry.event

    def _unsettled(self, commitment_id: UUID) -> Commitment:
        commitment = self.get(commitment_id)
        if not commitment.outstanding:
            raise CommitmentSettled(
                f"This commitment was already {'kept' if commitment.kept else 'cancelled'}."
            )
        return commitment


def _check(terms: CommitmentTerms) -> None:
    if terms.remind_at and terms.remind_at >= terms.due_at:
        raise InvalidInput("must be before the due time", "remind_at")
