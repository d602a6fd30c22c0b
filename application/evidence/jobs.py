"""Reads stored files. One that came by a channel is hearsay, and states no fact."""

from dataclasses import replace
from uuid import UUID

from application.evidence.evidence import is_corrected
from application.evidence.storing import READ_EVIDENCE
from application.evidence.taking import take_file
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.use_cases import Call
from application.readers.ports import File, FileContents, FileReader, ReadOptions
from application.readers.rows import MessageRow
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.evidence import Evidence
from domain.links import LinkKind
from domain.model import MAX_TEXT

_NOT_TAKEN = "Nothing that it states was taken as a fact, because anyone can attach a file."


@handles(READ_EVIDENCE)
def read_evidence(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        evidence = ledger.get(Evidence, UUID(job.key))
        content = ledger.session.files.get(evidence.id)
    if content is None or is_corrected(evidence):
        return
    if came_by_channel(evidence):
        read_as_hearsay(call, evidence, content)
        return
    file = File(evidence.name, content)
    contents = call.ledger.ports[FileReader](file, ReadOptions())
    case_ids: list[UUID | None] = [*evidence.links.to(LinkKind.CASE)]
    for case_id in case_ids or [None]:
        take_file(call, case_id, file, contents, evidence.stored.event.attached_to, stored=evidence.id)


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


def _is_whole_mail(evidence: Evidence) -> bool:
    return evidence.stored.actor.channel == Channel.EMAIL and evidence.stored.event.attached_to is None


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
        columns=(),
        terms=None,
        guidance=(),
        attachments=(),
        warnings=(_NOT_TAKEN,),
    )
