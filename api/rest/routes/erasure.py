"""Erasures and legal holds."""

from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.erasure import erasing, exporting, holds, requests, shared_records
from application.erasure.exporting import PersonExport, PersonQuery
from application.erasure.holds import HoldView, NewHold
from application.erasure.requests import ErasureRequest, ErasureView, Preview
from application.erasure.shared_records import SharedRecord
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Erasure")


@routes.write("/erasures/preview", requests.preview_erasure)
def preview_erasure(call: Calling, request: ErasureRequest) -> Preview:
    """What an erasure would take, and whether it would be refused. Nothing is changed."""
    return requests.preview_erasure(call, request)


@routes.write("/erasures", requests.erase, response_model=ErasureView | Preview)
def erase(call: Calling, request: ErasureRequest, dry_run: bool = False) -> ErasureView | Preview:
    """Erases a person or an account for good, and gives the receipt. With `dry_run`, only the preview."""
    return requests.preview_erasure(call, request) if dry_run else requests.erase(call, request)


@routes.read("/erasures", requests.list_erasures)
def list_erasures(call: Calling, window: Paging) -> Page[ErasureView]:
    """The receipts, which name nobody."""
    return requests.list_erasures(call, window)


@routes.read("/erasures/{erasure_id}", requests.get_erasure)
def read_erasure(call: Calling, erasure_id: UUID) -> ErasureView:
    """One receipt, which says whether the erasure is still pending."""
    return requests.get_erasure(call, erasure_id)


@routes.write("/erasures/{erasure_id}/lift", erasing.lift_erasure)
def lift_erasure(call: Calling, erasure_id: UUID, request: Reason) -> Receipt:
    """For a subject who comes back: new data about them is stored again."""
    return erasing.lift_erasure(call, erasure_id, request)


@routes.write("/people/export", exporting.export_person)
def export_person(call: Calling, request: PersonQuery) -> PersonExport:
    """What is held about a person. It is a POST so that no address stands in a URL. The export is logged."""
    return exporting.export_person(call, request)


@routes.read("/shared-records", shared_records.list_shared_records)
def list_shared_records(call: Calling, window: Paging) -> Page[SharedRecord]:
    """Messages and files that are filed under several accounts. Move or remove those that are misfiled."""
    return shared_records.list_shared_records(call, window)


@routes.write("/holds", holds.place_hold, creates=True)
def place_hold(call: Calling, request: NewHold) -> Receipt:
    """While it stands, nothing of the case or the account can be erased."""
    return holds.place_hold(call, request)


@routes.read("/holds", holds.list_holds)
def list_holds(call: Calling, window: Paging) -> Page[HoldView]:
    """Standing and released legal holds."""
    return holds.list_holds(call, window)


@routes.write("/holds/{hold_id}/release", holds.release_hold)
def release_hold(call: Calling, hold_id: UUID, request: Reason) -> Receipt:
    """Erasure and the retention period apply again."""
    return holds.release_hold(call, hold_id, request)
