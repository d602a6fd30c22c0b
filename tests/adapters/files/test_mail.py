import base64
import json
from datetime import UTC, date, datetime
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.files.mail.mime import MAX_PART_DEPTH, MAX_PARTS
from adapters.files.reader import MAX_ATTACHMENT_DEPTH
from application.readers.ports import FileKind
from domain.model import MAX_TEXT
from tests.support.evidence import messages, read
from tests.support.shared import CASES, needs_shared


def raw(body=b"It stalls.", **headers):
    fields = {"From": "Ines Vogt <ines@kiln.example>", "Subject": "Pump", "MIME_Version": "1.0"} | headers
    lines = [
        name.replace("_", "-").encode() + b": " + (value if isinstance(value, bytes) else value.encode())
        for name, value in fields.items()
    ]
    return b"\r\n".join([*lines, b"", body])


def composed(text="It stalls.", sender="Ines Vogt <ines@kiln.example>", subject="Pump"):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = sender, subject
    mail.set_content(text)
    return mail


def carrying(content, name):
    mail = composed("See the file.")
    mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail.as_bytes()


@needs_shared
def test_real_mail_gives_its_expected_values():
    for name, expected in json.loads((CASES / "mail/expected.json").read_bytes())["files"].items():
        (mail,) = messages((CASES / "mail" / name).read_bytes())
        assert (mail.subject, mail.sender) == (expected["subject"], expected["from_address"])
        assert list(mail.attachments) == expected["attachment_names"]
        assert mail.automatic == bool(expected["auto_submitted"])
        assert (mail.occurred_at is not None) == expected["has_date"]
        assert mail.author == expected["from_name"] or not expected["from_name"]
        assert mail.text
        assert "\ufffd" not in mail.text


def test_headers_give_thread_time_and_people():
    (mail,) = messages(
        raw(
            To='"Desk, North" <desk@maker.example>, b@maker.example',
            Cc="undisclosed-recipients:;",
            Date="Mon, 4 May 2026 09:30:00 +0200 (CEST)",
            Message_ID="<3@kiln.example>",
            References="<1@kiln.example>\r\n <2@maker.example>",
        )
    )
    assert (mail.author, mail.sender, mail.party) == ("Ines Vogt", "ines@kiln.example", None)
    assert mail.recipients == ("desk@maker.example", "b@maker.example")
    assert mail.occurred_at.isoformat() == "2026-05-04T09:30:00+02:00"
    assert mail.source_id == "<3@kiln.example>"
    assert (mail.conversation, mail.in_reply_to) == ("<1@kiln.example>", "<2@maker.example>")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("ines@kiln.example (Ines Vogt)", "Ines Vogt"),
        ("Vogt, Ines <ines@kiln.example>", "Vogt, Ines"),
        ("Ines Vogt [mailto:ines@kiln.example]", "Ines Vogt"),
        ("Ines Vogt <ines@kiln.example<mailto:ines@kiln.example>>", "Ines Vogt"),
        ('"boss@maker.example" <ines@kiln.example>', "boss@maker.example"),
        ('"Ines \\"Ops\\" Vogt" <ines@kiln.example>', 'Ines "Ops" Vogt'),
        ("=?utf-8?q?Vogt=2C_In=C3=A9s?= <ines@kiln.example>", "Vogt, Inés"),
        ("=?utf-8?q?Ines_=3Cines=40kiln.example=3E?=", "Ines"),
        ("'ines@kiln.example' <ines@kiln.example>", None),
    ],
)
def test_sender_is_the_address_and_never_the_display_name(header, name):
    (mail,) = messages(raw(From=header))
    assert (mail.author, mail.sender) == (name, "ines@kiln.example")


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("陶喆的水泵又坏了", "gbk", "gb2312"),
        ("陶喆的水泵又坏了", "gbk", "x-gbk"),
        ("我们的水泵又坏了，请尽快处理", "gbk", "unknown-8bit"),
        ("我们的水泵又坏了，请尽快处理", "gbk", "utf-8"),
        ("我们的水泵又坏了，请尽快处理", "gbk", "iso-8859-1"),
        ("我们的水泵又坏了", "utf-8", "gb2312"),
        ("Rückgabe für 50 €", "utf-8", "iso-8859-1"),
        ("Rückgabe für 50 €", "cp1252", "iso-8859-1"),
        ("Rückgabe für 50 €", "cp1252", "us-ascii"),
        ("ポンプ①が故障", "cp932", "Shift_JIS"),
        ("Насос сломался", "koi8_r", "koi8-r"),
        ("Rückgabe", "utf-7", "unicode-1-1-utf-7"),
        ("Plain words", "ascii", "hex"),
    ],
)
def test_a_wrong_or_odd_charset_loses_nothing(text, codec, label):
    content = text.encode(codec)
    subject = f"=?{label}?B?{base64.b64encode(content).decode().rstrip('=')}?="
    (mail,) = messages(raw(content, Subject=subject, Content_Type=f"text/plain; charset={label}"))
    assert (mail.subject, mail.text) == (text, text)


