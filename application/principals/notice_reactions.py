from typing import Any

from application.ledger.transaction import Transaction, reacts_to
from application.principals.notice_jobs import ANNOUNCE_ACCESS
from domain.events import Entry
from domain.principals import Access, AccessRequested, IdentitiesChanged, Principal, TokenIssued


@reacts_to(TokenIssued, IdentitiesChanged, AccessRequested)
def tell_person_and_auditors(tx: Transaction, entry: Entry[Any]) -> None:
    principal = tx.get(Principal, entry.originator_id)
    if not tx.quiet and (isinstance(entry.event, AccessRequested) or entry in Access.of(principal).notices):
        tx.enqueue(ANNOUNCE_ACCESS, entry.position, {"principal": str(principal.id)})
