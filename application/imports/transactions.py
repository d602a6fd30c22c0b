from collections import Counter
from dataclasses import dataclass

from application.accounts.directory import Directory, Match
from application.accounts.matching import surviving
from application.finance.entries import upsert_entry
from application.imports.loader import Loaded, Loader, digest
from application.imports.ports import Warn
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from application.readers.rows import Numbered, TransactionRow
from domain.finance import reference_key
from domain.moments import instant, lacks_zone
from domain.names import name_key
from domain.refusals import InvalidInput

_KEPT = "It is kept, and counts for no account until one matches or it is filed by hand."
_NO_ACCOUNTS = "There are no accounts yet. The transactions are kept, and `import accounts` will file them."
_NO_UNIT = "is missing; pass --unit, such as --unit USD, or add a currency column"
ZONE_ASSUMED = "A time had no zone, so it was read as UTC. Pass --timezone for another."


@dataclass(frozen=True)
class _Prepared:
    row: TransactionRow
    match: Match | None
    """None for the given account."""
    occurrence: int
    identity: bytes | None


class TransactionLoader(Loader[TransactionRow, _Prepared]):
    def __init__(self, call: Call, account: str | None, warn: Warn) -> None:
        super().__init__(call, account, warn)
        with call.ledger.store.reading() as session:
            self._directory = Directory(session.db)
        self._equal_rows = Counter[bytes]()
        self._by_id: dict[bytes, tuple[bytes, int]] = {}

    def prepare(self, ledger: Reading, numbered: Numbered[TransactionRow]) -> _Prepared:
        row, match = numbered.value, None
        if row.account or row.account_external_id or not self.account:
            match = self._directory.match(
                ledger, row.account, row.account_external_id, row.description, row.account_contact
            )
        payer = name_key(row.account or row.account_external_id or "")
        described = (row.description or "").casefold().split()
        content = digest(payer, row.type, row.amount.normalize(), row.unit, instant(row.date), described)
        if not row.transaction_id:
            self._equal_rows[content] += 1
            return _Prepared(row, match, self._equal_rows[content], None)
        identity = digest(reference_key(row.transaction_id), (match and match.account_id) or payer)
        first, first_row = self._by_id.setdefault(identity, (content, numbered.row))
        if first != content:
            # Taken as a correction, an invoice's second line would silently replace its first.
            fix = "give each line an id of its own, or remove the id column"
            raise InvalidInput(f"row {first_row} has this id too, with other values; {fix}", "transaction_id")
        return _Prepared(row, match, 1, identity)

    def load(self, tx: Transaction, prepared: _Prepared) -> Loaded:
        row, match = prepared.row, prepared.match
        if match is None:
            account = self.default_account(tx)
        else:
            account = surviving(tx, match.account_id) if match.account_id else None
        if not (unit := row.unit or (account.profile.unit if account else None)):
            raise InvalidInput(_NO_UNIT, "unit")
        # Such a row is known by its content alone, which must not depend on whether its account exists yet.
        by_content = match and not (row.transaction_id or row.account or row.account_external_id)
        taken = upsert_entry(
            tx,
            row.model_copy(update={"unit": unit}),
            None if by_content else account,
            None,
            prepared.occurrence,
        )
        entry, outcome = taken.entry, taken.outcome
        if account and entry.awaits_account_from(tx.by.actor):
            entry.file_under(account.id, "Its description names the account.", tx.by)
            tx.save(entry)
            outcome = "created" if outcome == "created" else "updated"
        warnings = (*taken.warnings, ZONE_ASSUMED) if lacks_zone(row.date) else taken.warnings
        if entry.status != "unfiled" or match is None:
            return Loaded(outcome, warnings, identity=prepared.identity)
        if self._directory.is_empty:
            return Loaded(outcome, (*warnings, _NO_ACCOUNTS), unmatched=True, identity=prepared.identity)
        name = f"transaction {row.transaction_id}" if row.transaction_id else "the transaction"
        problem = f"account: {name} was not filed, because {match.doubt}. {_KEPT}"
        return Loaded(outcome, warnings, unmatched=True, problem=problem)
