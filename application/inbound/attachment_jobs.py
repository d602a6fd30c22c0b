"""Fetches and reads the files that came with a message."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from application.evidence.storing import accounts_of, digest_of, store_file
from application.evidence.taking import take_file
from application.inbound.ports import FETCH_FILES, READ_ATTACHMENT, ChatFiles, FileUnavailable
from application.intake.ports import File, FileContents, FileReader, ReadOptions
from application.intake.rows import MessageRow
from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.evidence import Evidence
from domain.messages import Message
from domain.model import ERASED, MAX_TEXT
from domain.routing.passage import FileAttached, FileMissed, Passage

_NOT_TAKEN = "Nothing that it states was taken as a fact, because anyone can attach a file."


@handles(FETCH_FILES)
def fetch_files(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        message = ledger.get(Message, UUID(job.key))
    for number, remote in Passage.of(message).unfetched.items():
        if remote.reference == ERASED:
            continue
        try:
            content = call.ledger.ports[ChatFiles].fetch(message.received.event.channel or "", remote)
        except FileUnavailable as error:
            _miss(call, message.id, FileMissed(number=number, cause=str(error)))
        else:
            file = File(remote.name, content)
            _attach(call, message.id, number, file, digest_of(file))


@handles(READ_ATTACHMENT)
def read_attachment(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        evidence = ledger.get(Evidence, UUID(job.key))
        content = ledger.session.files.get(evidence.id)
    if content is not None and evidence.reading is None:
        read_as_hearsay(call, evidence, content)


def came_by_channel(evidence: Evidence) -> bool:
    """Nobody of ours chose to add it."""
    stored = evidence.stored
    return stored.actor.role is Role.SYSTEM and (bool(stored.event.attached_to) or _is_whole_mail(evidence))


def read_as_hearsay(call: Call, evidence: Evidence, content: bytes) -> None:
    """A mail itself is not read again: its messages stand, with the parties that its headers proved."""
    if not _is_whole_mail(evidence):
        file = File(evidence.name, content)
        contents = _as_hearsay(call.ledger.ports[FileReader](file, ReadOptions()))
        take_file(call, None, file, contents, stored=evidence.id)


def store_attachment(
    tx: Transaction, file: File, sha256: str, carrier_id: UUID, messages: Sequence[Message]
) -> Evidence:
    evidence = store_file(tx, file, sha256, _media_type(file.name), accounts_of(*messages), carrier_id)
    if not (evidence.reading or evidence.unread):
        tx.enqueue(READ_ATTACHMENT, evidence.id)
    return evidence


def _is_whole_mail(evidence: Evidence) -> bool:
    return evidence.stored.actor.channel == Channel.EMAIL and evidence.stored.event.attached_to is None


def _media_type(name: str) -> str:
    """Only types that a browser cannot run, since the name is the sender's."""
    suffix = name.rpartition(".")[2].casefold()
    known = {"jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "pdf": "application/pdf"}
    known |= {"mp3": "audio/mpeg", "ogg": "audio/ogg", "wav": "audio/wav", "txt": "text/plain"}
    return known.get(suffix, "application/octet-stream")


def _as_hearsay(contents: FileContents) -> FileContents:
    """An attached chat export, mail or YAML file could otherwise speak as engineering, or rule as legal."""
    if not (contents.rows or contents.terms or contents.guidance or contents.attachments):
        return contents
    said = "\n\n".join(row.value.text for row in contents.rows if isinstance(row.value, MessageRow))
    return replace(
        contents,
        pages=contents.pages or ((said[:MAX_TEXT],) if said else ()),
        rows=(),
        rejected=(),
        terms=None,
        guidance=(),
        attachments=(),
        warnings=(_NOT_TAKEN,),
    )


@command(Role.SYSTEM)
def _attach(tx: Transaction, message_id: UUID, number: int, file: File, sha256: str) -> Receipt:
    message = tx.get(Message, message_id)
    if (remote := Passage.of(message).unfetched.get(number)) and remote.reference != ERASED:
        evidence = store_attachment(tx, file, sha256, message.id, [message])
        message.record(FileAttached(evidence_id=evidence.id, number=number), tx.by)
        tx.save(message)
    return Receipt(id=message_id)


@command(Role.SYSTEM)
def _miss(tx: Transaction, message_id: UUID, missed: FileMissed) -> Receipt:
    message = tx.get(Message, message_id)
    if missed.number in Passage.of(message).unfetched:
        message.record(missed, tx.by)
        tx.save(message)
    return Receipt(id=message_id)
