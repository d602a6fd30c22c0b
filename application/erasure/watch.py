"""Decides what is a subject's, both when clearing the vault and at intake.

Links and identifiers say whose a record is. A name counts only within the subject's own accounts.
Anywhere else it is a guess, which is shown and left for a person to settle.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from uuid import UUID

from application.erasure.records import is_business_record, is_in_use, is_unread_table
from application.ledger.reading import Reading
from domain.accounts.account import Account, ContactRecorded
from domain.erasure.erasure import Subject
from domain.erasure.mentions import Finder, Kind, Mention, may_be_a_word
from domain.erasure.texts import EXCERPT_FIELDS, LOOKUP_FIELDS, PARTY_FIELDS, is_secret
from domain.evidence import Evidence
from domain.messages import Message
from domain.model import ERASED
from domain.principals import Principal
from domain.signals import Party
from domain.streams import Stream
from projections.owners import owners_of

Hits = dict[int, list[Mention]]
"""By slot."""

_NAMES_THE_ACCOUNT = frozenset({"name", "aliases", "domains", "external_ids"})


@dataclass(frozen=True)
class Wording:
    """The personal texts of one event, or of a file."""

    event_type: str
    texts: Mapping[int, str]
    fields: Mapping[int, str]
    contact_id: UUID | None = None
    """Of the contact that the event is about."""


@dataclass(frozen=True)
class Claim:
    erasure_id: UUID
    is_own: bool = False
    """The whole stream is the subject's."""
    taken: frozenset[int] = frozenset()
    doubted: Hits | None = None
    """Mentions that stay unless a person chooses them."""


class Watch:
    def __init__(self, subjects: Mapping[UUID, Subject]) -> None:
        self.subjects = subjects
        self.erased_accounts = {account: id for id, s in subjects.items() for account in s.erased_accounts}
        self._of_contact = {contact: id for id, s in subjects.items() for contact in s.contacts}
        self._of_digest: dict[str, set[UUID]] = defaultdict(set)
        by_key: dict[str, list[str]] = defaultdict(list)
        for id, subject in subjects.items():
            by_key[subject.key].append(subject.digests)
            for written in subject.digests.split():
                self._of_digest[written.rpartition(":")[2]].add(id)
        self._finders = [Finder(key, " ".join(digests)) for key, digests in by_key.items()]

    def mentions(self, text: str) -> list[Mention]:
        return [mention for finder in self._finders for mention in finder.mentions(text)]

    def mentions_of(self, erasure_id: UUID, text: str | None) -> list[Mention]:
        return [m for m in self.mentions(text or "") if erasure_id in self._of_digest[m.digest]]

    def named_in(self, text: str) -> set[UUID]:
        return {id for mention in self.mentions(text) for id in self._of_digest[mention.digest]}

    def owner_of(self, ledger: Reading, stream: Stream) -> UUID | None:
        """The erasure of the account whose record this is, and nobody else's."""
        owners = owners_of(ledger, stream) if self.erased_accounts else set()
        return self.erased_accounts[min(owners)] if owners and owners <= self.erased_accounts.keys() else None

    def claims(self, ledger: Reading, stream: Stream, wording: Wording) -> Iterator[Claim]:
        """One for each subject whom the texts mention."""
        if wording.contact_id and (id := self._of_contact.get(wording.contact_id)):
            yield Claim(id, taken=frozenset(wording.texts))
        found: dict[UUID, Hits] = defaultdict(lambda: defaultdict(list))
        for slot, text in wording.texts.items():
            for mention in self.mentions(text) if _may_name_someone(wording, slot) else ():
                for id in self._of_digest[mention.digest]:
                    found[id][slot].append(mention)
        for id, hits in found.items():
            if claim := _Weighing(self, ledger, id, stream, wording).of(hits):
                yield claim

    def spares(self, ledger: Reading, stream: Stream, wording: Wording, slot: int, is_gone: bool) -> bool:
        """A label that rules read stays while it is not the subject's alone. `is_gone`: its account is."""
        text = wording.texts[slot]
        return is_in_use(ledger, stream, wording.fields[slot], text, is_gone) and not self.mentions(text)


