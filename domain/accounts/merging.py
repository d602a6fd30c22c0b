"""What the surviving account takes over from its duplicate."""

from typing import Any
from uuid import UUID

from domain.accounts.account import Account, AccountMerged, Profile
from domain.accounts.contracts import Contracts
from domain.accounts.sameness import customer_of, other_spellings
from domain.actors import Stamp
from domain.events import Event
from domain.model import ERASED, Personal

# An amount means nothing without its unit, nor a remark without its channel.
COMPANIONS = {"annual_value": "unit", "purchase_channel": "channel_remark"}


class AccountAbsorbed(Event, name="account.absorbed"):
    account_ids: tuple[UUID, ...]
    """The account that was merged into this one, then any that it had absorbed."""
    reason: Personal

    def describe(self) -> str:
        return "Another account merged into this one"

    def excerpt(self) -> str:
        return self.reason


def absorbed_by(account: Account) -> list[UUID]:
    """Every account that was merged into this one. What was booked to them counts as this one's."""
    return [id for entry in account.entries(AccountAbsorbed) for id in entry.event.account_ids]


def absorb(survivor: Account, duplicate: Account, reason: str, by: Stamp) -> dict[UUID, UUID]:
    """Gives, for each of the duplicate's contacts, its id in the survivor."""
    _take_contracts(Contracts.of(survivor), Contracts.of(duplicate), by)
    facts = _joined_profile(survivor, duplicate)
    # Two spellings of one person's name would otherwise make an organisation with two contacts.
    if survivor.is_person and duplicate.is_person:
        facts["kind"] = "person"
    survivor.revise(facts, None, by)
    if duplicate.notes and not survivor.notes:
        survivor.take_note(duplicate.notes[-1].event, by)
    contacts = {}
    for contact in duplicate.contacts.values():
        if ERASED not in (contact.name, contact.email, contact.phone):
            contacts[contact.contact_id] = survivor.add_contact(
                contact.name,
                contact.email,
                by,
                phone=contact.phone,
                postcode=contact.postcode,
                new_id=contact.contact_id,
            )
    joined = (duplicate.id, *absorbed_by(duplicate))
    survivor.record(AccountAbsorbed(account_ids=joined, reason=reason), by)
    duplicate.record(AccountMerged(into_id=survivor.id, reason=reason), by)
    for other_id in sorted(duplicate.probable_duplicates - {survivor.id, *absorbed_by(survivor)}):
        survivor.suspect_duplicate(other_id, by)
    for other_id in joined:
        survivor.dismiss_duplicate(other_id, reason, by)
    return contacts


def _joined_profile(survivor: Account, duplicate: Account) -> dict[str, Any]:
    """The survivor's facts stand, and the duplicate's fill its gaps."""
    kept, other = survivor.profile, duplicate.profile
    facts: dict[str, Any] = {}
    for name in Profile.model_fields:
        if (
            getattr(kept, name) is None
            and getattr(other, name) is not None
            and name not in (*COMPANIONS.values(), "kind")
        ):
            facts |= {field: getattr(other, field) for field in (name, COMPANIONS.get(name, name))}
    external_ids = dict.fromkeys((*kept.external_ids, *other.external_ids))
    return facts | {
        "aliases": other_spellings(customer_of(survivor), (*kept.aliases, other.name, *other.aliases)),
        "domains": tuple(dict.fromkeys((*survivor.domains, *duplicate.domains))),
        "external_ids": tuple(id for id in external_ids if id != ERASED),
    }


def _take_contracts(kept: Contracts, other: Contracts, by: Stamp) -> None:
    """Terms that both hold are kept once. Different terms for the same days are refused as overlapping."""
    taken_as: dict[UUID, UUID] = {}
    for id, entry in other.recorded.items():
        first = other.lineage(id)[-1].contract_id
        state = {
            "terms": other.terms_of(id),
            "confirmed": id in other.confirmed,
            "amends": taken_as.get(first),
            "corrects": None,
        }
        taken_as.setdefault(first, kept.record(entry.event.model_copy(update=state), by))
