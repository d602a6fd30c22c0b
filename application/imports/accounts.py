from dataclasses import dataclass
from uuid import UUID

from application.accounts.matching import account_of, customer_in, duplicate_warning, record_row
from application.accounts.profiles import set_aside_warnings
from application.accounts.waiting import file_waiting
from application.imports.loader import Loaded, Loader, digest
from application.imports.ports import Warn
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from application.readers.rows import AccountRow, Numbered
from domain.refusals import InvalidInput
from domain.signals import Marks, Party

_NO_UNIT = "An annual value has no currency, and counts as missing. Import again with --unit."
_ONE_VALUE = (
    "kind",
    "tier",
    "annual_value",
    "unit",
    "purchase_channel",
    "nps",
    "satisfaction",
    "renewal_date",
    "manager",
    "note",
)


@dataclass(frozen=True)
class _Prepared:
    row: AccountRow
    number: int
    marks: Marks | None


class AccountLoader(Loader[AccountRow, _Prepared]):
    def __init__(self, call: Call, account: str | None, warn: Warn) -> None:
        super().__init__(call, None, warn)
        if account:
            warn("The given account was ignored: each of these records names its own.")
        self._stated: dict[UUID, dict[str, tuple[int, int]]] = {}
        """By account and field, a hash of the value and the row that gave it."""

    def prepare(self, ledger: Reading, numbered: Numbered[AccountRow]) -> _Prepared:
        row = numbered.value
        return _Prepared(row, numbered.row, self.marker.text(row.note, Party.SUPPORT) if row.note else None)

    def load(self, tx: Transaction, prepared: _Prepared) -> Loaded:
        known = account_of(tx, customer_in(prepared.row))
        row = self._agreeing(prepared, known.id) if known else prepared.row
        flags = len(known.probable_duplicates) if known else 0
        account, outcome = record_row(tx, known, row, prepared.marks)
        for name, value in _values_in(row).items():
            self._stated.setdefault(account.id, {}).setdefault(name, (value, prepared.number))
        warnings = [duplicate_warning(account)] if len(account.probable_duplicates) > flags else []
        warnings += set_aside_warnings(account, row)
        if account.profile.annual_value and not account.profile.unit:
            warnings.append(_NO_UNIT)
        return Loaded(outcome, tuple(warnings), identity=digest(row))

    def finish(self) -> None:
        if filed := file_waiting(self.call):
            self.warn(f"{filed:,} earlier transactions and messages matched these accounts, and were filed.")

    def _agreeing(self, prepared: _Prepared, account_id: UUID) -> AccountRow:
        """A CRM export has a row for each contact. Rows that disagreed would undo each other on every run."""
        row, earlier = prepared.row, self._stated.get(account_id, {})
        for name, value in _values_in(row).items():
            first, first_row = earlier.get(name, (value, 0))
            if first != value and name != "note":
                raise InvalidInput(f"row {first_row} gives {row.name!r} another value; keep one", name)
            if first != value:
                self.warn(
                    f"row {prepared.number}: its note was left out, since row {first_row} gives another"
                )
                row = row.model_copy(update={"note": None})
        return row


def _values_in(row: AccountRow) -> dict[str, int]:
    return {
        name: hash(fact.casefold() if isinstance(fact, str) else fact)
        for name in _ONE_VALUE
        if (fact := getattr(row, name)) is not None
    }
