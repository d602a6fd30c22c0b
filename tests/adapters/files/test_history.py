import pytest

from adapters.files.mail.reader import MAX_FORWARDS
from tests.support.evidence import messages

HEADERS = "From: Ines Vogt <ines@kiln.example>\nDate: 4 May 2026 09:30\nSubject: Pump\nTo: tom@maker.example"
CHINESE = "发件人: Ines Vogt <ines@kiln.example>\n发送时间: 2026年5月4日 9:30\n收件人: Tom\n主题: Pump"


def mail(subject, body):
    return messages(f"From: tom@maker.example\nSubject: {subject}\nMIME-Version: 1.0\n\n{body}")


@pytest.mark.parametrize(
    "history",
    [
        "> We will sue.",
        "On Mon, 4 May 2026 at 09:30, Ines <ines@kiln.example> wrote:\n> We will sue.",
        "On Mon, 4 May 2026 at 09:30, Ines Vogt <\nines@kiln.example> wrote:\n\nWe will sue.",
        "在 2026-05-04 09:30:00，Ines 写道：\nWe will sue.",
        "Am 04.05.2026 um 09:30 schrieb Ines Vogt:\nWe will sue.",
        "-----Original Message-----\nWe will sue.",
        f"________________\n{HEADERS}\n\nWe will sue.",
        f"------------------ 原始邮件 ------------------\n{CHINESE}\n\nWe will sue.",
        f"Ines wrote:\n> ---------- Forwarded message ---------\n> {CHINESE}\n> We will sue.".replace(
            "\n", "\n> "
        ),
    ],
)
def test_quoted_history_is_kept_apart(history):
    (reply,) = mail("Re: Pump", f"It works now.\n\n{history}")
    assert reply.text == "It works now."
    assert reply.quoted.endswith("We will sue.")


def test_answers_between_quoted_lines_are_the_writers_own():
    (reply,) = mail("Re: Pump", "On 4 May, Desk wrote:\n> Is it on?\nYes.\n> And now?\nIt stalls.")
    assert reply.text == "Yes.\nIt stalls."


@pytest.mark.parametrize(
    "text",
    [
        "Failures:\n>50 a day\n>= 4 hours each",
        "On 3 May your engineer wrote:\nit is fixed. It is not, and we are leaving.",
        "The outage:\nFrom: Monday\nTo: Friday\nWe want a credit.",
        "The outage:\nDate: 4 May\nFrom: 09:00\nTo: 17:00\nWe want a credit.",
        "The parcel:\nFrom: Berlin\nTo: Paris\nDate: 4 May\nIt never came.",
    ],
)
def test_words_that_only_look_like_history_stay(text):
    assert mail("Pump", text)[0].text == text


@pytest.mark.parametrize(
    ("subject", "forward"),
    [
        ("Look", f"---------- Forwarded message ---------\n{HEADERS}\n\nIt stalls."),
        ("FW: Pump", f"________________\n{HEADERS}\n\nIt stalls."),
        ("[EXT] Fw: Pump", f"-----Original Message-----\n{HEADERS}\n\nIt stalls."),
        ("Fwd: Pump", "Begin forwarded message:" + f"\n\n{HEADERS}\n\nIt stalls.".replace("\n", "\n> ")),
        ("Fwd: Pump", f"\nBegin forwarded message:\n\n{HEADERS}\n\nIt stalls.".replace("\n", "\n> ")),
        ("转发：Pump", f"------------------ 原始邮件 ------------------\n{CHINESE}\n\nIt stalls."),
    ],
)
def test_a_forwarded_mail_is_its_writers_own_message(subject, forward):
    note, original = mail(subject, f"Yours?\n\n{forward}")
    assert (note.text, note.quoted) == ("Yours?", None)
    assert (original.author, original.sender) == ("Ines Vogt", "ines@kiln.example")
    assert (original.subject, original.text) == ("Pump", "It stalls.")
    assert original.occurred_at.isoformat() == "2026-05-04T09:30:00"


def test_a_forward_without_headers_stays_as_quoted_text():
    (note,) = mail("Fwd: Pump", "Yours?\n\n--- Forwarded message ---\nIt stalls.")
    assert note.text == "Yours?"
    assert note.quoted.endswith("It stalls.")


def test_forwards_past_the_limit_are_kept_as_quoted_text():
    chain = mail("Fwd: Pump", f"--- Forwarded message ---\n{HEADERS}\n\nNote.\n" * 50 + "It stalls.")
    assert len(chain) == MAX_FORWARDS + 1
    assert chain[-1].quoted.endswith("It stalls.")
