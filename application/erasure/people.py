"""Finds the one person that an address, a number or a name means."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from uuid import UUID

from application.accounts.matching import find_account
from application.erasure.ports import Vault
from application.erasure.subjects import (
    Identity,
    contacts_ever,
    identifiers_of,
    is_shared_mailbox,
    name_in_address,
)
from application.ledger.reading import Reading
from domain.accounts.account import Account, ContactRecorded
from domain.accounts.sameness import customer_of
from domain.erasure.mentions import addresses_in, forms_of
from domain.messages import Message
from domain.model import ERASED
from domain.names import could_be_one_person, person_key
from domain.principals import Principal
from domain.refusals import InvalidInput
from domain.signals import Party
from domain.streams import Stream
from projections.indexes.accounts import accounts_with, erased_holders
from projections.indexes.links import ever_linked_to
from projections.owners import family_of, owners_of

_SIGNATURE_LINES = 8
_LONGEST_NAME = 500
_LISTED = 5


class AmbiguousPerson(InvalidInput):
    pass


def identify_person(
    ledger: Reading,
    vault: Vault,
    person: str,
    also: Sequence[str],
    account: str | None = None,
    chosen: Collection[UUID] = (),
) -> Identity:
    """`person` is an address, else a chat id, a phone or a full name. `account` says which one is meant."""
    if "@" in person[1:] and not addresses_in(person):
        raise InvalidInput("is not a mail address such as name@example.com", "person")
    identity = Identity(is_account=False)
    identity.learn_more([person])
    name = next(iter(identity.people), None)
    identity.learn_more(also)
    within = family_of(ledger, [find_account(ledger, account).id]) if account else None
    search = _Search(ledger, identity, within, chosen)
    search.among(_streams_saying(ledger, vault, identity, name), name)
    for address in sorted(identity.addresses):
        identity.learn_name(name_in_address(address))
    return identity


class _Search:
    """Finds one person's contacts, messages and accounts, and refuses to choose between two people."""

    def __init__(
        self, ledger: Reading, identity: Identity, within: set[UUID] | None, chosen: Collection[UUID]
    ) -> None:
        self._ledger, self._identity, self._within, self._chosen = ledger, identity, within, chosen
        self._given = {form for address in identity.addresses for form in forms_of(address)}

    def among(self, streams: Sequence[Stream], name: str | None) -> None:
        identity = self._identity
        accounts = [stream for stream in streams if isinstance(stream, Account)]
        messages = [stream for stream in streams if isinstance(stream, Message)]
        contacts = [(a, c) for a in accounts for c in contacts_ever(a) if self._is_given(*identifiers_of(c))]
        written = [message for message in messages if self._is_given(message.received.event.sender)]
        if name and not (contacts or written):
            contacts, written, named = self._by_name(accounts, messages, name)
            identity.accounts |= named
        else:
            contacts, written = self._of_one_person(contacts + self._erased_contacts(), written)
        for stream in streams:
            if isinstance(stream, Principal) and self._is_given(*stream.identities.values()):
                identity.learn_name(stream.name)
        # An address that was taken off an account, and is now another's, had been misfiled there.
        current = [(a, c) for a, c in contacts if c.contact_id in a.contacts]
        identity.accounts |= {a.id for a, _ in contacts if not (current and a.contacts)}
        identity.accounts |= {account.id for account, _ in current}
        identity.contacts |= {contact.contact_id for _, contact in contacts}
        identity.messages |= {message.id for message in written}
        # Someone who is a contact somewhere may also write, in copy, on another customer's case.
        for message in written if not identity.accounts else ():
            identity.accounts |= (
                owners_of(self._ledger, message) if message.party is Party.CUSTOMER else set()
            )
        for known in (*(c.name for _, c in contacts), *(m.received.event.author for m in written)):
            identity.learn_name(known)
        self._follow(written)

    def _is_given(self, *identifiers: str | None) -> bool:
        return any(one and not self._given.isdisjoint(forms_of(one)) for one in identifiers)

    def _erased_contacts(self) -> list[tuple[Account, ContactRecorded]]:
        """An earlier erasure may have taken the contact, and left the account that it leads to."""
        ledger, identity = self._ledger, self._identity
        theirs = identity.subject(ledger).contacts
        ids = erased_holders(ledger.db, "email", *identity.addresses)
        ids += erased_holders(ledger.db, "phone", *identity.addresses)
        accounts = ledger.get_many(Account, ids)
        return [(a, c) for a in accounts for c in contacts_ever(a) if c.contact_id in theirs]

    def _is_within(self, stream: Stream) -> bool:
        return self._within is None or not self._within.isdisjoint(owners_of(self._ledger, stream))

    def _of_one_person(
        self, contacts: list[tuple[Account, ContactRecorded]], written: list[Message]
    ) -> tuple[list[tuple[Account, ContactRecorded]], list[Message]]:
        """A household shares an address, and an office a phone."""
        meant = [(account, contact) for account, contact in contacts if self._is_within(account)]
        for (one, first), (other, second) in combinations(meant, 2):
            names = [name for name in (first.name, second.name) if name and name != ERASED]
            is_one = first.contact_id == second.contact_id or len(names) < 2 or could_be_one_person(*names)
            if not is_one and (one is not other or not self._is_given(first.email)):
                raise _ambiguous("is used by more than one person", {account.id for account, _ in meant})
        self._identity.shares_address = len(meant) < len(contacts)
        return meant, [m for m in written if not self._identity.shares_address or self._is_within(m)]

    def _by_name(
        self, accounts: Sequence[Account], messages: Sequence[Message], name: str
    ) -> tuple[list[tuple[Account, ContactRecorded]], list[Message], set[UUID]]:
        accounts = [account for account in accounts if self._is_within(account)]
        contacts = [(a, c) for a in accounts for c in contacts_ever(a) if _is_called(c.name, name)]
        written = [
            message
            for message in messages
            if message.party is Party.CUSTOMER
            and _is_called(message.received.event.author, name)
            and self._is_within(message)
        ]
        named = [
            account for account in accounts if _is_called(account.name, name) and _may_be_person(account)
        ]
        places = {
            id for one in (*named, *(a for a, _ in contacts), *written) for id in owners_of(self._ledger, one)
        }
        senders = (message.received.event.sender for message in written)
        addresses = {
            min(forms_of(one)) for one in (*(c.email for _, c in contacts), *senders) if one and "@" in one
        }
        strangers = {m.received.event.sender for m in written if not owners_of(self._ledger, m)}
        is_one_account = bool(named) and len(places) == 1
        if len(places) + len(strangers) > 1 or (len(addresses) > 1 and not is_one_account):
            raise _ambiguous("is the name of more than one person", places)
        for message in written:
            self._learn_identifier(message.received.event.sender, places)
        return contacts, written, places

    def _follow(self, written: Sequence[Message]) -> None:
        """Adds the accounts that are the person, and what else their contact records say."""
        ledger, identity = self._ledger, self._identity
        signed = [line for m in written for line in m.text.strip().splitlines()[-_SIGNATURE_LINES:]]
        known = {person_key(name[:_LONGEST_NAME]) for name in (*identity.people, *signed)}
        identity.accounts = family_of(ledger, identity.accounts)
        accounts = ledger.get_many(Account, sorted(identity.accounts))
        for account in accounts:
            versions = contacts_ever(account)
            addressed = {contact.contact_id for contact in versions if contact.email}
            bearers = {c.contact_id for c in versions if c.name and person_key(c.name) in known}
            # A contact with no address is the person if it alone bears the name that they write under.
            if len(bearers) == 1 and not bearers & addressed:
                identity.contacts |= bearers
            is_theirs = False if account.merged_into else self._is_the_person(account, known)
            if is_theirs or (is_theirs is None and account.id in self._chosen):
                identity.own_accounts |= family_of(ledger, [account.id])
            elif is_theirs is None:
                identity.doubted_accounts.add(account.id)
        for account in accounts:
            is_own = account.id in identity.own_accounts
            identity.learn_name(account.name if is_own else None)
            for contact in contacts_ever(account):
                if is_own or contact.contact_id in identity.contacts:
                    self._learn_contact(contact, is_own)

    def _is_the_person(self, account: Account, names: set[str]) -> bool | None:
        """As opposed to their employer, or a relative who gave them as a contact. None if nothing tells."""
        theirs = [c for c in contacts_ever(account) if c.contact_id in self._identity.contacts]
        if not _may_be_person(account):
            return False
        if person_key(account.name) in names or any(
            could_be_one_person(account.name, c.name or "") for c in theirs
        ):
            return True
        others = [contact for contact in account.contacts.values() if contact not in theirs]
        if any(c.name not in {None, ERASED} for c in (*theirs, *others)):
            return False
        if account.is_person:
            return True if theirs and not others else None
        # As an import would have read the row, had it known of people.
        addresses = [one for one in self._identity.addresses if "@" in one]
        customer = replace(customer_of(account), addresses=addresses)
        if customer.kind == "organisation" or customer.has_contract:
            return False
        # An earlier erasure of theirs took the account's name only if it was theirs.
        is_theirs = (
            any(c.name == ERASED for c in theirs) if account.name == ERASED else customer.own_contact_name
        )
        return True if is_theirs and theirs and not others else None

    def _learn_contact(self, contact: ContactRecorded, is_of_own_account: bool) -> None:
        ledger, identity = self._ledger, self._identity
        if contact.contact_id not in identity.contacts:
            # Their own account may list a relative, whose record goes with it, and nothing else of theirs.
            if not (
                is_of_own_account and any(could_be_one_person(contact.name or n, n) for n in identity.people)
            ):
                return
            identity.contacts.add(contact.contact_id)
        identity.learn_name(contact.name)
        ids = ever_linked_to(ledger.db, contact.contact_id, ledger.position, Message)
        linked = (m for m in ledger.get_many(Message, ids) if owners_of(ledger, m) <= identity.accounts)
        for identifier in (*identifiers_of(contact), *(message.received.event.sender for message in linked)):
            self._learn_identifier(identifier, identity.accounts)

    def _learn_identifier(self, identifier: str | None, accounts: set[UUID]) -> None:
        """Unless someone else uses it too."""
        if not identifier or identifier == ERASED or is_shared_mailbox(identifier):
            return
        ledger, forms = self._ledger, forms_of(identifier)
        ids = accounts_with(ledger.db, "email" if "@" in identifier else "phone", identifier)
        holders = (
            (account, contact)
            for account in ledger.get_many(Account, ids)
            for contact in account.contacts.values()
            if any(forms & forms_of(one) for one in identifiers_of(contact))
        )
        people = self._identity.people
        if all(
            a.id in accounts and any(could_be_one_person(c.name or n, n) for n in people) for a, c in holders
        ):
            self._identity.addresses.add(identifier.strip().casefold())


def _streams_saying(ledger: Reading, vault: Vault, identity: Identity, name: str | None) -> list[Stream]:
    """Those with a field that is one of the identifiers, or the name."""
    forms = {form for address in identity.addresses for form in forms_of(address)}
    found = {
        event.stream
        for event in vault.held(ledger.db)
        for text in event.texts.values()
        if len(text) <= _LONGEST_NAME and (not forms.isdisjoint(forms_of(text)) or _is_called(text, name))
    }
    return ledger.get_many(Stream, sorted(found))


def _ambiguous(cause: str, accounts: set[UUID]) -> AmbiguousPerson:
    listed = ", ".join(map(str, sorted(accounts)[:_LISTED]))
    where = f" (see the accounts {listed})" if accounts else ""
    return AmbiguousPerson(f"{cause}{where}. Give their own mail address, or their account too", "person")


def _is_called(text: str | None, name: str | None) -> bool:
    return bool(text and name and person_key(text) == person_key(name))


def _may_be_person(account: Account) -> bool:
    """An account with no kind and no named contact may be either, and is told by its name."""
    is_unnamed = not (account.profile.kind or any(c.name for c in account.contacts.values()))
    return account.is_person or is_unnamed or customer_of(account).kind is None
