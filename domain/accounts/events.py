from datetime import date
from typing import Literal
from uuid import UUID

from domain.events import Event, Source
from domain.labels import Seller
from domain.model import Code, Model, Personal
from domain.money import Money, Number
from domain.signals import Marks

AccountKind = Literal["organisation", "person"]


class Profile(Model):
    """What the CRM says of an account."""

    name: Personal
    kind: AccountKind | None = None
    """As stated. `Account.is_person` also answers where it is not."""
    external_ids: tuple[Personal, ...] = ()
    aliases: tuple[Personal, ...] = ()
    domains: tuple[Personal, ...] = ()
    """Mail from anyone at these is the account's."""
    tier: Code | None = None
    annual_value: Number | None = None
    unit: Code | None = None
    purchase_channel: Seller | None = None
    channel_remark: Personal | None = None
    nps: Number | None = None
    satisfaction: Literal["low", "medium", "high"] | None = None
    renewal_date: date | None = None
    manager: Personal | None = None

    @property
    def value(self) -> Money | None:
        if self.annual_value is None or self.unit is None:
            return None
        return Money.model_construct(amount=self.annual_value, unit=self.unit)


class ProfileRecorded(Profile, Event):
    """The base of the events that carry a whole profile."""

    source: Source | None = None


class AccountOpened(ProfileRecorded, name="account.opened"):
    def excerpt(self) -> str:
        return self.name


class AccountRevised(ProfileRecorded, name="account.revised"):
    changed: tuple[Code, ...]
    is_correction: bool = False
    """A person changed it by hand, as against a report of the CRM."""

    def describe(self) -> str:
        return f"Account revised ({', '.join(self.changed)})"


class NoteRecorded(Event, name="account.note_recorded"):
    note: Personal
    marks: Marks
    source: Source | None = None
    is_correction: bool = False

    def describe(self) -> str:
        return "CRM note recorded"

    def excerpt(self) -> str:
        return self.note


class ContactRecorded(Event, name="account.contact_recorded"):
    """A new contact, or newer facts about a known one."""

    contact_id: UUID
    name: Personal | None = None
    email: Personal | None = None
    phone: Personal | None = None
    postcode: Personal | None = None
    is_holder: bool = False
    """Whether the account bore this contact's name, for when the names are erased."""

    def describe(self) -> str:
        return "Contact recorded"

    def excerpt(self) -> str | None:
        return self.name or self.email


class ContactRemoved(Event, name="account.contact_removed"):
    contact_id: UUID
    reason: Personal


class DuplicateSuspected(Event, name="account.duplicate_suspected"):
    other_id: UUID

    def describe(self) -> str:
        return "Flagged as a probable duplicate of another account"


class DuplicateDismissed(Event, name="account.duplicate_dismissed"):
    other_id: UUID
    reason: Personal


class AccountMerged(Event, name="account.merged"):
    into_id: UUID
    reason: Personal
