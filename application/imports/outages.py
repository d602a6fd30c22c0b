from application.imports.loader import Loaded, Loader, digest
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.outages import take_outage
from application.readers.outages import OutageRow
from application.readers.rows import Numbered

_IN_DOUBT = "Some outages may be no downtime. They count, and stay open points until a person settles them."


class OutageLoader(Loader[OutageRow, OutageRow]):
    def prepare(self, ledger: Reading, numbered: Numbered[OutageRow]) -> OutageRow:
        row = numbered.value
        return (
            row.model_copy(update={"accounts": (self.account,)}) if self.account and not row.accounts else row
        )

    def load(self, tx: Transaction, prepared: OutageRow) -> Loaded:
        taken = take_outage(tx, prepared)
        warnings = (
            (*taken.warnings, _IN_DOUBT)
            if prepared.in_doubt and taken.outcome == "created"
            else taken.warnings
        )
        return Loaded(taken.outcome, warnings, identity=digest(taken.id))
