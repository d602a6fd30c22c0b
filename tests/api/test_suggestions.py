"""What rests on a reading says so at every door, until a person confirms it."""

import csv
import io
from email import message_from_bytes, policy
from typing import get_args

from adapters.audit.replay_text import replay_markdown
from adapters.signals.labelled import read_labelled
from application.audit.replay import replay_case
from domain.cases.reviews import FindingType
from domain.policy.rules import CanBeOff
from tests.projections.findings.given import (
    BLAME,
    BUG,
    alerts,
    brief,
    csv_rows,
    download,
    findings,
    reporting,
    say,
    set_rules,
)
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import erase

WHY = {"reason": "I read the whole mail."}
PLAIN = "Our board meets in May about the kitchen."
WORDS = "board meets in May"


def mark(api, case, kind, party="customer", text=PLAIN, quote=WORDS, model="tiny-2", **more):
    """By a model, so that these tests hold whatever the default reader makes of the words."""
    said = say(api, case, party, text)
    body = {"source_id": said["id"], "kind": kind, "quote": quote, "model": model} | more
    return f"{case}/marks/{api.agent.post(f'{case}/marks', body)['id']}"


def section(api, case, title):
    return download(api, f"{case}/report", format="md").decode().split(f"## {title}\n")[1].split("\n## ")[0]


def briefing(api, case):
    mail = message_from_bytes(download(api, f"{case}/briefing"), policy=policy.default)
    return " ".join(mail.get_content().split())


def health(api, case):
    return api.agent.get(f"/accounts/{api.agent.get(case)['account_id']}/health")


def alert_work(api):
    return api.manager.get("/work", kind="alert")["items"]


def test_threat_is_suggested_at_every_door_until_its_mark_is_confirmed(api):
    case = api.case()
    threat = mark(api, case, "legal_threat")

    alert = alerts(api, case)["legal_threat"]
    assert (alert["suggested"], alert["suggestion"]["quote"]) == (True, WORDS)
    assert alert["evidence"][0]["suggested_by"] == "the model tiny-2"
    assert threat.endswith(alert["suggestion"]["mark_id"])
    established, suggested = section(api, case, "Bottom line").split("Suggested, and not established")
    assert ("threatens" in established, WORDS in suggested) == (False, True)
    established, suggested = section(api, case, "Decisions needed").split("If a suggestion holds")
    assert ("threat" in established, "Review the threat" in suggested, WORDS in suggested) == (
        False,
        True,
        True,
    )
    established, suggested = briefing(api, case).split("SUGGESTED, NOT CONFIRMED")
    assert ("threatens" in established, WORDS in suggested) == (False, True)
    assert [(item["suggested"], item["quote"]) for item in alert_work(api)] == [(True, WORDS)]
    assert "legal action (suggested)" in health(api, case)["risk_reason"]
    replay = replay_markdown(replay_case(api.operator, case.rpartition("/")[2]))
    assert f"not confirmed: “{WORDS}”" in replay
    page = Visitor(api, api.agent).open(case)
    for place in ("alerts", "decisions"):
        assert WORDS in page.section(place)
        assert "Suggested by the model tiny-2, not confirmed" in page.section(place)

    api.agent.post(f"{threat}/confirm")
    assert not alerts(api, case)["legal_threat"]["suggested"]
    assert "threatens legal action" in section(api, case, "Bottom line")
    assert [item["suggested"] for item in alert_work(api)] == [False]
    doors = (section(api, case, "Bottom line"), section(api, case, "Decisions needed"), briefing(api, case))
    assert "suggest" not in " ".join((*doors, str(health(api, case)))).lower()


@sqlite_only
def test_suggested_finding_stays_in_the_csv_beside_its_quotation(api):
    case = api.case()
    api.ticket(case)
    mark(api, case, "sales_promise")
    assert {kind: one["suggested"] for kind, one in findings(api, case).items()} == {
        "sla_breach": False,
        "sales_overcommit": True,
    }
    breach, promise = csv_rows(api, case)
    assert list(promise) == ["finding_id", "finding_type", "evidence_source", "affected_party", "severity"]
    assert promise["evidence_source"].endswith(f"; Suggested by the model tiny-2, not confirmed: “{WORDS}”")
    assert "Suggested" not in breach["evidence_source"]
    before = api.position
    assert [one.suggested for one in brief(api, case).findings] == [False, True]

    api.agent.post(f"{case}/findings/{promise['finding_id']}/confirm", WHY)
    assert "Suggested" not in csv_rows(api, case)[1]["evidence_source"]
    assert [m["suggested"] for m in api.agent.get(f"{case}/marks")["items"] if m["quote"] == WORDS] == [False]
    assert findings(api, case, known_at=before)["sales_overcommit"]["suggested"]


@sqlite_only
def test_confirmation_does_not_pass_to_a_later_reading(api):
    case = api.case()
    said = say(api, case, "engineering", BUG)
    api.agent.post(
        f"{case}/findings/{findings(api, case)['firmware_bug_confirmed']['finding_id']}/confirm", WHY
    )
    api.agent.post(f"{case}/messages/{said['id']}/retract", WHY)
    mark(api, case, "bug_confirmed", "product")
    bug = findings(api, case)["firmware_bug_confirmed"]
    assert (bug["status"], bug["suggested"]) == ("open", True)


@sqlite_only
def test_finding_that_needs_two_things_is_established_only_with_both(api):
    case = api.case()
    blame = mark(api, case, "blame_shift", "engineering", BLAME, BLAME)
    bug = mark(api, case, "bug_confirmed", "product")
    for path, is_suggested in ((blame, True), (bug, False)):
        api.agent.post(f"{path}/confirm")
        assert findings(api, case)["engineering_blame_shift"]["suggested"] is is_suggested
        assert alerts(api, case)["disputed_cause"]["suggested"] is is_suggested