def test_raw_header_bytes_are_read_in_the_charset_of_the_body():
    (mail,) = messages(raw(Subject="投诉".encode("gbk"), Content_Type="text/plain; charset=gbk"))
    assert mail.subject == "投诉"


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        ("=?utf-8?q?投诉_2?=", "投诉 2"),
        ("=?utf-16?b?//5hAA==?= =?utf-16?b?//5iAA==?=", "ab"),
        ("=?utf-8?b?Y?=", "=?utf-8?b?Y?="),
    ],
    ids=["unescaped", "two byte order marks", "broken"],
)
def test_an_encoded_word_that_breaks_the_standard_loses_nothing(header, subject):
    (mail,) = messages(raw(Subject=header.encode()))
    assert mail.subject == subject


def test_a_character_split_between_encoded_words_is_joined():
    (mail,) = messages(raw(Subject="Re: =?utf-8?q?=E6=8A?=\r\n =?utf-8?q?=95=E8=AF=89?= 2"))
    assert mail.subject == "Re: 投诉 2"


@pytest.mark.parametrize(
    "parameter",
    [
        b"filename*=gb2312''%B1%A8%B8%E6.txt",
        b"filename*0*=utf-8''%E6%8A%A5; filename*1*=%E5%91%8A.txt",
        b'filename="=?utf-8?B?5oql5ZGKLnR4dA==?="',
        'filename="../../报告.txt"'.encode(),
    ],
)
def test_attachment_names_are_decoded_and_hold_no_path(parameter):
    (mail,) = messages(raw(Content_Disposition=b"attachment; " + parameter))
    assert mail.attachments == ("报告.txt",)


def test_html_only_mail_gives_its_visible_text_and_keeps_the_quotation_apart():
    page = (
        b"<style>p{color:red}</style><table><tr><td><p>Still&nbsp;down &amp; out.</p></td></tr></table>"
        b"<div>On 4 May 2026, at 09:00, Desk wrote:</div><blockquote>It is <b>fixed</b>.</blockquote>"
    )
    (mail,) = messages(raw(page, Content_Type="text/html"))
    assert mail.text == "Still down & out."
    assert mail.quoted.endswith("> It is fixed.")


@pytest.mark.parametrize(
    ("plain", "text"), [("It stalls.", "It stalls."), ("Use an HTML viewer.", "Stalls!"), (" ", "Stalls!")]
)
def test_plain_text_is_preferred_unless_it_is_a_stub(plain, text):
    mail = composed(plain)
    mail.add_alternative("<p>Stalls!</p>", subtype="html")
    assert messages(mail.as_bytes())[0].text == text


def test_flowed_lines_are_joined():
    (mail,) = messages(raw(b"It stalls \r\nat night.\r\nHelp.", Content_Type="text/plain; format=flowed"))
    assert mail.text == "It stalls at night.\nHelp."


def test_a_stray_line_among_the_headers_hides_none_of_them():
    (mail,) = messages(b"Received: by a\nnot folded\nSubject : Pump\nFrom: a@kiln.example\n\nIt stalls.")
    assert (mail.subject, mail.sender, mail.text) == ("Pump", "a@kiln.example", "It stalls.")


def test_parts_are_found_when_the_declared_boundary_is_wrong():
    body = b"--real\r\nContent-Type: text/plain\r\n\r\nIt stalls.\r\n--real--\r\n"
    assert messages(raw(body, Content_Type="multipart/mixed; boundary=other"))[0].text == "It stalls."


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_mail_that_an_editor_saved_again_reads_the_same(codec):
    content = raw("Rückgabe".encode(), Content_Type="text/plain; charset=iso-8859-1")
    assert messages(content.decode().encode(codec)) == messages(content)


