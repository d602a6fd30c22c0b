import json

import pytest

from tests.support import compensation
from tests.support.fixtures import sqlite_only
from tests.support.replies import (
    ADMISSION,
    CUSTOMER,
    HARMLESS,
    approved,
    codes,
    consent,
    draft,
    events_of,
    path,
    queued,
    set_rules,
    wording,
)


@pytest.fixture
def case(api):
    return api.case(api.account(contacts=[{"name": "Ines Duarte", "email": CUSTOMER}]))


def refusal(client, reply, step, body=None, status=409):
    return client.refused(status, path(reply, step), body or {})["code"]


def test_a_reply_is_approved_by_a_second_person_and_queued_once(api, case):
    reply = draft(api.agent, case)
    assert (reply["status"], reply["problems"]) == ("draft", [])
    assert [item["id"] for item in api.manager.get("/replies")["items"]] == [reply["id"]]
    assert refusal(api.manager, reply, "send") == "reply_not_approved"
    api.agent.refused(403, path(reply, "approve"), consent(reply))
    api.manager.post(path(reply, "approve"), consent(reply))
    assert api.manager.get("/replies")["items"] == []
    api.agent.refused(403, path(reply, "send"), {})

    assert api.manager.post(path(reply, "send"))["status"] == "queued"
    assert refusal(api.manager, reply, "send") == "already_queued"
    api.work()
    assert api.agent.get(path(reply))["status"] == "queued"
    types = [event["type"] for event in events_of(api, case, "reply.")]
    assert types == ["reply.drafted", "reply.approved", "reply.queued"]
    assert api.auditor.get(path(reply), known_at=reply["position"])["status"] == "draft"


@sqlite_only
def test_any_change_voids_the_approval_and_the_old_digest(api, case):
    changes = [{"text": "Monday."}, {"to": "x@y.example"}, {"subject": "News"}, {"channel": "letter"}]
    for change in [*changes, {"kind": "holding"}, {"public": True}]:
        reply = approved(api, case)
        edited = api.agent.post(path(reply), change, method="PATCH")
        assert (edited["status"], edited["approval"]) == ("draft", None)
        assert refusal(api.manager, reply, "send") == "reply_not_approved"
        assert refusal(api.manager, reply, "approve", consent(reply)) == "digest_mismatch"
    reply = approved(api, case)
    assert api.agent.post(path(reply), {"text": HARMLESS}, method="PATCH")["status"] == "approved"


@sqlite_only
def test_neither_author_nor_editor_approves(api, case):
    editor, third = api.person("Editor", "manager", "agent"), api.person("Third", "manager")
    reply = editor.post(path(draft(api.manager, case)), {"text": "Monday, then."}, method="PATCH")
    for writer in (api.manager, editor):
        assert refusal(writer, reply, "approve", consent(reply), 403) == "own_reply"
    assert third.post(path(reply, "approve"), consent(reply))["approval"]["approver_id"] == third.id


@sqlite_only
def test_an_admission_waits_for_legal_whoever_notices_it(api, case):
    detected, implied = draft(api.agent, case, ADMISSION), draft(api.agent, case)
    assert codes(detected) == ["product_fault_admission"]
    api.manager.refused(422, path(implied, "approve"), {"digest": implied["digest"]})
    assert refusal(api.manager, detected, "approve", consent(detected)) == "checks_failed"
    stated = consent(implied, admits_fault=True)
    assert refusal(api.manager, implied, "approve", stated) == "fault_not_confirmed"
    api.agent.post(f"{case}/messages", {"party": "engineering", "text": "We confirm the firmware bug."})
    assert codes(api.agent.get(path(detected))) == ["product_fault_admission"]

    api.legal.post(f"{case}/legal-guidance", {"summary": "Confirmed.", "fault_confirmed": True})
    for reply in (detected, implied):
        api.manager.post(path(reply, "approve"), consent(reply, admits_fault=True))
    api.legal.post(f"{case}/legal-guidance", {"summary": "Withdrawn.", "fault_confirmed": False})
    assert refusal(api.manager, detected, "send") == "checks_failed"
    assert refusal(api.manager, implied, "send") == "fault_not_confirmed"


@sqlite_only
def test_what_a_reply_may_say_follows_the_compensation(api, case):
    def problems(text):
        return codes(api.agent.post(f"{case}/replies/check", wording(text)))

    done, promised = "I have added 5,000 points to your account.", "We will add 5,000 points to your account."
    offer = compensation.propose(api.agent, case, 5000, "points")
    position = api.position
    assert problems(done) == ["unapproved_amount", "unrecorded_action", "guaranteed_outcome"]
    assert problems(offer["tell_customer"]) == []
    assert api.position == position
    compensation.approve(api.manager, case, offer)
    assert (problems(promised), problems(done)) == ([], ["unrecorded_action"])
    compensation.issue(api.agent, case, offer)
    assert problems(done) == []
    assert problems("We will add 6,000 points to your account.") == ["unapproved_amount"]


