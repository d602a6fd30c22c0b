"""Finds the account that a name or a CRM row means, or opens one."""

import re
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from application.intake.rows import AccountRow
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome
from domain.accounts.account import Account
from domain.accounts.events import AccountOpened, NoteRecorded, Profile
from domain.events import Source
from domain.names import code_key, name_key
from domain.refusals import InvalidInput, NotFound
from domain.signals import Marks
from projections.indexes.accounts import accounts_with, lookalikes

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


def surviving(ledger: Reading, account_id: UUID) -> Account:
    """The account, or the one that it was merged into."""
    account = ledger.get(Account, account_id)
    return surviving(ledger, account.merged_into) if account.merged_into else account


def match_account(ledger: Reading, name: str | None, external_id: str | None = None) -> Account | None:
    """By external id, then alias, then name. A namesake with another external id is another account."""
    if external_id and (found := accounts_with(ledger.db, "external_id", external_id)):
        return ledger.get(Account, found[0])
    if not name:
        return None
    ids = accounts_with(ledger.db, "alias", name) or accounts_with(ledger.db, "name", name)
    named = [a for a in ledger.get_many(Account, ids) if not (external_id and a.profile.external_ids)]
    if len(named) > 1:
        raise InvalidInput(f"{len(named)} accounts are named {name!r}; give its external id", "account")
    return named[0] if named else None


def find_account(ledger: Reading, reference: str) -> Account:
    """By id, external id, alias or name, as a person would type it."""
    try:
        return surviving(ledger, UUID(reference))
    except (ValueError, NotFound):
        account = match_account(ledger, None, reference) or match_account(ledger, reference)
    if account is None:
        raise NotFound(f"No account is named {reference!r}.")
    return account


def account_named(tx: Transaction, name: str, external_id: str | None = None) -> Account:
    """Opens the account if it is new."""
    known = match_account(tx, name, external_id) or match_account(tx, None, None if external_id else name)
    return known or record_account(tx, AccountRow(name=name, external_id=external_id))[0]


def record_account(
    tx: Transaction, row: AccountRow, note_marks: Marks | None = None, source: Source | None = None
) -> tuple[Account, Outcome]:
    """A fact that the row leaves out keeps its value."""
    account, before = match_account(tx, row.name, row.external_id), tx.position
    facts = profile_facts(row.model_dump(exclude_none=True))
    if is_new := account is None:
        keys = {
            "external_ids": (row.external_id,) if row.external_id else (),
            "aliases": _aliases(row.name, row.aliases),
        }
        account = Account.start(AccountOpened(**facts | keys, source=source), tx.by)
    else:
        account.revise(facts | _naming(account.profile, row), source, tx.by)
    for contact in row.contacts:
        if contact.name or contact.email:
            account.add_contact(contact.name, contact.email, tx.by)
    if row.note and note_marks:
        account.take_note(NoteRecorded(note=row.note, marks=note_marks, source=source), tx.by)
    if is_new:
        flag_lookalikes(tx, account)
    tx.save(account)
    return account, "created" if is_new else "updated" if tx.position > before else "unchanged"


def flag_lookalikes(tx: Transaction, account: Account) -> None:
    """Only the newcomer is flagged, so that opening a namesake cannot hold up an account in good standing."""
    for other_id in [*lookalikes(tx.db, account.name), *accounts_with(tx.db, "alias", account.name)][:10]:
        if other_id != account.id:
            account.suspect_duplicate(other_id, tx.by)


def profile_facts(given: dict[str, Any]) -> dict[str, Any]:
    """The profile's fields among those given. A remark on the channel is set apart, for the vault."""
    facts = {name: fact for name, fact in given.items() if name in Profile.model_fields}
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


def _naming(known: Profile, row: AccountRow) -> dict[str, Any]:
    """The account keeps its name, and learns other spellings as aliases."""
    aliases = _aliases(known.name, (*known.aliases, row.name, *row.aliases))
    external_ids = known.external_ids or ((row.external_id,) if row.external_id else ())
    return {"name": known.name, "aliases": aliases, "external_ids": external_ids}


def _aliases(name: str, spellings: Iterable[str]) -> tuple[str, ...]:
    """The first of each spelling that would not match the name anyway."""
    by_key = {name_key(name): name}
    for spelling in spellings:
        by_key.setdefault(name_key(spelling), spelling)
    return tuple(by_key.values())[1:]
