"""Small evidence files, built in memory."""

import io
import zipfile
import zlib

from adapters.files.reader import read_file
from application.readers.ports import File, ReadOptions


def read(content, name="evidence", **options):
    return read_file(
        File(name, content.encode() if isinstance(content, str) else content), ReadOptions(**options)
    )


def messages(content, name="evidence", **options):
    contents = read(content, name, **options)
    assert contents.unread is None
    return [row.value for row in contents.rows]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def pdf(*pages):
    """A page is a line of text, or bytes of drawing commands."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        drawing = page if isinstance(page, bytes) else b"BT /F1 12 Tf 72 720 Td (%s) Tj ET" % page.encode()
        packed = zlib.compress(drawing, 1)
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(packed), packed),
        ]
    content, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = b"xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return content + ending % (size, table, size, len(content))


SCANNED_PAGE = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \xff EI Q"
PHOTO = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00"
CALL = b"ID3\x04\x00\x00\x00\x00\x00\x00"
