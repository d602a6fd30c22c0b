"""A sync exists only once its settings do. Faulty settings stop the program at its start."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Literal

from api.column_map import parse_mapping
from api.setting_values import parse_token, parse_web_url, parsed
from api.settings import PREFIX, Settings
from application.intake.ports import ReadOptions
from application.ledger.ledger import Ledger
from application.sync.ports import NotionLink, SheetsLink
from domain.moments import parse_zone
from domain.money import parse_unit
from domain.refusals import InvalidInput

_NOTION_ID = re.compile(r"([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})/?(?:[?#]|$)", re.IGNORECASE)
_SPREADSHEET_ID = re.compile(r"(?:https://\S+/d/)?([\w-]{10,200})(?:[/?#]\S*)?", re.ASCII)
_LONGEST_INTERVAL_SECONDS = 31 * 86_400


def wire(ledger: Ledger, settings: Settings) -> None:
    if _is_on(settings, "NOTION_TOKEN", "NOTION_DATABASE"):
        notion = _notion(settings)
        ledger.ports.provide(NotionLink, lambda: notion)
    if _is_on(settings, "SHEETS_CREDENTIALS", "SHEETS_SPREADSHEET"):
        sheets = _sheets(settings)
        ledger.ports.provide(SheetsLink, lambda: sheets)


def _notion(settings: Settings) -> NotionLink:
    from adapters.sync.notion import NotionDatabase

    database = NotionDatabase(
        parsed(settings, "NOTION_TOKEN", parse_token),
        parsed(settings, "NOTION_DATABASE", _database_id),
        settings.get("NOTION_DATA_SOURCE"),
        parsed(settings, "NOTION_API_URL", lambda url: parse_web_url(url or "https://api.notion.com")).rstrip(
            "/"
        ),
        _read_options(settings, "NOTION"),
    )
    return NotionLink(database, _interval(settings, "NOTION"))


def _sheets(settings: Settings) -> SheetsLink:
    from adapters.sync.sheets import GOOGLE_URL, GoogleSheet

    gid = re.search(r"[?#&]gid=([0-9]{1,18})", settings.get("SHEETS_SPREADSHEET") or "")
    sheet = GoogleSheet(
        Path(settings.get("SHEETS_CREDENTIALS") or "").expanduser(),
        parsed(settings, "SHEETS_SPREADSHEET", _spreadsheet_id),
        settings.get("SHEETS_TAB") or (int(gid[1]) if gid else None),
        parsed(settings, "SHEETS_API_URL", lambda url: parse_web_url(url or GOOGLE_URL)).rstrip("/"),
        _read_options(settings, "SHEETS"),
    )
    if str(sheet.key_file).startswith("{"):
        raise InvalidInput("is the path of the key file, not its content", f"{PREFIX}SHEETS_CREDENTIALS")
    return SheetsLink(sheet, _interval(settings, "SHEETS"), settings.get("SHEETS_ACCOUNT"))


def _is_on(settings: Settings, *names: str) -> bool:
    given = [name for name in names if settings.get(name)]
    for name in names if given else ():
        if name not in given:
            raise InvalidInput(f"is needed with {PREFIX}{given[0]}", PREFIX + name)
    return bool(given)


def _interval(settings: Settings, service: str) -> timedelta | None:
    seconds = settings.number(f"{service}_SYNC_SECONDS", 300)
    return timedelta(seconds=min(max(seconds, 1), _LONGEST_INTERVAL_SECONDS)) if seconds else None


def _read_options(settings: Settings, service: str) -> ReadOptions:
    return ReadOptions(
        parsed(settings, f"{service}_UNIT", lambda text: parse_unit(text) if text else None),
        parsed(settings, f"{service}_TIMEZONE", lambda text: parse_zone(text).key if text else None),
        parsed(settings, f"{service}_DATE_ORDER", _date_order),
        parsed(settings, f"{service}_MAP", _columns),
    )


def _columns(text: str) -> dict[str, str]:
    """A heading may hold a comma, so only one before the next `field=` divides."""
    return dict(map(parse_mapping, re.split(r"[,;\n](?= ?\w+ ?=)", text))) if text else {}


def _date_order(text: str) -> Literal["dmy", "mdy"] | None:
    orders: dict[str, Literal["dmy", "mdy"] | None] = {"": None, "dmy": "dmy", "mdy": "mdy"}
    if text.lower() not in orders:
        raise ValueError("use dmy or mdy")
    return orders[text.lower()]


def _database_id(text: str) -> str:
    if not (found := _NOTION_ID.search(text)):
        raise ValueError("must be the database's link, or the 32-digit id in it")
    return found[1]


def _spreadsheet_id(text: str) -> str:
    if not (found := _SPREADSHEET_ID.fullmatch(text)):
        raise ValueError("must be the spreadsheet's link, or the id after /d/ in it")
    return found[1]
