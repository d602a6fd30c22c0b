"""What keeps text from being erased, and when it goes by itself: legal holds and retention periods."""

import pytest

from application.jobs import Worker
from domain.model import ERASED
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import ACCOUNT, COMPLAINT, PERSON, complaint_with_a_note, erase, say, texts


@pytest.fixture
def case(api):
    return complaint_with_a_note(api)


@pytest.mark.parametrize("target", [{"case": "ovens"}, {"account": "Quayside Mills"}])
def test_a_legal_hold_stops_erasure_until_it_is_released(api, case, target):
    hold = api.legal.post("/holds", target | {"reason": "A claim was filed."})
    for request in (PERSON, ACCOUNT):
        assert api.admin.refused(409, "/erasures", request)["code"] == "under_legal_hold"
    assert [item["data"]["code"] for item in api.auditor.get("/audit/log")["items"]] == [
        "under_legal_hold"
    ] * 2
    assert "legal hold" in api.admin.post("/erasures?dry_run=true", PERSON)["refused"]
    assert texts(api, case) == [COMPLAINT]
    api.agent.refused(403, f"/holds/{hold['id']}/release", {"reason": "x"})
    api.legal.post(f"/holds/{hold['id']}/release", {"reason": "Settled."})
    erase(api)
    assert texts(api, case) == [ERASED]


def retain(api, **periods):
    api.admin.post("/policy", {"rules": {"retention": periods}}, method="PUT")


@sqlite_only
def test_a_case_is_kept_for_its_retention_period(api, case, clock):
    retain(api, keep_days=30)
    assert "while it is open" in api.admin.refused(409, "/erasures", PERSON)["detail"]
    api.agent.post(f"{case}/close", {})
    clock.advance(days=29)
    assert "until 2026-07-01" in api.admin.refused(409, "/erasures", PERSON)["detail"]
    clock.advance(days=2)
    assert erase(api)["status"] == "complete"


def test_cases_past_the_retention_period_lose_their_text_unless_held(api, case, ledger, clock, cli):
    account = api.agent.get(case)["account_id"]
    held, young, still_open = (api.case(account, key=key) for key in ("held", "young", "open"))
    for other in (held, young, still_open):
        say(api, other, f"About {other}.")
    api.legal.post("/holds", {"case": "held", "reason": "A claim."})
    retain(api, erase_after_days=365)
    for closing_now in ((case, held), (young,)):
        for one in closing_now:
            api.agent.post(f"{one}/close", {})
        clock.advance(days=200)
    worker = Worker(ledger)
    worker.schedule_recurring()
    for _ in range(2):
        worker.drain(["apply_retention"])
        clock.advance(days=2)
    assert [texts(api, one) == [ERASED] for one in (case, held, young, still_open)] == [
        True,
        False,
        False,
        False,
    ]
    assert [(one["scope"], one["files"]) for one in api.admin.get("/erasures")["items"]] == [("retention", 1)]
    assert "standing  case" in cli("hold", "list").out
