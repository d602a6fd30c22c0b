import random

import pytest

from adapters.charsets import decode_text
from application.readers.ports import UnreadableFile

SIMPLIFIED = "编号,问题\n1,打印机无法连接网络，请尽快处理。\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SIMPLIFIED, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030")),
        *((SIMPLIFIED, f"utf-{bits}-{end}") for bits in (16, 32) for end in ("le", "be")),
        ("id,priority\n1,高\n", "gb18030"),
        ("編號,問題\n1,印表機無法連線，請盡快處理。\n", "big5"),
        ("編號,問題\n1,印表機無法連線，請盡快處理。\n", "gb18030"),
        *(
            ("番号,件名\n1,プリンターが動きません。\n", name)
            for name in ("shift_jis", "euc_jp", "iso2022_jp")
        ),
        ("번호,제목\n1,프린터가 작동하지 않습니다 빨리 고쳐 주세요 감사합니다\n", "cp949"),
        ("It won’t start", "cp1252"),
        ("Reads 4°C", "cp1252"),
        *(("Número;Descripción\n1;Señal débil\n", name) for name in ("cp1252", "mac_roman", "cp850")),
        ("Zażółć gęślą jaźń, proszę pana", "cp1250"),
        *(("Принтер не работает уже неделю", name) for name in ("cp1251", "koi8_r")),
        ("", "utf-8"),
    ],
)
def test_text_is_decoded_whatever_its_encoding(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(("text", "encoding"), [("SOLUÇÃO", "cp1252"), ("id,name\n1,王\n", "gb18030")])
def test_a_stated_encoding_settles_what_is_too_short_to_detect(text, encoding):
    assert decode_text(text.encode(encoding), encoding) == text


@pytest.mark.parametrize("unicode", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stated_encoding_leaves_unicode_as_it_is(unicode):
    assert decode_text(SIMPLIFIED.encode(unicode), "cp1252") == SIMPLIFIED


def test_the_first_accent_may_come_late():
    text = "plain line\n" * 50_000 + "Café\n"
    assert decode_text(text.encode("cp1252")) == text


def test_a_stray_legacy_byte_does_not_spoil_utf_8():
    assert decode_text("né à Liège, ".encode() + b"caf\xe9 noir") == "né à Liège, café noir"


@pytest.mark.parametrize("content", [b"%PDF-1.7\n", b"\x89PNG\r\n", random.Random(1).randbytes(4000)])
def test_binary_is_refused(content):
    with pytest.raises(UnreadableFile, match="binary"):
        decode_text(content)
