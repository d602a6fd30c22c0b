"""A person's export as a ZIP file that they can open."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from application.erasure.exporting import DOCUMENT_FILE, PersonArchive


def person_zip(archive: PersonArchive) -> bytes:
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as out:
        out.writestr(DOCUMENT_FILE, archive.export.document)
        out.writestr("your-data.json", archive.export.model_dump_json(indent=2, exclude={"document"}))
        for number, file in enumerate(archive.files, 1):
            # The name is its sender's, and must not become a path.
            name = re.sub(r"[^\w .-]", "_", file.name[-100:])
            out.writestr(f"files/{number}-{name}", file.content)
    return packed.getvalue()
