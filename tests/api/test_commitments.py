import pytest

from tests.support.casework import WHY, events, say
from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only

PROMISE = {"summary": "Send the engineer's report", "due_at": "2026-06-05T17:00:00+02:00"}


def promise(api, case, **facts):
    return f"{case}/commitments/{api.agent.post(f'{case}/commitments', PROMISE | facts)['id']}"


def alarms(api, clock, **delta):
    clock.advance(**delta)
    api.work()
    names = (event["type"].removeprefix("case.commitment_") for event in events(api, "case.commitment_"))
    return [name for name in names if name in ("reminded", "missed")]


def test_commitment_reminds_its_owner_and_is_missed_once(api, clock):
    case = api.case()
    api.agent.post(f"{case}/assign", {"owner_id": api.manager.id})
    path = promise(api, case)
    assert alarms(api, clock, days=3) == []
    assert alarms(api, clock, hours=6) == ["reminded"]
    assert alarms(api, clock, days=1) == alarms(api, clock, days=9) == ["reminded", "missed"]
    assert events(api, "case.commitment_missed")[0]["data"]["owner_id"] == api.manager.id
    assert api.agent.get(path)["status"] == "overdue"
    assert api.agent.get(path, as_of="2026-06-05T17:00:00+02:00")["status"] == "open"
    api.agent.post(f"{path}/keep")
    assert api.agent.get(path)["status"] == "kept_late"


@sqlite_only
def test_kept_cancelled_and_already_passed_commitments_stay_quiet(api, clock):
    case = api.case()
    kept = promise(api, case)
    api.agent.post(f"{kept}/keep", {"note": "Sent."})
    api.agent.post(f"{promise(api, case)}/cancel", WHY)
    promise(api, case, due_at="2026-05-01")
    assert alarms(api, clock, days=30) == []
    assert [one["status"] for one in api.agent.get(f"{case}/commitments")["items"]] == [
        "kept",
        "cancelled",
        "overdue",
    ]
    assert api.agent.refused(409, f"{kept}/cancel", WHY)["code"] == "commitment_settled"


@sqlite_only
def test_new_due_time_sets_the_alarms_again_but_hides_no_miss(api, clock):
    path = promise(api, api.case())
    assert alarms(api, clock, days=5) == ["missed"]
    api.agent.post(path, WHY | {"due_at": "2026-06-10"}, method="PATCH")
    assert alarms(api, clock, days=4) == ["missed", "reminded"]
    assert [api.agent.get(path)[name] for name in ("status", "missed")] == ["open", True]


@sqlite_only
def test_due_date_ends_in_the_contracts_zone(api):
    case = api.case(api.account(terms=TERMS | {"timezone": "Asia/Shanghai"}))
    path = promise(api, case, due_at="2026-06-05", kind="customer_deadline", remind_at=None)
    assert [api.agent.get(path)[name] for name in ("due_at", "remind_at")] == [
        "2026-06-05T23:59:59+08:00",
        None,
    ]


@sqlite_only
def test_presets_count_from_the_first_contact_and_never_pause(api):
    case = api.case()
    say(api, case, "The oven is cold.", occurred_at="2026-05-20T08:00:00Z")
    api.ticket(case, opened_at="2026-05-22T09:00Z", pauses=[["2026-05-23T09:00Z", None]])
    presets = api.agent.get("/deadline-presets")["items"]
    made = {one["id"]: api.agent.post(f"{case}/commitments", {"preset": one["id"]}) for one in presets}
    assert {id: receipt["due_at"] for id, receipt in made.items()} == {
        "uk_fca_summary": "2026-05-26T23:59:59+01:00",
        "uk_fca": "2026-07-15T23:59:59+01:00",
        "uk_fca_payments": "2026-06-11T23:59:59+01:00",  # 25 May is a bank holiday.
        "uk_fca_payments_exceptional": "2026-07-09T23:59:59+01:00",
        "asic_rg271_hardship": "2026-06-10T23:59:59+10:00",
        "asic_rg271_superannuation": "2026-07-04T23:59:59+10:00",
        "us_cfpb_final": "2026-07-19T23:59:59-04:00",
        "asic_rg271": "2026-06-19T23:59:59+10:00",
        "us_cfpb": "2026-06-04T23:59:59-04:00",
    }
    assert all("not legal advice" in one["notice"] for one in (*presets, *made.values()))


@sqlite_only
def test_admin_edits_the_presets(api):
    def rules(**facts):
        return {
            "rules": {"deadlines": {"presets": {"ombudsman": {"title": "Ombudsman", "days": 10} | facts}}}
        }

    case = api.case()
    api.admin.post("/policy", rules(), method="PUT")
    made = api.agent.post(f"{case}/commitments", {"preset": "Ombudsman", "received_at": "2026-06-01"})
    assert made["due_at"] == "2026-06-11T23:59:59Z"
    assert "ombudsman" in api.agent.refused(422, f"{case}/commitments", {"preset": "uk_fca"})["detail"]
    problem = api.admin.refused(422, "/policy", rules(business_days=True, country="Atlantis"), method="PUT")
    assert "unknown country" in problem["detail"]


@sqlite_only
def test_only_a_manager_moves_or_cancels_a_regulatory_deadline(api):
    path = promise(api, api.case(), kind="regulatory")
    api.agent.refused(403, path, WHY | {"due_at": "2026-09-01"}, method="PATCH")
    api.agent.refused(403, f"{path}/cancel", WHY)
    api.agent.post(path, WHY | {"owner_id": api.agent.id}, method="PATCH")
    api.manager.post(f"{path}/cancel", WHY)
    assert api.agent.get(path)["status"] == "cancelled"


@sqlite_only
@pytest.mark.parametrize(
    ("facts", "field"),
    [
        ({"due_at": None}, "due_at"),
        ({"summary": None}, "summary"),
        ({"preset": "uk_fca"}, "due_at"),
        ({"remind_at": "2026-06-06"}, "remind_at"),
        ({"owner_id": "00000000-0000-4000-8000-000000000000"}, "owner_id"),
    ],
)
def test_bad_commitment_names_its_field(api, facts, field):
    assert api.agent.refused(422, f"{api.case()}/commitments", PROMISE | facts)["detail"].startswith(field)
