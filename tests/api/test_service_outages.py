"""An outage of the service is recorded once, and a case that holds it reads the service's facts."""

import pytest

from tests.support.fixtures import sqlite_only
from tests.support.uptime import UPTIME_TERMS, outage

WHY = {"reason": "Checked against the monitor."}


@pytest.fixture
def case(api):
    return api.case(api.account(terms=UPTIME_TERMS))


def owed(api, case):
    return [total["amount"] for total in api.agent.get(f"{case}/sla")["totals"]]


def take(api, case, id="INC-1"):
    return api.agent.post(f"{case}/outages", {"outage_id": id})


def propose(api, case, amount):
    body = {"basis": "sla_credit", "amount": amount, "unit": "USD", "reason": "Downtime."}
    return api.agent.post(f"{case}/compensations", body)


def test_correction_reaches_the_case_and_outlives_a_repeated_report(api, case):
    assert api.bridge.post("/outages", outage())["outcome"] == "created"
    assert [take(api, case)["outcome"] for _ in range(2)] == ["created", "unchanged"]
    before = api.position
    assert owed(api, case) == ["100.00"]

    api.manager.post("/outages/INC-1", WHY | {"ended_at": "2026-04-06T17:00:00Z"}, method="PATCH")
    again = api.bridge.post("/outages", outage())

    assert again["outcome"] == "unchanged"
    assert "goes back on what is known of ended_at" in again["warnings"][0]
    assert owed(api, case) == ["250.00"]
    assert api.agent.get(f"{case}/outages/INC-1")["ended_at"] == "2026-04-06T17:00:00Z"
    assert api.agent.get(f"{case}/sla", known_at=before)["totals"][0]["amount"] == "100.00"
    assert "outage.recorded" in [item["type"] for item in api.agent.get(f"{case}/timeline")["items"]]


def test_retracted_outage_stays_retracted_until_a_person_corrects_it(api, case):
    api.bridge.post("/outages", outage())
    take(api, case)
    api.agent.post("/outages/inc-1/retract", WHY)
    assert "it was retracted" in api.bridge.post("/outages", outage())["warnings"][0]
    assert (owed(api, case), api.agent.get(f"{case}/outages")["items"]) == ([], [])
    api.agent.post("/outages/INC-1", WHY, method="PATCH")
    assert owed(api, case) == ["100.00"]


def test_outages_on_no_case_count_towards_the_months_tier(api, case):
    api.bridge.post("/outages", outage(hours=4))
    api.bridge.post("/outages", outage("INC-2", day=9, hours=4))
    take(api, case)
    assert owed(api, case) == ["125.00"]


@sqlite_only
def test_credit_on_a_monitors_outage_needs_nobody(api, case):
    api.bridge.post("/outages", outage())
    take(api, case)
    assert propose(api, case, 100)["status"] == "approved"


@sqlite_only
@pytest.mark.parametrize("trick", ["entered", "lengthened", "added another", "removed maintenance"])
def test_nobody_is_paid_on_their_own_word_about_the_service(api, case, trick):
    if trick == "entered":
        api.agent.post("/outages", outage(hours=9))
    elif trick == "lengthened":
        api.bridge.post("/outages", outage())
        api.agent.post("/outages/INC-1", WHY | {"ended_at": "2026-04-06T17:00:00Z"}, method="PATCH")
    elif trick == "added another":
        api.bridge.post("/outages", outage(hours=7))
        api.agent.post("/outages", outage("INC-2", day=9, hours=1))
    else:
        api.bridge.post("/outages", outage(hours=9))
        api.bridge.post("/outages", outage("MW-1", hours=7, excluded=True))
        api.agent.post("/outages/MW-1/retract", WHY)
    take(api, case)
    proposal = propose(api, case, 200)
    assert [ground["code"] for ground in proposal["grounds"]] == ["unverified_outage"]


@sqlite_only
def test_monitor_that_reports_the_same_makes_it_its_own_word(api, case):
    api.agent.post("/outages", outage())
    assert api.bridge.post("/outages", outage())["outcome"] == "unchanged"
    take(api, case)
    assert propose(api, case, 100)["status"] == "approved"


@sqlite_only
def test_paid_outage_under_a_new_id_is_not_paid_again(api, case):
    api.bridge.post("/outages", outage())
    take(api, case)
    api.agent.post(f"{case}/compensations/{propose(api, case, 100)['id']}/issue")
    api.manager.post("/outages/INC-1/retract", WHY)
    api.bridge.post("/outages", outage("INC-9"))
    take(api, case, "INC-9")
    body = {"basis": "sla_credit", "amount": 100, "unit": "USD", "reason": "Again."}
    assert api.agent.refused(409, f"{case}/compensations", body)["code"] == "nothing_owed"


@sqlite_only
def test_bad_requests_name_their_field(api, case):
    api.account("Elsewhere Ltd", terms=None)
    api.bridge.post("/outages", outage(accounts=["Elsewhere Ltd"]))
    for path, body, field in (
        ("/outages", outage("A", ended_at="2026-04-01T00:00:00Z"), "ended_at: is before"),
        ("/outages", outage("B", started_at="2026-04-06"), "started_at: needs a time of day"),
        ("/outages", outage("C", accounts=["Nobody"]), "accounts: No account is named"),
        (f"{case}/outages", {"outage_id": "INC-1"}, "started_at: is needed"),
    ):
        assert field in api.agent.refused(422, path, body)["detail"]
    assert len(api.agent.get("/outages")["items"]) == 1
