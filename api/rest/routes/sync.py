from api.rest.parameters import Calling
from api.rest.routing import Routes
from application.imports.results import ImportResult
from application.sync import syncing
from application.sync.ports import SourceName
from application.sync.syncing import SyncRequest, SyncView
from projections.paging import Page

routes = Routes("Sync")


@routes.read("/sync", syncing.list_syncs)
def list_syncs(call: Calling) -> Page[SyncView]:
    """Each source, its schedule, and how its last run went."""
    return syncing.list_syncs(call)


@routes.write("/sync/{source}", syncing.sync)
def sync_now(call: Calling, source: SourceName, body: SyncRequest | None = None) -> ImportResult:
    """Imports what was edited in Notion (accounts) or the Google Sheet (tickets) since the last sync."""
    return syncing.sync(call, source, body or SyncRequest())
