from dataclasses import dataclass

from application.accounts.matching import record_account
from application.imports.loader import Loaded, Loader, digest
from application.imports.ports import Warn
from application.imports.waiting import file_waiting
from application.intake.rows import AccountRow, Numbered
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from domain.names import name_key
from domain.refusals import InvalidInput
from domain.signals import Marks, Party

_NO_UNIT = "An annual value has no currency, and counts as missing. Import again with --unit."
_ONE_VALUE = (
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
    marks: Marks | None


class AccountLoader(Loader[AccountRow, _Prepared]):
    def __init__(self, call: Call, account: str | None, warn: Warn) -> None:
        super().__init__(call, None, warn)
        if account:
            warn("The given account was ignored: each of these records names its own.")
        self._stated: dict[bytes, dict[str, tuple[int, int]]] = {}
        """By account and field, a hash of the value and the row that gave it."""

    def prepare(self, ledger: Reading, numbered: Numbered[AccountRow]) -> _Prepared:
        row = _with_distinct_aliases(self._agreeing(numbered))
        return _Prepared(row, self.marker.text(row.note, Party.SUPPORT) if row.note else None)

    def load(self, tx: Transaction, prepared: _Prepared) -> Loaded:
        account, outcome = record_account(tx, prepared.row, prepared.marks)
        doubt = f"{account.name!r} may be a duplicate of an account with a similar name. Merge them if so."
        is_doubtful = outcome == "created" and account.probable_duplicates
        warnings = [doubt] if is_doubtful else []
        if account.profile.annual_value and not account.profile.unit:
            warnings.append(_NO_UNIT)
        return Loaded(outcome, tuple(warnings), identity=digest(prepared.row))

    def finish(self) -> None:
        if filed := file_waiting(self.call):
            self.warn(f"{filed:,} earlier transactions and messages matched these accounts, and were filed.")

    def _agreeing(self, numbered: Numbered[AccountRow]) -> AccountRow:
        """A CRM export has a row for each contact. Rows that disagreed would undo each other on every run."""
        row = numbered.value
        earlier = self._stated.setdefault(
            digest((row.external_id or "").casefold() or name_key(row.name)), {}
        )
        stated = {
            name: hash(fact.casefold() if isinstance(fact, str) else fact)
            for name in _ONE_VALUE
            if (fact := getattr(row, name)) is not None
        }
        for name, value in stated.items():
            first, first_row = earlier.get(name, (value, 0))
            if first != value and name != "note":
                raise InvalidInput(f"row {first_row} gives {row.name!r} another value; keep one", name)
            if first != value:
                self.warn(f"row {numbered.row}: its note was left out, since row {first_row} gives another")
                row = row.model_copy(update={"note": None})
        for name, value in stated.items():
            earlier.setdefault(name, (value, numbered.row))
        return row


def _with_distinct_aliases(row: AccountRow) -> AccountRow:
    """An alias that matches the name adds nothing, and a second import would tidy it away as a change."""
    spellings = {name_key(alias): alias for alias in row.aliases}
    spellings.pop(name_key(row.name), None)
    return row.model_copy(update={"aliases": tuple(spellings.values())})
