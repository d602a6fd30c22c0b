import json
from datetime import UTC, datetime

import pytest

from adapters.files.chat.export import party_of_channel
from application.readers.ports import FileKind
from domain.signals import Party
from tests.support.evidence import messages, read, zipped

DAY = [
    {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1777886000.000100", "text": "joined"},
    {
        "type": "message",
        "user": "U1",
        "ts": "1777887000.000200",
        "text": "<@U2> see <https://a.example|this> &lt;b&gt;",
    },
    {
        "type": "message",
        "user": "U2",
        "ts": "1777887060.000300",
        "thread_ts": "1777887000.000200",
        "text": "",
        "files": [{"name": "log.txt"}],
    },
    {"type": "message", "subtype": "bot_message", "bot_id": "B1", "ts": "1777887070.000100", "text": "Paged"},
]
USERS = [
    {"id": "U1", "profile": {"real_name": "Tom Ash"}},
    {"id": "U2", "name": "ines", "is_restricted": True},
]


def workspace(day=None):
    return zipped(
        {
            "export/users.json": json.dumps(USERS),
            "export/channels.json": json.dumps([{"id": "C7", "name": "engineering"}]),
            "export/engineering/2026-05-04.json": day or json.dumps(DAY),
            "__MACOSX/export/engineering/._2026-05-04.json": "\x00",
        }
    )


def test_slack_zip_gives_names_threads_and_the_channels_party():
    first, reply, bot = messages(workspace())
    assert (first.party, first.author, first.conversation) == (Party.ENGINEERING, "Tom Ash", "#engineering")
    assert first.text == "@ines see this (https://a.example) <b>"
    assert first.occurred_at == datetime(2026, 5, 4, 9, 30, tzinfo=UTC)
    assert reply.in_reply_to == first.source_id == "C7:1777887000.000200"
    assert reply.attachments == ("log.txt",)
    assert [first.automatic, bot.automatic] == [False, True]


def test_a_guest_does_not_speak_for_the_team():
    assert messages(workspace())[1].party is None


@pytest.mark.parametrize(
    ("name", "data", "party"),
    [
        ("2026-05-04.json", DAY, None),
        ("sales/2026-05-04.json", DAY, Party.SALES),
        ("slack-product-2026-05-04.json", DAY, Party.PRODUCT),
        ("dump", {"channel": {"name": "legal"}, "messages": DAY}, Party.LEGAL),
    ],
)
def test_a_lone_slack_file_takes_its_channel_from_where_it_can(name, data, party):
    assert messages(json.dumps(data).encode("utf-16"), name)[0].party is party


@pytest.mark.parametrize(
    ("name", "party"),
    [
        ("#Engineering-Team", Party.ENGINEERING),
        ("研发群", Party.ENGINEERING),
        ("production-alerts", None),
        ("sales-engineering", None),
        ("ext-kiln-support", None),
    ],
)
def test_only_one_teams_own_channel_gives_a_party(name, party):
    assert party_of_channel(name) is party


def test_a_bad_message_is_rejected_by_number_and_the_rest_load():
    contents = read(json.dumps([DAY[1], {**DAY[1], "ts": "noon"}, 7, DAY[3]]))
    assert [row.row for row in contents.rows] == [1, 4]
    assert [rejection.row for rejection in contents.rejected] == [2, 3]
    assert contents.rejected[0].reason.startswith("ts:")


def test_a_comment_above_an_export_changes_nothing():
    assert messages("// saved on Monday\n" + json.dumps(DAY)) == messages(json.dumps(DAY))


def test_an_export_that_was_cut_short_names_the_place():
    cut = json.dumps(DAY, indent=1)[:-30]
    assert read(cut).kind is FileKind.CHAT
    assert read(cut).unread.startswith("line ")
    assert read(workspace(cut)).unread.startswith("export/engineering/2026-05-04.json, line ")


def chat(kind="personal_chat", name="Ines Vogt"):
    said = {"type": "message", "date": "2026-05-04T11:30:00", "from": "Ines Vogt", "from_id": "user55"}
    return {
        "name": name,
        "type": kind,
        "id": 9,
        "messages": [
            {"id": 1, "type": "service", "date": "2026-05-04T11:00:00", "action": "pin_message"},
            said
            | {"id": 2, "date_unixtime": "1777887000", "text": ["It ", {"type": "bold", "text": "stalls"}]},
            said | {"id": 3, "text": "", "photo": "photos/1.jpg", "reply_to_message_id": 2},
            said | {"id": 4, "text": "We are leaving.", "forwarded_from": "Kiln Works"},
        ],
    }


@pytest.mark.parametrize("export", [chat(), {"about": "", "chats": {"list": [chat()]}}])
def test_telegram_export_gives_text_time_and_replies(export):
    first, photo, _ = messages(json.dumps(export))
    assert (first.text, first.author, first.sender, first.party) == ("It stalls", "Ines Vogt", "55", None)
    assert first.occurred_at == datetime(2026, 5, 4, 9, 30, tzinfo=UTC)
    assert (photo.attachments, photo.in_reply_to) == (("1.jpg",), first.source_id)
    assert photo.occurred_at == datetime(2026, 5, 4, 11, 30)


def test_what_a_team_forwards_is_not_the_teams_word():
    first, _, forwarded = messages(json.dumps(chat("private_group", "Sales")))
    assert (first.party, forwarded.party, forwarded.author) == (Party.SALES, None, "Kiln Works")


def test_customers_write_in_a_telegram_support_group():
    assert messages(json.dumps(chat("private_supergroup", "Maker Support")))[0].party is None
