"""A Notion page's properties, as the cells of a record."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from adapters.tables.grid import Marked
from domain.moments import parse_zone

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
