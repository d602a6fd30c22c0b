from api.settings import Settings
from application.intake.ports import FileReader, TextReader
from application.ledger.ledger import Ledger


def wire(ledger: Ledger, _: Settings) -> None:
    ledger.ports.provide(FileReader, _file_reader)
    ledger.ports.provide(TextReader, _text_reader)


def _file_reader() -> FileReader:
    from adapters.files.reader import read_file

    return read_file


def _text_reader() -> TextReader:
    from adapters.signals.reader import SignalReader

    return SignalReader()
