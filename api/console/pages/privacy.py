"""Legal holds, erasure with its preview, and a person's export."""

import hashlib
from uuid import UUID

from fastapi import Response

from adapters.erasure.person_archive import person_zip
from api.console.addresses import action, page
from api.console.visits import Screen, Visit, go_to
from api.rest.bodies import download
from application.erasure import erasing, exporting, holds, requests
from application.erasure.requests import ErasureRequest, Preview
from application.ledger.use_cases import Reason
from application.naming import names_for
from domain.refusals import InvalidInput


@page("/privacy", holds.list_holds)
def holds_page(visit: Visit) -> Screen:
    listed = holds.list_holds(visit.call, visit.window)
    names = names_for(visit.call, {hold.target_id for hold in listed.items})
    return Screen("admin/holds.html", holds=listed, names=names)


@action("/privacy/holds", holds.place_hold, holds_page)
def place_hold(visit: Visit) -> Response:
    holds.place_hold(visit.call, visit.sent.parse(holds.NewHold))
    return go_to("holds_page", done="held")


@action("/privacy/holds/{hold_id:uuid}/release", holds.release_hold, holds_page)
def release_hold(visit: Visit, hold_id: UUID) -> Response:
    holds.release_hold(visit.call, hold_id, visit.sent.parse(Reason))
    return go_to("holds_page", done="recorded")


@page("/privacy/erasures", requests.list_erasures)
def erasures_page(visit: Visit) -> Screen:
    return _erasures(visit)


@action("/privacy/erasures/erase", requests.erase, erasures_page)
def erase(visit: Visit) -> Screen | Response:
    """It erases only what the preview on the page showed. If that has changed, it shows the new one."""
    sent = visit.sent
    asked = sent.parse(ErasureRequest, also=_others(visit), files=(), also_erase=())
    preview = requests.preview_erasure(visit.call, asked)
    digest = hashlib.sha256(repr((asked.person, asked.account, asked.also, preview)).encode()).hexdigest()
    if sent["digest"] != digest:
        sent.fields = {n: text for n, text in sent.fields.items() if not n.startswith(("file_", "mention_"))}
    if sent["intent"] != "erase" or sent["digest"] != digest:
        sent.fields.pop("sure", None)
        return _erasures(visit, preview, digest)
    if not sent["sure"]:
        raise InvalidInput("Preview it again, and tick that it cannot be undone.")
    chosen = {"files": sent.ticked("file"), "also_erase": sent.ticked("mention")}
    requests.erase(visit.call, sent.parse(ErasureRequest, also=asked.also, **chosen))
    return go_to("erasures_page", "receipts", done="erased")


@action("/privacy/erasures/{erasure_id:uuid}/lift", erasing.lift_erasure, erasures_page)
def lift_erasure(visit: Visit, erasure_id: UUID) -> Response:
    erasing.lift_erasure(visit.call, erasure_id, visit.sent.parse(Reason))
    return go_to("erasures_page", "receipts", done="recorded")


@page("/privacy/export", exporting.archive_person)
def export_page(visit: Visit) -> Screen:
    return Screen("admin/export.html")


@action("/privacy/export/download", exporting.archive_person, export_page)
def export_person(visit: Visit) -> Response:
    archive = exporting.archive_person(
        visit.call, visit.sent.parse(exporting.PersonQuery, also=_others(visit))
    )
    return download(person_zip(archive), "personal-data.zip", "application/zip")


def _others(visit: Visit) -> list[str]:
    return [line.strip() for line in visit.sent["also"].splitlines() if line.strip()]


def _erasures(visit: Visit, preview: Preview | None = None, digest: str = "") -> Screen:
    owners = {id for one in (preview.elsewhere if preview else ()) for id in one.accounts}
    return Screen(
        "admin/erasures.html",
        receipts=requests.list_erasures(visit.call, visit.window),
        preview=preview,
        digest=digest,
        names=names_for(visit.call, owners),
    )
