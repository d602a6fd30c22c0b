"""Takes in a revenue or expense entry, from whichever file or route."""

import json
from dataclasses import dataclass
from datetime import UTC
from hashlib import sha256
from typing import Any

from application.accounts.matching import surviving
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome
from application.readers.rows import TransactionRow
from domain.accounts.account import Account
from domain.events import Source
from domain.finance import FinanceEntry, TransactionRecorded, account_link
from domain.model import ERASED
from domain.moments import instant, placed
from domain.names import name_key, stored_key
from domain.refusals import InvalidInput
from projections.indexes.finance import transactions_with

MAX_TRANSACTION_ID = 200


@dataclass(frozen=True)
class TakenEntry:
    entry: FinanceEntry
    outcome: Outcome
    warnings: tuple[str, ...] = ()
    """Why the report, or a part of it, was set aside."""


def record_transaction(
    tx: Transaction,
    row: TransactionRow,
    account: Account | None,
    source: Source | None = None,
    occurrence: int = 1,
) -> Outcome:
    """`occurrence` tells apart the equal rows of one file that have no transaction id: 1, 2 and so on."""
    return upsert_entry(tx, row, account, source, occurrence).outcome


def upsert_entry(
    tx: Transaction,
    row: TransactionRow,
    account: Account | None,
    source: Source | None = None,
    occurrence: int = 1,
    *,
    from_file: bool = True,
) -> TakenEntry:
    """An entry is known by its transaction id, else by its content. A retracted one stays retracted."""
    facts = _facts(row, account)
    fingerprint = None if row.transaction_id else _fingerprint(facts, row, occurrence)
    candidates = tx.get_many(FinanceEntry, transactions_with(tx.db, row.transaction_id or fingerprint or ""))
    entry = _same_entry(tx, candidates, row, account)
    if entry is None:
        links = (account_link(account.id),) if account else ()
        recorded = TransactionRecorded(**facts, links=links, fingerprint=fingerprint, source=source)
        entry = FinanceEntry.start(recorded, tx.by, recorded.date)
        tx.save(entry)
        return TakenEntry(entry, "created")
    before, cause = entry.version, None
    if entry.retracted:
        cause = "the entry was retracted"
    elif row.transaction_id:
        spellings = {"transaction_id", "account_name"}
        stated = {name: fact for name, fact in facts.items() if name not in spellings}
        cause = entry.report(stated, source, tx.by, from_file)
    if account and entry.awaits_account_from(tx.by.actor):
        entry.file_under(account.id, "Its account is now known.", tx.by)
    tx.save(entry)
    name = f"transaction {row.transaction_id}" if row.transaction_id else "a transaction"
    warning = f"This report of {name} was set aside, because {cause}. A manager can put the books right."
    return TakenEntry(
        entry, "updated" if entry.version > before else "unchanged", (warning,) if cause else ()
    )


def _facts(row: TransactionRow, account: Account | None) -> dict[str, Any]:
    """A fact that the row leaves out keeps its value."""
    unit = row.unit or (account.profile.unit if account else None)
    if unit is None:
        raise InvalidInput("is missing, and the account has none; give one such as USD", "unit")
    if len(row.transaction_id or "") > MAX_TRANSACTION_ID:
        raise InvalidInput(f"has more than {MAX_TRANSACTION_ID} characters", "transaction_id")
    given = {name: fact for name, fact in row if fact is not None and not name.startswith("account")}
    named = row.account or row.account_external_id
    return given | {"unit": unit, "date": placed(row.date, UTC), "account_name": named}


def _fingerprint(facts: dict[str, Any], row: TransactionRow, occurrence: int) -> str:
    payer = stored_key(facts["account_name"] or "")
    amount, description = str(row.amount.normalize()), (row.description or "").casefold().split()
    content = [payer, row.type, amount, facts["unit"], instant(row.date).isoformat(), description, occurrence]
    return sha256(json.dumps(content).encode()).hexdigest()


def _same_entry(
    tx: Transaction, candidates: list[FinanceEntry], row: TransactionRow, account: Account | None
) -> FinanceEntry | None:
    """Two accounts' books may use one id, so the payer must match too, unless one side names none."""
    payer = name_key(row.account or row.account_external_id or "")
    for entry in candidates:
        if account and entry.account_id and surviving(tx, entry.account_id).id == account.id:
            return entry
    for entry in candidates:
        if entry.booking.account_name == ERASED and _same_figures(entry, row):
            return entry
        written = name_key(entry.booking.account_name or "")
        # A person may have filed it elsewhere since, and a second import must not double it.
        first = [link.id for link in entry.recorded.event.links]
        if written == payer and (account is None or first in ([], [account.id])):
            return entry
        if (account is None and not payer) or (entry.account_id is None and not written):
            return entry
    return None


def _same_figures(entry: FinanceEntry, row: TransactionRow) -> bool:
    first = entry.recorded.event
    return (first.type, first.amount, instant(first.date)) == (row.type, row.amount, instant(row.date))
