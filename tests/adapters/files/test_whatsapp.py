from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from application.readers.ports import FileKind
from domain.signals import Party
from tests.support.evidence import read, zipped

SAID = "The proofer is cold.\nAgain: since Monday."


def rows(contents):
    assert (contents.kind, contents.unread, contents.rejected) == (FileKind.CHAT, None, ())
    return [numbered.value for numbered in contents.rows]


@pytest.mark.parametrize(
    "stamp",
    [
        "23/03/2026, 15:07 -",
        "3/23/26, 3:07\u202fPM -",
        "23.03.26, 15:07 -",
        "23/3/26 3:07 p.\xa0m. -",
        "23/03/2026 à 15:07 -",
        "23-03-2026 15:07 -",
        "23/03/26 15.07 -",
        "23.3.2026 klo 15.07 -",
        "2026-03-23, 3:07 p.m. -",
        "2026/3/23 下午3:07 -",
        "2026. 3. 23. 오후 3:07 -",
        "\u200f٢٣\u200f/٣\u200f/٢٠٢٦، ٣:٠٧ م -",
        "[23/03/2026, 15:07:00]",
        "\ufeff[3/23/26, 3:07:00\u202fPM]",
        "[23.03.26, 15:07:00]",
        "[2026/3/23 15:07:00]",
    ],
)
def test_each_phone_and_locale_gives_the_same_message(stamp):
    [row] = rows(read(f"{stamp} Inês Duarte: {SAID}\n".replace("\n", "\r\n")))
    assert (row.author, row.text, row.channel) == ("Inês Duarte", SAID, "whatsapp")
    assert row.occurred_at == datetime.fromisoformat("2026-03-23T15:07")


ANDROID = """23/03/2026, 09:00 - Messages and calls are end-to-end encrypted.
23/03/2026, 09:00 - Dana changed the subject to "Ovens: March"
23/03/2026, 09:01 - +351 910 000 123: <Media omitted>
23/03/2026, 09:01 - +351 910 000 123: <Media omitted>
23/03/2026, 09:02 - +351 910 000 123: error log.txt (arquivo anexado)
It beeps.
23/03/2026, 09:30 - Dana: We are on our way.
"""
IOS = """[23/03/2026, 09:00:00] Ovens: \u200eMessages and calls are end-to-end encrypted.
\u200e[23/03/2026, 09:01:00] ~\u202fInes: \u200eimage omitted
\u200e[23/03/2026, 09:02:00] ~\u202fInes: It beeps. \u200e<Anhang: 00000003-log.txt>
"""


def test_androids_zip_gives_its_media_and_skips_notices():
    contents = read(zipped({"error log.txt": "E-17", "WhatsApp Chat with Ovens.txt": ANDROID}), "a.zip")
    found = rows(contents)
    assert [row.text for row in found] == [
        "<Media omitted>",
        "<Media omitted>",
        "It beeps.",
        "We are on our way.",
    ]
    assert (found[2].sender, found[2].attachments) == ("+351910000123", ("error log.txt",))
    assert len({row.source_id for row in found}) == 4
    assert [(file.name, inner.pages) for file, inner in contents.attachments] == [
        ("error log.txt", ("E-17",))
    ]


def test_ioss_zip_marks_its_own_words_as_automatic():
    contents = read(zipped({"_chat.txt": IOS, "00000003-log.txt": "E-17"}), "WhatsApp Chat - Ovens.zip")
    assert [(row.author, row.automatic, row.attachments) for row in rows(contents)] == [
        ("Ovens", True, ()),
        ("Ines", False, ()),
        ("Ines", False, ("00000003-log.txt",)),
    ]
    assert len(contents.attachments) == 1


def test_a_title_above_the_chat_is_kept_and_a_letter_that_quotes_one_is_no_chat():
    titled = read(f"Chat with the bakery\n\n{ANDROID}")
    assert (rows(titled), titled.pages) == (rows(read(ANDROID)), ("Chat with the bakery",))
    assert rows(read(f"```\n{ANDROID}```\n")) == rows(titled)
    assert read(f"From: ines@harbour.example\nSubject: Chat\n\n{ANDROID}").kind is FileKind.MAIL


def test_staff_are_named_and_never_guessed():
    assert "--map 'staff=" in read(ANDROID).warnings[0]
    named = read(ANDROID, columns={"staff": "dana, Sam"})
    assert [row.party for row in rows(named)] == [None, None, None, Party.SUPPORT]
    assert named.warnings == ("--map staff: nobody called 'Sam' writes in it",)


def test_day_or_month_first_is_proved_or_asked_for():
    def chat(*days):
        return "".join(f"{day}/2026, 09:00 - Ines: Hello\n" for day in days)

    assert rows(read(chat("03/04", "03/14")))[0].occurred_at.month == 3
    assert rows(read(chat("12/03", "02/04")))[0].occurred_at.month == 3
    assert "--date-order" in read(chat("03/04")).unread
    assert rows(read(chat("03/04"), date_order="dmy"))[0].occurred_at.month == 4
    assert [bad.row for bad in read(chat("28/02", "30/02")).rejected] == [2]


@pytest.mark.parametrize(
    "line",
    [
        "[23/03/2026 09:00:01] app.ERROR: stalled",
        "[2026-03-23 09:00:01] fan: stalled",
        "2026-03-23 09:00:01 - fan: stalled",
    ],
)
def test_a_programs_log_is_no_chat(line):
    assert read(f"{line}\n").kind is FileKind.DOCUMENT


@given(
    st.lists(
        st.lists(st.text("abç:- <>()", min_size=1).map("w{}w".format), min_size=1, max_size=3), min_size=1
    )
)
def test_no_line_of_a_message_is_lost(messages):
    texts = ["\n".join(lines) for lines in messages]
    found = rows(read("".join(f"23/03/2026, 09:00 - Ines: {text}\n" for text in texts)))
    assert [row.text for row in found] == texts
