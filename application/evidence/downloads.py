from uuid import UUID

from application.cases.lookup import find_case
from application.evidence.evidence import evidence_on
from application.intake.ports import File
from application.ledger.callers import EVERYONE, READERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from domain.audit import AuditNote, EvidenceDownloaded
from domain.refusals import NotFound


@use_case(*READERS)
def download_evidence(call: Call, reference: str, evidence_id: UUID) -> File:
    with call.ledger.reading(call.caller) as ledger:
        case = find_case(ledger, reference)
        evidence = evidence_on(ledger, case, evidence_id)
        content = ledger.session.files.get(evidence.id)
    if content is None:
        raise NotFound("This file was erased.")
    # If this fails, the file is not handed out.
    _log_download(call.step, EvidenceDownloaded(case_id=case.id, evidence_id=evidence.id))
    return File(evidence.name, content)


@command(*EVERYONE)
def _log_download(tx: Transaction, download: EvidenceDownloaded) -> Receipt:
    tx.save(note := AuditNote.start(download, tx.by))
    return Receipt(id=note.id)
