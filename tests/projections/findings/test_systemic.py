import json

import pytest
from sqlalchemy import Engine, event

from tests.projections.findings.given import findings, reporting, say, set_rules, statuses
from tests.support.fixtures import sqlite_only

OPEN = {"systemic_issue": "open"}


def test_fault_at_two_accounts_is_on_both_cases_from_the_second_report_on(api):
    first = reporting(api, "Harbour Bakeries")
    before = api.position
    second = reporting(api, "Orchard Mills", "pv-40: E17 since Dana Whitlock's visit")

    assert statuses(api, first) == statuses(api, second) == OPEN
    assert statuses(api, first, known_at=before) == {}
    finding = findings(api, first)["systemic_issue"]
    assert finding["affected_party"] == "Harbour Bakeries; Orchard Mills"
    assert "Whitlock" not in json.dumps(api.agent.get(f"{first}/report"))


@sqlite_only
@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"opened_at": "2026-02-19T09:00:00Z"}, OPEN),
        ({"opened_at": "2026-02-19T08:59:00Z"}, {}),
        ({"issue": "PV-40 shows error E-18"}, {}),
        ({"issue": "PV-41 shows error E-17"}, {}),
        ({"name": "Harbour Bakeries North"}, {}),
    ],
)
def test_it_needs_another_account_and_the_same_product_and_fault_within_ninety_days(api, other, expected):
    first = reporting(api, "Harbour Bakeries")
    second = reporting(api, **{"name": "Orchard Mills"} | other)
    assert statuses(api, first) == statuses(api, second) == expected


def test_merged_accounts_count_as_one_and_a_rebuild_changes_no_answer(api, cli):
    cases = [reporting(api, "Harbour Bakeries"), api.case(api.account("Orchard Mills", terms=None))]
    api.ticket(cases[1], "T-2", 1, issue="PV-40 shows error E-17")
    before = api.position
    kept, merged = (api.agent.get(case)["account_id"] for case in cases)
    api.manager.post(f"/accounts/{merged}/merge", {"into": kept, "reason": "One company."})

    for _ in ("live", "rebuilt"):
        for case in cases:
            assert statuses(api, case, known_at=before) == OPEN
            assert "open" not in statuses(api, case).values()
        cli("rebuild")


@sqlite_only
def test_two_cases_of_one_account_are_not_systemic(api):
    account = api.account()
    cases = [api.case(account), api.case(account)]
    for number, case in enumerate(cases):
        api.ticket(case, f"T-{number}", 1, issue="PV-40 shows error E-17")
    assert statuses(api, cases[0]) == {}


@sqlite_only
def test_a_customers_message_reports_a_fault_and_a_colleagues_does_not(api):
    first, second = reporting(api, "Harbour Bakeries"), api.case(api.account("Orchard Mills"))
    say(api, second, "support", "Ask whether their PV-40 shows error E-17.")
    assert statuses(api, first) == {}

    said = say(api, second, "customer", "Our PV-40 shows error E-17.")
    assert statuses(api, first) == statuses(api, second) == OPEN
    api.agent.post(f"{second}/messages/{said['id']}/retract", {"reason": "Another customer's mail."})
    assert "open" not in statuses(api, first).values()
    assert statuses(api, first, known_at=said["position"]) == OPEN


@sqlite_only
def test_the_policys_number_of_accounts_must_fall_in_one_span(api):
    set_rules(api, systemic_accounts=3, systemic_days=10)
    case = reporting(api, "Harbour Bakeries", opened_at="2026-05-10T09:00:00Z")
    reporting(api, "Orchard Mills", opened_at="2026-05-01T09:00:00Z")
    reporting(api, "Summit Dairies", opened_at="2026-05-19T09:00:00Z")
    assert statuses(api, case) == {}
    reporting(api, "Lakeside Foods", opened_at="2026-05-18T09:00:00Z")
    assert statuses(api, case) == OPEN


@sqlite_only
def test_work_does_not_grow_with_the_accounts_and_cases_that_share_a_fault(api):
    case = reporting(api, "Harbour Bakeries")
    ticket = {"issue": "PV-40 shows error E-17", "opened_at": "2026-05-20T09:00:00Z"}

    def queries_after_adding(numbers):
        for number in numbers:
            items = [ticket | {"ticket_id": f"T-{n}"} for n in range(3)]
            api.agent.post(
                f"/accounts/{api.account(f'Shop {number}', None)}/tickets", {"items": items}, "PUT"
            )
        statements = []

        def note(*arguments):
            statements.append(arguments[2])

        event.listen(Engine, "before_cursor_execute", note)
        try:
            assert "more than 5 other accounts" in findings(api, case)["systemic_issue"]["explanation"]
        finally:
            event.remove(Engine, "before_cursor_execute", note)
        return len(statements)

    few, many = queries_after_adding(range(7)), queries_after_adding(range(7, 30))
    assert 0 < many <= few + 1
