"""Channels that are shared with customers, Enterprise Grid, and forwards."""

import pytest

from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

COMPLAINT = "Our oven is broken again and we want a refund."
OURS = {"team_id": "T1", "user_id": "UBOT", "is_bot": True}
GRID = OURS | {"enterprise_id": "E1"}


def post(channels, text, shared=True, own=OURS, **fields):
    """The envelope names the other side's workspace, as it may."""
    stamp = f"1780000000.{channels.api.position:06}"
    event = {"type": "message", "channel": "C1", "user": "U1", "text": text, "ts": stamp} | fields
    return channels.slack_event(event, team_id="T9", authorizations=[own], is_ext_shared_channel=shared)


def summaries(api, case):
    return [item["summary"] for item in api.agent.get(f"{case}/timeline")["items"]]


def files(api, case):
    return [item["name"] for item in api.agent.get(f"{case}/evidence")["items"]]


@pytest.mark.parametrize(
    ("shared", "own", "fields", "user", "party"),
    [
        (True, OURS, {"team": "T1"}, None, "engineering"),
        (True, OURS, {"team": "T9"}, None, "customer"),
        (True, OURS, {}, {"team_id": "T1"}, "engineering"),
        (True, OURS, {}, {"team_id": "T1", "is_restricted": True}, "customer"),
        (True, OURS, {}, {"team_id": "T9", "is_stranger": True}, "customer"),
        (True, OURS, {"files": [{"id": "F1", "user": "U1", "user_team": "T1"}]}, None, "engineering"),
        (True, GRID, {"user_team": "E1"}, None, "engineering"),
        (True, GRID, {"user_team": "E9"}, None, "customer"),
        (False, GRID, {"team": "T2"}, None, "engineering"),
        (
            True,
            GRID,
            {"team": "T2"},
            {"team_id": "T2", "enterprise_user": {"enterprise_id": "E1"}},
            "engineering",
        ),
        (True, GRID | {"team_id": None}, {"team": "T9"}, {"team_id": "T9"}, "customer"),
    ],
)
def test_our_organisation_speaks_as_staff_and_nobody_else(
    api, channels, slack, shared, own, fields, user, party
):
    case = api.case()
    channels.bind("slack", conversation="C1", party="engineering")
    slack.users["U1"] = user
    post(channels, "CL-1 is a firmware bug.", shared, own, **fields)
    assert channels.on(case, "party") == [party]


def test_a_writer_in_doubt_waits_in_the_inbox_unless_we_have_heard_from_them(api, channels, slack):
    case = api.case()
    channels.bind("slack", conversation="C1", account=api.agent.get(case)["account_id"])
    slack.missing_scopes.add("users.info")
    post(channels, "Looking into CL-1.", team="T1")
    post(channels, "Here is the log of CL-1.")
    post(channels, f"CL-1: {COMPLAINT}", user="U2")
    api.work()
    assert channels.on(case, "party") == ["support", "support"]
    assert channels.inbox() == [f"CL-1: {COMPLAINT}"]


def test_a_file_that_comes_as_an_id_is_fetched_also_without_words(api, channels, slack):
    case = api.case()
    channels.bind("slack", conversation="C1", case="CL-1")
    slack.users["U1"], slack.redirects_files = {"team_id": "T9"}, True
    gone = {"id": "F404", "file_access": "check_file_info"}
    post(channels, "", subtype="file_share", files=[gone, slack.add_connect_file("door.txt", b"It sticks.")])
    api.work()
    assert (channels.on(case, "party"), files(api, case)) == (["customer"], ["door.txt"])
    assert "Attachment 1 could not be fetched (file not found)" in summaries(api, case)


def test_a_file_that_keeps_failing_holds_up_no_other_and_is_noted_in_the_end(api, channels, slack, clock):
    case = api.case()
    shared = [
        {"name": name, "url_private": slack.add_file(name, name.encode())} for name in ("a.txt", "b.txt")
    ]
    channels.slack("CL-1", files=shared)
    for _ in range(11):
        slack.answer_next(b"", 500)
        api.work()
        assert files(api, case) == ["b.txt"]
        clock.advance(days=2)
    assert "Attachment 1 could not be fetched (http 500)" in summaries(api, case)
    assert api.admin.get("/jobs/failed")["items"] == []


def test_a_forward_is_a_message_of_its_own_writer_and_goes_with_its_comment(api, channels, slack):
    case = api.case()
    file = {"name": "tray.txt", "url_private": slack.add_file("tray.txt", b"Bent.")}
    cards = [
        {"is_share": True, "is_msg_unfurl": True, "author_name": "Ines", "text": COMPLAINT, "files": [file]},
        {"from_url": "https://example.com", "text": "A link's preview"},
    ]
    ts = channels.slack("For CL-1", attachments=cards)["ts"]
    assert channels.slack("For CL-1", attachments=cards, ts=ts)["outcome"] == "unchanged"
    api.work()
    assert channels.on(case) == ["For CL-1", COMPLAINT]
    assert (channels.on(case, "party"), channels.on(case, "author")[1]) == (["support", "customer"], "Ines")
    assert files(api, case) == ["tray.txt"]
    previous = {"user": "U1", "ts": ts, "text": "For CL-1", "attachments": cards}
    deletion = {"subtype": "message_deleted", "deleted_ts": ts, "previous_message": previous}
    channels.slack_event({"type": "message", "channel": "C1"} | deletion)
    assert channels.on(case) == []


def test_a_notice_waits_for_the_apps_invitation_to_a_private_channel(api, slack, clock):
    api.admin.post(f"/principals/{api.manager.id}", {"identities": {"slack": "CPRIVATE"}}, method="PATCH")
    slack.missing_channels.add("CPRIVATE")
    asked = {"basis": "goodwill", "amount": "900", "unit": "USD", "reason": "A bad week."}
    api.agent.post(f"{api.case()}/compensations", asked)
    api.work()
    assert not slack.posts
    slack.missing_channels.clear()
    clock.advance(hours=1)
    api.work()
    assert any(post["blocks"] for post in slack.posts)
