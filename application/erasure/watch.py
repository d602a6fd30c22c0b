"""Decides which texts are about an erased subject, both when clearing the vault and at intake."""

from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.erasure.events import Subject
from domain.erasure.mentions import Finder, Kind, Mention
from domain.erasure.texts import EXCERPT_FIELDS, LOOKUP_FIELDS, PARTY_FIELDS, is_secret
from domain.links import LinkKind, Links
from domain.model import ERASED
from domain.streams import Stream

Hits = dict[int, list[Mention]]
"""By slot."""


class Watch:
    def __init__(self, subjects: Mapping[UUID, Subject]) -> None:
        self.erased_accounts = {
            account: id for id, one in subjects.items() if one.scope == "account" for account in one.accounts
        }
        self.subjects = subjects
        self._owners: dict[str, list[UUID]] = defaultdict(list)
        by_key: dict[str, list[str]] = defaultdict(list)
        for id, subject in subjects.items():
            by_key[subject.key].append(subject.digests)
            for written in subject.digests.split():
                self._owners[written.rpartition(":")[2]].append(id)
        self._finders = [Finder(key, " ".join(digests)) for key, digests in by_key.items()]

    def mentions(self, text: str) -> list[Mention]:
        return [mention for finder in self._finders for mention in finder.mentions(text)]

    def candidates(self, texts: Mapping[int, str]) -> Hits:
        """Cheap, and the same wherever the texts stand. `confirmed` then weighs whose they are."""
        return {slot: found for slot, text in texts.items() if (found := self.mentions(text))}

    def confirmed(self, ledger: Reading, stream: Stream, hits: Hits) -> Hits:
        owners = accounts_of(stream)
        verdicts: dict[tuple[Kind, str], bool] = {}
        for mention in (mention for found in hits.values() for mention in found):
            if (mention.kind, mention.digest) not in verdicts:
                verdicts[mention.kind, mention.digest] = self._counts(ledger, stream, owners, mention)
        kept = {slot: [m for m in found if verdicts[m.kind, m.digest]] for slot, found in hits.items()}
        return {slot: found for slot, found in kept.items() if found}

    def erasure_behind(self, hits: Hits) -> UUID:
        return self._owners[next(iter(hits.values()))[0].digest][0]

    def _counts(self, ledger: Reading, stream: Stream, owners: set[UUID], mention: Mention) -> bool:
        if mention.kind is Kind.ADDRESS:
            return True
        if stream.kind == "principal":
            identities = getattr(stream, "identities", {}).values()
            return any(m.kind is Kind.ADDRESS for identity in identities for m in self.mentions(identity))
        if any(owners.intersection(self.subjects[id].accounts) for id in self._owners[mention.digest]):
            return True
        accounts = [stream] if isinstance(stream, Account) else ledger.get_many(Account, owners)
        return mention.kind is not Kind.PART and not any(self._has_namesake(a, mention) for a in accounts)

    def _has_namesake(self, account: Account, mention: Mention) -> bool:
        """Another account, which goes by that name too or has its own contact of that name."""
        names = [c.name for c in account.contacts.values() if c.email and not self._is_erased(c.email)]
        if any(self.subjects[id].scope == "account" for id in self._owners[mention.digest]):
            names += [account.name, *account.profile.aliases]
        return any(found.digest == mention.digest for name in names for found in self.mentions(name or ""))

    def _is_erased(self, address: str) -> bool:
        return address == ERASED or any(found.kind is Kind.ADDRESS for found in self.mentions(address))


def accounts_of(stream: Stream) -> set[UUID]:
    if isinstance(stream, Account):
        return {stream.id}
    own = getattr(stream, "account_id", None) or getattr(stream.history[0].event, "account_id", None)
    return {*Links.of(stream).to(LinkKind.ACCOUNT), *([own] if own else [])}


def outside_secrets(event_type: str, fields: Mapping[int, str], hits: Hits) -> Hits:
    """A random secret may spell a short name by chance, and a subscription's URL is nobody's data."""
    if event_type == "principal.identities_changed":
        return hits
    return {slot: found for slot, found in hits.items() if not is_secret(event_type, fields[slot])}


def is_party(kind: str, fields: Mapping[int, str], hits: Hits) -> bool:
    """The subject wrote this message, or is the one that this reply goes to."""
    return kind not in {"case", "account"} and any(
        fields.get(slot) in PARTY_FIELDS and any(mention.kind is not Kind.PART for mention in found)
        for slot, found in hits.items()
    )


def slots_lost(event_type: str, fields: Mapping[int, str], hits: Hits) -> set[int]:
    """A text goes whole, since its digest covers all of it, and takes the quotations from it along."""
    if event_type == "account.contact_recorded":
        return set(fields)
    lost = {slot for slot in hits if fields.get(slot) not in LOOKUP_FIELDS}
    return lost | {slot for slot, field in fields.items() if lost and field in EXCERPT_FIELDS}
