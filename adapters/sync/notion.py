"""Reads a Notion database of accounts."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from adapters.sync.notion_values import currency_of, record_of
from adapters.sync.patience import MAX_RECORDS, busy, patiently
from adapters.tables.headings import read_heading
from adapters.tables.reader import map_records
from application.imports.ports import Warn
from application.readers.ports import ReadOptions, UnreadableFile
from application.readers.rows import ColumnUse
from application.sync.ports import Snapshot, SourceRefused, SourceUnavailable

if TYPE_CHECKING:
    from notion_client import Client

API_VERSION = "2026-03-11"

_OLDEST_FIRST = [{"timestamp": "created_time", "direction": "ascending"}]
_NOT_SHARED = "Check CASELEDGER_NOTION_DATABASE, and add the integration under the database's Connections."
_ADVICE = {401: "Check CASELEDGER_NOTION_TOKEN.", 403: _NOT_SHARED, 404: _NOT_SHARED}


@dataclass(frozen=True)
class NotionDatabase:
    token: str = field(repr=False)
    database_id: str
    data_source: str | None
    """Its name or id. Needed only if the database has several."""
    base_url: str
    options: ReadOptions

    def read(self, warn: Warn) -> Snapshot:
        from notion_client import Client

        client = Client(
            auth=self.token,
            base_url=self.base_url,
            notion_version=API_VERSION,
            timeout_ms=30_000,
            retry=False,  # Its own retries leave out 529, and cut a long Retry-After short.
            logger=logging.getLogger("notion_client"),
            log_level=logging.CRITICAL,
        )
        try:
            with closing(client):
                source_id = self._source_id(_ask(client.databases.retrieve, self.database_id)["data_sources"])
                schema = _ask(client.data_sources.retrieve, source_id)["properties"]
                records, places = _records(client, source_id, schema)
        except (KeyError, TypeError, AttributeError, ValueError):
            raise SourceUnavailable("The answer is not Notion's. Check CASELEDGER_NOTION_API_URL.") from None
        columns: list[ColumnUse] = []
        try:
            accounts = list(map_records(records, "accounts", self.options, warn=warn, report=columns.append))
        except UnreadableFile as error:
            raise SourceRefused(
                f"Notion: {error}. For a sync, CASELEDGER_NOTION_MAP stands for --map."
            ) from None
        for use in columns:
            self._require_known_currency(use, schema)
        return Snapshot(accounts, places, columns)

    def _require_known_currency(self, use: ColumnUse, schema: Mapping[str, Any]) -> None:
        """Notion does not tell the currency in which it shows a formula or a rollup."""
        others = {currency_of(column) for column in schema.values()} - {None, self.options.unit}
        for name in use.fields.get("annual_value", ()):
            is_computed = schema.get(name, {}).get("type") in {"formula", "rollup"}
            is_stated = "unit" in use.fields or read_heading(name).currency
            if is_computed and others and self.options.unit and not is_stated:
                raise SourceRefused(
                    f"Notion does not say which currency {name!r} is in, and other columns are not in "
                    f"{self.options.unit}. Add the currency to its name, such as '{name} (EUR)'."
                )

    def _source_id(self, sources: list[Mapping[str, str]]) -> str:
        wanted = _plain(self.data_source or "")
        found = [s for s in sources if not wanted or wanted in (_plain(s["id"]), _plain(s["name"]))]
        if len(found) != 1:
            names = ", ".join(f"{source['name']!r} ({source['id']})" for source in sources) or "none"
            raise SourceRefused(
                f"Set CASELEDGER_NOTION_DATA_SOURCE to one of the database's sources: {names}."
            )
        return found[0]["id"]


def _records(
    client: "Client", source_id: str, schema: Mapping[str, Any]
) -> tuple[list[dict[str, object]], dict[int, str]]:
    records, places = list[dict[str, object]](), dict[int, str]()
    for page in _pages(client, source_id):
        if page["object"] == "page" and not page.get("in_trash"):
            records.append(record_of(page, schema))
            places[len(records)] = page["url"]
    return records, places


def _pages(client: "Client", source_id: str) -> Iterator[Mapping[str, Any]]:
    """A query ends at 10,000 pages. The next starts at the last creation time, so the two overlap."""
    seen: set[str] = set()
    window: dict[str, Any] = {}
    cursor: dict[str, str] = {}
    newest = None
    for _ in range(MAX_RECORDS // 10):
        answer = _ask(
            client.data_sources.query, source_id, sorts=_OLDEST_FIRST, page_size=100, **window, **cursor
        )
        for page in answer["results"]:
            newest = page["created_time"]
            if page["id"] not in seen:
                seen.add(page["id"])
                yield page
        if len(seen) > MAX_RECORDS:
            break
        if answer["has_more"]:
            cursor = {"start_cursor": answer["next_cursor"]}
        elif (answer.get("request_status") or {}).get("type") == "incomplete":
            following = {"filter": {"timestamp": "created_time", "created_time": {"on_or_after": newest}}}
            if following == window:
                raise SourceRefused("More pages were created in one minute than a Notion query can return.")
            window, cursor = following, {}
        else:
            return
    raise SourceRefused(f"The Notion database is over the limit of {MAX_RECORDS:,} pages.")


def _ask(endpoint: Callable[..., Any], id: str, **arguments: Any) -> Any:
    import httpx
    from notion_client.errors import HTTPResponseError, RequestTimeoutError

    def request() -> Any:
        try:
            return endpoint(id, **arguments)
        except HTTPResponseError as error:
            if error.status in {409, 429} or error.status >= 500:
                raise busy("Notion", error.status, error.headers.get("retry-after")) from None
            raise SourceRefused(
                f"Notion answered {error.status}. {_ADVICE.get(error.status, _NOT_SHARED)}"
            ) from None
        except (RequestTimeoutError, httpx.HTTPError):
            raise SourceUnavailable("Notion could not be reached. Try again later.") from None

    return patiently(request)


def _plain(name: str) -> str:
    return name.replace("-", "").strip().casefold()
