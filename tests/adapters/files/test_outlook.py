import struct
from email.message import EmailMessage

import olefile
import pytest
from compressed_rtf import compress
from msgforge import Message
from msgforge._builder import _OleWriter

from adapters.files.mail import outlook
from tests.support.evidence import messages, read

WORDS = "Die Pumpe tropft schon wieder, 我们要退款."
SENDER = ("ines@pumps.example", "Ines Vogt")


def attribute(level, id, data):
    return struct.pack("<BII", level, id, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)


def winmail(*attributes, codepage=1252):
    start = attribute(1, 0x89006, b"\0\0\1\0") + attribute(1, 0x69007, struct.pack("<II", codepage, 0))
    return b"\x78\x9f\x3e\x22\1\0" + start + b"".join(attributes)


def binary_property(id, data):
    padded = data + b"\0" * (-len(data) % 4)
    return attribute(1, 0x69003, struct.pack("<IHHII", 1, 0x0102, id, 1, len(data)) + padded)


def carried(packed, text=""):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Ines Vogt <ines@pumps.example>", "Pump"
    mail.set_content(text)
    mail.add_attachment(packed, "application", "ms-tnef", filename="winmail.dat")
    return bytes(mail)


@pytest.mark.parametrize("body", [{"text_body": WORDS}, {"html_body": f"<p>{WORDS}</p>"}])
def test_msg_gives_its_words_people_and_files(body):
    saved = Message(subject="Größe", to=[("desk@maker.example", "Desk")], sender=SENDER, **body)
    saved.attach_bytes("日志.txt", b"It stopped at noon.")
    contents = read(saved.as_bytes(), "renamed.xls")
    [row] = (one.value for one in contents.rows)
    assert (row.text, row.subject, (row.sender, row.author)) == (WORDS, "Größe", SENDER)
    assert (contents.media_type, row.recipients) == (outlook.MSG, ("desk@maker.example",))
    assert [(file.name, inner.pages) for file, inner in contents.attachments] == [
        ("日志.txt", ("It stopped at noon.",))
    ]


@pytest.mark.parametrize(
    ("packed", "words"),
    [
        (winmail(attribute(1, 0x2800C, "水泵又漏水了\0".encode("gbk")), codepage=936), "水泵又漏水了"),
        (winmail(binary_property(0x1013, b"<p>It leaks <b>again</b>.</p>")), "It leaks again."),
        (
            winmail(binary_property(0x1009, compress(rb"{\rtf1\ansi\ansicpg1252 Sie l\'e4uft aus.\par}"))),
            "Sie läuft aus.",
        ),
    ],
    ids=["plain", "html", "rtf"],
)
def test_winmail_holds_the_mails_own_words(packed, words):
    assert [(row.sender, row.text) for row in messages(carried(packed))] == [("ines@pumps.example", words)]
    assert messages(packed, "winmail.dat")[0].text == words


def test_mail_attached_to_a_msg_is_a_message_of_its_own():
    outer = Message(subject="Yours?", text_body="See the mail.", sender=("tom@maker.example", "Tom"))
    outer.attach_bytes("pump", b"")
    inner = Message(subject="Pump", text_body=WORDS, sender=SENDER)
    writer = _OleWriter()
    folders = {(): writer.root}
    for mail, under in ((outer, ()), (inner, ("__attach_version1.0_#00000000", "__substg1.0_3701000D"))):
        with olefile.OleFileIO(mail.as_bytes()) as file:
            for path in file.listdir():
                *names, name = *under, *path
                for depth, folder in enumerate(names):
                    if (key := tuple(names[: depth + 1])) not in folders:
                        folders[key] = writer.add_storage(folders[key[:-1]], folder)
                content = file.openstream(path).read()
                # An attached mail's table of properties has a shorter header.
                is_table = under and path == ["__properties_version1.0"]
                writer.add_stream(
                    folders[tuple(names)], name, content[:24] + content[32:] if is_table else content
                )
    note, original = messages(writer.build())
    assert (note.text, original.text, original.sender) == ("See the mail.", WORDS, SENDER[0])


def test_files_in_a_winmail_are_the_mails_attachments():
    parts = ((0x69002, bytes(14)), (0x18010, b"Ma\xdfe.txt\0"), (0x6800F, b"It is 4 mm short."))
    [row] = messages(carried(winmail(*(attribute(2, *part) for part in parts)), "See the file."))
    assert (row.text, row.attachments) == ("See the file.", ("Maße.txt",))


def test_winmail_that_cannot_be_read_is_kept_and_named(monkeypatch):
    cut_short = winmail(attribute(1, 0x2800C, b"It leaks again, and badly."))[:-9]
    contents = read(carried(cut_short, "Hello"))
    assert (contents.rows[0].value.text, contents.rows[0].value.attachments) == ("Hello", ("winmail.dat",))
    assert "winmail.dat could not be read" in contents.warnings[0]
    monkeypatch.setattr(outlook, "MAX_SECONDS", 0.5)
    assert "took over" in read(winmail(attribute(1, 0x69003, b"\xff" * 4))).unread
