"""Finds a message, a file or a product that the ledger already has."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, Uuid, bindparam, select

from domain.events import Entry
from domain.evidence.evidence import Evidence
from domain.messages.message import Message
from domain.model import ERASED
from domain.names import code_key
from domain.products.product import Product
from domain.streams import Stream
from projections.indexes.erasures import erased_stream
from projections.indexing import Change, Put, indexes, metadata

fingerprints = Table(
    "ix_fingerprints",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("id", Uuid, nullable=False),
    Index("ix_fingerprints_by_value", "fingerprint"),
)

products = Table(
    "ix_products",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("key", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
)

_KNOWN = select(fingerprints.c.id).where(
    fingerprints.c.kind == bindparam("kind"), fingerprints.c.fingerprint == bindparam("fingerprint")
)
_PRODUCT_NAMES = select(products.c.name).order_by(products.c.position)


@indexes(Message, Evidence)
def fingerprint_rows(stream: Message | Evidence, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    value = stream.received.event.fingerprint if isinstance(stream, Message) else stream.stored.event.sha256
    if entries[0].originator_version == 1 and value != ERASED:
        row = {"position": entries[0].position, "kind": stream.kind, "fingerprint": value, "id": stream.id}
        yield Put(fingerprints, row)


@indexes(Product)
def product_rows(product: Product, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    name, position = product.facts.name, product.history[0].position
    yield Put(products, {"id": product.id, "position": position, "key": code_key(name), "name": name})


def with_fingerprint(db: Connection, kind: type[Stream], fingerprint: str) -> UUID | None:
    found: UUID | None = db.scalar(_KNOWN, {"kind": kind.kind, "fingerprint": fingerprint})
    return found or erased_stream(db, kind.kind, fingerprint)


def products_named(db: Connection, names: Iterable[str]) -> list[UUID]:
    if not (keys := {code_key(name) for name in names}):
        return []
    return list(
        db.scalars(select(products.c.id).where(products.c.key.in_(keys)).order_by(products.c.position))
    )


def product_names(db: Connection) -> list[str]:
    return list(db.scalars(_PRODUCT_NAMES))
