"""A customer: what the CRM says of them, their contacts, and their probable duplicates."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal
from uuid import UUID, uuid4

from domain.accounts.identifiers import address_key, as_contact, is_phone, postcode_key, same_phone
from domain.actors import Stamp
from domain.events import Entry, Event, Source
from domain.labels import Seller, Tier
from domain.marks import MarkAdded, MarkedText, MarkRemoved, keep_corrections
from domain.model import ERASED, Code, Model, Personal
from domain.money import Money, Number
from domain.names import could_be_one_person, person_key
from domain.refusals import InvalidInput, NotFound
from domain.signals import Marks
from domain.streams import Stream

AccountKind = Literal["organisation", "person"]

_WEBSITE = " (website)"
"""Older ledgers keep an account's domain as an alias with this ending."""


class Profile(Model):
    """What the CRM says of an account."""

    name: Personal
    kind: AccountKind | None = None
    """As stated. `Account.is_person` also answers where it is not."""
    external_ids: tuple[Personal, ...] = ()
    aliases: tuple[Personal, ...] = ()
    domains: tuple[Personal, ...] = ()
    """Mail from anyone at these is the account's."""
    tier: Tier | None = None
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


class NoteMarkAdded(MarkAdded, name="account.mark_added"):
    pass


class NoteMarkRemoved(MarkRemoved, name="account.mark_removed"):
    pass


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