@sqlite_only
def test_tickets_establish_a_shared_fault_and_a_message_only_suggests_it(api):
    reporting(api, "Orchard Mills")
    case = api.case()
    say(api, case, "customer", "Our PV-40 shows error E-17.")
    assert findings(api, case)["systemic_issue"]["suggested"]
    api.ticket(case, hours=1, issue="PV-40 shows error E-17")
    assert not findings(api, case)["systemic_issue"]["suggested"]


@sqlite_only
def test_channel_read_in_a_message_is_suggested_in_legals_work_too(api):
    case = api.case()
    api.ticket(case)
    say(api, case, "customer", "We bought it from Bargain Traders Ltd.")
    found = findings(api, case)
    assert found["non_authorized_channel"]["suggested"]
    assert found["sla_exemption_clause"]["suggested"]
    (question,) = api.legal.get("/work", kind="question")["items"]
    assert question["suggested"]


@sqlite_only
def test_symptom_read_into_a_message_is_not_stated_as_the_complaint(api):
    case = api.case()
    say(api, case, "customer", "The oven keeps overheating.")
    established, suggested = section(api, case, "Bottom line").split("Suggested, and not established")
    assert ("overheating" in established, "overheating" in suggested) == (False, True)


@sqlite_only
def test_post_goes_with_its_mark_and_one_that_a_person_flags_is_established(api):
    case = api.case()
    post = mark(api, case, "social_media", subject="Reddit")
    assert findings(api, case)["social_media_risk"]["suggested"]
    assert "the threat of one (suggested)" in str(health(api, case))

    api.agent.post(f"{post}/remove", WHY)
    assert "social_media_risk" not in findings(api, case)
    assert "public" not in str(health(api, case))

    api.agent.post(f"{case}/social-media-risks", {"platform": "Reddit", "summary": "A thread names us."})
    assert not findings(api, case)["social_media_risk"]["suggested"]
    assert "suggested" not in str(health(api, case))
    risks = api.agent.get(f"{case}/social-media-risks")["items"]
    assert [(risk["suggested"], risk["cleared"]) for risk in risks] == [(True, True), (False, False)]


@sqlite_only
def test_policy_turns_off_a_type_but_not_what_a_person_added(api):
    assert set(FindingType) < set(get_args(CanBeOff))
    case = api.case()
    mark(api, case, "legal_threat")
    mark(api, case, "sales_promise", "sales")
    brief(api, case)
    assert alert_work(api)

    set_rules(api, turned_off=("legal_threat", "sales_overcommit"))
    assert (findings(api, case), "legal_threat" in alerts(api, case), alert_work(api)) == ({}, False, [])
    assert WORDS not in str(health(api, case))
    api.agent.post(f"{case}/findings", {"finding_type": "sales_overcommit", "reason": "A spare was offered."})
    assert list(findings(api, case)) == ["sales_overcommit"]


def test_corrections_are_exported_as_labels_and_erased_text_is_not(api):
    account = api.account("Orchard Mills")
    case, gone = api.case(), api.case(account)
    api.agent.post(f"{mark(api, case, 'sarcasm', text=f'=Hm. {PLAIN}')}/remove", WHY)
    mark(api, case, "churn_threat", text="董事会五月开会。", quote="五月开会", model=None)
    mark(api, case, "legal_threat", "sales")
    mark(api, gone, "legal_threat", text=f"At Orchard the {WORDS}.", model=None)
    assert b"Orchard" in download(api, "/marks/corrections")
    erase(api, {"account": "Orchard Mills", "reason": "They left."})
    api.work()

    content = download(api, "/marks/corrections")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert list(rows[0]) == ["source", "language", "party", "text", "expected", "unsure", "complaint"]
    removed, added = read_labelled(io.BytesIO(content))
    assert (removed.text, removed.expected, len(removed.unsure)) == (f"'=Hm. {PLAIN}", set(), 7)
    assert "sarcasm" not in removed.unsure
    assert (added.language, added.expected) == ("zh", {"churn_threat"})
    assert not alerts(api, gone)["legal_threat"]["suggested"]


@sqlite_only
def test_console_adds_confirms_and_removes_marks(api):
    case, agent = api.case(), Visitor(api, api.agent)
    mark(api, case, "churn_threat", text=f"<b>{PLAIN}</b>")
    page = agent.open(next(link for link in agent.open(case).links if "/marks?about=" in link))
    assert "<b>Our" not in page.html
    page = agent.send(page.form("/confirm"))
    assert not alerts(api, case)["churn_threat"]["suggested"]
    page = agent.send(page.form("/remove"), **WHY)
    assert "churn_threat" not in alerts(api, case)

    refused = agent.send(page.form("/add"), kind="demand:answer", quote="Tell us now")
    assert (refused.status, "word for word" in refused.text) == (422, True)
    agent.send(refused.form("/add"), quote=WORDS, deadline="in May")
    (demand,) = api.agent.get(f"{case}/report")["demands"]
    assert (demand["kind"], demand["deadline"], demand["evidence"]["suggested_by"]) == (
        "answer",
        "in May",
        None,
    )
    assert not Visitor(api, api.auditor).open(f"{case}/marks").offers("/add")


@sqlite_only
def test_command_writes_the_corrections(api, cli, tmp_path):
    mark(api, api.case(), "churn_threat", model=None)
    cli("corrections", "--out", tmp_path / "labels.csv")
    assert (tmp_path / "labels.csv").read_bytes() == download(api, "/marks/corrections")
    assert PLAIN.encode() in (tmp_path / "labels.csv").read_bytes()
