"""The terms of eight published SLAs, and the scenario that the sample cases give for each."""

import json

from tests.support.shared import CASES


def tiers(*bands):
    return [{"below": below, "at_least": least, "percent": percent} for below, least, percent in bands]


def uptime(percent=None, **credit):
    return {"uptime": percent and {"percent": percent}, "credits": [{"metric": "uptime", **credit}]}


def severities(plan, *times):
    return [
        {"plan": plan, "metric": "response", "priority": f"Severity {level}", "within": within}
        for level, within in enumerate(times, 1)
    ]


TERMS = {
    "basecamp.md": uptime("99.99", hours_per_day=10, outage_longer_than="5m"),
    "starlink.md": uptime(tiers=tiers(("99.9", None, 20)))
    | {"uptime": {"percent": "99.9", "shortest_outage": "1m"}},
    "fortrabbit.md": uptime(
        "99.5", pro_rata_times=1, cap_percent_per_month=100, claim_within_days=10, claim_from="month_end"
    ),
    "tidb_cloud.md": uptime(
        "99.99", tiers=tiers(("99.99", 99, 10), (99, 95, 25), (95, None, 100)), claim_within_cycles=2
    ),
    "catalyze.md": uptime("99.9", tiers=tiers((95, 90, 50), (90, None, 100))),
    "ucloud_us3.md": uptime(
        "99.95",
        tiers=tiers(("99.95", "99.9", 10), ("99.9", 98, 30), (98, None, 50)),
        cap_percent_per_month=50,
        claim_within_working_days=60,
        claim_from="month_end",
    ),
    "supergiant.md": {
        "plans": [{"name": "Gold"}, {"name": "Platinum"}],
        "plan": "Platinum",
        "targets": severities("Gold", "4h", "12h") + severities("Platinum", "1h", "4h", "12h"),
    },
    "berget.md": uptime(
        pro_rata_times=50,
        outage_longer_than="5m",
        caps=[{"period": "breach", "days": 30}, {"period": "12_months", "percent": 250, "fee": "month"}],
        claim_within_days=15,
        claim_from="outage_end",
    ),
}


def scenario_of(name):
    return json.loads((CASES / "real-contracts/expected.json").read_text())["contracts"][name]["scenario"]
