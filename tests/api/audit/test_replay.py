from decimal import Decimal

from application.audit import decisions
from tests.support.compensation import proposal, set_policy
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import NOTE, complaint, draft, pay_credit
from tests.support.shared import CASES, needs_shared


def logged(api, **filters):
    return api.auditor.get("/audit/log", **filters)["items"]


@needs_shared
def test_day_one_replays_as_it_stood_after_day_two(cli):
    cli("analyze", CASES / "xr500/day1", "--case", "xr")
    day_one = cli("audit", "checkpoint", "--json").json["position"]
    cli("analyze", CASES / "xr500/day2", "--case", "xr")
    then, now = (cli("audit", "replay", "xr", *point) for point in (["--known-at", day_one], []))
    replayed = cli("audit", "replay", "xr", "--known-at", day_one, "--json")
    [row] = replayed.json["sla"]["rows"]
    assert (Decimal(row["compensation_amount"]), row["exemption_applies"]) == (1200, "pending_legal")
    assert "pending_legal" in then.out
    for later in ("weibo", "tk-007", "ms. li", "systemic_issue", "social_media_risk"):
        assert later not in (then.out + replayed.out).lower()
    assert all(later in now.out.lower() for later in ("weibo", "systemic_issue"))
    at_that_time = replayed.json["timeline"][-1]["recorded_at"]
    assert (
        cli("audit", "replay", "xr", "--known-at", at_that_time, "--json").json["sla"] == replayed.json["sla"]
    )

    changes = cli("audit", "replay", "xr", "--since", day_one, "--json").json["changes"]
    assert {"what": "exclusion non_authorized_channel", "before": "pending_legal", "after": "no"} in changes
    raised = {change["what"].split()[1] for change in changes if change["before"] is None}
    assert raised == {"social_media_risk", "systemic_issue", "firmware_bug_confirmed"}


def test_replay_uses_the_terms_and_policy_of_its_time(api):
    case = complaint(api)
    before, account = api.position, api.agent.get(case)["account_id"]
    [contract] = api.auditor.get(f"{case}/replay")["contracts"]
    api.manager.post(f"/accounts/{account}/contracts/{contract['id']}/withdraw", {"reason": "Never signed."})
    api.admin.post("/policy", {"rules": {"findings": {"systemic_days": 7}}}, method="PUT")
    then, now = api.auditor.get(f"{case}/replay", known_at=before), api.auditor.get(f"{case}/replay")
    assert (len(then["sla"]["rows"]), then["policy"]["findings"]["systemic_days"]) == (1, 90)
    assert (len(now["sla"]["rows"]), now["policy"]["findings"]["systemic_days"]) == (0, 7)
    changed = [change["what"] for change in api.auditor.get(f"{case}/changes", since=before)["changes"]]
    assert {f"terms {contract['id']}", "policy findings"} <= set(changed)


@sqlite_only
def test_replay_refuses_points_that_do_not_exist(api, cli):
    case = complaint(api)
    assert "No case" in cli("audit", "replay", "ovens", "--known-at", 1, status=1).err
    assert "ends at position" in cli("audit", "replay", "ovens", "--known-at", 9999, status=1).err
    cli("audit", "replay", "ovens", "--known-at", "yesterday", status=2)
    api.auditor.refused(422, f"{case}/changes?since=9999", method="GET")
    api.auditor.refused(422, f"{case}/changes?since=soon", method="GET")
    api.agent.refused(403, f"{case}/replay", method="GET")


def test_a_payment_and_a_reply_show_their_people_evidence_and_calculation(api, cli):
    case = complaint(api)
    ticket = next(i["position"] for i in api.agent.get(f"{case}/timeline")["items"] if "ticket" in i["type"])
    pay_credit(api, case)
    api.legal.post(f"{case}/legal-guidance", {"summary": "Ours.", "fault_confirmed": True})
    reply = draft(api, case)
    api.manager.post(
        f"{case}/replies/{reply['id']}/approve", {"digest": reply["digest"], "admits_fault": True}
    )
    api.legal.post(f"{case}/legal-guidance", {"summary": "Later thoughts."})
    replay = api.auditor.get(f"{case}/replay")
    [payment], [answer] = replay["payments"], replay["replies"]
    assert [payment[who]["name"] for who in ("proposer", "approver", "issuer")] == [
        "The agent",
        "The manager",
        "The agent",
    ]
    assert [Decimal(row["compensation_amount"]) for row in payment["calculation"]] == [600]
    assert ticket in [item["position"] for item in payment["evidence"]]
    assert (answer["author"]["name"], answer["approver"]["name"], answer["admits_fault"]) == (
        "The agent",
        "The manager",
        True,
    )
    assert [item["type"] for item in answer["evidence"]] == [
        "case.compensation_approved",
        "case.legal_guidance_received",
    ]
    assert "approved by The manager" in cli("audit", "replay", "ovens").out
    assert "<h2>Payments</h2>" in api.auditor.request("GET", f"{case}/replay?format=html").text


