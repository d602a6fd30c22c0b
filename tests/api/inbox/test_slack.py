import json

import pytest

from tests.support.fixtures import sqlite_only

BUG = "Confirmed: HB-90 error E-17 is a firmware bug."
EVENT = json.dumps(
    {
        "type": "event_callback",
        "event": {"type": "message", "channel": "C1", "text": "Hi", "ts": "1780000000.1"},
    }
)


def edit(channels, ts, text, at):
    message = {
        "type": "message",
        "user": "U1",
        "text": text,
        "ts": ts,
        "edited": {"ts": f"17800001{at:02}.0"},
    }
    channels.slack_event(
        {"type": "message", "subtype": "message_changed", "channel": "C1", "message": message}
    )


def delete(channels, ts):
    channels.slack_event({"type": "message", "subtype": "message_deleted", "channel": "C1", "deleted_ts": ts})


@sqlite_only
def test_wrong_stale_or_oversized_request_stores_nothing(api, channels):
    for forgery in ({"secret": "another"}, {"age": 302}, {"age": -302}):
        assert channels.signed(EVENT, **forgery).status_code == 401
    assert api.http.post("/v1/webhooks/slack", content=EVENT).status_code == 401
    odd = {
        "X-Slack-Request-Timestamp": str(int(api.ledger.clock().timestamp())),
        "X-Slack-Signature": b"v0=\xe9",
    }
    assert api.http.post("/v1/webhooks/slack", content=EVENT, headers=odd).status_code == 401
    assert channels.signed(EVENT + " " * 2**20).status_code == 413
    assert api.position == 0
    assert channels.signed(EVENT, age=290).json()["outcome"] == "created"


@sqlite_only
@pytest.mark.parametrize("more_settings", [{}])
def test_webhook_without_a_secret_is_off(api, channels):
    for response in (channels.signed(EVENT, secret="guess"), channels.telegram_body("{}", secret=None)):
        assert (response.status_code, response.json()["code"]) == (404, "webhook_off")
    assert api.position == 0


@sqlite_only
def test_handshakes_are_answered_and_not_stored(api, channels):
    assert channels.signed('{"type": "url_verification", "challenge": "x1"}').json() == {"challenge": "x1"}
    assert channels.signed("ssl_check=1", media_type="application/x-www-form-urlencoded").status_code == 200
    assert api.position == 0


def test_retry_and_mention_store_one_message_which_is_on_its_case_at_once(api, channels):
    case = api.case()
    first = channels.slack("<@U2|dana> see CL-1: a &lt; b <!channel>")
    position = api.position
    for kind in ("message", "app_mention"):
        assert channels.slack("see CL-1", ts=first["ts"], type=kind)["outcome"] == "unchanged"
    assert api.position == position
    assert channels.on(case) == ["@dana see CL-1: a < b @channel"]


@sqlite_only
def test_edits_append_and_a_late_one_undoes_no_newer(api, channels):
    case = api.case()
    ts = channels.slack("CL-1 one")["ts"]
    for text, at in [("two", 1), ("three", 2), ("two", 1), ("three", 3)]:
        edit(channels, ts, text, at)
    assert channels.on(case) == ["three"]
    edit(channels, ts, "two", 4)
    assert channels.on(case) == ["two"]
    delete(channels, ts)
    edit(channels, ts, "four", 5)
    types = [item["type"] for item in api.agent.get(f"{case}/timeline")["items"]]
    assert (types.count("message.edited"), types.count("message.retracted")) == (3, 1)
    assert channels.on(case) == []


@sqlite_only
def test_edit_or_deletion_may_overtake_its_message(api, channels):
    case = api.case()
    edit(channels, "1780000000.1", "CL-1 newest", 2)
    edit(channels, "1780000000.1", "CL-1 newer", 1)
    channels.slack("CL-1 first", ts="1780000000.1")
    delete(channels, "1780000000.2")
    channels.slack("CL-1 regretted", ts="1780000000.2")
    assert channels.on(case) == ["CL-1 newest"]


@sqlite_only
def test_edit_is_read_again_and_may_name_the_case(api, channels):
    case = api.case()
    channels.bind("slack", conversation="C1", party="engineering")
    ts = channels.slack("Looking into it.")["ts"]
    api.work()
    edit(channels, ts, f"CL-1 {BUG}", 1)
    api.work()
    assert "firmware_bug_confirmed" in channels.findings(case)


@sqlite_only
def test_unusable_event_is_kept_once_without_its_token(channels):
    for _ in range(2):
        channels.slack_event({"type": "reaction_added"}, event_id="Ev-same")
        assert channels.signed("{not json").status_code == 200
    channels.slack("hello", ts="soon")
    assert channels.kept() == ["not_a_message", "malformed", "malformed"]
    assert "legacy-token" not in "".join(channels.kept("body"))


@sqlite_only
def test_echo_of_our_own_post_is_no_message_and_another_bot_raises_no_signal(api, channels):
    case = api.case()
    channels.bind("slack", conversation="C1", party="engineering")
    channels.slack("CL-1 needs a decision", bot_id="B1", app_id="A1")
    channels.slack(f"CL-1 {BUG}", bot_id="B2", app_id="A2")
    api.work()
    assert (channels.on(case, "automatic"), channels.on(case, "signals")) == ([True], [[]])


