import json

import pytest

from tests.support.casework import WHY
from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only
from tests.support.shared import CASES, needs_shared

pytestmark = sqlite_only

OPEN = {"mon": [["09:00", "17:00"]]}
UPTIME = TERMS | {"credits": [{"metric": "uptime", "fraction_per_hour": "1/100"}]}
OUTAGE = {"outage_id": "INC-1", "started_at": "2026-05-04T06:00:00Z"}


@needs_shared
def test_every_sample_clock_passes_through_rest(api):
    samples = json.loads((CASES / "sla_clock.json").read_text("utf-8"))
    read = {}
    for number, sample in enumerate(samples):
        target = {
            "metric": "response",
            "within": f"{sample['target_minutes']}m",
            "calendar": sample["calendar"],
        }
        case = api.case(api.account(f"Desk {number}", {"targets": [target]}))
        facts = {name: sample[name] for name in ("opened_at", "pauses", "responded_at")}
        api.agent.post(f"{case}/tickets", {"ticket_id": "T-1"} | facts)
        [clock] = api.agent.get(f"{case}/sla", as_of=sample.get("as_of", "2028-01-01"))["clocks"]
        clock["due_at"] = clock["due_at"].replace("Z", "+00:00")
        read[sample["id"]] = {name: clock[name] for name in sample["expected"]}
    assert read == {sample["id"]: sample["expected"] for sample in samples} != {}


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"timezone": "Mars/Olympus"}, "unknown time zone 'Mars/Olympus'"),
        ({"calendars": {"desk": {"timezone": "Mars/Olympus", "hours": OPEN}}}, "unknown time zone"),
        ({"calendars": {"desk": {"hours": {"mon": []}}}}, "no open time"),
        ({"starts": "2026-12-31", "ends": "2027-12-30"}, "overlap"),
    ],
)
def test_bad_terms_are_refused_with_the_cause(api, terms, cause):
    account, manager = api.account(), api.manager
    before = api.position
    assert cause in manager.refused(422, f"/accounts/{account}/contracts", TERMS | terms)["detail"]
    assert api.position == before


def test_response_before_its_ticket_is_refused_with_the_cause(api):
    case = api.case()
    ticket = {"ticket_id": "T-1", "opened_at": "2026-05-20T09:00Z", "responded_at": "2026-05-20T10:00+02:00"}
    assert "before the ticket was opened" in api.agent.refused(422, f"{case}/tickets", ticket)["detail"]
    assert api.agent.get(f"{case}/tickets")["items"] == []


def amounts(api, case):
    return [row["compensation_amount"] for row in api.agent.get(f"{case}/sla")["rows"]]


def test_outage_earns_by_its_latest_facts_until_it_is_retracted(api):
    case = api.case(api.account(terms=UPTIME))
    assert api.bridge.post(f"{case}/outages", OUTAGE | {"note": "Power cut"})["outcome"] == "created"
    api.agent.post(f"{case}/outages/inc1", {"ended_at": "2026-05-04T08:00"}, method="PATCH")
    assert amounts(api, case) == ["100.00"]
    assert api.agent.post(f"{case}/outages", OUTAGE)["outcome"] == "unchanged"
    assert api.agent.get(f"{case}/outages/INC-1")["note"] == "Power cut"
    api.agent.post(f"{case}/outages/INC-1/retract", WHY)
    assert amounts(api, case) == api.agent.get(f"{case}/outages")["items"] == []


def test_outage_earns_once_in_its_account(api):
    account = api.account(terms=UPTIME)
    first, second = api.case(account), api.case(account)
    api.agent.post(f"{first}/outages", OUTAGE)
    receipt = api.agent.post(f"{second}/outages", OUTAGE | {"ended_at": "2026-05-04T07:00Z"})
    assert (f"/cases/{receipt['case_id']}", receipt["outcome"]) == (first, "updated")
    assert (amounts(api, first), amounts(api, second)) == (["50.00"], [])


def test_outage_needs_times_that_can_be_true(api):
    case = api.case()
    for facts, cause in [
        ({"ended_at": "2026-05-04T05:00Z"}, "before"),
        ({"ended_at": "2026-05-05"}, "time of day"),
    ]:
        assert cause in api.agent.refused(422, f"{case}/outages", OUTAGE | facts)["detail"]
