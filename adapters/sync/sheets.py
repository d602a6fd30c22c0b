"""Reads a Google Sheet of tickets, as a service account that can only read."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adapters.sync.patience import MAX_RECORDS, busy, patiently
from adapters.tables.reader import map_records
from application.imports.ports import Warn
from application.readers.ports import ReadOptions, UnreadableFile
from application.readers.rows import ColumnUse
from application.sync.ports import Snapshot, SourceRefused, SourceUnavailable

if TYPE_CHECKING:
    from gspread.http_client import HTTPClient
    from requests import Session

import re
from datetime import datetime, timedelta
from decimal import Decimal

GOOGLE_URL = "https://sheets.googleapis.com"

_SCOPE = "https://www.googleapis.com/auth/spreadsheets.readonly"
_TIMEOUT = 60
_UNREACHABLE = "Google could not be reached. Try again later."

_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a sheet's times have no zone)
_DATES = range(25_569, 110_000)  # 1970 to 2201
_BARE_NUMBER = re.compile(r"[-+]?[\d.,'’\s]+(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class GoogleSheet:
    key_file: Path
    spreadsheet_id: str
    tab: str | int | None
    """Its title or its `gid`. Needed only if the spreadsheet has several."""
    base_url: str
    options: ReadOptions

    def read(self, warn: Warn) -> Snapshot:
        from gspread.http_client import HTTPClient

        with _session(self.base_url) as session:
            credentials = self._sign_in(session)
            client = HTTPClient(credentials, session)
            client.set_timeout(_TIMEOUT)
            try:
                rows = self._rows(client, partial(_ask, credentials.service_account_email))
            except (KeyError, TypeError, AttributeError, ValueError):
                raise SourceUnavailable(
                    "The answer is not Google's. Check CASELEDGER_SHEETS_API_URL."
                ) from None
        columns: list[ColumnUse] = []
        try:
            records = list(map_records(rows, "tickets", self.options, warn=warn, report=columns.append))
        except UnreadableFile as error:
            raise SourceRefused(
                f"The sheet: {error}. For a sync, CASELEDGER_SHEETS_MAP stands for --map."
            ) from None
        return Snapshot(records, columns=columns)

    def _sign_in(self, session: "Session") -> Any:
        """One token outlasts a sync, so the session needs none of `AuthorizedSession`'s background calls."""
        from google.auth.exceptions import RefreshError, TransportError
        from google.auth.transport.requests import Request
        from google.oauth2.service_account import Credentials

        try:
            key = json.loads(self.key_file.read_bytes())
            credentials = Credentials.from_service_account_info(key, scopes=[_SCOPE])  # type: ignore[no-untyped-call]
        except OSError as error:
            raise SourceRefused(
                f"CASELEDGER_SHEETS_CREDENTIALS: {self.key_file}: {error.strerror}."
            ) from None
        except (ValueError, TypeError, AttributeError):
            raise SourceRefused(
                "CASELEDGER_SHEETS_CREDENTIALS is not a service account's JSON key."
            ) from None
        try:
            credentials.refresh(partial(Request(session), timeout=_TIMEOUT))
        except (RefreshError, TransportError) as error:
            if isinstance(error, TransportError) or error.retryable:
                raise SourceUnavailable(_UNREACHABLE) from None
            raise SourceRefused(
                "Google refused the key in CASELEDGER_SHEETS_CREDENTIALS. Make a new one."
            ) from None
        credentials.apply(session.headers)
        return credentials

    def _rows(self, client: "HTTPClient", ask: Callable[..., Any]) -> list[list[object]]:
        from gspread.utils import absolute_range_name

        tabs = [
            sheet["properties"] for sheet in ask(client.fetch_sheet_metadata, self.spreadsheet_id)["sheets"]
        ]
        cells = absolute_range_name(self._title(tabs))

        def values(rendering: str) -> list[list[Any]]:
            options = {"valueRenderOption": rendering, "dateTimeRenderOption": "SERIAL_NUMBER"}
            rows: list[list[Any]] = ask(client.values_get, self.spreadsheet_id, cells, options).get(
                "values", []
            )
            if len(rows) > MAX_RECORDS:
                raise SourceRefused(f"The sheet is over the limit of {MAX_RECORDS:,} rows.")
            return rows

        stored = values("UNFORMATTED_VALUE")
        for _ in range(3):
            shown, before, stored = values("FORMATTED_VALUE"), stored, values("UNFORMATTED_VALUE")
            # Otherwise someone was typing, and the two renderings may be of different rows.
            if stored == before:
                pairs = zip_longest(stored, shown, fillvalue=list[Any]())
                return [[cell_of(*cell) for cell in zip_longest(*row, fillvalue="")] for row in pairs]
        raise SourceUnavailable("The sheet kept changing while it was read. Try again.")

    def _title(self, tabs: list[Mapping[str, Any]]) -> str:
        if self.tab is None:
            found = [tab for tab in tabs if not tab.get("hidden") and tab.get("sheetType", "GRID") == "GRID"]
        elif isinstance(self.tab, int):
            found = [tab for tab in tabs if tab.get("sheetId", 0) == self.tab]
        else:
            found = [tab for tab in tabs if tab["title"].strip().casefold() == self.tab.casefold()]
        if len(found) != 1:
            titles = ", ".join(repr(tab["title"]) for tab in tabs)
            raise SourceRefused(f"Set CASELEDGER_SHEETS_TAB to the tab that holds the tickets: {titles}.")
        return str(found[0]["title"])


