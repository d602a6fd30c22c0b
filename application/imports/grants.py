"""Earlier grants from a table, which is read like one of transactions."""

from pydantic import ValidationError

from application.accounts.matching import named_account
from application.compensation.earlier_grants import NewGrant, take_grant
from application.imports.loader import Loaded, Loader, digest
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.readers.rows import Numbered, TransactionRow
from domain.refusals import InvalidInput, explain


class GrantLoader(Loader[TransactionRow, TransactionRow]):
    """A grant never opens an account: filed under a misspelt name, it would restrain nobody."""

    def prepare(self, ledger: Reading, numbered: Numbered[TransactionRow]) -> TransactionRow:
        return numbered.value

    def load(self, tx: Transaction, prepared: TransactionRow) -> Loaded:
        row, named = prepared, prepared.account or prepared.account_external_id
        account = (
            named_account(tx, row.account, row.account_external_id, row.account_contact)
            if named
            else self.given_account(tx)
        )
        if account is None and (name := named or self.account):
            raise InvalidInput(f"no account is known as {name!r}; import the accounts first", "account")
        if account is None:
            raise InvalidInput("is missing; add an account column, or pass --account", "account")
        if (unit := row.unit or account.profile.unit) is None:
            raise InvalidInput("is missing; add a unit column, or pass --unit", "unit")
        try:
            grant = NewGrant(
                amount=row.amount,
                unit=unit,
                granted_at=row.date,
                reference=row.transaction_id,
                note=row.description,
            )
        except ValidationError as error:
            raise InvalidInput(explain(error)) from None
        identity = digest(account.id, row.amount.normalize(), unit, row.date, row.transaction_id)
        return Loaded(take_grant(tx, account, grant).outcome, identity=identity)
