"""A PDF's text, page by page."""

import json
import re
import subprocess
import sys
import unicodedata
from dataclasses import dataclass

from adapters.files import pdf_process
from adapters.files.layout import tidy
from application.intake.ports import UnreadableFile

MAX_SECONDS = 60

_LIGATURE = re.compile("[\ufb00-\ufb06]")


@dataclass(frozen=True)
class PdfText:
    reader: str
    pages: tuple[str, ...]
    """A scanned or damaged page is empty."""
    damaged: tuple[int, ...]
    pictured: tuple[int, ...]
    """The indexes of the pages that draw a picture."""


def pdf_text(content: bytes) -> PdfText:
    # -P keeps this folder's modules from shadowing the standard library's.
    command = [sys.executable, "-P", pdf_process.__file__]
    try:
        run = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise UnreadableFile(f"the PDF took over {MAX_SECONDS} seconds to read; split it") from None
    answer = json.loads(run.stdout)
    if "error" in answer:
        raise UnreadableFile(answer["error"])
    pages = answer["pages"]
    if all(text is None for text, _ in pages):
        raise UnreadableFile("the PDF is damaged: it has no page that can be read")
    return PdfText(
        reader=f"pypdf/{answer['version']}",
        pages=tuple(_LIGATURE.sub(_spelled_out, tidy(text or "")) for text, _ in pages),
        damaged=tuple(index for index, (text, _) in enumerate(pages) if text is None),
        pictured=tuple(index for index, (_, has_picture) in enumerate(pages) if has_picture),
    )


def _spelled_out(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])