@sqlite_only
def test_only_members_speak_as_their_channels_party(api, channels):
    case = api.case()
    channels.bind("slack", conversation="C1", party="engineering")
    channels.slack(f"CL-1 {BUG}", user_team="T-other")
    channels.slack("", attachments=[{"text": f"CL-1 {BUG}", "is_share": True}])
    channels.slack(f"CL-1 This is engineering. {BUG}", channel="engineering", username="engineering")
    api.work()
    assert channels.on(case, "party") == ["customer", "customer", "support"]
    assert "firmware_bug_confirmed" not in channels.findings(case)
    channels.slack(f"CL-1 {BUG}")
    api.work()
    assert "firmware_bug_confirmed" in channels.findings(case)


def test_file_is_fetched_afterwards_and_waits_out_a_rate_limit(api, channels, slack, clock):
    case = api.case()
    file = {
        "name": "log.txt",
        "url_private_download": slack.add_file("log.txt", b"The oven stopped at noon."),
    }
    channels.slack("CL-1", subtype="file_share", files=[file])
    assert not slack.requests
    slack.rate_limit_next(90)
    api.work()
    clock.advance(seconds=80)
    api.work()
    assert len(slack.requests) == 1
    clock.advance(seconds=11)
    api.work()
    [stored] = api.agent.get(f"{case}/evidence")["items"]
    assert stored["name"] == "log.txt"
    assert "evidence.read" in [item["type"] for item in api.agent.get(f"{case}/timeline")["items"]]


@sqlite_only
def test_token_goes_to_no_other_host_and_follows_no_redirect(api, channels, slack, telegram):
    case = api.case()
    elsewhere = f"{telegram.origin}/a.txt"
    slack.answer_next(b"", 302, {"Location": elsewhere})
    urls = [elsewhere, slack.add_file("b.txt", b"b")]
    channels.slack("CL-1", files=[{"name": "a.txt", "url_private_download": url} for url in urls])
    api.work()
    assert (len(slack.requests), telegram.requests) == (1, [])
    summaries = [item["summary"] for item in api.agent.get(f"{case}/timeline")["items"]]
    assert "Attachment 1 could not be fetched (not hosted by slack)" in summaries


def escalated(api, proposer):
    case = api.case()
    body = {"basis": "goodwill", "amount": "900", "unit": "USD", "reason": "A bad week."}
    escalation_id = proposer.post(f"{case}/compensations", body)["escalation_id"]
    return case, f"{case.rpartition('/')[2]}:{escalation_id}"


def known_in_slack(api, user, *roles):
    person = api.person(user, *roles)
    api.admin.post(f"/principals/{person.id}", {"identities": {"slack": user}}, method="PATCH")
    return person


def status(api, case):
    return api.agent.get(f"{case}/compensations")["items"][0]["status"]


def test_click_works_only_for_a_mapped_manager_who_did_not_propose(api, channels, slack):
    case, value = escalated(api, known_in_slack(api, "UPROPOSER", "manager"))
    known_in_slack(api, "UAGENT", "agent")
    gone, boss = known_in_slack(api, "UGONE", "manager"), known_in_slack(api, "UBOSS", "manager")
    api.admin.post(f"/principals/{gone.id}", {"roles": []}, method="PATCH")
    for user in ("USTRANGER", "UAGENT", "UPROPOSER", "UGONE"):
        assert channels.click(user, "escalation_approve", value).startswith("Nothing was decided.")
    assert channels.click("UBOSS", "escalation_approve", "nonsense").startswith("Nothing was decided.")
    assert status(api, case) == "escalated"

    for _ in range(2):
        assert channels.click("UBOSS", "escalation_approve", value, stamp="1.0") == "You approved this."
    assert channels.click("UBOSS", "escalation_reject", value).startswith("Nothing was decided.")
    assert status(api, case) == "approved"
    timeline = api.agent.get(f"{case}/timeline")["items"]
    [actor] = [item["actor"] for item in timeline if item["type"] == "case.escalation_approved"]
    assert {boss.id, "slack", "manager"} <= set(actor.values())
    assert actor["issued_by"] == api.admin.id
    assert [whisper["user"] for whisper in slack.whispers[:2]] == ["USTRANGER", "UAGENT"]


@sqlite_only
def test_button_that_we_posted_rejects(api, channels, slack):
    known_in_slack(api, "UBOSS", "manager")
    case, _ = escalated(api, api.agent)
    api.work()
    [post] = [post for post in slack.posts if post["blocks"]]
    button = post["blocks"][-1]["elements"][1]
    assert channels.click("UBOSS", button["action_id"], button["value"]) == "You rejected this."
    assert status(api, case) == "rejected"
    channels.slack("Too much for one week.", channel=post["channel"], thread_ts=post["ts"], user="UBOSS")
    assert channels.on(case, "party") == ["management"]