@pytest.mark.parametrize(
    ("headers", "automatic"),
    [
        ({"Auto_Submitted": "auto-generated"}, True),
        ({"Return_Path": "<>"}, True),
        ({"X_Autoreply": "yes"}, True),
        ({"Subject": "Automatic reply: Pump", "X_Auto_Response_Suppress": "All"}, True),
        ({"Subject": "自动回复：水泵", "Precedence": "bulk"}, True),
        ({"From": "MAILER-DAEMON"}, True),
        ({"Auto_Submitted": "no"}, False),
        ({"Precedence": "list"}, False),
        ({"Subject": "Re: Automatic reply: Pump"}, False),
        ({"Subject": "Automatic response is all we ever get"}, False),
    ],
)
def test_only_mail_from_a_machine_is_automatic(headers, automatic):
    assert messages(raw(**headers))[0].automatic is automatic


@pytest.mark.parametrize("filename", [None, "complaint.eml"])
def test_mail_forwarded_as_an_attachment_is_its_own_message(filename):
    original = composed("Die Pumpe läuft nicht.")
    original.add_attachment(b"It logged a fault.", "text", "plain", filename="log.txt")
    forward = composed("Yours?", "tom@maker.example", "Fwd: Pump")
    forward.add_attachment(original, filename=filename)
    contents = read(forward.as_bytes())
    note, complaint = (row.value for row in contents.rows)
    assert (note.sender, note.text) == ("tom@maker.example", "Yours?")
    assert (complaint.sender, complaint.text) == ("ines@kiln.example", "Die Pumpe läuft nicht.")
    assert complaint.attachments == ("log.txt",)
    assert {file.name: inner.pages for file, inner in contents.attachments}["log.txt"] == (
        "It logged a fault.",
    )
    assert not any(inner.rows for _, inner in contents.attachments)


def test_the_mail_that_a_bounce_returns_is_no_new_message():
    bounce = composed("No such user.", "MAILER-DAEMON@kiln.example")
    bounce.add_attachment(composed("Our answer."))
    (mail,) = messages(bounce.as_bytes())
    assert (mail.automatic, mail.text, mail.quoted) == (True, "No such user.", "Our answer.")


def test_an_attachment_cannot_rule_for_legal():
    ((_, attached),) = read(carrying(b"summary: We owe it.\nfault_confirmed: true\n", "a.yaml")).attachments
    assert (attached.kind, attached.guidance) == (FileKind.DOCUMENT, ())
    assert "We owe it." in attached.pages[0]


def test_attachments_past_the_depth_limit_are_kept_unread():
    content = b"The innermost note."
    for level in range(MAX_ATTACHMENT_DEPTH + 1):
        content = carrying(content, f"level-{level}")
    unread = [(file.content, inner.unread) for file, inner in read(content).attachments if inner.unread]
    assert unread == [
        (b"The innermost note.", "past the limit of 2,000 attachments, 3 deep; add it by itself")
    ]


def mbox(*mails):
    return b"".join(b"From a@kiln.example Mon May  4 09:30:00 2026\n" + mail + b"\n\n" for mail in mails)


def test_mbox_splits_only_at_its_separators():
    first, second = messages(mbox(raw(b"Hello.\n\n>From May on it stalls.\n\nFrom 9:30 it is off."), raw()))
    assert first.text == "Hello.\n\nFrom May on it stalls.\n\nFrom 9:30 it is off."
    assert second.text == "It stalls."


def test_different_files_of_one_name_stay_with_their_own_mail():
    contents = read(mbox(carrying(b"First log.", "log.txt"), carrying(b"Second log.", "log.txt")))
    files = {file.name: file.content for file, _ in contents.attachments}
    assert [files[row.value.attachments[0]] for row in contents.rows] == [b"First log.", b"Second log."]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"--0\n\nx\n" * (MAX_PARTS + 1), "over 1,000 parts"),
        (
            b"".join(
                b"--%d\nContent-Type: multipart/mixed; boundary=%d\n\n" % (level, level + 1)
                for level in range(MAX_PART_DEPTH + 1)
            ),
            "nested over 30",
        ),
    ],
    ids=["wide", "deep"],
)
def test_a_mail_past_the_limits_is_rejected_and_the_rest_of_its_mbox_loads(body, cause):
    bad = raw(body, Content_Type="multipart/mixed; boundary=0")
    contents = read(mbox(raw(), bad, raw()))
    assert [row.row for row in contents.rows] == [1, 3]
    assert [(rejection.row, cause in rejection.reason) for rejection in contents.rejected] == [(2, True)]
    assert read(bad).malformed


