"""Imports and syncs."""

from typing import Annotated, Literal, cast

from fastapi import Depends, Query, Request, UploadFile
from pydantic import AfterValidator, Field, ValidationError

from adapters.contracts.extract import Proposal
from api.parsing import parse_mapping
from api.rest.bodies import uploaded
from api.rest.parameters import Calling
from api.rest.routing import Routes
from application.imports import importing, preview
from application.imports.importing import Import, ImportResult
from application.imports.ports import ImportKind
from application.imports.preview import FilePreview
from application.readers.ports import Encoding, ReadOptions
from application.sync import syncing
from application.sync.ports import SourceName
from application.sync.syncing import SyncRequest, SyncView
from domain.model import Line, Model, storable
from domain.moments import ZoneName
from domain.money import Unit
from domain.refusals import InvalidInput, explain
from projections.paging import Page

routes = Routes("Imports")

Mapping = Annotated[str, AfterValidator(lambda text: "=".join(parse_mapping(text)))]


class ReadFlags(Model):
    unit: Unit | None = Field(default=None, description="For amounts that name none.")
    timezone: ZoneName | None = Field(default=None, description="For times that have no zone.")
    date_order: Literal["dmy", "mdy"] | None = Field(default=None, description="For dates like 03/04/2026.")
    encoding: Encoding | None = Field(default=None, description="For text that is not Unicode.")
    map: list[Mapping] = Field(default=[], max_length=100, description="FIELD=COLUMN. May be repeated.")

    @property
    def options(self) -> ReadOptions:
        columns = dict(map(parse_mapping, self.map))
        return ReadOptions(self.unit, self.timezone, self.date_order, columns, encoding=self.encoding)


class ImportFlags(ReadFlags):
    account: Line | None = Field(default=None, description="Id or name, for records that name no account.")
    dry_run: bool = Field(default=False, description="Store nothing, and add `rows` to the answer.")


async def _import_flags(request: Request, in_query: Annotated[ImportFlags, Query()]) -> ImportFlags:
    """Flags may be form fields too. Ignoring a `dry_run` there would store the file."""
    form = await request.form()
    in_form = {name: form.getlist(name) if name == "map" else form[name] for name in form if name != "file"}
    try:
        return ImportFlags.model_validate(in_query.model_dump() | in_form)
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None


@routes.write("/imports/{kind}", importing.import_file, upload=True)
def import_file(
    call: Calling, kind: ImportKind, file: UploadFile, flags: Annotated[ImportFlags, Depends(_import_flags)]
) -> ImportResult:
    """Loads a file of up to 100 MiB, and notifies nobody. The flags may also be sent as form fields.

    Good rows load, and bad ones are listed in `rejected`. Sending the file again changes nothing.
    """
    request = Import(kind=kind, account=flags.account, dry_run=flags.dry_run)
    return importing.import_file(call, request, file.file, storable(file.filename or "file"), flags.options)


@routes.write("/files/read", preview.preview_file, upload=True)
def read_file(call: Calling, file: UploadFile, flags: Annotated[ReadFlags, Query()]) -> FilePreview:
    """Shows the messages and signals in a file, and stores nothing."""
    return preview.preview_file(call, uploaded(file), flags.options)


@routes.write("/contracts/extract", preview.extract_terms, upload=True)
def extract_terms(
    call: Calling,
    file: UploadFile,
    encoding: Annotated[Encoding | None, Query(description="For text that is not Unicode.")] = None,
) -> Proposal:
    """Proposes a contract's terms, each with its page and quotation, and stores nothing."""
    return cast(Proposal, preview.extract_terms(call, uploaded(file), encoding))


sync_routes = Routes("Sync")


@sync_routes.read("/sync", syncing.list_syncs)
def list_syncs(call: Calling) -> Page[SyncView]:
    """Each source, its schedule, and how its last run went."""
    return syncing.list_syncs(call)


@sync_routes.write("/sync/{source}", syncing.sync)
def sync_now(call: Calling, source: SourceName, body: SyncRequest | None = None) -> ImportResult:
    """Imports what was edited in Notion (accounts) or the Google Sheet (tickets) since the last sync."""
    return syncing.sync(call, source, body or SyncRequest())