@sqlite_only
def test_only_the_first_three_checks_are_waived_and_with_a_reason(api, case):
    long = draft(api.agent, case, "word " * 60, kind="wrong_company")
    api.manager.refused(422, path(long, "approve"), consent(long, waive=["too_long"]))
    assert refusal(api.manager, long, "approve", consent(long)) == "checks_failed"
    waiver = consent(long, waive=["too_long", "banned_phrase"], reason="It needs the detail.")
    assert api.manager.post(path(long, "approve"), waiver)["approval"]["waived"] == ["too_long"]
    assert codes(api.manager.post(path(long, "send"))) == ["too_long"]
    slot = draft(api.agent, case, "Dear [Name], hello.")
    api.manager.refused(422, path(slot, "approve"), consent(slot, waive=["placeholder"], reason="Fine."))


@sqlite_only
def test_a_reply_whose_approval_no_longer_holds_can_be_approved_again(api, case):
    reply = approved(api, case)
    assert refusal(api.manager, reply, "approve", consent(reply)) == "already_approved"
    set_rules(api, replies={"banned_phrases": ["still testing"]})
    assert refusal(api.manager, reply, "send") == "checks_failed"
    api.manager.post(path(reply, "approve"), consent(reply, waive=["banned_phrase"], reason="True."))
    assert api.manager.post(path(reply, "send"))["status"] == "queued"


@sqlite_only
def test_a_rejected_reply_comes_back_by_an_edit_and_a_withdrawn_one_never(api, case):
    reply = approved(api, case)
    api.manager.post(path(reply, "reject"), {"reason": "Too cold."})
    assert refusal(api.manager, reply, "approve", consent(reply)) == "reply_not_approved"
    assert api.agent.post(path(reply), {"text": "Warm wishes."}, method="PATCH")["status"] == "draft"
    assert refusal(api.person("Other", "agent"), reply, "withdraw", status=403) == "not_your_reply"
    api.agent.post(path(reply, "withdraw"))
    assert api.agent.refused(409, path(reply), {"text": "Hello."}, method="PATCH")["code"] == "reply_ended"


@sqlite_only
def test_self_approval_is_only_for_a_reply_without_money_or_admission(api, case):
    set_rules(api, replies={"self_approval": True})
    api.legal.post(f"{case}/legal-guidance", {"summary": "Confirmed.", "fault_confirmed": True})
    compensation.propose(api.agent, case, 50)
    for more in ({"text": ADMISSION}, {"text": "We will credit 50 USD."}, {"subject": "Your 50 USD"}):
        reply = draft(api.manager, case, **more)
        assert refusal(api.manager, reply, "approve", consent(reply), 403) == "own_reply"
    reply = draft(api.manager, case)
    assert refusal(api.manager, reply, "approve", consent(reply, admits_fault=True), 403) == "own_reply"
    api.manager.post(path(reply, "approve"), consent(reply))
    assert "by its own author" in events_of(api, case, "reply.approved")[0]["summary"]
    set_rules(api)
    assert refusal(api.manager, reply, "send") == "approval_lapsed"


@sqlite_only
def test_a_template_is_filled_from_the_case(api, case):
    compensation.propose(api.agent, case, 5000, "points")
    body = {"kind": "escalation_notice"}
    assert codes(api.agent.post(f"{case}/replies/from-template", body)) == ["placeholder"]
    for language in ("en", "zh"):
        filled = body | {"language": language, "values": {"next_update": "Friday"}}
        reply = api.agent.post(f"{case}/replies/from-template", filled)
        assert (reply["to"], reply["problems"], reply["status"]) == (CUSTOMER, [], "draft")
        for fact in ("Ines Duarte", "5,000 points", "500 points", "CL-1", "The agent"):
            assert fact in reply["text"]
    unknown = api.agent.refused(422, f"{case}/replies/from-template", body | {"values": {"nxt": "Friday"}})
    assert "next_update" in unknown["detail"]


@sqlite_only
def test_a_preapproved_template_needs_no_approver_but_still_a_sender(api, case):
    def from_template(value, kind="acknowledgement"):
        return api.agent.post(
            f"{case}/replies/from-template", {"kind": kind, "values": {"next_update": value}}
        )

    set_rules(api, replies={"preapproved_templates": ["acknowledgement"]})
    for value in ("Friday. Here is $20", "Friday. " + ADMISSION, "Friday, " + "and so on " * 9, "[date]"):
        assert from_template(value)["status"] == "draft"
    assert draft(api.agent, case, kind="acknowledgement")["status"] == "draft"
    reply = from_template("Friday")
    assert (reply["status"], reply["approval"]["basis"]) == ("approved", "preapproved_template")
    assert "pre-approves" in events_of(api, case, "reply.approved")[0]["summary"]
    api.agent.refused(403, path(reply, "send"), {})
    assert api.agent.post(path(reply), {"text": "Other words."}, method="PATCH")["status"] == "draft"


