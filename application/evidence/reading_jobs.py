from uuid import UUID

from application.evidence.evidence import is_corrected
from application.evidence.storing import READ_EVIDENCE
from application.evidence.taking import take_file
from application.inbound.attachment_jobs import came_by_channel, read_as_hearsay
from application.intake.ports import File, FileReader, ReadOptions
from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.use_cases import Call
from domain.evidence import Evidence
from domain.links import LinkKind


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
