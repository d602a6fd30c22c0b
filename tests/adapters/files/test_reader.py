import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.files import reader
from application.readers.ports import FileKind
from tests.support.evidence import CALL, PHOTO, read, zipped
from tests.support.shared import CASES, ROOT, needs_shared

KINDS = {".csv": "table", ".txt": "mail", ".pdf": "contract", ".jpg": "photo", ".mp3": "audio"}


@needs_shared
def test_every_file_of_a_case_is_recognised_without_its_name():
    for path in sorted((CASES / "xr500").glob("day*/*")):
        contents = read(path.read_bytes(), media=False)
        assert contents.kind == (KINDS.get(path.suffix) or path.stem.split("_")[1]), path.name
        assert not contents.malformed
        assert (contents.unread is None) == (contents.kind not in ("photo", "audio"))


@needs_shared
@pytest.mark.parametrize(
    ("folder", "kind"),
    [("contracts", FileKind.CONTRACT), ("exports", FileKind.TABLE), ("key-accounts", FileKind.TABLE)],
)
def test_contracts_and_tables_reach_their_own_readers(folder, kind):
    paths = [path for path in (CASES / folder).iterdir() if path.name != "expected.json"]
    assert {path.name: read(path.read_bytes()).kind for path in paths} == {path.name: kind for path in paths}


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "empty"),
        (bytes(range(256)), "not read"),
        (zipped({"a.txt": "b"}), "unpack it"),
        (b"{\\rtf1 a}", "save the file as DOCX"),
    ],
    ids=["empty", "binary", "zip", "rtf"],
)
def test_a_kind_that_is_not_read_is_not_called_malformed(content, advice):
    contents = read(content)
    assert advice in contents.unread
    assert not contents.malformed


def test_text_that_mentions_a_signature_is_still_text():
    assert read("The file began with\n%PDF-1.4 and then stopped.").pages


def test_an_oversized_file_is_not_opened(monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", 5)
    assert "split it" in read("Six ch").unread


def fail(*_):
    raise KeyError("Ines Vogt")


def test_a_readers_failure_is_reported_without_the_files_words(monkeypatch, capsys, caplog):
    monkeypatch.setattr(reader, "read_text", fail)
    assert read("A note.").unread == "the reader failed with KeyError; the file is kept"
    assert "Ines" not in "".join(capsys.readouterr()) + caplog.text


def test_pages_outlive_a_failure_to_find_terms(monkeypatch):
    monkeypatch.setattr(reader, "is_contract", fail)
    contents = read("A note.")
    assert contents.pages == ("A note.",)
    assert "contract terms failed" in contents.warnings[0]


def test_importing_the_reader_loads_no_heavy_library():
    heavy = "{'pypdf', 'torch', 'transformers', 'rapidocr', 'numpy', 'openpyxl'}"
    code = f"import sys, adapters.files.reader; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"


STARTS = [
    b"",
    b"PK\x03\x04",
    PHOTO,
    CALL,
    b"<html>",
    b"From: a@b.example\nTo: c\n",
    b"targets:\n- metric: ",
    b'[{"ts":',
]


@given(st.sampled_from(STARTS), st.binary(max_size=200) | st.text(max_size=200).map(str.encode))
def test_any_bytes_are_read_or_explained(start, rest):
    contents = read(start + rest, media=False)
    assert contents.unread or contents.rows or contents.pages or contents.terms or contents.rejected
    assert "reader failed" not in (contents.unread or "")
