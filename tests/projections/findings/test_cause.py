import pytest

from tests.projections.findings.given import (
    BLAME,
    BUG,
    alerts,
    brief,
    findings,
    reporting,
    say,
    set_rules,
    statuses,
)
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

SHIFT, CONFIRMED = "engineering_blame_shift", "firmware_bug_confirmed"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([("product", BUG)], {CONFIRMED: "open"}),
        ([("customer", BUG), ("support", BUG), ("sales", BUG)], {}),
        ([("engineering", BLAME)], {}),
        ([("product", BUG), ("engineering", BLAME)], {SHIFT: "open"}),
        ([("engineering", BLAME), ("product", BUG)], {SHIFT: "open"}),
        ([("engineering", BUG), ("engineering", BLAME)], {SHIFT: "open"}),
        ([("engineering", BLAME), ("engineering", BUG)], {SHIFT: "superseded", CONFIRMED: "open"}),
        ([("engineering", BUG), ("support", BLAME)], {SHIFT: "open", CONFIRMED: "open"}),
        ([("support", BLAME), ("product", BUG)], {SHIFT: "superseded", CONFIRMED: "open"}),
        ([("product", BUG), ("engineering", "This is not a firmware bug.")], {}),
        ([("product", BUG), ("engineering", "We will visit on Monday.")], {CONFIRMED: "open"}),
    ],
)
def test_each_teams_latest_word_decides(api, words, expected):
    case = api.case()
    for party, text in words:
        say(api, case, party, text)
    assert statuses(api, case) == expected


def test_latest_word_is_the_last_written_not_the_last_received(api):
    case = api.case()
    say(api, case, "engineering", BUG, at="2026-05-23T09:00:00Z")
    say(api, case, "engineering", BLAME, at="2026-05-22T09:00:00Z")
    assert statuses(api, case) == {SHIFT: "superseded", CONFIRMED: "open"}


def test_confirmation_that_was_briefed_stays_listed_once_disputed(api):
    case = api.case()
    say(api, case, "product", BUG)
    brief(api, case)
    say(api, case, "engineering", BLAME)
    assert statuses(api, case) == {SHIFT: "open", CONFIRMED: "superseded"}
    assert "disputed_cause" in alerts(api, case)


def test_blame_is_a_shift_once_the_fault_returns_after_a_fix(api):
    case = api.case()
    say(api, case, "engineering", BLAME)
    say(api, case, "customer", "The oven keeps rebooting.")
    assert statuses(api, case) == {}

    api.ticket(case, "T-1", 1, issue="PV-40 reboots", status="closed")
    api.ticket(case, "T-2", 1, issue="PV-40 reboots", opened_at="2026-05-25T09:00:00Z")
    assert "a recurrence after a fix" in findings(api, case)[SHIFT]["explanation"]
    assert "T-1 and T-2" in alerts(api, case)["repeat_failure"]["message"]


def test_another_fault_after_a_closed_ticket_is_no_recurrence(api):
    case = api.case()
    say(api, case, "engineering", BLAME)
    api.ticket(case, "T-1", 1, issue="PV-40 reboots", status="closed")
    api.ticket(case, "T-2", 1, issue="PV-40 error E-17", opened_at="2026-05-25T09:00:00Z")
    assert (statuses(api, case), alerts(api, case)) == ({}, {})


def test_blame_is_a_shift_once_another_customer_has_the_fault(api):
    case = reporting(api, "Harbour Bakeries")
    say(api, case, "engineering", BLAME)
    reporting(api, "Orchard Mills")
    assert "another customer" in findings(api, case)[SHIFT]["explanation"]


@pytest.mark.parametrize(
    ("product", "rate", "raised"), [("PV-40", "5", True), ("PV-40", "4.99", False), ("PV-90", "9", False)]
)
def test_defect_rate_counts_from_twice_the_average_for_the_cases_own_products(api, product, rate, raised):
    case = reporting(api, "Harbour Bakeries")
    api.agent.post(
        "/products", {"name": product, "defect_rate_percent": rate, "industry_average_percent": 2.5}
    )
    assert ("high_defect_rate" in findings(api, case)) is raised


def test_defect_rate_follows_the_policy_of_its_time(api):
    case = reporting(api, "Harbour Bakeries")
    product = {"name": "PV-40", "defect_rate_percent": 3, "industry_average_percent": 2}
    before = api.agent.post("/products", product)["position"]
    set_rules(api, defect_rate_multiple="1.5")
    assert statuses(api, case) == {"high_defect_rate": "open"}
    assert statuses(api, case, known_at=before) == {}

    api.agent.post("/products", product | {"defect_rate_percent": 1})
    assert statuses(api, case) == {"high_defect_rate": "resolved"}
