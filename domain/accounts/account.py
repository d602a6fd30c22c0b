from collections.abc import Mapping
from typing import Any
from uuid import UUID, uuid4

from domain.accounts.events import (
    AccountMerged,
    AccountRevised,
    ContactRecorded,
    ContactRemoved,
    DuplicateDismissed,
    DuplicateSuspected,
    NoteRecorded,
    Profile,
    ProfileRecorded,
)
from domain.actors import Stamp
from domain.events import Entry, Source
from domain.model import ERASED
from domain.names import name_key, person_key
from domain.refusals import NotFound
from domain.streams import Stream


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

    def _bears(self, name: str | None) -> bool:
        return name is not None and name != ERASED and person_key(name) == person_key(self.name)

    def revise(self, facts: Mapping[str, Any], source: Source | None, by: Stamp) -> None:
        """Sets these fields of the profile. A difference in letter case alone is no change."""
        known = {name: getattr(self.profile, name) for name in Profile.model_fields}
        if changed := {name: fact for name, fact in facts.items() if not _same(fact, known[name])}:
            self.record(AccountRevised(**known | changed, changed=tuple(changed), source=source), by)

    def take_note(self, note: NoteRecorded, by: Stamp) -> None:
        if not self.notes or not _same(self.notes[-1].event.note, note.note):
            self.record(note, by)

    def add_contact(self, name: str | None, email: str | None, by: Stamp) -> UUID:
        """Completes the contact with this address, else the one with this name and no other address."""
        known = self.contact_for(name, email)
        if known is None:
            return self.record(
                ContactRecorded(contact_id=uuid4(), name=name, email=email, is_holder=self._bears(name)), by
            ).event.contact_id
        fuller = known.model_copy(update={"name": known.name or name, "email": known.email or email})
        if fuller != known:
            self.record(fuller, by)
        return known.contact_id

    def contact_for(self, name: str | None, email: str | None) -> ContactRecorded | None:
        contacts = self.contacts.values()
        by_email = (c for c in contacts if email and _same(c.email, email))
        by_name = (
            c
            for c in contacts
            if name and c.name and name_key(c.name) == name_key(name) and not (email and c.email)
        )
        return next(by_email, None) or next(by_name, None)

    def remove_contact(self, contact_id: UUID, reason: str, by: Stamp) -> None:
        if contact_id not in self.contacts:
            raise NotFound("This account has no contact with that id.")
        self.record(ContactRemoved(contact_id=contact_id, reason=reason), by)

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


def _same(one: object, other: object) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return one.casefold().split() == other.casefold().split()
    return one == other
