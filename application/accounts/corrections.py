"""What is left of a CRM row once the corrections that it would undo are kept."""

from typing import Any

from application.accounts.profiles import profile_facts
from application.intake.rows import AccountRow
from domain.accounts.account import Account
from domain.accounts.corrections import corrected_in, is_removed_contact, is_replaced_note, taken_off


def without_corrected(account: Account, row: AccountRow) -> AccountRow:
    return row.model_copy(update=_kept(account, row))


def set_aside_warnings(account: Account, row: AccountRow) -> list[str]:
    if not (names := ", ".join(_kept(account, row))):
        return []
    return [
        f"Part of this report of account {account.id} was set aside, because a person corrected its {names}, "
        "which a new correction can change."
    ]


def _kept(account: Account, row: AccountRow) -> dict[str, Any]:
    """The row's fields that would undo a correction, each with what is left of it."""
    facts = profile_facts(row.model_dump(exclude_none=True, exclude={"name"}))
    left: dict[str, Any] = dict.fromkeys(
        n for n in corrected_in(account, facts) if n in AccountRow.model_fields
    )
    for name in ("aliases", "domains"):
        if gone := taken_off(account, name, values := tuple(facts.get(name, ()))):
            left[name] = tuple(value for value in values if value not in gone)
    if row.external_id and taken_off(account, "external_ids", (row.external_id,)):
        left["external_id"] = None
    if row.note and is_replaced_note(account, row.note):
        left["note"] = None
    contacts = tuple(c for c in row.contacts if not is_removed_contact(account, c.name, c.email, c.phone))
    if len(contacts) < len(row.contacts):
        left["contacts"] = contacts
    return left
