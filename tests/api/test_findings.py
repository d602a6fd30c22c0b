from uuid import uuid4

from tests.projections.findings.given import brief, csv_rows, findings, say, statuses
from tests.support.fixtures import sqlite_only

REASON = {"reason": "I listened to the call."}
SARCASM = "Great job, the oven failed again."


def test_dismissed_finding_leaves_the_csv_and_stays_in_the_list(api):
    case = api.case()
    api.ticket(case)
    say(api, case, "customer", SARCASM)
    path = f"{case}/findings/{findings(api, case)['sarcasm_detected']['finding_id']}"

    api.agent.post(f"{path}/dismiss", REASON)
    assert statuses(api, case) == {"sla_breach": "open", "sarcasm_detected": "dismissed"}
    assert api.auditor.get(path)["status_reason"] == REASON["reason"]
    assert [row["finding_type"] for row in csv_rows(api, case)] == ["sla_breach"]

    api.manager.post(f"{path}/confirm", REASON)
    assert statuses(api, case)["sarcasm_detected"] == "confirmed"


@sqlite_only
def test_dismissal_moves_no_money_and_hides_no_later_breach(api):
    case = api.case()
    api.ticket(case, "T-1")
    api.agent.post(f"{case}/findings/{findings(api, case)['sla_breach']['finding_id']}/dismiss", REASON)
    api.ticket(case, "T-1", status="closed")
    assert statuses(api, case) == {"sla_breach": "dismissed"}
    assert api.agent.get(f"{case}/sla")["rows"][0]["compensation_amount"] == "600.00"

    api.ticket(case, "T-2")
    assert statuses(api, case) == {"sla_breach": "open"}


@sqlite_only
def test_person_adds_a_finding_that_cites_the_cases_own_events(api):
    case, other = api.case(), api.case(api.account("Orchard Mills"))
    own, foreign = (say(api, path, "support", "Notes of the call.")["position"] for path in (case, other))
    body = {"finding_type": "sales_overcommit", "reason": "A spare oven was offered."}

    assert "timeline" in api.agent.refused(422, f"{case}/findings", body | {"positions": [foreign]})["detail"]
    added = api.agent.post(f"{case}/findings", body | {"positions": [own]})
    finding = findings(api, case)["sales_overcommit"]
    assert (finding["finding_id"], finding["explanation"]) == (added["id"], body["reason"])
    assert [citation["position"] for citation in finding["evidence"]] == [added["position"], own]


@sqlite_only
def test_review_needs_a_caseworker_a_reason_and_a_known_finding(api):
    case = api.case()
    api.ticket(case)
    path = f"{case}/findings/{findings(api, case)['sla_breach']['finding_id']}/dismiss"
    api.auditor.refused(403, path, REASON)
    api.agent.refused(422, path, {"reason": " "})
    api.agent.refused(404, f"{case}/findings/{uuid4()}/dismiss", REASON)
    api.bridge.refused(403, f"{case}/report", method="GET")
    assert statuses(api, case) == {"sla_breach": "open"}


@sqlite_only
def test_pages_hold_each_finding_once_and_the_csv_holds_all(api):
    case = api.case(api.account(purchase_channel="Gadget Hut"))
    api.ticket(case)
    first = api.agent.get(f"{case}/findings", limit=2)
    second = api.agent.get(f"{case}/findings", limit=2, cursor=first["next"])
    assert second["next"] is None
    assert [item["finding_id"] for item in first["items"] + second["items"]] == [
        row["finding_id"] for row in csv_rows(api, case)
    ]


def test_assessment_records_findings_and_rows_without_personal_text(api):
    case = api.case(api.account("Harbour Bakeries"))
    api.ticket(case, issue="Dana's oven is cold")
    position = say(api, case, "customer", SARCASM)["position"]
    assessed = brief(api, case)

    assert (assessed.assessed_position, assessed.rules) == (position, ("findings/1", "sla/1"))
    assert [str(finding.finding_id) for finding in assessed.findings] == [
        row["finding_id"] for row in csv_rows(api, case)
    ]
    assert [str(row.compensation_amount) for row in assessed.rows] == ["600.00"]
    stored = str(api.auditor.get("/events", type="case.assessed")["items"])
    assert "sarcasm_detected" in stored
    assert not any(word in stored for word in ("Harbour", "Dana", "oven"))