class Account(Stream, kind="account"):
    def __init__(self) -> None:
        self.profiles: list[Entry[ProfileRecorded]] = []
        self.notes: list[Entry[NoteRecorded]] = []
        self.contacts: dict[UUID, ContactRecorded] = {}
        self.probable_duplicates: set[UUID] = set()
        self.merged_into: UUID | None = None

    @property
    def profile(self) -> ProfileRecorded:
        return self.profiles[-1].event

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def is_person(self) -> bool:
        """As stated, else whether its name is its only contact's. An erasure leaves the answer as it was."""
        if self.profile.kind:
            return self.profile.kind == "person"
        # One person with two addresses is two contacts of one name.
        named = [contact for contact in self.contacts.values() if contact.name]
        return bool(named) and all(
            c.is_holder if ERASED in (c.name, self.name) else self._bears(c.name) for c in named
        )

    @property
    def domains(self) -> list[str]:
        """The mail domains that were stated or confirmed."""
        websites = (
            alias.removesuffix(_WEBSITE) for alias in self.profile.aliases if alias.endswith(_WEBSITE)
        )
        return [domain for domain in dict.fromkeys((*self.profile.domains, *websites)) if domain != ERASED]

    def _bears(self, name: str | None) -> bool:
        return name is not None and name != ERASED and person_key(name) == person_key(self.name)

    def revise(
        self, facts: Mapping[str, Any], source: Source | None, by: Stamp, *, is_correction: bool = False
    ) -> None:
        """Sets these fields of the profile. A difference in letter case alone is no change."""
        known = {name: getattr(self.profile, name) for name in Profile.model_fields}
        if changed := {name: fact for name, fact in facts.items() if not same_fact(fact, known[name])}:
            revised = AccountRevised(
                **known | changed, changed=tuple(changed), source=source, is_correction=is_correction
            )
            self.record(revised, by)

    @property
    def texts(self) -> list[MarkedText]:
        """The latest CRM note, which alone counts."""
        events = (NoteMarkAdded, NoteMarkRemoved)
        return [
            MarkedText(self, events, n.event.note, n.event.marks, n.originator_version)
            for n in self.notes[-1:]
        ]

    def take_note(self, note: NoteRecorded, by: Stamp) -> None:
        if not self.notes or not same_fact(self.notes[-1].event.note, note.note):
            self.record(note, by)
            keep_corrections(self.texts, by)

    def add_contact(
        self,
        name: str | None,
        email: str | None,
        by: Stamp,
        *,
        phone: str | None = None,
        postcode: str | None = None,
        new_id: UUID | None = None,
    ) -> UUID:
        """Completes the contact that this is, or adds one. A newer phone or postcode replaces the older."""
        candidates = self._candidates(name, email, phone)
        if postcode and not (name or email or phone):
            key = postcode_key(postcode)
            candidates = [c for c in self.contacts.values() if postcode_key(c.postcode or "") == key]
        is_clear = len(candidates) == 1 or not (email or phone)
        known = candidates[0] if candidates and is_clear else ContactRecorded(contact_id=new_id or uuid4())
        facts: dict[str, Any] = {"name": known.name or name, "email": known.email or email}
        if phone and not same_phone(phone, known.phone or ""):
            facts["phone"] = phone
        if postcode and postcode_key(postcode) != postcode_key(known.postcode or ""):
            facts["postcode"] = postcode
        if (fuller := known.model_copy(update=facts)) != known:
            is_holder = known.is_holder if fuller.name == ERASED else self._bears(fuller.name)
            self.record(fuller.model_copy(update={"is_holder": is_holder}), by)
        return known.contact_id

    def contact_for(self, name: str | None, sender: str | None) -> ContactRecorded | None:
        """By address or phone, else the only one of this name whose own does not disagree."""
        sender = as_contact(sender)
        email = sender if sender and "@" in sender else None
        candidates = self._candidates(name, email, sender if is_phone(sender) else None)
        return candidates[0] if len(candidates) == 1 else None

    def _candidates(self, name: str | None, email: str | None, phone: str | None) -> list[ContactRecorded]:
        contacts = list(self.contacts.values())
        if email:
            key = address_key(email)
            if found := [c for c in contacts if c.email and address_key(c.email) == key]:
                return found[:1]
            contacts = [c for c in contacts if not c.email]
        if phone:
            # Colleagues share a switchboard.
            sharing = (c for c in contacts if same_phone(phone, c.phone or ""))
            if found := [c for c in sharing if not (name and c.name) or could_be_one_person(name, c.name)]:
                return found
            contacts = [c for c in contacts if not c.phone]
        key = person_key(name) if name and name != ERASED else ""
        return [c for c in contacts if c.name and c.name != ERASED and person_key(c.name) == key]

    def correct_contact(self, contact_id: UUID, facts: Mapping[str, str | None], by: Stamp) -> None:
        known = self._contact(contact_id)
        corrected = known.model_copy(update=facts)
        if ERASED in (known.name, known.email, known.phone):
            raise InvalidInput("This contact was erased, and cannot be corrected. Add a new one.")
        if not (corrected.name or corrected.email or corrected.phone):
            raise InvalidInput("A contact needs a name, a mail address or a phone. Remove it instead.")
        others = (one.email for id, one in self.contacts.items() if one.email and id != contact_id)
        if (email := facts.get("email")) and address_key(email) in map(address_key, others):
            raise InvalidInput("is another contact's already", "email")
        if corrected != known:
            self.record(corrected.model_copy(update={"is_holder": self._bears(corrected.name)}), by)

    def remove_contact(self, contact_id: UUID, reason: str, by: Stamp) -> None:
        self.record(ContactRemoved(contact_id=self._contact(contact_id).contact_id, reason=reason), by)

    def _contact(self, contact_id: UUID) -> ContactRecorded:
        if contact_id not in self.contacts:
            raise NotFound("This account has no contact with that id.")
        return self.contacts[contact_id]

    def suspect_duplicate(self, other_id: UUID, by: Stamp) -> None:
        if all(entry.event.other_id != other_id for entry in self.entries(DuplicateSuspected)):
            self.record(DuplicateSuspected(other_id=other_id), by)

    def dismiss_duplicate(self, other_id: UUID, reason: str, by: Stamp) -> None:
        if other_id in self.probable_duplicates:
            self.record(DuplicateDismissed(other_id=other_id, reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case ProfileRecorded():
                self.profiles.append(entry)
            case NoteRecorded():
                self.notes.append(entry)
            case ContactRecorded():
                self.contacts[event.contact_id] = event
            case ContactRemoved():
                del self.contacts[event.contact_id]
            case DuplicateSuspected():
                self.probable_duplicates.add(event.other_id)
            case DuplicateDismissed():
                self.probable_duplicates.discard(event.other_id)
            case AccountMerged():
                self.merged_into = event.into_id


def same_fact(one: object, other: object) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return one.casefold().split() == other.casefold().split()
    return one == other
