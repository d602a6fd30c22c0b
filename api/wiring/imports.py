from api.settings import Settings
from application.imports.ports import ContractReader, ExportReader
from application.ledger.ledger import Ledger


def wire(ledger: Ledger, _: Settings) -> None:
    ledger.ports.provide(ExportReader, _export_reader)
    ledger.ports.provide(ContractReader, _contract_reader)


def _export_reader() -> ExportReader:
    from adapters.imports.exports import read_export

    return read_export


def _contract_reader() -> ContractReader:
    from adapters.imports.contracts import read_contract

    return read_contract
