"""Messages and files that are filed under several accounts, for a person to sort out."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.ledger.callers import ADMINS, READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Case
from domain.links import LinkKind, Links
from domain.streams import Stream
from projections.indexes.fingerprints import shared
from projections.owners import owners_of
from projections.paging import Page, Window


class SharedRecord(View):
    id: UUID
    kind: str = Field(examples=["message"])
    party: str | None = Field(description="Of a message. Staff may well write one for several customers.")
    accounts: list[UUID]
    cases: list[str] = Field(description="Their keys, in the order in which it was filed under them.")


@query(*READERS, *ADMINS)
def list_shared_records(ledger: Reading, window: Window) -> Page[SharedRecord]:
    rows, cursor = window.of_rows(ledger.db, select(shared.c.id), shared.c.position)
    items = [
        SharedRecord(
            id=stream.id,
            kind=stream.kind,
            party=getattr(stream, "party", None),
            accounts=sorted(owners_of(ledger, stream)),
            cases=[case.key for case in ledger.get_many(Case, Links.of(stream).to(LinkKind.CASE))],
        )
        for stream in ledger.get_many(Stream, (row.id for row in rows))
    ]
    return Page(items=items, next=cursor)
