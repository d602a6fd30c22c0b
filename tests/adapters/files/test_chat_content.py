"""Nothing is lost from an export, and each writer is on their own side."""

import json

import pytest

from tests.support.evidence import read, zipped

LEFT_OUT = "(File not included. Change data exporting settings to download.)"
USERS = [
    {"id": "U1", "team_id": "T1", "is_admin": True, "enterprise_user": {"enterprise_id": "E1"}},
    {"id": "U8", "team_id": "T9"},
    {"id": "U9", "team_id": "T9"},
]


def slack(*messages, channel="harbour-support"):
    day = [
        {"type": "message", "ts": f"1777887000.{n:06}", "text": "Hi"} | one for n, one in enumerate(messages)
    ]
    export = zipped({"users.json": json.dumps(USERS), f"{channel}/2026-05-04.json": json.dumps(day)})
    return [numbered.value for numbered in read(export).rows]


def telegram(**fields):
    message = {"id": 1, "type": "message", "date": "2026-05-04T09:00:00", "from_id": "user7", "text": ""}
    return {"name": "Ines", "type": "personal_chat", "id": 7, "messages": [message | fields]}


@pytest.mark.parametrize("channel", ["harbour-support", "ext-harbour"])
def test_in_a_slack_export_only_our_organisation_is_staff(channel):
    writers = [
        {"user": "U1"},
        {"user": "U2", "user_team": "E1", "source_team": "T1"},
        {"user": "U5", "user_team": "T9", "source_team": "T9"},
        {"user": "U5"},
        {"user": "U9"},
    ]
    assert [row.party for row in slack(*writers, channel=channel)] == ["support", "support", None, None, None]


def test_one_days_file_with_two_workspaces_has_no_staff():
    day = [{"type": "message", "ts": f"1777887000.{n}", "text": "Hi", "team": f"T{n}"} for n in (1, 9)]
    assert [numbered.value.party for numbered in read(json.dumps(day), "support-2026-05-04.json").rows] == [
        None,
        None,
    ]


def test_a_slack_export_keeps_forwards_cards_tables_and_nameless_files():
    inner = {"is_share": True, "author_name": "Rui", "text": "It smokes."}
    forward = {
        "is_share": True,
        "author_name": "Ines",
        "text": "See below",
        "message": {"attachments": [inner]},
    }
    table = {"type": "table", "rows": [[{"type": "raw_text", "text": day} for day in ("Mon", "Tue")]]}
    card = {"title": "New form", "fields": [{"title": "Fault", "value": "E-17"}], "blocks": [table]}
    found = slack(
        {"user": "U1", "text": "FYI", "attachments": [forward]},
        {"user": "U1", "attachments": [card]},
        {"user": "U9", "text": "", "files": [{"id": "F1", "file_access": "check_file_info"}]},
    )
    assert [(row.party, row.author, row.text, row.attachments) for row in found] == [
        ("support", None, "FYI", ()),
        (None, "Ines", "See below", ()),
        (None, "Rui", "It smokes.", ()),
        ("support", None, "Hi\nNew form\nFault: E-17\nMon | Tue", ()),
        (None, None, "", ("unnamed",)),
    ]
    assert len({row.source_id for row in found}) == 5


@pytest.mark.parametrize(
    ("fields", "text", "files"),
    [
        ({"photo": LEFT_OUT}, "", ("photo (not in the export)",)),
        ({"file": LEFT_OUT, "media_type": "voice_message"}, "", ("voice message (not in the export)",)),
        ({"file": LEFT_OUT, "file_name": "bill.pdf"}, "", ("bill.pdf",)),
        ({"location_information": {"latitude": 1.5, "longitude": 2.5}}, "[location: 1.5, 2.5]", ()),
        ({"poll": {"question": "Stay?", "answers": [{"text": "No"}]}}, "[poll: Stay?]\nNo", ()),
        ({"rich_message": {"blocks": [{"type": "paragraph", "text": "It smokes."}]}}, "It smokes.", ()),
    ],
)
def test_a_telegram_export_keeps_a_message_without_plain_text(fields, text, files):
    [numbered] = read(json.dumps(telegram(**fields))).rows
    assert (numbered.value.text, numbered.value.attachments) == (text, files)


def test_a_zipped_telegram_export_brings_its_files():
    export = json.dumps(telegram(file="files/log.txt"))
    contents = read(zipped({"ChatExport/result.json": export, "ChatExport/files/log.txt": "E-17"}))
    assert (
        contents.rows[0].value.attachments
        == tuple(file.name for file, _ in contents.attachments)
        == ("log.txt",)
    )


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "<a/>"}), "(ODT)"),
        (zipped({"ppt/presentation.xml": "<a/>"}), "PowerPoint"),
        (zipped({"xl/workbook.bin": "x"}), "(XLSB)"),
        (zipped({"notes.txt": "Call back"}), "zip archive"),
        (b"SQLite format 3\x00" + bytes(99), "SQLite"),
        (b"!BDN1234SM" + bytes(99), "(PST)"),
    ],
    ids=range(6),
)
def test_a_sound_file_that_is_not_read_is_named_and_not_called_damaged(content, name):
    contents = read(content, "export.xlsx")
    assert name in contents.unread
    assert not contents.malformed
