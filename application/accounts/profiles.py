"""An account's facts from a request or a CRM row, without those that would undo a correction."""

import re
from typing import Any

from application.readers.rows import AccountRow
from domain.accounts.account import Account, Profile
from domain.accounts.corrections import corrected_in, is_removed_contact, is_replaced_note, taken_off
from domain.accounts.mail_domains import own_domain
from domain.names import code_key
from domain.refusals import InvalidInput

# Without brackets, a remark must read like one: "Smith, Jones & Co" and "Acme - Outlet" are sellers' names.
_REMARK = re.compile(
    r"(?:[(（\[；，]|(?:[;—]|\s[-–]\s)(?=.{0,80}\b[a-z\d])|,(?=\s?[a-z\d])(?!\s?(?:inc|ltd|llc|co)\b))"
    r"\s*(.*)$",
    re.DOTALL,
)
_NOT_KNOWN = frozenset(
    {
        "unknown",
        "notknown",
        "notrecorded",
        "unspecified",
        "none",
        "na",
        "tbd",
        "tbc",
        "未知",
        "不详",
        "待确认",
    }
)
_MAX_CHANNEL = 200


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


def profile_facts(given: dict[str, Any]) -> dict[str, Any]:
    """The profile's fields among those given. A remark on the channel is set apart, for the vault."""
    facts = {name: fact for name, fact in given.items() if name in Profile.model_fields}
    if domains := facts.get("domains"):
        facts["domains"] = tuple(dict.fromkeys(own_domain(domain, "domains") for domain in domains))
    if written := facts.get("purchase_channel"):
        remark = _REMARK.search(written, 1)
        channel = written[: remark.start()].rstrip() if remark else written
        if len(channel) > _MAX_CHANNEL:
            raise InvalidInput(f"is a seller's name, of up to {_MAX_CHANNEL} characters", "purchase_channel")
        facts["purchase_channel"] = channel
        if code_key(channel) in _NOT_KNOWN:
            del facts["purchase_channel"]
        elif remark:
            facts["channel_remark"] = remark[1].rstrip(")）] ")
    return facts
