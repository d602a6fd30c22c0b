"""Uploading, reading, correcting and removing a case's files."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from pydantic import Field

from application.cases.lookup import addressed_case, dossier_of, find_case
from application.evidence.storing import READ_EVIDENCE, digest_of, store_file, stored_as
from application.evidence.taking import take_file
from application.ledger.callers import CASEWORKERS, EVERYONE, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Reason, Receipt, Upserted, View, command, query, use_case
from application.readers.marking import Marker
from application.readers.ports import File, FileReader, ReadOptions
from domain.audit import AuditNote, EvidenceDownloaded
from domain.cases.case import Case
from domain.evidence import Evidence, EvidenceRead, Page
from domain.links import LinkKind
from domain.model import ERASED, Model, Prose
from domain.refusals import InvalidInput, NotFound
from projections import paging

BY_A_PERSON = "person"
_WAS_ERASED = "This file was erased, and is not stored again."

_COLUMNS = "Which of a table's columns gave each field, and which gave none."


class Transcript(Model):
    text: Prose = Field(examples=["Label: sold by Brightline Wholesale"])


class EvidenceView(View):
    id: UUID
    name: str
    size: int
    media_type: str
    sha256: str
    kind: str | None
    reader: str | None = Field(description="Its name and version, or `person` for a corrected transcript.")
    unread: str | None = Field(description="Why nothing was read, and what to do about it.")
    pages: list[str]
    rows: int
    rejections: tuple[str, ...]
    warnings: tuple[str, ...]
    columns: tuple[str, ...] = Field(description=_COLUMNS)
    attached_to: UUID | None
    recorded_at: datetime
    position: int
    version: int


class Uploaded(Upserted):
    unread: str | None = Field(default=None, description="Why nothing was read. The file is kept.")
    rejections: tuple[str, ...] = Field(default=(), description="The rows left out, each with its cause.")
    warnings: tuple[str, ...] = ()
    columns: tuple[str, ...] = Field(default=(), description=_COLUMNS)


@use_case(*CASEWORKERS)
def upload_evidence(call: Call, reference: str, file: File, options: ReadOptions) -> Uploaded:
    """Stores the file first, so that nothing which happens while reading it can lose it."""
    if not file.content:
        raise InvalidInput("is empty", "file")
    sha256 = digest_of(file)
    with call.ledger.reading(call.caller) as ledger:
        case = find_case(ledger, reference)
        known = stored_as(ledger, sha256, case.filing)
    is_taken = known is not None and known.reading is not None and case.id in known.links
    contents = None if is_taken else call.ledger.ports[FileReader](file, replace(options, media=False))
    stored = _store(call, reference, file, sha256, contents.media_type if contents else "")
    taken = take_file(call.step, case.id, file, contents) if contents else stored
    with call.ledger.reading(call.caller) as ledger:
        view = evidence_view(ledger.get(Evidence, stored.id))
        # The last event of this upload, which is the same again for a retry.
        position = max(stored.position, ledger.get(Evidence, stored.id).history[-1].position)
        version = ledger.get(Case, case.id).version
    return Uploaded(
        **view.model_dump(include={"id", "unread", "rejections", "warnings", "columns"}),
        outcome=stored.outcome,
        erased=stored.erased or taken.erased or (_WAS_ERASED if view.sha256 == ERASED else None),
        position=position,
        version=version,
    )


@command(*CASEWORKERS)
def _store(tx: Transaction, reference: str, file: File, sha256: str, media_type: str) -> Upserted:
    case = addressed_case(tx, reference)
    evidence = store_file(tx, file, sha256, media_type, case.filing)
    return Upserted(
        id=evidence.id, outcome="created" if tx.saved or case.id not in evidence.links else "unchanged"
    )


@use_case(*CASEWORKERS)
def correct_transcript(call: Call, reference: str, evidence_id: UUID, transcript: Transcript) -> Receipt:
    page = Page(text=transcript.text, marks=Marker(call.ledger).text(transcript.text, None))
    return _correct_transcript(call, reference, evidence_id, page)


@command(*CASEWORKERS)
def _correct_transcript(tx: Transaction, reference: str, evidence_id: UUID, page: Page) -> Receipt:
    evidence = tx.about(evidence_on(tx, find_case(tx, reference), evidence_id))
    kind = evidence_view(evidence).kind or "unknown"
    evidence.read(EvidenceRead(kind=kind, reader=BY_A_PERSON, pages=(page,)), tx.by)
    tx.save(evidence)
    return Receipt(id=evidence.id)


@command(*CASEWORKERS)
def read_again(tx: Transaction, reference: str, evidence_id: UUID) -> Receipt:
    evidence = tx.about(evidence_on(tx, find_case(tx, reference), evidence_id))
    tx.enqueue(READ_EVIDENCE, evidence.id)
    return Receipt(id=evidence.id)


@command(*CASEWORKERS)
def remove_evidence(tx: Transaction, reference: str, evidence_id: UUID, request: Reason) -> Receipt:
    case = find_case(tx, reference)
    evidence = tx.about(evidence_on(tx, case, evidence_id))
    others = (one for one in tx.get_many(Case, evidence.links.to(LinkKind.CASE)) if one.id != case.id)
    # A file that another customer has too leaves this account with its last case there.
    is_last = all(one.account_id != case.account_id for one in others)
    leaves = is_last and len(evidence.links.to(LinkKind.ACCOUNT)) > 1
    evidence.unlink(*case.filing[: None if leaves else 1], reason=request.reason, by=tx.by)
    tx.save(evidence)
    return Receipt(id=evidence.id)


@query(*READERS)
def list_evidence(ledger: Reading, reference: str, window: paging.Window) -> paging.Page[EvidenceView]:
    return window.of_items([evidence_view(file) for file in dossier_of(ledger, reference).evidence])


@query(*READERS)
def get_evidence(ledger: Reading, reference: str, evidence_id: UUID) -> EvidenceView:
    return evidence_view(evidence_on(ledger, find_case(ledger, reference), evidence_id))


def evidence_on(ledger: Reading, case: Case, evidence_id: UUID) -> Evidence:
    evidence = ledger.get(Evidence, evidence_id)
    if case.id not in evidence.links:
        raise NotFound("That file is not on this case.")
    return evidence


def is_corrected(evidence: Evidence) -> bool:
    return evidence.reading is not None and evidence.reading.event.reader == BY_A_PERSON


def evidence_view(evidence: Evidence) -> EvidenceView:
    stored, read = evidence.stored, evidence.reading.event if evidence.reading else None
    unread = evidence.unread.event if evidence.unread else None
    return EvidenceView(
        **stored.event.model_dump(exclude={"links"}),
        id=evidence.id,
        kind=read.kind if read else unread.kind if unread else None,
        reader=read.reader if read else None,
        unread=None if read else unread.reason if unread else "it has not been read yet",
        pages=[page.text for page in read.pages] if read else [],
        rows=read.rows if read else 0,
        rejections=read.rejections if read else (),
        warnings=read.warnings if read else (),
        columns=read.columns if read else (),
        recorded_at=stored.recorded_at,
        position=stored.position,
        version=evidence.version,
    )


@use_case(*READERS)
def download_evidence(call: Call, reference: str, evidence_id: UUID) -> File:
    with call.ledger.reading(call.caller) as ledger:
        case = find_case(ledger, reference)
        evidence = evidence_on(ledger, case, evidence_id)
    return hand_out(call, evidence, case.id)


def hand_out(call: Call, evidence: Evidence, case_id: UUID | None) -> File:
    with call.ledger.reading(call.caller) as ledger:
        content = ledger.session.files.get(evidence.id)
    if content is None:
        raise NotFound("This file was erased.")
    # If this fails, the file is not handed out.
    _log_download(call.step, EvidenceDownloaded(case_id=case_id, evidence_id=evidence.id))
    return File(evidence.name, content)


@command(*EVERYONE)
def _log_download(tx: Transaction, download: EvidenceDownloaded) -> Receipt:
    tx.save(note := AuditNote.start(download, tx.by))
    return Receipt(id=note.id)
