import pytest

from application.jobs import Worker
from tests.support.fixtures import sqlite_only


@pytest.fixture
def write(slack, clock):
    """Writes in Slack, and no webhook arrives."""

    def write(text, channel="C1", **fields):
        clock.advance(minutes=1)
        message = {"type": "message", "user": "U1", "team": "T1", "text": text}
        message |= {"ts": f"{clock.now.timestamp():.6f}"} | fields
        slack.channels.setdefault(channel, {"is_ext_shared": True})
        slack.history.setdefault(channel, []).append(message)
        return message

    return write


def catch_up(api, clock, **wait):
    clock.advance(**wait or {"minutes": 10})
    Worker(api.ledger).schedule_recurring()
    api.work()


def test_what_was_written_during_downtime_arrives_once_and_in_order(api, channels, clock, write):
    case = api.case()
    old = write("About CL-1")
    channels.slack_event(old | {"channel": "C1"})
    catch_up(api, clock, days=3)
    write("It stopped again.", thread_ts=old["ts"], user="U2", team="T9")
    write("", subtype="channel_join")
    write("Our own post on CL-1", user="UBOT", bot_id="B1")
    write("CL-1 has a visit booked.")
    write("Who can help us?", channel="D7", user="U3", team="T9")
    old |= {"text": "About CL-1, the oven", "edited": {"ts": f"{clock.now.timestamp():.6f}"}}
    catch_up(api, clock, hours=2)
    assert channels.on(case) == ["About CL-1, the oven", "It stopped again.", "CL-1 has a visit booked."]
    assert channels.on(case, "party") == ["support", "customer", "support"]
    assert (channels.inbox(), channels.kept()) == (["Who can help us?"], [])
    position = api.position
    catch_up(api, clock)
    assert api.position == position


@sqlite_only
def test_the_first_round_reads_a_bound_channel_from_its_binding_on(api, channels, slack, clock, write):
    write("Long before we came")
    clock.advance(days=1)
    channels.bind("slack", conversation="C1", party="support")
    channels.bind("slack", conversation="CGONE", party="support")
    slack.missing_scopes.add("users.conversations")
    write("During the upgrade")
    catch_up(api, clock, hours=1)
    assert channels.inbox() == ["During the upgrade"]


@sqlite_only
def test_a_rate_limit_delays_the_round_and_loses_nothing(api, channels, slack, clock, write):
    catch_up(api, clock)
    write("Anyone there?")
    slack.rate_limit_next(60)
    catch_up(api, clock, hours=1)
    assert channels.inbox() == []
    catch_up(api, clock, seconds=61)
    assert channels.inbox() == ["Anyone there?"]


@sqlite_only
def test_a_channel_that_cannot_be_read_holds_up_no_other_and_is_read_later(
    api, channels, slack, clock, write
):
    catch_up(api, clock)
    write("First", channel="C1")
    write("Second", channel="C2")
    slack.failing_channels.add("C1")
    catch_up(api, clock, hours=1)
    assert channels.inbox() == ["Second"]
    slack.failing_channels.clear()
    catch_up(api, clock)
    assert sorted(channels.inbox()) == ["First", "Second"]
