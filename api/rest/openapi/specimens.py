"""Example values, for fields that give none of their own."""

from typing import Any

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
