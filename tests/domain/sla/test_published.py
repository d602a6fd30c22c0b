"""Eight published SLAs, entered as a manager would, give the credit that their words do."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from domain.sla.facts import Outage
from tests.domain.sla.given import assessed, at, case, contract, ticket
from tests.support.shared import CASES, needs_shared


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


@needs_shared
@pytest.mark.parametrize("name", TERMS)
def test_scenario_gives_its_credit_with_no_typed_amount(name):
    scenario = json.loads((CASES / "real-contracts/expected.json").read_text())["contracts"][name]["scenario"]
    fee = {"annual_value": None, "monthly_fee": {"amount": scenario["monthly_fee"], "unit": scenario["unit"]}}
    version = contract(**fee | {"targets": []} | TERMS[name])
    version.terms.check()
    outages = [
        Outage(
            outage_id=f"INC-{number}",
            started_at=one["started_at"],
            ended_at=at(one["started_at"]) + timedelta(minutes=one["minutes"]),
            error_rate=one.get("error_rate"),
        )
        for number, one in enumerate(scenario.get("outages", ()))
    ]
    result = assessed(case(*(ticket(**one) for one in scenario.get("tickets", ())), outages=outages), version)
    assert sum(total.amount for total in result.totals) == Decimal(scenario["credit"])
    assert [clock.ticket_id for clock in result.clocks if clock.breached] == scenario.get("missed", [])
    assert result.open_points == ()
