"""Replay, verification, bundles and the access log."""

from collections.abc import Iterator
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, Annotated, Literal
from uuid import UUID

from fastapi import Form, Query, Response, UploadFile
from fastapi.responses import HTMLResponse, StreamingResponse

from api.parsing import parse_known_at
from api.rest.bodies import download
from api.rest.parameters import AsOf, Calling, CaseId, Paging
from api.rest.routing import Routes
from application.audit import access_log, bundles, replay, verification
from application.audit.bundles import Bundler
from application.audit.ports import Checkpoint, SigningKey, Verification
from application.audit.replay import Changes, Replay
from application.audit.verification import Comparison, RotatedKey
from application.ledger.use_cases import Call
from domain.refusals import InvalidInput
from projections.paging import Page

routes = Routes("Audit")

ZIP = "application/zip"


@routes.read(
    "/cases/{case_id}/replay", replay.replay_case, past=True, also=("text/html",), response_model=Replay
)
def replay_case(
    call: Calling,
    case_id: CaseId,
    as_of: AsOf = None,
    form: Annotated[Literal["json", "html"], Query(alias="format")] = "json",
) -> Replay | Response:
    """The case under the contract and policy then in force, with the trail of each payment and reply."""
    shown = replay.replay_case(call, case_id, as_of)
    return HTMLResponse(call.ledger.ports[Bundler].case_report(shown)) if form == "html" else shown


@routes.read("/cases/{case_id}/changes", replay.changes_since, past=True)
def read_case_changes(
    call: Calling,
    case_id: CaseId,
    since: Annotated[str, Query(max_length=50, description="A position or a recorded time.", examples=["1"])],
    as_of: AsOf = None,
) -> Changes:
    """What changed between `since` and `known_at`."""
    return replay.changes_since(call, case_id, _point(since), as_of)


@routes.read("/cases/{case_id}/bundle", bundles.export_bundle, also=(ZIP,), response_class=Response)
def export_case_bundle(call: Calling, case_id: CaseId) -> Response:
    """The case with all that it depends on, which verifies and replays by itself. The export is logged."""
    return _bundle(call, case_id, "case-bundle.zip")


@routes.read("/audit/bundle", bundles.export_bundle, also=(ZIP,), response_class=Response)
def export_ledger_bundle(call: Calling) -> Response:
    """The whole ledger, without token hashes and secrets. The export is logged."""
    return _bundle(call, None, "ledger-bundle.zip")


@routes.write("/audit/bundle/verify", bundles.verify_bundle, upload=True)
def verify_bundle(
    call: Calling,
    file: UploadFile,
    checkpoint: Annotated[str | None, Form(description="One that was kept elsewhere.")] = None,
    key: Annotated[str | None, Form(max_length=200, description="The public key to trust.")] = None,
) -> Verification:
    """Checks a bundle. An outsider should rather run `audit verify --bundle` on their own machine."""
    against = Comparison(
        checkpoints=(checkpoint,) if checkpoint else (), keys=(key,) if key and key.strip() else ()
    )
    return bundles.verify_bundle(call, file.file, against)


@routes.write("/audit/verify", verification.verify_ledger)
def verify_ledger(call: Calling, against: Comparison | None = None) -> Verification:
    """Reads the whole ledger, and changes nothing. A flaw is an answer with `ok` false, not an error."""
    return verification.verify_ledger(call, against or Comparison())


@routes.read(
    "/audit/checkpoint", verification.sign_checkpoint, also=("text/plain",), response_model=Checkpoint
)
def sign_checkpoint(
    call: Calling, form: Annotated[Literal["json", "text"], Query(alias="format")] = "json"
) -> Checkpoint | Response:
    """The ledger's head, signed now. Keep it outside the database."""
    checkpoint = verification.sign_checkpoint(call)
    return (
        download(checkpoint.note.encode(), "checkpoint.txt", "text/plain") if form == "text" else checkpoint
    )


@routes.read("/audit/keys", verification.list_keys)
def list_signing_keys(call: Calling) -> Page[SigningKey]:
    """The public keys that have signed for this ledger."""
    return verification.list_keys(call)


@routes.write("/audit/keys/rotate", verification.rotate_key)
def rotate_signing_key(call: Calling) -> RotatedKey:
    """Replaces this node's signing key. Earlier checkpoints stay valid."""
    return verification.rotate_key(call)


@routes.read("/audit/log", access_log.read_access_log)
def read_access_log(
    call: Calling,
    window: Paging,
    case: Annotated[str | None, Query(max_length=500, description="A case's id or key.")] = None,
    principal_id: UUID | None = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> access_log.AccessLog:
    """Refused attempts to cross a red line, evidence downloads, exports and key rotations."""
    return access_log.read_access_log(call, window, case, principal_id, order == "newest")


def _point(text: str) -> int | datetime:
    try:
        return parse_known_at(text)
    except ValueError as error:
        raise InvalidInput(str(error), "since") from None


def _bundle(call: Call, reference: str | None, name: str) -> Response:
    file = TemporaryFile()  # noqa: SIM115 (`_chunks` closes it, once it is sent)
    try:
        bundles.export_bundle(call, file, reference)
    except BaseException:
        file.close()
        raise
    headers = {**download(b"", name, ZIP).headers, "content-length": str(file.seek(0, 2))}
    return StreamingResponse(_chunks(file), headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 20):
            yield chunk
