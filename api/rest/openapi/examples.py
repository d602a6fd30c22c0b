"""Builds a whole example from a schema: from its own examples, else by the names and types of its fields."""

from typing import Any
from uuid import NAMESPACE_URL, uuid5

_DIGEST = "9f2c41d0e7b35a68" * 4
_BY_NAMES = {
    "name account account_name": "Harbour Bakeries",
    "author": "Ines Duarte",
    "manager owner owner_name": "Dana Okafor",
    "email sender to addresses": "ines@harbour.example",
    "title subject issue complaint": "Ovens lose heat",
    "text quote snippet body": "The oven failed again last night.",
    "summary headline what": "Ticket T-1042 was answered after 30 hours, against a target of 24.",
    "reason note explanation decision_reason status_reason": "The answer came six hours late.",
    "description": "Service for May",
    "message warnings": "The ticket has no priority.",
    "error cause": "timeout",
    "key case case_key case_keys previous_key": "CL-1",
    "ticket_id": "T-1042",
    "outage_id": "OUT-7",
    "transaction_id payment_id billing_reference": "INV-2041",
    "external_id external_ids source_id": "4711",
    "reference": "MSA-77",
    "clause sla_clause": "4.1",
    "priority previous": "P2",
    "breach_type": "response_time_p2",
    "exclusion": "force_majeure",
    "unit": "USD",
    "channel": "email",
    "purchase_channel authorized_channels": "Direct",
    "status": "open",
    "tier": "gold",
    "product products": "Deck oven 9",
    "fault root_cause": "firmware",
    "tags category": "billing",
    "timezone": "Europe/Lisbon",
    "country": "PT",
    "url": "https://billing.example/hooks/caseledger",
    "media_type": "application/pdf",
    "attachments": "invoice.pdf",
    "platform": "Trustpilot",
    "type types": "case.ticket_logged",
    "hash sha256 digest": _DIGEST,
    "token": "clt_…",
    "secret": "whsec_…",
    "next": "42",
    "month": "2026-05",
    "within deadline": "24h",
    "tell_customer": "We have asked a manager to decide.",
}
BY_NAME = {name: value for names, value in _BY_NAMES.items() for name in names.split()}

BY_FORMAT = {
    "date-time": "2026-05-04T09:30:00Z",
    "date": "2026-05-04",
    "time": "09:30:00Z",
    "duration": "PT4H",
    "decimal": "5",
    "binary": "(the file)",
}

REQUESTS: dict[str, Any] = {
    "ContactRow": {"name": "Ines Duarte", "email": "ines@harbour.example"},
    "FromTemplate": {
        "kind": "holding",
        "to": "ines@harbour.example",
        "values": {"action": "testing the sensor"},
    },
    "SentResponse": {"sent_at": "2026-06-01", "channel": "letter", "note": "The letter is in the archive."},
    "OutageChange": {"ended_at": "2026-05-04T11:00:00+02:00"},
}
"""For models whose fields' examples make no request when put together."""

FILES: dict[str, Any] = {
    "text/csv": "column,another column\r\nvalue,another value\r\n",
    "text/markdown": "# Harbour Bakeries\n\n…\n",
    "text/html": "<!doctype html>…",
    "text/event-stream": 'id: 42\nevent: case.ticket_logged\ndata: {"specversion": "1.0", …}\n\n',
    "message/rfc822": "Subject: Harbour Bakeries: a decision is needed\r\n\r\n…",
    "application/yaml": {"company_domains": ["example.com"]},
}


Schema = dict[str, Any]


class Examples:
    def __init__(self, models: dict[str, Schema]) -> None:
        self._models = models

    def of_request(self, schema: Schema) -> Any:
        """The required fields, and those that have an example: what one would really send."""
        return self._of(schema, "", (), is_request=True)

    def of_response(self, schema: Schema) -> Any:
        return self._of(schema, "", (), is_request=False)

    def _of(self, schema: Schema, name: str, within: tuple[str, ...], is_request: bool) -> Any:
        # A model's example is a request, and may leave out what an answer always has.
        if schema.get("examples") and (is_request or "properties" not in schema):
            return schema["examples"][0]
        if "$ref" in schema:
            model = schema["$ref"].rpartition("/")[2]
            if is_request and model in REQUESTS:
                return REQUESTS[model]
            return (
                None if model in within else self._of(self._models[model], name, (*within, model), is_request)
            )
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            if not is_request and schema.get("default", 0) is None and name not in BY_NAME:
                return None
            return self._of(min(choices, key=_dullness), name, within, is_request)
        if "properties" in schema:
            return {
                field: self._of(value, field, within, is_request)
                for field, value in schema["properties"].items()
                if not is_request or field in schema.get("required", ()) or _has_example(value)
            }
        if "prefixItems" in schema:
            return [self._of(item, name, within, is_request) for item in schema["prefixItems"]]
        if schema.get("type") == "array":
            item = self._of(schema.get("items", {}), name, within, is_request)
            return [] if item is None or item == name else [item]
        return _plain(schema, name)


def _dullness(choice: Schema) -> int:
    return {"null": 2, "number": 1}.get(choice.get("type", ""), 0)


def _has_example(field: Schema) -> bool:
    return field.get("examples", [None])[0] is not None


def _plain(schema: Schema, name: str) -> Any:
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    match schema.get("type"):
        case "string" if schema.get("format") == "uuid":
            return str(uuid5(NAMESPACE_URL, name))
        case "string" if "format" in schema:
            return BY_FORMAT.get(schema["format"], name)
        case "string":
            return BY_NAME.get(name, name)
        case "integer" | "number":
            usual = 42 if "position" in name else schema.get("default") or max(1, schema.get("minimum", 1))
            return int(usual)
        case "boolean":
            return schema.get("default", name == "ok")
        case "null":
            return None
    return {}
