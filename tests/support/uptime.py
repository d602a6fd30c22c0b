"""An account that was promised uptime, and outages of the service."""

# April has 43,200 minutes, so 44 fall under 99.9% and 433 under 99%.
UPTIME_TERMS = {
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "12000", "unit": "USD"},
    "uptime": {"clause": "3", "percent": "99.9"},
    "credits": [
        {
            "clause": "4",
            "metric": "uptime",
            "tiers": [{"below": "99.9", "at_least": "99", "percent": "10"}, {"below": "99", "percent": "25"}],
        }
    ],
}


def outage(id="INC-1", day=6, hours=2, **facts):
    start = f"2026-04-{day:02}T08:00:00Z"
    return {
        "outage_id": id,
        "started_at": start,
        "ended_at": start.replace("T08", f"T{8 + hours:02}"),
    } | facts
