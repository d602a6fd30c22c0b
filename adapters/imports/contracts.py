from adapters.contracts.extract import Proposal, propose_terms
from adapters.files.reader import pages_of
from application.intake.ports import File, UnreadableFile


def read_contract(file: File, encoding: str | None = None) -> Proposal:
    try:
        return propose_terms(pages_of(file, encoding))
    except UnreadableFile as error:
        raise UnreadableFile(str(error), file.name) from None
