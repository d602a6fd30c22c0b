from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from pydantic import ConfigDict, Field
from sqlalchemy import select

from application.accounts.matching import (
    flag_lookalikes,
    match_account,
    profile_facts,
    record_account,
    surviving,
)
from application.intake.marking import Marker
from application.intake.rows import AccountRow, ContactRow
from application.ledger.callers import CASEWORKERS, FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Reason, Receipt, Upserted, View, command, query, use_case
from domain.accounts.account import Account
from domain.accounts.events import NoteRecorded, Profile
from domain.actors import Role
from domain.model import Code, Line, Model, Prose
from domain.money import Number, Unit
from domain.names import name_key
from domain.refusals import Forbidden, InvalidInput, RuleBroken
from domain.signals import Marks, Party
from projections.indexes.accounts import KeyKind, accounts, accounts_with
from projections.paging import Page, Window


class NameTaken(RuleBroken):
    pass


class NewAccount(AccountRow):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "Harbour Bakeries Ltd",
                    "tier": "gold",
                    "purchase_channel": "Direct",
                    "contacts": [{"name": "Ines Duarte", "email": "ines@harbour.example"}],
                }
            ]
        }
    )

    aliases: tuple[Line, ...] = Field(default=(), max_length=100)
    contacts: tuple[ContactRow, ...] = Field(default=(), max_length=1000)


class AccountChange(Model):
    """Only the fields that are sent change. Null clears one."""

    name: Line | None = None
    external_ids: tuple[Line, ...] = Field(default=(), max_length=100)
    aliases: tuple[Line, ...] = Field(default=(), max_length=100)
    tier: Code | None = Field(default=None, examples=["platinum"])
    annual_value: Annotated[Number, Field(gt=0)] | None = None
    unit: Unit | None = None
    purchase_channel: Line | None = None
    nps: Number | None = None
    satisfaction: Literal["low", "medium", "high"] | None = None
    renewal_date: date | None = None
    manager: Line | None = None
    note: Prose | None = None


class ContactView(View):
    id: UUID
    name: str | None
    email: str | None


class AccountView(Profile, View):
    id: UUID
    note: str | None
    contacts: list[ContactView]
    probable_duplicate_of: list[UUID]
    merged_into: UUID | None
    version: int


@use_case(*FEEDERS)
def put_account(call: Call, row: NewAccount) -> Upserted:
    return _put_account(call, row, _marks_of(call, row.note))


@command(*FEEDERS)
def _put_account(tx: Transaction, row: AccountRow, note_marks: Marks | None) -> Upserted:
    if known := match_account(tx, row.name, row.external_id):
        tx.about(known)
    account, outcome = record_account(tx, row, note_marks)
    return Upserted(id=tx.about(account).id, outcome=outcome)


@use_case(*FEEDERS)
def change_account(call: Call, account_id: UUID, change: AccountChange) -> Receipt:
    return _change_account(call, account_id, change, _marks_of(call, change.note))


@command(*FEEDERS)
def _change_account(tx: Transaction, account_id: UUID, change: AccountChange, marks: Marks | None) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    facts = profile_facts(change.model_dump(exclude_unset=True))
    if facts.get("name", "") is None:
        raise InvalidInput("cannot be cleared", "name")
    _require_unclaimed(tx, account, change)
    if tx.by.actor.role is Role.AGENT:
        facts |= _names_kept(account, change)
    account.revise(facts, None, tx.by)
    if change.note and marks:
        account.take_note(NoteRecorded(note=change.note, marks=marks), tx.by)
    if change.name:
        flag_lookalikes(tx, account)
    tx.save(account)
    return Receipt(id=account.id)


@command(*FEEDERS)
def add_contact(tx: Transaction, account_id: UUID, contact: ContactRow) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    if not (contact.name or contact.email):
        raise InvalidInput("a contact needs a name or an email", "name")
    contact_id = account.add_contact(contact.name, contact.email, tx.by)
    tx.save(account)
    return Receipt(id=contact_id)


@command(*CASEWORKERS)
def remove_contact(tx: Transaction, account_id: UUID, contact_id: UUID, request: Reason) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    account.remove_contact(contact_id, request.reason, tx.by)
    tx.save(account)
    return Receipt(id=contact_id)


@command(Role.MANAGER)
def dismiss_duplicate(tx: Transaction, account_id: UUID, other_id: UUID, request: Reason) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    account.dismiss_duplicate(other_id, request.reason, tx.by)
    tx.save(account)
    return Receipt(id=account.id)


@query(*READERS)
def get_account(ledger: Reading, account_id: UUID) -> AccountView:
    return account_view(ledger.get(Account, account_id))


@query(*READERS)
def list_accounts(ledger: Reading, window: Window, name: str | None = None) -> Page[AccountView]:
    listed = select(accounts.c.id).where(accounts.c.merged_into.is_(None))
    if name is not None:
        kinds: tuple[KeyKind, ...] = ("external_id", "alias", "name")
        listed = listed.where(
            accounts.c.id.in_([id for k in kinds for id in accounts_with(ledger.db, k, name)])
        )
    rows, cursor = window.of_rows(ledger.db, listed, accounts.c.position)
    found = ledger.get_many(Account, (row.id for row in rows))
    return Page(items=[account_view(account) for account in found], next=cursor)


def account_view(account: Account) -> AccountView:
    return AccountView(
        **{name: getattr(account.profile, name) for name in Profile.model_fields},
        id=account.id,
        note=account.notes[-1].event.note if account.notes else None,
        contacts=[ContactView(id=id, name=c.name, email=c.email) for id, c in account.contacts.items()],
        probable_duplicate_of=sorted(account.probable_duplicates),
        merged_into=account.merged_into,
        version=account.version,
    )


def _marks_of(call: Call, note: str | None) -> Marks | None:
    return Marker(call.ledger).text(note, Party.SUPPORT) if note else None


def _names_kept(account: Account, change: AccountChange) -> dict[str, tuple[str, ...]]:
    """A name that was set free could open a second account, with fresh limits, for the same customer."""
    known = account.profile
    aliases = change.aliases if "aliases" in change.model_fields_set else known.aliases
    kept = {name_key(name) for name in (change.name or known.name, *aliases)}
    if any(name_key(alias) not in kept for alias in known.aliases):
        raise Forbidden("Only a manager may remove one of an account's names.")
    return {} if name_key(known.name) in kept else {"aliases": (*aliases, known.name)}


def _require_unclaimed(tx: Transaction, account: Account, change: AccountChange) -> None:
    claims: list[tuple[KeyKind, str]] = [("external_id", id) for id in change.external_ids]
    for name in filter(None, (change.name, *change.aliases)):
        claims += [("name", name), ("alias", name)]
    for kind, text in claims:
        holders = accounts_with(tx.db, kind, text)
        if holders and account.id not in holders:
            raise NameTaken(
                f"Account {holders[0]} is already known as {text!r}. Merge the two if they are one."
            )