@sqlite_only
def test_a_phone_answer_is_recorded_with_its_problems_and_never_sent(api, case):
    said = {"to": "Ines", "text": "I have refunded 900 USD.", "occurred_at": "2026-05-30T10:00:00Z"}
    answer = api.agent.post(f"{case}/phone-answers", said)
    assert (answer["status"], codes(answer)) == ("given_by_phone", ["unapproved_amount", "unrecorded_action"])
    assert refusal(api.manager, answer, "send") == "already_sent"
    assert events_of(api, case, "reply.")[0]["occurred_at"].startswith("2026-05-30")
    api.agent.refused(422, f"{case}/phone-answers", said | {"occurred_at": "2026-06-02"})


@sqlite_only
def test_a_reply_on_another_channel_is_sent_when_a_manager_says_so(api, case):
    assert codes(draft(api.agent, case, "Take 15% off your next order.", channel="Google Reviews")) == [
        "public_coupon"
    ]
    assert refusal(api.manager, queued(api, case), "confirm-sent") == "already_queued"
    posted = queued(api, case, channel="trustpilot", to="Review 81")
    api.agent.refused(403, path(posted, "confirm-sent"), {})
    assert api.manager.post(path(posted, "confirm-sent"))["status"] == "sent"


@sqlite_only
def test_an_internal_kind_never_goes_to_a_customer(api, case):
    set_rules(api, company_domains=["ovens.example"])
    reply = approved(api, case, kind="fake_review_refusal")
    assert refusal(api.manager, reply, "send") == "internal_reply"
    assert queued(api, case, kind="fake_review_refusal", to="sam@ovens.example")["status"] == "queued"


@sqlite_only
def test_bad_input_is_refused_and_records_nothing(api, case):
    other_case, position = api.case(api.account("Other")), api.position
    addresses = [
        "ines",
        "a@b.example, c@d.example",
        "a@b.example\nBcc: c@d.example",
        "=?utf-8?q?x?=@b.example",
    ]
    faults = [{"kind": "poem"}, {"text": " "}, {"channel": "telegram"}, {"channel": "slack", "to": "<!here>"}]
    faults += [{"channel": "telegram", "to": "7", "text": "😀" * 2049}, *({"to": to} for to in addresses)]
    for fault in faults:
        api.agent.refused(422, f"{case}/replies", wording() | fault)
    api.agent.refused(413, f"{case}/replies", wording("word " * 10_001))
    assert api.position == position
    reply = draft(api.agent, case, to=f"Ines Duarte <{CUSTOMER}>")
    assert reply["to"] == CUSTOMER
    api.manager.refused(404, f"{other_case}/replies/{reply['id']}/approve", consent(reply))


def test_a_retry_gets_the_first_answer_and_no_text_is_kept_outside_the_vault(api, case):
    def post():
        return api.agent.request("POST", f"{case}/replies", wording(ADMISSION), {"Idempotency-Key": "k"})

    first = post()
    api.agent.post(path(first.json()), {"text": HARMLESS}, method="PATCH")
    assert post().json() == first.json()
    stale = api.agent.request("POST", path(first.json(), "withdraw"), {}, {"If-Match": first.headers["ETag"]})
    assert stale.status_code == 412
    with api.ledger.store.reading() as session:
        tables = ("SELECT record FROM events", "SELECT * FROM receipts")
        rows = [row for query in tables for row in session.db.exec_driver_sql(query)]
    stored = json.dumps(
        [list(row) for row in rows], default=lambda v: str(bytes(v) if isinstance(v, memoryview) else v)
    )
    assert "reply.drafted" in stored
    assert not any(secret in stored for secret in ("firmware", CUSTOMER, first.json()["digest"]))


@sqlite_only
def test_a_case_does_not_close_over_an_approved_reply_that_nobody_sent(api, case):
    reply = approved(api, case)
    api.agent.refused(409, f"{case}/close", {"outcome": "resolved"})
    api.manager.post(path(reply, "send"))
    api.agent.post(f"{case}/close", {"outcome": "resolved"})


@sqlite_only
def test_a_reply_follows_its_case_into_a_merge(api):
    account = api.account()
    old, survivor = api.case(account), api.case(account)
    reply = draft(api.agent, old, ADMISSION)
    api.manager.post(f"{old}/merge", {"into": survivor.rpartition("/")[2], "reason": "The same oven."})
    api.legal.post(f"{survivor}/legal-guidance", {"summary": "Confirmed.", "fault_confirmed": True})
    [listed] = api.agent.get(f"{survivor}/replies")["items"]
    assert (listed["id"], listed["problems"]) == (reply["id"], [])
    assert api.agent.refused(409, f"{old}/replies", wording())["code"] == "case_was_merged"
