"""Payments from an account, and the costs of serving it."""

from collections.abc import Mapping
from typing import Any, Literal
from uuid import UUID

from domain.actors import Actor, Role, Stamp
from domain.events import Entry, Event, Source
from domain.links import Link, Linking, LinkKind, Links, Unlinking
from domain.model import ERASED, Code, Model, Personal
from domain.moments import Moment
from domain.money import Money, Number, Unit
from domain.refusals import RuleBroken
from domain.streams import Stream


class Booking(Model):
    """What the books say of one entry."""

    transaction_id: Code | None = None
    type: Literal["revenue", "expense"]
    amount: Number
    unit: Unit
    date: Moment
    account_name: Personal | None = None
    """As the source wrote it, which helps to file an entry that matched no account."""
    description: Personal | None = None
    category: Personal | None = None

    @property
    def money(self) -> Money:
        return Money.model_construct(amount=self.amount, unit=self.unit)


class Booked(Booking, Event):
    """The base of the events that carry a whole entry."""

    source: Source | None = None

    def excerpt(self) -> str | None:
        return self.description


class TransactionRecorded(Booked, Linking, name="transaction.recorded"):
    fingerprint: Personal | None = None
    """A digest of the content, for an entry with no transaction id."""

    def describe(self) -> str:
        return f"{self.type.capitalize()} of {self.money} recorded"


class TransactionRevised(Booked, name="transaction.revised"):
    changed: tuple[Code, ...]
    reason: Personal | None = None

    def describe(self) -> str:
        return f"Transaction revised ({', '.join(self.changed)})"

    def excerpt(self) -> str | None:
        return self.reason


class TransactionRetracted(Event, name="transaction.retracted"):
    reason: Personal

    def excerpt(self) -> str:
        return self.reason


class TransactionLinked(Linking, name="transaction.linked"):
    reason: Personal | None = None

    def excerpt(self) -> str | None:
        return self.reason


class TransactionDismissed(Event, name="transaction.dismissed"):
    """It is no customer's, as a bank fee is. Filing it under an account undoes this."""

    reason: Personal

    def excerpt(self) -> str:
        return self.reason


class TransactionUnlinked(Unlinking, name="transaction.unlinked"):
    pass


class TransactionWasRetracted(RuleBroken):
    pass


class TransactionIsFiled(RuleBroken):
    pass


TransactionStatus = Literal["unfiled", "filed", "dismissed", "retracted"]


def reference_key(reference: str) -> str:
    """Billing's ids are compared without letter case or spaces."""
    return "".join(reference.casefold().split())


def account_link(account_id: UUID) -> Link:
    return Link(kind=LinkKind.ACCOUNT, id=account_id)


class FinanceEntry(Stream, kind="transaction"):
    """One payment from an account, or one cost of serving it."""

    def __init__(self) -> None:
        self.recorded: Entry[TransactionRecorded]
        self.booking: Booked
        self.retracted = self.dismissed = False
        self.reason: str | None = None
        """Given when it was last filed, unfiled, dismissed or retracted."""

    @property
    def status(self) -> TransactionStatus:
        if self.retracted:
            return "retracted"
        return "filed" if self.account_id else "dismissed" if self.dismissed else "unfiled"

    @property
    def account_id(self) -> UUID | None:
        """None while it matches no account, or several."""
        return next(reversed(Links.of(self).to(LinkKind.ACCOUNT)), None)

    def revise(
        self, facts: Mapping[str, Any], source: Source | None, by: Stamp, reason: str | None = None
    ) -> None:
        self._require_standing()
        known = {name: getattr(self.booking, name) for name in Booking.model_fields}
        if changed := {name: fact for name, fact in facts.items() if fact != known[name]}:
            revised = TransactionRevised(
                **known | changed, changed=tuple(changed), source=source, reason=reason
            )
            self.record(revised, by)

    def report(
        self, facts: Mapping[str, Any], source: Source | None, by: Stamp, from_file: bool
    ) -> str | None:
        """Takes what is new since the last report. Gives the cause if something that differs is set aside."""
        differing = {n: fact for n, fact in facts.items() if getattr(self.booking, n) not in (fact, ERASED)}
        if differing and not self._may_be_changed_by(by.actor):
            return "an agent's import cannot change what billing or a manager recorded"
        reported = {name: [getattr(self.recorded.event, name)] for name in differing}
        corrected: set[str] = set()
        for revised in (entry.event for entry in self.entries(TransactionRevised)):
            for name in differing.keys() & revised.changed:
                if revised.reason is None:
                    reported[name].append(getattr(revised, name))
                else:
                    corrected.add(name)
        # Billing may take back a change of its own. A file that does so is an old one.
        outdated = [
            name
            for name, fact in differing.items()
            if ERASED in reported[name] or (fact in reported[name] and (from_file or name in corrected))
        ]
        self.revise({name: fact for name, fact in differing.items() if name not in outdated}, source, by)
        return f"it repeats an earlier {', '.join(outdated)}" if outdated else None

    def awaits_account_from(self, actor: Actor) -> bool:
        """Whether this importer may file it. What a person took away from an account stays unfiled."""
        is_waiting = self.status == "unfiled" and not self.entries(TransactionUnlinked)
        return is_waiting and self._may_be_changed_by(actor)

    def _may_be_changed_by(self, actor: Actor) -> bool:
        """An agent keeps no books, and so changes only what they alone imported."""
        return actor.role is not Role.AGENT or all(
            entry.actor.principal_id == actor.principal_id for entry in self.history
        )

    def file_under(self, account_id: UUID | None, reason: str, by: Stamp) -> None:
        self._require_standing()
        if account_id == self.account_id:
            return
        if self.account_id:
            self.record(TransactionUnlinked(links=(account_link(self.account_id),), reason=reason), by)
        if account_id:
            self.record(TransactionLinked(links=(account_link(account_id),), reason=reason), by)

    def dismiss(self, reason: str, by: Stamp) -> None:
        self._require_standing()
        if self.account_id:
            raise TransactionIsFiled(
                "This transaction is filed under an account. Move or retract it instead."
            )
        if not self.dismissed:
            self.record(TransactionDismissed(reason=reason), by)

    def retract(self, reason: str, by: Stamp) -> None:
        if not self.retracted:
            self.record(TransactionRetracted(reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case TransactionRecorded():
                self.recorded, self.booking = entry, event
            case TransactionRevised():
                self.booking = event
            case TransactionRetracted():
                self.retracted, self.reason = True, event.reason
            case TransactionLinked() | TransactionUnlinked() | TransactionDismissed():
                self.dismissed, self.reason = isinstance(event, TransactionDismissed), event.reason

    def _require_standing(self) -> None:
        if self.retracted:
            raise TransactionWasRetracted("A retracted entry cannot be changed. Record a new one.")
