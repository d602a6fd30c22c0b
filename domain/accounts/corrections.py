"""A person's correction of an account outlives the CRM's repeating what it corrected."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from domain.accounts.account import Account, AccountRevised, ContactRecorded, ContactRemoved, same_fact
from domain.accounts.identifiers import address_key, same_phone
from domain.accounts.merging import COMPANIONS
from domain.names import person_key


def corrected_in(account: Account, report: Mapping[str, Any]) -> list[str]:
    """The facts in which the report would undo a correction. A value that is new replaces one."""
    names = [name for name, fact in report.items() if _was_corrected_away(account, name, fact)]
    # Half of a pair would be neither the CRM's value nor the person's.
    for pair in COMPANIONS.items():
        if pair[0] in names or (
            pair[1] in names and same_fact(report.get(pair[0]), getattr(account.profile, pair[0]))
        ):
            names += [name for name in pair if name in report and name not in names]
    return names


def taken_off(account: Account, name: str, values: tuple[str, ...]) -> list[str]:
    """Those of the values that a person took off one of the profile's lists, and that are still off it."""
    removed = [
        value
        for before, after in pairwise(entry.event for entry in account.profiles)
        if isinstance(after, AccountRevised) and after.is_correction
        for value in getattr(before, name)
        if value not in (*getattr(after, name), *getattr(account.profile, name))
    ]
    return [value for value in values if any(same_fact(value, one) for one in removed)]


def is_replaced_note(account: Account, note: str) -> bool:
    notes = [entry.event for entry in account.notes]
    if not notes or not notes[-1].is_correction or same_fact(notes[-1].note, note):
        return False
    return any(same_fact(earlier.note, note) for earlier in notes)


def is_removed_contact(account: Account, name: str | None, email: str | None, phone: str | None) -> bool:
    """Or one whose address was corrected. Until a person adds them again."""

    def is_them(contact: ContactRecorded) -> bool:
        if email and contact.email:
            return address_key(email) == address_key(contact.email)
        is_named_so = person_key(name or "") == person_key(contact.name or "")
        if phone and contact.phone:
            return is_named_so and same_phone(phone, contact.phone)
        return is_named_so and bool(name) and not email

    removed = {entry.event.contact_id for entry in account.entries(ContactRemoved)}
    if not (removed or email) or any(map(is_them, account.contacts.values())):
        return False
    # An address that no contact has any more was removed, or corrected away.
    earlier = (entry.event for entry in account.entries(ContactRecorded))
    return any(is_them(one) and (one.contact_id in removed or bool(email and one.email)) for one in earlier)


def _was_corrected_away(account: Account, name: str, fact: object) -> bool:
    if isinstance(fact, tuple) or same_fact(fact, getattr(account.profile, name)):
        return False
    profiles = [entry.event for entry in account.profiles]
    changes = [one for one in profiles if isinstance(one, AccountRevised) and name in one.changed]
    is_corrected = bool(changes) and changes[-1].is_correction
    return is_corrected and any(same_fact(fact, getattr(profile, name)) for profile in profiles)
