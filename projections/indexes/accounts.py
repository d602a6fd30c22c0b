import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, Uuid, bindparam, select

from domain.accounts.account import Account
from domain.accounts.identifiers import address_key, domain_of, phone_key
from domain.events import Entry
from domain.model import ERASED
from domain.names import name_key, probably_same
from projections.indexes.erasures import erased_stream
from projections.indexing import Change, Drop, Put, indexes, metadata

KeyKind = Literal["external_id", "alias", "name", "email", "phone", "domain"]

_LOOKALIKES_COMPARED = 2000

accounts = Table(
    "ix_accounts",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("stem", Text, nullable=False, index=True),
    Column("merged_into", Uuid),
)

account_keys = Table(
    "ix_account_keys",
    metadata,
    Column("account_id", Uuid, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Index("ix_account_keys_by_key", "key", "kind"),
)

_BY_KEY = (
    select(accounts.c.id)
    .join_from(account_keys, accounts, account_keys.c.account_id == accounts.c.id)
    .where(account_keys.c.kind == bindparam("kind"), account_keys.c.key == bindparam("key"))
    .order_by(accounts.c.position)
)


@indexes(Account)
def account_rows(account: Account, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    profile = account.profile
    yield Put(
        accounts,
        {
            "id": account.id,
            "position": account.history[0].position,
            "name": profile.name,
            "stem": _stem(profile.name),
            "merged_into": account.merged_into,
        },
    )
    yield Drop(account_keys, {"account_id": account.id})
    for kind, key in sorted(keys_of(account)):
        yield Put(account_keys, {"account_id": account.id, "kind": kind, "key": key})
    emails = (contact.email for contact in account.contacts.values() if not account.merged_into)
    for key in set(map(domain_of, emails)) - {""}:
        yield Put(account_keys, {"account_id": account.id, "kind": "domain", "key": key})


def keys_of(account: Account) -> set[tuple[KeyKind, str]]:
    """What intake finds the account by. An erasure leaves a stand-in for each pair that it takes away."""
    if account.merged_into:
        return set()
    profile, contacts = account.profile, account.contacts.values()
    spellings: dict[KeyKind, Sequence[str | None]] = {
        "external_id": profile.external_ids,
        "alias": profile.aliases,
        "name": [profile.name],
        "email": [contact.email for contact in contacts],
        "phone": [contact.phone for contact in contacts],
    }
    return {
        (kind, key)
        for kind, texts in spellings.items()
        for text in texts
        if text and text != ERASED and (key := account_key(kind, text))
    }


def accounts_with(db: Connection, kind: KeyKind, text: str) -> list[UUID]:
    """Oldest first. A merged account is never among them: its keys pass to the one it joined."""
    key = account_key(kind, text)
    if found := list(db.scalars(_BY_KEY, {"kind": kind, "key": key})):
        return found
    erased = erased_stream(db, f"account_{kind}", key)
    return [erased] if erased else []


def lookalikes(db: Connection, name: str) -> list[UUID]:
    near = select(accounts.c.id, accounts.c.name).where(
        accounts.c.stem == _stem(name), accounts.c.merged_into.is_(None), accounts.c.name != ERASED
    )
    rows = db.execute(near.order_by(accounts.c.position).limit(_LOOKALIKES_COMPARED))
    return [id for id, known in rows if probably_same(name, known)]


def account_key(kind: KeyKind, text: str) -> str:
    if kind in {"email", "phone"}:
        return address_key(text) if kind == "email" else phone_key(text)
    return name_key(text) if kind in {"alias", "name"} else text.strip().casefold()


def _stem(name: str) -> str:
    """What two names share if they are `probably_same`."""
    key = name_key(name)
    return " ".join([key[:2] if key.isascii() else "", *re.findall(r"\d+", key)])
