"""A contract that is filed under its account, with no complaint."""

from dataclasses import replace
from uuid import UUID

from pydantic import Field

from application.accounts.contracts import ContractReceipt
from application.accounts.matching import find_account, surviving
from application.evidence.evidence import EvidenceView, evidence_view, hand_out
from application.evidence.stated_files import take_terms
from application.evidence.storing import digest_of, store_file
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, command, query, use_case
from application.readers.ports import File, FileContents, FileKind, FileReader, ReadOptions, UnreadableFile
from domain.accounts.contracts import ContractRecorded, Contracts
from domain.evidence import Evidence, EvidenceRead, Page
from domain.finance import account_link
from domain.refusals import InvalidInput, NotFound
from domain.sla.terms import Terms
from projections.owners import owners_of

_NO_TERMS = "no service levels or credits were found in it. If it has some, a manager enters them by hand"


class UploadedContract(ContractReceipt):
    account_id: UUID
    unread: int = Field(description="How many of its clauses did not become a term, and are still open.")


@use_case(*CASEWORKERS, area="terms")
def upload_contract(
    call: Call, account: UUID | str | None, file: File, options: ReadOptions
) -> UploadedContract:
    """Keeps the file, and proposes its terms. With no account, it is that of the customer whom it names."""
    contents = call.ledger.ports[FileReader](file, replace(options, media=False, is_contract=True))
    if contents.unread or contents.terms is None or not _promises(contents.terms.terms):
        raise UnreadableFile(contents.unread or _NO_TERMS, file.name)
    if not (reference := account or contents.terms.account):
        raise InvalidInput("names no customer; say whose it is with --account", file.name)
    return _take_contract(call, str(reference), file, digest_of(file), contents)


def _promises(terms: Terms) -> bool:
    return bool(terms.targets or terms.uptime or terms.plans or terms.remedies or terms.unread)


@command(*CASEWORKERS, area="terms")
def _take_contract(
    tx: Transaction, reference: str, file: File, sha256: str, contents: FileContents
) -> UploadedContract:
    assert contents.terms is not None
    account = tx.about(find_account(tx, reference))
    evidence = store_file(tx, file, sha256, contents.media_type, [account_link(account.id)])
    if evidence.is_erased:
        raise UnreadableFile("it was erased, and is not stored again", file.name)
    if evidence.reading is None:
        pages = tuple(Page(text=text) for text in contents.pages)
        evidence.read(EvidenceRead(kind=contents.kind, reader=contents.reader, pages=pages), tx.by)
        tx.save(evidence)
    id = take_terms(tx, account, contents.terms, evidence.id, contents.kind is FileKind.CONTRACT)
    if id is None:
        raise UnreadableFile("its terms were rejected or withdrawn before. A manager enters them", file.name)
    contract = Contracts.of(account).get(id)
    return UploadedContract(
        id=id, confirmed=contract.confirmed, account_id=account.id, unread=len(contract.terms.unread)
    )


@query(*READERS)
def read_document(ledger: Reading, account_id: UUID, evidence_id: UUID) -> EvidenceView:
    return evidence_view(_document(ledger, account_id, evidence_id))


@use_case(*READERS)
def download_document(call: Call, account_id: UUID, evidence_id: UUID) -> File:
    with call.ledger.reading(call.caller) as ledger:
        evidence = _document(ledger, account_id, evidence_id)
    return hand_out(call, evidence, None)


def _document(ledger: Reading, account_id: UUID, evidence_id: UUID) -> Evidence:
    """A file that terms of the account were read from, for as long as it is the account's."""
    account, evidence = surviving(ledger, account_id), ledger.get(Evidence, evidence_id)
    sources = {
        entry.event.source.evidence_id for entry in account.entries(ContractRecorded) if entry.event.source
    }
    if evidence.id not in sources or account.id not in owners_of(ledger, evidence):
        raise NotFound("That file is no contract of this account.")
    return evidence
