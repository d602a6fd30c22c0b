"""What people and registers say of a case as a complaint, and the responses that went out by other means."""

from datetime import date, datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.outcomes import Outcome
from domain.codes import spaced
from domain.events import Entry, Event
from domain.labels import Medium, ProductName
from domain.model import Model, Personal
from domain.moments import Moment, instant, show_moment
from domain.money import Money
from domain.refusals import InvalidInput, NotFound
from domain.streams import Part, folds

ResponseKind = Literal["final_response", "holding", "summary_resolution"]

# A bare date may be today's in a zone ahead of UTC.
_FURTHEST_AHEAD = timedelta(hours=14)
_CLOCK_SKEW = timedelta(minutes=5)


class Particulars(Model):
    """None means that nobody has said."""

    is_complaint: bool | None = None
    received_at: Moment | None = None
    forwarded_at: Moment | None = None
    """When a regulator passed it on to us. Deadlines then count from that day."""
    product: ProductName | None = None
    vulnerable: bool | None = None
    referred: bool | None = None
    """To the ombudsman."""
    referred_at: Moment | None = None
    referral_reference: Personal | None = None


class ComplaintStated(Particulars, Event, name="case.complaint_stated"):
    """Holds all the particulars as they now stand."""

    changed: tuple[str, ...]
    reason: Personal | None = None

    def describe(self) -> str:
        said = []
        if "is_complaint" in self.changed:
            said.append("Marked as a complaint" if self.is_complaint else "Marked as no complaint")
        if "received_at" in self.changed and self.received_at:
            said.append(f"Received {show_moment(self.received_at)}")
        if {"referred", "referred_at"} & set(self.changed):
            said.append("Referred to the ombudsman" if self.referred else "Not referred to the ombudsman")
        return ". ".join(said) or "Particulars of the complaint recorded"

    def excerpt(self) -> str | None:
        return self.reason


class RegisterEntry(Model):
    """A register's row, apart from the customer."""

    particulars: Particulars
    title: Personal | None = None
    text: Personal | None = None
    tags: tuple[Personal, ...] = ()
    is_held: bool = False
    held_at: Moment | None = None
    """When a holding response went. `is_held` says that one did, on an unknown day."""
    is_closed: bool = False
    closed_at: Moment | None = None
    responded_at: Moment | None = None
    """The date of the final response, in a register that keeps it apart from the closing."""
    timely: bool | None = None
    """The register's own word, which counts only where it gives no date."""
    outcome: Outcome | None = None
    cause: Personal | None = None
    redress: Money | None = None


class ComplaintImported(RegisterEntry, Event, name="case.complaint_imported"):
    """The row as it was last seen, so that a later export changes only what changed in it."""

    grant_id: UUID | None = None
    grant_account_id: UUID | None = None
    """Where the redress stands as an earlier grant."""

    def describe(self) -> str:
        if not (self.is_closed or self.responded_at):
            return "Imported from a register, as open"
        sent_at = self.responded_at or self.closed_at
        when = f"of {show_moment(sent_at)}" if sent_at else "of an unknown date"
        return f"Imported from a register, with a final response {when}"

    def excerpt(self) -> str | None:
        return self.text


class ResponseRecorded(Event, name="case.response_recorded"):
    """It went out by other means than a reply of ours, and is taken on the word of whoever records it."""

    response_id: UUID
    kind: ResponseKind
    sent_at: Moment
    channel: Medium
    note: Personal

    def describe(self) -> str:
        return f"Response ({spaced(self.kind)}) recorded as sent elsewhere, {show_moment(self.sent_at)}"

    def excerpt(self) -> str:
        return self.note


class ResponseRetracted(Event, name="case.response_retracted"):
    response_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Recorded response retracted"

    def excerpt(self) -> str:
        return self.reason


class ComplaintRecord(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.particulars: Particulars = _UNSAID
        self.imported: Entry[ComplaintImported] | None = None
        self.responses: dict[UUID, Entry[ResponseRecorded]] = {}

    def state(self, facts: dict[str, Any], reason: str | None, by: Stamp) -> None:
        """A fact that is left out stays."""
        known = {name: getattr(self.particulars, name) for name in Particulars.model_fields}
        if changed := tuple(name for name, value in facts.items() if value != known[name]):
            for name in ("received_at", "forwarded_at", "referred_at"):
                require_past(facts.get(name), by.recorded_at, name)
            self.stream.record(ComplaintStated(**known | facts, changed=changed, reason=reason), by)

    def respond(self, response: ResponseRecorded, by: Stamp) -> None:
        require_past(response.sent_at, by.recorded_at, "sent_at")
        self.stream.record(response, by, response.sent_at)

    def retract(self, response_id: UUID, reason: str, by: Stamp) -> None:
        if response_id not in self.responses:
            raise NotFound("This case has no recorded response with that id.")
        self.stream.record(ResponseRetracted(response_id=response_id, reason=reason), by)

    @folds
    def _on_complaint_stated(self, entry: Entry[ComplaintStated]) -> None:
        self.particulars = entry.event

    @folds
    def _on_complaint_imported(self, entry: Entry[ComplaintImported]) -> None:
        self.imported = entry

    @folds
    def _on_response_recorded(self, entry: Entry[ResponseRecorded]) -> None:
        self.responses[entry.event.response_id] = entry

    @folds
    def _on_response_retracted(self, entry: Entry[ResponseRetracted]) -> None:
        del self.responses[entry.event.response_id]


_UNSAID = Particulars()


def require_past(moment: date | None, now: datetime, field: str) -> None:
    leeway = _CLOCK_SKEW if isinstance(moment, datetime) else _FURTHEST_AHEAD
    if moment and instant(moment) > now + leeway:
        raise InvalidInput("is in the future", field)


def is_before(one: date, other: date) -> bool:
    """A bare date is before nothing that happened on that day, by that thing's own offset."""
    if isinstance(one, datetime) and isinstance(other, datetime):
        return instant(one) < instant(other)
    return _own_day(one) < _own_day(other)


def _own_day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def require_after_receipt(moment: date | None, received_at: date, field: str) -> None:
    if moment and is_before(moment, received_at):
        raise InvalidInput(
            f"is before the complaint was received, {show_moment(received_at)}; "
            "if it came in earlier, correct its date of receipt first",
            field,
        )
