"""A case is addressed by its id or its key."""

from datetime import datetime
from uuid import UUID

from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from domain.cases.case import Case, CaseOpened
from domain.refusals import NotFound
from projections.dossier import Dossier
from projections.indexes.cases import case_with_key


def as_id(reference: str) -> UUID | None:
    try:
        return UUID(reference)
    except ValueError:
        return None


def match_case(ledger: Reading, reference: str) -> Case | None:
    id = as_id(reference) or ledger.remembered(CaseOpened.event_type, case_with_key, reference)
    return ledger.find(Case, id) if id else None


def find_case(ledger: Reading, reference: str) -> Case:
    if case := match_case(ledger, reference):
        return case
    raise NotFound(f"No case has the id or key {reference!r} at position {ledger.position}.")


def addressed_case(tx: Transaction, reference: str) -> Case:
    """The case that a command is about, checked against `If-Match`."""
    return tx.about(find_case(tx, reference))


def dossier_of(ledger: Reading, reference: str, as_of: datetime | None = None) -> Dossier:
    return Dossier(ledger, find_case(ledger, reference), as_of)
