"""The terms that the API's reference shows."""

from typing import Any

EXAMPLE: dict[str, Any] = {
    "reference": "MSA-204",
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "48000", "unit": "EUR"},
    "timezone": "Europe/Madrid",
    "calendars": {
        "office": {
            "country": "ES",
            "hours": {day: [["09:00", "18:00"]] for day in ("mon", "tue", "wed", "thu", "fri")},
        }
    },
    "priorities": {"Urgent": "P1", "High": "P2"},
    "targets": [
        {"clause": "4.1", "metric": "response", "priority": "P1", "within": "2h"},
        {
            "clause": "4.1",
            "metric": "response",
            "priority": "P2",
            "within": "1 business day",
            "calendar": "office",
        },
    ],
    "credits": [
        {"clause": "7", "metric": "response", "percent_per_breach": "0.25", "cap_percent_per_year": "10"}
    ],
    "ladder": [{"after": "1h", "to": "manager"}],
}
