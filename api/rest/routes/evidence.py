"""A case's files and messages."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query, Response, UploadFile

from api.rest.bodies import download
from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.evidence import evidence
from application.evidence.evidence import EvidenceView, Transcript, Uploaded
from application.ledger.use_cases import Reason, Receipt, Upserted
from application.messages import messages
from application.messages.messages import MessageCorrection, MessageView, NewMessage
from application.readers.ports import Encoding, File, ReadOptions
from domain.model import storable
from domain.moments import ZoneName
from projections.paging import Page

routes = Routes("Evidence", prefix="/v1/cases/{case_id}/evidence")


@routes.write("", evidence.upload_evidence, creates=True, upload=True)
def upload_evidence(
    call: Calling,
    case_id: CaseId,
    file: UploadFile,
    timezone: Annotated[ZoneName | None, Query(description="For times that have no zone.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Query(description="For dates like 03/04/2026.")
    ] = None,
    encoding: Annotated[Encoding | None, Query(description="For text that is not Unicode.")] = None,
) -> Uploaded:
    """Stores a file of up to 100 MiB, and reads it into the case. The worker reads photos and calls.

    Terms in a file are only proposed, and legal guidance in one rules on nothing.
    """
    uploaded = File(storable(file.filename or ""), file.file.read())
    return evidence.upload_evidence(
        call, case_id, uploaded, ReadOptions(timezone=timezone, date_order=date_order, encoding=encoding)
    )


@routes.read("", evidence.list_evidence, past=True)
def list_evidence(call: Calling, case_id: CaseId, window: Paging) -> Page[EvidenceView]:
    """The case's files, without their content."""
    return evidence.list_evidence(call, case_id, window)


@routes.read("/{evidence_id}", evidence.get_evidence, past=True)
def read_evidence(call: Calling, case_id: CaseId, evidence_id: UUID) -> EvidenceView:
    """A file's details, and what was read from it."""
    return evidence.get_evidence(call, case_id, evidence_id)


@routes.read(
    "/{evidence_id}/content",
    evidence.download_evidence,
    also=("application/octet-stream",),
    response_class=Response,
)
def download_evidence(call: Calling, case_id: CaseId, evidence_id: UUID) -> Response:
    """The file as it was uploaded."""
    file = evidence.download_evidence(call, case_id, evidence_id)
    return download(file.content, file.name.rpartition("/")[2])


@routes.write("/{evidence_id}/transcript", evidence.correct_transcript, method="PUT")
def correct_transcript(call: Calling, case_id: CaseId, evidence_id: UUID, body: Transcript) -> Receipt:
    """Replaces the text that was read, or supplies it for a file that was not."""
    return evidence.correct_transcript(call, case_id, evidence_id, body)


@routes.write("/{evidence_id}/read", evidence.read_again)
def read_evidence_again(call: Calling, case_id: CaseId, evidence_id: UUID) -> Receipt:
    """Queues the file for the worker, as after installing an extra. A corrected transcript is kept."""
    return evidence.read_again(call, case_id, evidence_id)


@routes.write("/{evidence_id}/remove", evidence.remove_evidence)
def remove_evidence(call: Calling, case_id: CaseId, evidence_id: UUID, body: Reason) -> Receipt:
    """Takes the file off the case. Tickets and messages that were read from it are retracted one by one."""
    return evidence.remove_evidence(call, case_id, evidence_id, body)


message_routes = Routes("Messages", prefix="/v1/cases/{case_id}/messages")


@message_routes.write("", messages.post_message, creates=True)
def post_message(call: Calling, case_id: CaseId, body: NewMessage) -> Upserted:
    """Records what someone said, and reads it for signals. It sends nothing, and rules on nothing."""
    return messages.post_message(call, case_id, body)


@message_routes.read("", messages.list_messages, past=True)
def list_messages(call: Calling, case_id: CaseId, window: Paging) -> Page[MessageView]:
    """The case's messages, from every party and channel."""
    return messages.list_messages(call, case_id, window)


@message_routes.read("/{message_id}", messages.get_message, past=True)
def read_message(call: Calling, case_id: CaseId, message_id: UUID) -> MessageView:
    """One message, with its text."""
    return messages.get_message(call, case_id, message_id)


@message_routes.write("/{message_id}", messages.correct_message, method="PATCH")
def correct_message(call: Calling, case_id: CaseId, message_id: UUID, body: MessageCorrection) -> Receipt:
    """Records a correction of the text or the party."""
    return messages.correct_message(call, case_id, message_id, body)


@message_routes.write("/{message_id}/retract", messages.retract_message)
def retract_message(call: Calling, case_id: CaseId, message_id: UUID, body: Reason) -> Receipt:
    """Takes the message off the case. The ledger keeps that it was there."""
    return messages.retract_message(call, case_id, message_id, body)
