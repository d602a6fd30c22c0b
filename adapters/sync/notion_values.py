"""A Notion page's properties, as the cells of a table."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from adapters.tables.grid import Marked
from domain.moments import parse_zone

_PLAIN = (None, "number", "number_with_commas")
_CURRENCIES = {
    "argentine_peso": "ARS",
    "australian_dollar": "AUD",
    "baht": "THB",
    "canadian_dollar": "CAD",
    "chilean_peso": "CLP",
    "colombian_peso": "COP",
    "danish_krone": "DKK",
    "dirham": "AED",
    "dollar": "USD",
    "euro": "EUR",
    "forint": "HUF",
    "franc": "CHF",
    "hong_kong_dollar": "HKD",
    "koruna": "CZK",
    "krona": "SEK",
    "leu": "RON",
    "lira": "TRY",
    "mexican_peso": "MXN",
    "new_taiwan_dollar": "TWD",
    "new_zealand_dollar": "NZD",
    "nigerian_naira": "NGN",
    "norwegian_krone": "NOK",
    "pakistani_rupee": "PKR",
    "peruvian_sol": "PEN",
    "philippine_peso": "PHP",
    "pound": "GBP",
    "rand": "ZAR",
    "real": "BRL",
    "ringgit": "MYR",
    "riyal": "SAR",
    "ruble": "RUB",
    "rupee": "INR",
    "rupiah": "IDR",
    "shekel": "ILS",
    "singapore_dollar": "SGD",
    "uruguayan_peso": "UYU",
    "vietnamese_dong": "VND",
    "won": "KRW",
    "yen": "JPY",
    "yuan": "CNY",
    "zloty": "PLN",
}


def currency_of(column: Mapping[str, Any]) -> str | None:
    """A format that we do not know is a currency too: one in which no amount can be read."""
    shown_as = column.get("number", {}).get("format")
    if shown_as in (*_PLAIN, "percent"):
        return None
    return _CURRENCIES.get(shown_as, f"in {shown_as}, an unknown currency")


def record_of(page: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, object]:
    """Keyed by property name. A number takes the currency or percent sign that its column shows."""
    record: dict[str, object] = {}
    for name, value in page["properties"].items():
        cell = record[name] = _cell(value)
        column = schema.get(name, {})
        if isinstance(cell, Decimal) and (currency := currency_of(column)):
            record[name] = Marked(cell, currency)
        elif isinstance(cell, Decimal) and column.get("number", {}).get("format") == "percent":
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