def _session(base_url: str) -> "Session":
    from requests import Session

    class Rebased(Session):
        """gspread has no setting for the service's address."""

        def request(self, method: Any, url: Any, *args: Any, **kwargs: Any) -> Any:
            if url.startswith(f"{GOOGLE_URL}/"):
                url = base_url + url.removeprefix(GOOGLE_URL)
            return super().request(method, url, *args, **kwargs)

    return Rebased()


def _ask(service_account: str, method: Callable[..., Any], *arguments: Any) -> Any:
    from gspread.exceptions import APIError
    from requests import JSONDecodeError, RequestException

    def request() -> Any:
        try:
            return method(*arguments)
        except APIError as error:
            status = error.response.status_code
            if status in {408, 429} or status >= 500:
                raise busy("Google", status, error.response.headers.get("retry-after")) from None
            raise SourceRefused(
                f"Google answered {status}. Check CASELEDGER_SHEETS_SPREADSHEET, enable the Sheets API, "
                f"and share the sheet with {service_account}."
            ) from None
        except JSONDecodeError:
            raise
        except RequestException:
            raise SourceUnavailable(_UNREACHABLE) from None

    return patiently(request)


def cell_of(stored: object, shown: str) -> object:
    """A date or number comes from what is stored, so that neither locale nor rounding can change it."""
    if isinstance(stored, bool) or not isinstance(stored, int | float):
        return stored
    if int(stored) in _DATES and _shows_date(
        moment := _EPOCH + timedelta(seconds=round(stored * 86_400)), stored, shown
    ):
        return moment if stored % 1 or ":" in shown else moment.date()
    if _BARE_NUMBER.fullmatch(shown) and not re.match(r"0\d", shown):
        return Decimal(format(stored, ".15g") if isinstance(stored, float) else stored)
    # Such as 00123, TK-7 or 26:30:00, whose format is part of the meaning.
    return shown


def _shows_date(moment: datetime, stored: float, shown: str) -> bool:
    groups = re.findall(r"\d+", shown)
    if "".join(groups).lstrip("0").startswith(str(int(stored))):
        return False
    numbers = set(map(int, groups))
    has_month = moment.month in numbers or any(letter.isalpha() for letter in shown)
    return moment.day in numbers and has_month