@sqlite_only
def test_what_was_recorded_stands_beside_what_changed_code_derives(api, monkeypatch):
    case = complaint(api)
    pay_credit(api, case)
    same = api.auditor.get(f"{case}/replay")["assessments"]
    assert {(one["derived"], *one["differences"]) for one in same} == {(None,)}

    def doubled(dossier, purpose, today=decisions.assessment_of):
        assessed = today(dossier, purpose)
        rows = tuple(
            row.model_copy(update={"compensation_amount": 2 * row.compensation_amount})
            for row in assessed.rows
        )
        return assessed.model_copy(update={"rows": rows})

    monkeypatch.setattr(decisions, "assessment_of", doubled)
    first = api.auditor.get(f"{case}/replay")["assessments"][0]
    assert [Decimal(first[side]["rows"][0]["compensation_amount"]) for side in ("recorded", "derived")] == [
        600,
        1200,
    ]
    [difference] = first["differences"]
    assert "recorded 1 for 600 USD" in difference
    assert "today 1 for 1,200 USD" in difference


def test_attempts_on_a_red_line_are_logged_outside_the_case(api):
    case = complaint(api)
    reply = draft(api, case)
    before = api.agent.get(case)["version"], len(api.agent.get(f"{case}/timeline")["items"])
    api.agent.refused(403, f"{case}/legal-guidance", {"summary": "Trust me."})
    api.agent.refused(403, f"{case}/replies/{reply['id']}/send", {})
    api.agent.refused(409, f"{case}/compensations", proposal(9000, basis="sla_credit"))
    assert before == (api.agent.get(case)["version"], len(api.agent.get(f"{case}/timeline")["items"]))
    assert [(i["actor"]["name"], i["data"]["area"], i["data"]["code"]) for i in logged(api)] == [
        ("The agent", "guidance", "forbidden"),
        ("The agent", "reply", "forbidden"),
        ("The agent", "compensation", "exceeds_credit_owed"),
    ]
    assert "compensation" in [item["data"]["area"] for item in logged(api, case="ovens")]


@sqlite_only
def test_dry_runs_bad_input_and_ordinary_refusals_are_not_logged(api):
    case = complaint(api)
    api.agent.refused(409, f"{case}/compensations?dry_run=true", proposal(9000, basis="sla_credit"))
    api.agent.refused(422, f"{case}/compensations", proposal("lots"))
    api.agent.refused(404, "/cases/nope/compensations", proposal(5))
    api.bridge.refused(403, f"{case}/compensations", method="GET")
    api.stranger.refused(401, f"{case}/compensations", proposal(5))
    api.agent.refused(
        409, "/cases", {"account_id": api.agent.get(case)["account_id"], "title": "x", "key": "ovens"}
    )
    set_policy(api)
    assert logged(api) == []


@sqlite_only
def test_a_loop_of_attempts_is_counted_instead_of_flooding_the_ledger(api, clock, monkeypatch):
    monkeypatch.setattr("application.audit.access_log.ATTEMPTS_AN_HOUR", 3)
    case = api.case()
    for client in [api.agent] * 10 + [api.manager]:
        client.refused(403, f"{case}/legal-guidance", {"summary": "Trust me."})
    assert [item["data"]["mutes"] for item in logged(api)] == [False, False, True, False]
    clock.advance(minutes=61)
    api.work()
    api.agent.refused(403, f"{case}/legal-guidance", {"summary": "Trust me."})
    assert [item["data"].get("count") for item in logged(api, principal_id=api.agent.id)] == [None] * 3 + [
        7,
        None,
    ]


@sqlite_only
def test_a_download_is_logged_outside_the_case(api, cli):
    case = complaint(api)
    [file], version = api.agent.get(f"{case}/evidence")["items"], api.agent.get(case)["version"]
    assert api.legal.request("GET", f"{case}/evidence/{file['id']}/content").content == NOTE
    [item] = logged(api, case="ovens")
    assert (item["actor"]["name"], item["data"]["evidence_id"]) == ("The legal", file["id"])
    assert api.agent.get(case)["version"] == version
    assert "The legal (legal): Evidence downloaded" in cli("audit", "log").out
