"""Takes the names and addresses of other customers out of text that is to leave the company."""

import re
import secrets
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from sqlalchemy import select

from application.cases.scanning import BATCH
from application.ledger.reading import Reading
from domain.accounts.account import Account, ContactRecorded, Profile
from domain.accounts.identifiers import phone_key
from domain.accounts.sameness import customer_of
from domain.erasure.mentions import Finder, Kind, Mention, addresses_in, digests_of
from domain.model import ERASED
from domain.names import name_key, words
from projections.indexes.accounts import Key, accounts, holders, keys_sought
from projections.owners import family_of

ANOTHER_CUSTOMER = "[another customer]"

_DIALLED = re.compile(r"\+?\(?\d[\d ().-]{5,20}\d")
_AFTER_A_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Mx|Miss|Dr|Prof)\.? $")


class OtherCustomers:
    """Whoever the ledger knows as another account or its contact, and these texts may mention.

    A name that the customer shares with another stays. Any other that fits goes, though it may be a namesake.
    """

    def __init__(self, ledger: Reading, account_id: UUID, texts: Collection[str]) -> None:
        key, own = secrets.token_hex(16), family_of(ledger, [account_id])
        others = [id for id in _candidates(ledger, "\n".join(texts)) if id not in own]
        self._own = Finder(key, _digests(ledger, key, list(own)))
        self._others = Finder(key, _digests(ledger, key, others))
        self._phones = {
            number
            for text in texts
            for number in _DIALLED.findall(text)
            if (held := holders(ledger.db, _phone_keys(number))) and own.isdisjoint(held)
        }

    def taken_out_of(self, text: str) -> str:
        own, pieces, done = self._own.mentions(text), list[str](), 0
        for found in sorted(self._others.mentions(text), key=lambda one: (one.start, -one.end)):
            if _is_telling(text, found) and not any(
                o.start <= found.start and found.end <= o.end for o in own
            ):
                if found.start >= done:
                    pieces += [text[done : found.start], ANOTHER_CUSTOMER]
                done = max(done, found.end)
        rest = "".join(pieces) + text[done:]
        return _DIALLED.sub(lambda one: ANOTHER_CUSTOMER if one[0] in self._phones else one[0], rest)


def _is_telling(text: str, mention: Mention) -> bool:
    """Among thousands of customers, a given or family name alone fits too many everyday words."""
    return mention.kind is not Kind.PART or bool(
        _AFTER_A_TITLE.search(text[max(mention.start - 7, 0) : mention.start])
    )


def _phone_keys(number: str) -> set[Key]:
    return keys_sought("phone", number) if phone_key(number) else set()


def _candidates(ledger: Reading, text: str) -> set[UUID]:
    said = words(text)
    spoken, unspaced = set(said), "".join(word for word in said if not word.isascii())
    found = {
        id
        for id, known in ledger.db.execute(select(accounts.c.id, accounts.c.words))
        if any(
            word in spoken or (not word.isascii() and name_key(word) in unspaced) for word in known.split()
        )
    }
    for address in set(addresses_in(text)):
        keys = keys_sought("email", address)
        found |= {*holders(ledger.db, keys), *holders(ledger.db, keys, formerly=True)}
    return found


def _digests(ledger: Reading, key: str, ids: Sequence[UUID]) -> str:
    found = []
    for start in range(0, len(ids), BATCH):
        for account in ledger.get_many(Account, ids[start : start + BATCH]):
            names, contacts = set(_names(account)), [one.event for one in account.entries(ContactRecorded)]
            people = {contact.name for contact in contacts if contact.name}
            people |= names if customer_of(account).kind != "organisation" else set()
            addresses = {address for one in contacts for address in (one.email, one.phone) if address}
            found.append(
                digests_of(key, addresses=addresses - {ERASED}, people=people - {ERASED}, companies=names)
            )
        ledger.forget()
    return " ".join(found)


def _names(account: Account) -> Iterator[str]:
    for entry in account.history:
        if isinstance(profile := entry.event, Profile):
            yield from (name for name in (profile.name, *profile.aliases) if name and name != ERASED)
