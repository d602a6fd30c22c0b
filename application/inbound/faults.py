"""The open cases that have a fault."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import ColumnElement, select, tuple_

from application.ledger.reading import Reading
from domain.cases.case import Case, Status
from domain.cases.tickets import Tickets
from domain.links import LinkKind
from domain.messages import Message
from domain.names import code_key
from domain.signals import Topics
from projections.indexes.cases import cases
from projections.indexes.faults import MAX_FAULTS, faults, pairs_in, topics_reported
from projections.indexes.links import links

MAX_REACHED = 500

Pair = tuple[str, str]


def open_cases_with(ledger: Reading, topics: Topics, account_id: UUID | None = None) -> list[UUID]:
    """The newest `MAX_REACHED`. The index only points, so each report is checked as it now stands."""
    if not (pairs := set(pairs_in(topics)) or _pairs_of_codes(ledger, topics.faults)):
        return []
    wanted: list[ColumnElement[bool]] = [cases.c.status == Status.OPEN.value]
    if account_id:
        wanted.append(cases.c.account_id == account_id)
    reports = select(faults.c.source_id).where(tuple_(faults.c.product, faults.c.fault).in_(sorted(pairs)))
    newest = select(cases.c.id).where(*wanted).order_by(cases.c.position.desc()).limit(MAX_REACHED)

    by_ticket = ledger.get_many(Case, ledger.db.scalars(newest.where(cases.c.id.in_(reports))))
    found = {case.id for case in by_ticket if any(_has(t.topics, pairs) for t in Tickets.of(case).current)}
    filings = newest.add_columns(links.c.source_id).join(links, links.c.target_id == cases.c.id)
    rows = ledger.db.execute(filings.where(links.c.source_id.in_(reports)).limit(MAX_REACHED * 10)).all()
    standing = {
        (case_id, message.id)
        for message in ledger.get_many(Message, (row.source_id for row in rows))
        if _has(topics_reported(message), pairs)
        for case_id in message.links.to(LinkKind.CASE)
    }
    found |= {row.id for row in rows if (row.id, row.source_id) in standing}
    return list(ledger.db.scalars(newest.where(cases.c.id.in_(found))))[::-1] if found else []


def _has(topics: Topics, pairs: set[Pair]) -> bool:
    return not pairs.isdisjoint(pairs_in(topics))


def _pairs_of_codes(ledger: Reading, named: Collection[str]) -> set[Pair]:
    """Engineers name an error code without its product. That will do where only one product has it."""
    codes = [code_key(fault) for fault in named if ":" not in fault and any(map(str.isdigit, fault))]
    pairs = set()
    for code in codes[:MAX_FAULTS]:
        products = select(faults.c.product).where(faults.c.fault == code).distinct().limit(2)
        if len(found := ledger.db.scalars(products).all()) == 1:
            pairs.add((found[0], code))
    return pairs
