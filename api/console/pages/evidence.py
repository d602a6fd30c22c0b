"""Uploading a case's files, and showing them."""

from uuid import UUID

from fastapi import Response

from api.console import media
from api.console.addresses import action, page
from api.console.pages.cases import case_page
from api.console.pages.casework import back_to_case
from api.console.uploads import read_options
from api.console.visits import Visit
from api.rest.bodies import download
from application.evidence import evidence
from application.evidence.evidence import download_evidence
from domain.refusals import InvalidInput

_FILE = "/cases/{case}/files/{file_id:uuid}"


@action("/cases/{case}/files", evidence.upload_evidence, case_page, upload=True)
def upload_file(visit: Visit, case: str) -> Response:
    if visit.sent.file is None:
        raise InvalidInput("choose one to upload", "file")
    uploaded = evidence.upload_evidence(visit.call, case, visit.sent.file, read_options(visit.sent))
    return back_to_case(case, "uploaded" if uploaded.outcome == "created" else "known", "files")


@page(_FILE, download_evidence)
def download_file(visit: Visit, case: str, file_id: UUID) -> Response:
    file = download_evidence(visit.call, case, file_id)
    return download(file.content, file.name.rpartition("/")[2])


@page(f"{_FILE}/media", download_evidence)
def show_file(visit: Visit, case: str, file_id: UUID) -> Response:
    file = download_evidence(visit.call, case, file_id)
    return media.shown(file.content, visit.request.headers.get("range", ""))


@action(f"{_FILE}/transcript", evidence.correct_transcript, case_page)
def correct_transcript(visit: Visit, case: str, file_id: UUID) -> Response:
    evidence.correct_transcript(visit.call, case, file_id, visit.sent.parse(evidence.Transcript))
    return back_to_case(case, anchor="files")
