"""Reads a Notion database of accounts."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from adapters.sync.patience import MAX_RECORDS, busy, patiently
from adapters.tables.reader import map_records
from application.imports.ports import Warn
from application.readers.ports import ReadOptions, UnreadableFile
from application.sync.ports import Snapshot, SourceRefused, SourceUnavailable

if TYPE_CHECKING:
    from notion_client import Client

from datetime import datetime
from decimal import Decimal

from adapters.tables.grid import Marked
from domain.moments import parse_zone

API_VERSION = "2026-03-11"

_OLDEST_FIRST = [{"timestamp": "created_time", "direction": "ascending"}]
_NOT_SHARED = "Check CASELEDGER_NOTION_DATABASE, and add the integration under the database's Connections."
_ADVICE = {401: "Check CASELEDGER_NOTION_TOKEN.", 403: _NOT_SHARED, 404: _NOT_SHARED}

_CURRENCIES = {
    "dollar": "USD",
    "australian_dollar": "AUD",
    "canadian_dollar": "CAD",
    "singapore_dollar": "SGD",
    "hong_kong_dollar": "HKD",
    "new_zealand_dollar": "NZD",
    "new_taiwan_dollar": "TWD",
    "euro": "EUR",
    "pound": "GBP",
    "yen": "JPY",
    "yuan": "CNY",
    "won": "KRW",
    "rupee": "INR",
    "real": "BRL",
    "franc": "CHF",
    "mexican_peso": "MXN",
}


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
                records, places = self._records(client)
        except (KeyError, TypeError, AttributeError, ValueError):
            raise SourceUnavailable("The answer is not Notion's. Check CASELEDGER_NOTION_API_URL.") from None
        try:
            return Snapshot(list(map_records(records, "accounts", self.options, warn=warn)), places)
        except UnreadableFile as error:
            raise SourceRefused(
                f"Notion: {error}. For a sync, CASELEDGER_NOTION_MAP stands for --map."
            ) from None

    def _records(self, client: "Client") -> tuple[list[dict[str, object]], dict[int, str]]:
        source_id = self._source_id(_ask(client.databases.retrieve, self.database_id)["data_sources"])
        schema = _ask(client.data_sources.retrieve, source_id)["properties"]
        records, places = list[dict[str, object]](), dict[int, str]()
        for page in _pages(client, source_id):
            if page["object"] == "page" and not page.get("in_trash"):
                records.append(record_of(page, schema))
                places[len(records)] = page["url"]
        return records, places

    def _source_id(self, sources: list[Mapping[str, str]]) -> str:
        wanted = _plain(self.data_source or "")
        found = [s for s in sources if not wanted or wanted in (_plain(s["id"]), _plain(s["name"]))]
        if len(found) != 1:
            names = ", ".join(f"{source['name']!r} ({source['id']})" for source in sources) or "none"
            raise SourceRefused(
                f"Set CASELEDGER_NOTION_DATA_SOURCE to one of the database's sources: {names}."
            )
        return found[0]["id"]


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


def record_of(page: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, object]:
    """Keyed by property name. A number takes the currency or percent sign that its column shows."""
    record: dict[str, object] = {}
    for name, value in page["properties"].items():
        cell = record[name] = _cell(value)
        shown_as = schema.get(name, {}).get("number", {}).get("format")
        if isinstance(cell, Decimal) and shown_as in _CURRENCIES:
            record[name] = Marked(cell, _CURRENCIES[shown_as])
        elif isinstance(cell, Decimal) and shown_as == "percent":
            record[name] = Marked(cell * 100, "%")
    return record


def _cell(value: Mapping[str, Any]) -> object:
    kind = value["type"]
    if (content := value.get(kind)) is None:
        return None
    match kind:
        case "title" | "rich_text":
            return "".join(segment["plain_text"] for segment in content)
        case "number":
            return Decimal(str(content))
        case "select" | "status":
            return content["name"]
        case "multi_select" | "people":
            return [item["name"] for item in content if item.get("name")] or None
        case "date":
            return _start(content)
        case "unique_id":
            return "-".join(
                str(part) for part in (content.get("prefix"), content["number"]) if part is not None
            )
        case "formula" | "rollup":
            return _cell(content)
        case "array":
            cells = [cell for item in content if (cell := _cell(item)) is not None]
            return cells[0] if len(cells) == 1 else cells or None
        case "email" | "phone_number" | "url" | "string" | "checkbox" | "boolean" | "created_time":
            return content
    # Relations and files hold only ids and links, and who edited a page last is no fact about a customer.
    return None


def _start(span: Mapping[str, Any]) -> object:
    if "T" in span["start"] and span.get("time_zone"):
        moment = datetime.fromisoformat(span["start"])
        return moment.replace(tzinfo=moment.tzinfo or parse_zone(span["time_zone"]))
    return span["start"]
