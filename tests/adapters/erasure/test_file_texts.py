import json
from base64 import b64encode

import pytest

from adapters.erasure.file_texts import texts_in

NAME = "Zoë Brandt"
MAIL = b"From: a@b.example\nContent-Transfer-Encoding: base64\n\n"


@pytest.mark.parametrize(
    "content",
    [
        NAME.encode("utf-16"),
        NAME.encode("cp1252"),
        json.dumps({"by": NAME}).encode(),
        b"<td>Zo&euml; Brandt</td>",
        MAIL + b64encode(NAME.encode()),
        b"From: =?utf-8?q?Zo=C3=AB_Brandt?= <a@b.example>\n\nHello",
        b"x" * 999_995 + b" " + NAME.encode(),
    ],
    ids=range(7),
)
def test_a_name_is_readable_however_the_file_holds_it(content):
    assert any(NAME in text for text in texts_in(content))


def test_a_broken_archive_is_searched_as_it_is():
    assert any("Ann Brandt" in text for text in texts_in(b"PK\x03\x04\0\0Ann Brandt"))