class _Weighing:
    """One subject's mentions in one event."""

    def __init__(self, watch: Watch, ledger: Reading, id: UUID, stream: Stream, wording: Wording) -> None:
        self._watch, self._id, self._stream, self._wording = watch, id, stream, wording
        self._subject = subject = watch.subjects[id]
        owners = owners_of(ledger, stream)
        self._accounts = [stream] if isinstance(stream, Account) else ledger.get_many(Account, owners)
        self._is_home = bool(owners) and owners <= set(subject.accounts)
        self._is_unfiled = not owners
        if isinstance(stream, Evidence) and not stream.other_accounts.isdisjoint(subject.accounts):
            self._is_home = True
        # A firm's contact may well be another firm's too.
        is_confined = subject.scope == "account" or subject.shares_address
        self._identifiers_count = self._is_home or self._is_unfiled or not is_confined

    def of(self, hits: Hits) -> Claim | None:
        if isinstance(self._stream, Principal):
            is_theirs = any(self._is_identified(one) for one in self._stream.identities.values())
            return self._taking(hits) if is_theirs and self._subject.scope == "person" else None
        if self._is_party(hits):
            return Claim(self._id, is_own=True)
        if self._wording.event_type == ContactRecorded.event_type and self._is_their_contact(hits):
            return Claim(self._id, taken=frozenset(self._wording.texts))
        if not self._is_home:
            hits = {slot: sure for slot, found in hits.items() if (sure := self._without_guesses(found))}
        if not hits:
            return None
        if self._stream.id in self._subject.chosen:
            return self._taking(hits)
        taken = {slot: found for slot, found in hits.items() if self._is_about_them(slot, found)}
        return self._taking(taken, {slot: found for slot, found in hits.items() if slot not in taken})

    def _taking(self, hits: Hits, doubted: Hits | None = None) -> Claim:
        """A text goes whole, since its digest covers all of it, and takes the quotations from it along."""
        quotations = (slot for slot, field in self._wording.fields.items() if field in EXCERPT_FIELDS)
        return Claim(self._id, taken=frozenset((*hits, *quotations) if hits else ()), doubted=doubted)

    def _is_party(self, hits: Hits) -> bool:
        """They wrote it, or it was written to them."""
        stream, fields = self._stream, self._wording.fields
        for slot, found in hits.items():
            if fields[slot] in PARTY_FIELDS and any(mention.kind is Kind.ADDRESS for mention in found):
                return self._identifiers_count
        if isinstance(stream, Message):
            received = stream.received.event
            if stream.party is not Party.CUSTOMER:
                to_them = received.recipients and all(map(self._is_identified, received.recipients))
                return bool(to_them) and (self._is_home or self._is_unfiled)
            return "@" not in (received.sender or "") and self._is_their_name(received.author)
        addressees = (self._wording.texts[slot] for slot in hits if fields[slot] == "to")
        return any("@" not in addressee and self._is_their_name(addressee) for addressee in addressees)

    def _is_their_contact(self, hits: Hits) -> bool:
        given = {self._wording.fields[slot]: text for slot, text in self._wording.texts.items()}
        if "email" in given:
            return self._identifiers_count and self._is_identified(given["email"])
        is_their_phone = self._identifiers_count and self._is_identified(given.get("phone"))
        return is_their_phone or self._is_their_name(given.get("name"))

    def _is_about_them(self, slot: int, found: list[Mention]) -> bool:
        """As opposed to somebody else's words, or a record that merely names them."""
        stream = self._stream
        text = self._wording.texts[slot]
        if is_unread_table(stream) and self._identifiers_count and any(_is_a_cell(text, m) for m in found):
            return True
        if isinstance(stream, Evidence) and is_business_record(stream):
            return False
        if isinstance(stream, Message) and self._is_by_someone_else(stream):
            return False
        if isinstance(stream, Account) and self._wording.fields[slot] in _NAMES_THE_ACCOUNT:
            return False
        if self._is_unfiled:
            return any(mention.is_identifier for mention in found)
        sure = (m for m in found if not may_be_a_word(text, m))
        return self._is_home and any(m.is_identifier or not self._has_namesake(m) for m in sure)

    def _is_by_someone_else(self, message: Message) -> bool:
        received = message.received.event
        if message.party is Party.CUSTOMER:
            return self._is_unfiled or bool(received.sender or received.author)
        return any(m.kind is not Kind.PART for m in self._watch.mentions_of(self._id, received.author))

    def _without_guesses(self, found: list[Mention]) -> list[Mention]:
        """Outside their accounts, half a name says nothing, and a namesake's name is the namesake's."""
        return [m for m in found if m.is_identifier or not (m.kind is Kind.PART or self._has_namesake(m))]

    def _is_identified(self, text: str | None) -> bool:
        return any(mention.kind is Kind.ADDRESS for mention in self._watch.mentions_of(self._id, text))

    def _is_their_name(self, text: str | None) -> bool:
        found = self._watch.mentions_of(self._id, text) if self._is_home else ()
        return any(mention.kind is not Kind.PART and not self._has_namesake(mention) for mention in found)

    def _has_namesake(self, mention: Mention) -> bool:
        """The account, or a contact of it who is someone else, goes by that name too."""
        names: list[str | None] = []
        for account in self._accounts:
            names += [] if self._is_home else [account.name, *account.profile.aliases]
            names += (c.name for c in account.contacts.values() if self._is_someone_else(c))
        return any(
            found.digest == mention.digest for name in names for found in self._watch.mentions(name or "")
        )

    def _is_someone_else(self, contact: ContactRecorded) -> bool:
        if contact.contact_id in self._subject.contacts or contact.email == ERASED:
            return False
        if contact.email:
            return not (self._identifiers_count and self._is_identified(contact.email))
        # With no address of its own, a contact of their name at their own firm is them.
        is_them = self._is_home and any(
            m.kind is not Kind.PART for m in self._watch.mentions_of(self._id, contact.name)
        )
        return not is_them


def _is_a_cell(text: str, mention: Mention) -> bool:
    """An address with a cell to itself says whose row it is."""
    before, after = text[mention.start - 1 : mention.start], text[mention.end : mention.end + 1]
    return mention.kind is Kind.ADDRESS and before in ',;|"\t\r\n>' and after in ',;|"\t\r\n<'


def _may_name_someone(wording: Wording, slot: int) -> bool:
    """A random secret may spell a short name by chance, and a subscription's URL is nobody's data."""
    field = wording.fields[slot]
    return field == "identities" or not (field in LOOKUP_FIELDS or is_secret(wording.event_type, field))
