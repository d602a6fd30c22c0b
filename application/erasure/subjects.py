"""From an address or an account's name, to the digests and ids by which their data is found."""

import re
import secrets
from collections.abc import Iterable, Sequence
from uuid import UUID

from application.accounts.matching import find_account, surviving
from application.erasure.ports import Vault
from application.erasure.watch import accounts_of
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.accounts.events import ContactRecorded
from domain.accounts.merging import absorbed_by
from domain.erasure.events import Subject
from domain.erasure.mentions import addresses_in, digests_of, words_of
from domain.messages.message import Message
from domain.model import ERASED
from domain.refusals import InvalidInput
from domain.signals import Party
from domain.streams import Stream
from projections.indexes.erasures import digest_keys
from projections.indexes.links import ever_linked_to

# A mailbox such as tech.support@ is named for its job, and those words are in everyone's text.
_ROLE_WORDS = frozenset(
    words_of(
        "account admin billing care center centre contact customer department desk dev engineering finance "
        "hello help info it legal mail manager marketing no office operation ops order procurement "
        "purchasing reply sale service support team tech technical the user client guest unknown anonymous"
    )
)
_SIGNATURE_LINES = 8


class Identity:
    """What is known of a subject, in clear. It lives for one request, and is never stored."""

    def __init__(self) -> None:
        self.addresses: set[str] = set()
        self.people: set[str] = set()
        self.companies: set[str] = set()
        self.accounts: set[UUID] = set()
        self.contacts: set[UUID] = set()
        self.messages: set[UUID] = set()

    @property
    def names(self) -> list[str]:
        return sorted(self.people | self.companies)

    def learn(self, name: str | None, address: str | None = None) -> None:
        # Colleagues write from a shared mailbox too, so it counts only if it is the one asked for.
        if address and address != ERASED and not _is_shared_mailbox(address):
            self.addresses.add(address.strip().casefold())
        if name and name != ERASED and "@" not in name and not _ROLE_WORDS.issuperset(words_of(name)):
            self.people.add(name)

    def subject(self, ledger: Reading, of_account: bool) -> Subject:
        key = digest_key(ledger)
        return Subject(
            scope="account" if of_account else "person",
            accounts=tuple(sorted(self.accounts)),
            streams=tuple(sorted(self.messages)),
            contacts=tuple(sorted(self.contacts)),
            key=key,
            digests=digests_of(key, addresses=self.addresses, people=self.people, companies=self.companies),
        )


def digest_key(ledger: Reading) -> str:
    """A ledger keeps to one key, so that a look-up takes one digest."""
    return next(iter(digest_keys(ledger.db)), None) or secrets.token_hex(32)


def identify_account(ledger: Reading, reference: str, also: Sequence[str]) -> Identity:
    identity = Identity()
    survivor = surviving(ledger, find_account(ledger, reference).id)
    for account in ledger.get_many(Account, [survivor.id, *absorbed_by(survivor)]):
        identity.accounts.add(account.id)
        for entry in account.profiles:
            identity.companies |= {entry.event.name, *entry.event.aliases} - {ERASED}
        for contact in (entry.event for entry in account.entries(ContactRecorded)):
            identity.learn(contact.name)
            identity.addresses.update(addresses_in(contact.email or ""))
    _learn_more(identity, also)
    return identity


def identify_person(ledger: Reading, vault: Vault, person: str, also: Sequence[str]) -> Identity:
    """`person` is an address, or for someone who has none, a chat id or a full name."""
    identity = Identity()
    if "@" in person[1:] and not addresses_in(person):
        raise InvalidInput("is not a mail address such as name@example.com", "person")
    _learn_more(identity, [person, *also])
    given = {tuple(words_of(name)) for name in identity.people}
    for name in filter(None, map(_name_in_address, sorted(identity.addresses))):
        identity.learn(name)
    sought = {tuple(words_of(name)) for name in identity.people}

    def is_theirs(text: str) -> bool:
        short = text[:500]
        return short.strip().casefold() in identity.addresses or tuple(words_of(short)) in sought

    found = {
        e.stream
        for e in vault.held(ledger.db)
        if any(len(t) <= 500 and is_theirs(t) for t in e.texts.values())
    }
    streams = ledger.get_many(Stream, sorted(found))
    written = [s for s in streams if isinstance(s, Message) and _wrote(identity, given, s)]
    for message in written:
        identity.messages.add(message.id)
        identity.learn(message.received.event.author, message.received.event.sender)
        identity.accounts |= accounts_of(message) if message.party is Party.CUSTOMER else set()
    for stream in streams:
        if identity.addresses.intersection(map(str.casefold, getattr(stream, "identities", {}).values())):
            identity.learn(getattr(stream, "name", None))
    signed = {
        tuple(words_of(line)) for m in written for line in m.text.strip().splitlines()[-_SIGNATURE_LINES:]
    }
    candidates = ledger.get_many(Account, [*identity.accounts, *(stream.id for stream in streams)])
    for account in candidates:
        _learn_contacts(identity, account, given, signed)
    for account_id in list(identity.accounts):
        survivor = surviving(ledger, account_id)
        identity.accounts |= {survivor.id, *absorbed_by(survivor)}
    for contact_id in identity.contacts:
        for message in ledger.get_many(
            Message, ever_linked_to(ledger.db, contact_id, ledger.position, Message)
        ):
            identity.learn(message.received.event.author, message.received.event.sender)
    return identity


def _wrote(identity: Identity, given: set[tuple[str, ...]], message: Message) -> bool:
    received = message.received.event
    by_address = (received.sender or "").strip().casefold() in identity.addresses
    return by_address or tuple(words_of(received.author or "")) in given


def _learn_contacts(
    identity: Identity, account: Account, given: set[tuple[str, ...]], signed: set[tuple[str, ...]]
) -> None:
    """A contact with no address is the person if it bears the name that they write or sign under."""
    versions = [entry.event for entry in account.entries(ContactRecorded)]
    addressed = {contact.contact_id for contact in versions if contact.email}
    known = {tuple(words_of(name)) for name in identity.people} | signed
    theirs = set()
    for contact in versions:
        name = tuple(words_of(contact.name or ""))
        by_name = account.id in identity.accounts and contact.contact_id not in addressed and name in known
        if (contact.email or "").casefold() in identity.addresses or (name and (by_name or name in given)):
            theirs.add(contact.contact_id)
    for contact in versions:
        if contact.contact_id in theirs:
            identity.learn(contact.name, contact.email)
            identity.accounts.add(account.id)
    identity.contacts |= theirs


def _learn_more(identity: Identity, texts: Iterable[str]) -> None:
    for text in texts:
        if addresses := addresses_in(text):
            identity.addresses.update(addresses)
        else:
            identity.learn(text, text)


def _is_shared_mailbox(address: str) -> bool:
    local, at, _ = address.partition("@")
    return bool(at and local) and _ROLE_WORDS.issuperset(words_of(local))


def _name_in_address(address: str) -> str | None:
    local, at, _ = address.partition("@")
    parts = re.split(r"[._-]", local.partition("+")[0].rstrip("0123456789"))
    is_name = at and len(parts) > 1 and all(part.isalpha() and len(part) > 1 for part in parts)
    return " ".join(parts).title() if is_name and _ROLE_WORDS.isdisjoint(words_of(" ".join(parts))) else None
