"""From an address or an account's name, to the digests and ids by which their data is found."""

import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from uuid import UUID

from application.accounts.matching import find_account
from application.ledger.reading import Reading
from domain.accounts.account import Account, ContactRecorded
from domain.erasure.erasure import Subject
from domain.erasure.mentions import Kind, addresses_in, digests_of, words_of
from domain.model import ERASED
from projections.indexes.erasures import digest_keys, kept_out
from projections.owners import family_of

# A mailbox such as tech.support@ is named for its job, and those words are in everyone's text.
_ROLE_WORDS = frozenset(
    words_of(
        "account admin billing care center centre contact customer department desk dev engineering finance "
        "hello help info it legal mail manager marketing no office operation ops order procurement "
        "purchasing reply sale service support team tech technical the user client guest unknown anonymous"
    )
)


class Identity:
    """What is known of a subject, in clear. It lives for one request, and is never stored."""

    def __init__(self, is_account: bool) -> None:
        self.is_account = is_account
        self.addresses: set[str] = set()
        """Mail addresses, chat ids and telephone numbers."""
        self.people: set[str] = set()
        self.companies: set[str] = set()
        self.accounts: set[UUID] = set()
        self.own_accounts: set[UUID] = set()
        self.doubted_accounts: set[UUID] = set()
        """Those that may be the person's own, and may be a firm's or a relative's."""
        self.contacts: set[UUID] = set()
        self.messages: set[UUID] = set()
        self.shares_address = False

    @property
    def names(self) -> list[str]:
        return sorted(self.people | self.companies)

    def learn_name(self, name: str | None) -> None:
        if name and name != ERASED and "@" not in name and not _ROLE_WORDS.issuperset(words_of(name)):
            self.people.add(name)

    def learn_more(self, texts: Iterable[str]) -> None:
        for text in texts:
            if addresses := addresses_in(text):
                self.addresses.update(addresses)
            elif any(character.isdigit() for character in text):
                self.addresses.add(text.strip().casefold())
            else:
                self.learn_name(text)

    def subject(self, ledger: Reading) -> Subject:
        """With what earlier erasures of theirs knew, since the ledger itself no longer says it."""
        key = digest_key(ledger)
        subject = Subject(
            scope="account" if self.is_account else "person",
            accounts=tuple(sorted(self.accounts)),
            own_accounts=tuple(sorted(self.own_accounts)),
            streams=tuple(sorted(self.messages)),
            contacts=tuple(sorted(self.contacts)),
            shares_address=self.shares_address,
            key=key,
            digests=digests_of(key, addresses=self.addresses, people=self.people, companies=self.companies),
        )
        standing = kept_out(ledger.db)
        for earlier in (standing[id] for id in erasures_of(ledger, subject) if standing[id].key == key):
            ids = {
                name: tuple(sorted({*getattr(subject, name), *getattr(earlier, name)}))
                for name in ("accounts", "own_accounts", "contacts")
            }
            digests = " ".join(sorted({*subject.digests.split(), *earlier.digests.split()}))
            subject = subject.model_copy(update=ids | {"digests": digests})
        return subject


def digest_key(ledger: Reading) -> str:
    """A ledger keeps to one key, so that a look-up takes one digest."""
    return next(iter(digest_keys(ledger.db)), None) or secrets.token_hex(32)


def erasures_of(ledger: Reading, subject: Subject) -> list[UUID]:
    """The standing erasures of the same account, or of the same person."""

    def is_same(other: Subject) -> bool:
        if not set(other.erased_accounts).isdisjoint(subject.erased_accounts):
            return other.scope == subject.scope
        if (other.scope, subject.scope) != ("person", "person"):
            return False
        addresses = {one for one in subject.digests.split() if one.startswith(Kind.ADDRESS)}
        is_shared = other.shares_address or subject.shares_address
        return not set(other.contacts).isdisjoint(subject.contacts) or not (
            is_shared or addresses.isdisjoint(other.digests.split())
        )

    return [id for id, other in kept_out(ledger.db).items() if is_same(other)]


def identify_account(ledger: Reading, reference: str, also: Sequence[str]) -> Identity:
    identity = Identity(is_account=True)
    identity.accounts = family_of(ledger, [find_account(ledger, reference).id])
    for account in ledger.get_many(Account, identity.accounts):
        names = {name for entry in account.profiles for name in (entry.event.name, *entry.event.aliases)}
        (identity.people if account.is_person else identity.companies).update(names - {ERASED})
        for contact in contacts_ever(account):
            identity.learn_name(contact.name)
            identity.addresses.update(identifiers_of(contact))
    identity.learn_more(also)
    return identity


def contacts_ever(account: Account) -> list[ContactRecorded]:
    return [entry.event for entry in account.entries(ContactRecorded)]


def identifiers_of(contact: ContactRecorded) -> Iterator[str]:
    return (one.strip().casefold() for one in (contact.email, contact.phone) if one and one != ERASED)


def is_shared_mailbox(address: str) -> bool:
    local, at, _ = address.partition("@")
    return bool(at and local) and _ROLE_WORDS.issuperset(words_of(local))


def name_in_address(address: str) -> str | None:
    local, at, _ = address.partition("@")
    parts = re.split(r"[._-]", local.partition("+")[0].rstrip("0123456789"))
    is_name = at and len(parts) > 1 and all(part.isalpha() and len(part) > 1 for part in parts)
    return " ".join(parts).title() if is_name and _ROLE_WORDS.isdisjoint(words_of(" ".join(parts))) else None
