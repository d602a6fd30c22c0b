"""Correcting a contact. It keeps its id, so its messages stay its own."""

from uuid import UUID

from pydantic import ConfigDict

from application.accounts.matching import surviving
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from application.readers.rows import ContactRow
from domain.accounts.identifiers import require_reachable


class ContactCorrection(ContactRow):
    """Only the fields that are sent change. Null clears one."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"phone": "+44 7700 900123"}]})


@command(*CASEWORKERS)
def correct_contact(
    tx: Transaction, account_id: UUID, contact_id: UUID, correction: ContactCorrection
) -> Receipt:
    require_reachable(correction.email, correction.phone)
    account = tx.about(surviving(tx, account_id))
    was_person = account.is_person
    account.correct_contact(contact_id, correction.model_dump(exclude_unset=True), tx.by)
    if was_person and not account.is_person:
        # A contact who is spelled otherwise than the account makes no organisation of it.
        account.revise({"kind": "person"}, None, tx.by, is_correction=True)
    tx.save(account)
    return Receipt(id=contact_id)
