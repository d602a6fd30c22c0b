"""Eight published SLAs, entered as a manager would, give the credit that their words do."""

from datetime import timedelta
from decimal import Decimal

import pytest

from domain.sla.facts import Outage
from tests.domain.sla.given import assessed, at, case, contract, ticket
from tests.support.published import TERMS, scenario_of
from tests.support.shared import needs_shared


@needs_shared
@pytest.mark.parametrize("name", TERMS)
def test_scenario_gives_its_credit_with_no_typed_amount(name):
    scenario = scenario_of(name)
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
