"""Tags, custom fields and links between cases."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, command, query
from domain.cases.case import Case, Status
from domain.cases.labels import MAX_LABELS, Labels, label_key
from domain.cases.relations import Relation, Relations
from domain.model import Code, Line, Model
from projections.paging import Page, Window

_MAX_LABEL_LENGTH = 100


def _short(label: str) -> str:
    if not 0 < len(label_key(label)) <= _MAX_LABEL_LENGTH:
        raise ValueError(f"has 1 to {_MAX_LABEL_LENGTH} characters")
    return label


Label = Annotated[Code, AfterValidator(_short)]


class Tagging(Model):
    tags: tuple[Label, ...] = Field(max_length=MAX_LABELS, examples=[["billing"]])


class FieldValues(Model):
    fields: dict[Label, Line | None] = Field(
        max_length=MAX_LABELS, description="Null clears a field.", examples=[{"order": "SO-1182"}]
    )


class NewLink(Model):
    case: Line = Field(description="The other case's id or key.", examples=["CL-2"])
    relation: Relation = Field(default="related", description="What this case is to the other.")


class LinkedCase(View):
    id: UUID
    key: str
    title: str
    status: Status
    relation: Relation


@command(*CASEWORKERS)
def tag_case(tx: Transaction, reference: str, request: Tagging) -> Receipt:
    case = addressed_case(tx, reference)
    Labels.of(case).tag(request.tags, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def untag_case(tx: Transaction, reference: str, tag: str) -> Receipt:
    case = addressed_case(tx, reference)
    Labels.of(case).untag([tag], tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def set_fields(tx: Transaction, reference: str, request: FieldValues) -> Receipt:
    case = addressed_case(tx, reference)
    Labels.of(case).set_fields(request.fields, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def link_cases(tx: Transaction, reference: str, request: NewLink) -> Receipt:
    case, other = addressed_case(tx, reference), find_case(tx, request.case)
    case.require_unmerged()
    other.require_unmerged()
    Relations.of(case).link(other, request.relation, tx.by)
    tx.save(case, other)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def unlink_cases(tx: Transaction, reference: str, other_reference: str) -> Receipt:
    case, other = addressed_case(tx, reference), find_case(tx, other_reference)
    Relations.of(case).unlink(other, tx.by)
    tx.save(case, other)
    return Receipt(id=case.id)


@query(*READERS)
def list_links(ledger: Reading, reference: str, window: Window) -> Page[LinkedCase]:
    relations = Relations.of(find_case(ledger, reference)).current
    return window.of_items(
        [
            LinkedCase(id=one.id, key=one.key, title=one.title, status=one.status, relation=relations[one.id])
            for one in ledger.get_many(Case, relations)
        ]
    )