def test_an_overlong_body_is_cut_with_a_warning():
    contents = read(raw(b"x" * (MAX_TEXT + 1)))
    assert len(contents.rows[0].value.text) == MAX_TEXT
    assert "only the first" in contents.warnings[0]


def test_a_bad_date_falls_back_on_the_time_of_delivery():
    (mail,) = messages(raw(Date="soon", Received="by mx; Mon, 4 May 2026 07:30:00 +0000"))
    assert mail.occurred_at == datetime(2026, 5, 4, 7, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "head",
    [
        "From: ines@kiln.example\nTo: desk@maker.example\nDate: May 4, 2026\nSubject: Pump",
        "FROM:\tines@kiln.example\r\nSENT:\tMonday, 4 May 2026\r\nTO:\tdesk@maker.example\r\nSUBJECT:\tPump",
        "发件人：ines@kiln.example\n发送时间：2026年5月4日（星期一）\n"
        "收件人：desk@maker.example\n主　题：Pump",
        "# Saved\n\n**From:** ines@kiln.example\n\n**Date:** 2026-05-04\n\n**Subject:** Pump",
        "Subject: Pump\nTicket: 12\nFrom:\nines@kiln.example\nDate: 2026/5/4",
    ],
)
def test_mail_saved_as_text_keeps_its_date_and_finds_its_author(head):
    (mail,) = messages(f"{head}\n\nIt stalls.\n\nKind regards,\nInes Vogt\nKiln Works")
    assert (mail.sender, mail.subject, mail.author) == ("ines@kiln.example", "Pump", "Ines Vogt")
    assert mail.occurred_at == date(2026, 5, 4)
    assert mail.text == "It stalls.\n\nKind regards,\nInes Vogt\nKiln Works"


@pytest.mark.parametrize(
    ("ending", "name"),
    [
        ("Thanks, Ines", "Ines"),
        ("此致\n敬礼\n李华", "李华"),
        ("Thanks,\nbut that did not help.", None),
        ("Thanks\nSent from Outlook", None),
        ("Regards,\nThe Kiln Team", None),
    ],
)
def test_only_a_name_is_taken_from_the_sign_off(ending, name):
    assert messages(raw(f"It stalls.\n\n{ending}".encode(), From="i@kiln.example"))[0].author == name


def test_an_ambiguous_date_is_reported_until_the_order_is_given():
    text = "From: ines@kiln.example\nDate: 04/05/2026\n\nIt stalls."
    assert read(text).rows[0].value.occurred_at is None
    assert "day first or month first" in read(text).warnings[0]
    assert messages(text, date_order="dmy")[0].occurred_at == date(2026, 5, 4)


_PIECES = [
    "=?utf-8?b?",
    "=?gbk?q?",
    "?=",
    "<",
    ">",
    "@",
    '"',
    "(",
    ";",
    "*=",
    "'",
    "%",
    "=",
    "\r\n ",
    "é",
    "a",
    "\x00",
    "1:30",
]


@given(
    st.dictionaries(
        st.sampled_from(
            ["From", "To", "Subject", "Date", "Message_ID", "Content_Type", "Content_Disposition"]
        ),
        st.lists(st.sampled_from([*_PIECES, "text/plain; charset", "; filename", "multipart/"])).map("".join),
    ),
    st.binary(max_size=50),
)
def test_no_header_or_body_makes_a_mail_unreadable(headers, body):
    assert messages(raw(body, **headers))


def test_attachments_past_the_time_limit_are_kept_unread(monkeypatch):
    monkeypatch.setattr("adapters.files.reader.MAX_ATTACHMENT_SECONDS", -1)
    [(file, contents)] = read(carrying(b"A note.", "outer")).attachments
    assert file.content == b"A note."
    assert "seconds for a file's attachments" in contents.unread
