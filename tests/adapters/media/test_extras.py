from email.message import EmailMessage

import pytest

from adapters.media.extras import Extra
from application.readers.ports import FileKind
from tests.support.evidence import CALL, PHOTO, SCANNED_PAGE, pdf, read


@pytest.fixture
def absent(monkeypatch):
    monkeypatch.setattr(Extra, "installed", False)


@pytest.fixture
def present(monkeypatch):
    monkeypatch.setattr(Extra, "installed", True)


@pytest.mark.parametrize("media", [True, False])
@pytest.mark.parametrize(
    ("content", "kind", "extra"), [(PHOTO, FileKind.PHOTO, "ocr"), (CALL, FileKind.AUDIO, "speech")]
)
def test_without_the_extra_the_file_says_what_to_install(absent, content, kind, extra, media):
    contents = read(content, media=media)
    assert (contents.kind, contents.malformed, contents.deferred) == (kind, False, False)
    assert f'`make install-all` or `pip install ".[{extra}]"`' in contents.unread


def test_a_scanned_pdf_asks_for_ocr(absent):
    assert read(pdf(SCANNED_PAGE, b"")).unread.startswith("the PDF is a scan: reading text in pictures needs")


def test_a_partly_scanned_pdf_gives_its_text_and_names_the_rest(absent):
    contents = read(pdf("Typed", SCANNED_PAGE))
    assert (contents.pages, contents.unread) == (("Typed", ""), None)
    assert contents.warnings[0].startswith("page 2: scanned")


@pytest.mark.parametrize("content", [PHOTO, CALL, pdf("Typed", SCANNED_PAGE)], ids=["photo", "call", "scan"])
def test_slow_reading_can_be_left_for_later(present, content):
    assert read(content, media=False).deferred


def test_mail_is_deferred_only_for_an_attachment_that_is(present):
    mail = EmailMessage()
    mail["From"] = "ines@kiln.example"
    mail.set_content("See the photo.")
    assert not read(mail.as_bytes(), media=False).deferred
    mail.add_attachment(PHOTO, "image", "jpeg", filename="pump.jpg")
    contents = read(mail.as_bytes(), media=False)
    assert (contents.deferred, contents.unread, len(contents.rows)) == (True, None, 1)
