from application.imports.loader import Loaded, Loader, digest
from application.imports.ports import Warn
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from application.outages import name_of, take_outage, twins_of
from application.readers.outages import OutageRow
from application.readers.rows import Numbered

_IN_DOUBT = "Some outages may be no downtime. They count, and stay open points until a person settles them."


class OutageLoader(Loader[OutageRow, OutageRow]):
    def __init__(self, call: Call, account: str | None, warn: Warn) -> None:
        super().__init__(call, account, warn)
        self._listed: set[str] = set()

    def prepare(self, ledger: Reading, numbered: Numbered[OutageRow]) -> OutageRow:
        row = numbered.value
        self._listed.add(name_of(row))
        return (
            row.model_copy(update={"accounts": (self.account,)}) if self.account and not row.accounts else row
        )

    def load(self, tx: Transaction, prepared: OutageRow) -> Loaded:
        # With no id, a row whose component was corrected looks like a second outage.
        if not (prepared.outage_id or prepared.excluded) and twins_of(tx, prepared) - self._listed:
            prepared = prepared.model_copy(update={"in_doubt": True})
        taken = take_outage(tx, prepared)
        warnings = (
            (*taken.warnings, _IN_DOUBT)
            if prepared.in_doubt and taken.outcome == "created"
            else taken.warnings
        )
        return Loaded(taken.outcome, warnings, identity=digest(taken.id))
