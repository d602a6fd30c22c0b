"""A program: a PDF on standard input, the text and tables of its pages as JSON on standard output.

A small PDF can ask for any amount of time or memory, and only a process can be held to a limit of both.
It imports nothing of the project, so it starts quickly from any directory.
"""

import contextlib
import io
import json
import logging
import re
import sys
from typing import Any

MAX_PAGES = 2000
MAX_MEMORY_BYTES = 1024 * 1024 * 1024
MAX_STREAM_BYTES = 10 * 1024 * 1024
MAX_CHARACTERS = 20_000_000
MAX_RULED_PAGES = 60
MAX_RULES = 2000
"""Finding tables is slow, so it is tried only on so many pages, and not on a drawing of more lines."""

Parts = list[str | list[list[str]]]
"""A page from the top down: runs of text, and tables."""


class _Refused(Exception):
    pass


def _pages(content: bytes) -> list[tuple[Parts | None, bool]]:
    """Each page's text, or None if it is damaged, and whether it draws a picture."""
    import pypdf

    document = pypdf.PdfReader(io.BytesIO(content))
    # Many contracts forbid editing, and are encrypted with an empty password to say so.
    if document.is_encrypted and not document.decrypt(""):
        raise _Refused("the PDF is encrypted; save a copy without the password")
    if len(document.pages) > MAX_PAGES:
        raise _Refused(f"the PDF has over {MAX_PAGES:,} pages; split it")
    pages: list[tuple[Parts | None, bool]] = []
    characters = 0
    ruled = []
    for number, page in enumerate(document.pages, 1):
        try:
            drawing = page.get_contents()
            commands = b"" if drawing is None else drawing.get_data()
            if len(commands) > MAX_STREAM_BYTES:
                raise MemoryError
            text = page.extract_text()
        except (MemoryError, pypdf.errors.LimitReachedError):
            raise _Refused(f"page {number} of the PDF unpacks to more than can be read") from None
        except pypdf.errors.DependencyError:
            raise
        except Exception:
            pages.append((None, False))
            continue
        # Text that was turned into outlines is a picture too: a long drawing.
        pages.append(([text], bool(re.search(rb"\s(Do|BI)\s", commands + b" ")) or len(commands) > 20_000))
        if text.strip() and 3 <= len(re.findall(rb"\s(?:re|l)\s", commands)) <= MAX_RULES:
            ruled.append(number)
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise _Refused(f"the PDF holds over {MAX_CHARACTERS:,} characters; split it")
    for number, parts in _tabled(content, ruled[:MAX_RULED_PAGES]).items():
        pages[number - 1] = parts, pages[number - 1][1]
    return pages


def _tabled(content: bytes, numbers: list[int]) -> dict[int, Parts]:
    """Those of the pages that hold a ruled table, whose cells plain text would run together."""
    found: dict[int, Parts] = {}
    # A page that this stricter library cannot read keeps its plain text.
    with contextlib.suppress(Exception):
        if numbers:
            import pdfplumber

            for page in pdfplumber.open(io.BytesIO(content), pages=numbers).pages:
                if tables := [
                    each for each in page.find_tables() if min(len(each.rows), len(each.columns)) > 1
                ]:
                    found[page.page_number] = _parts(page, tables)
                page.close()
    return found


def _parts(page: Any, tables: list[Any]) -> Parts:
    def is_outside(thing: dict[str, Any]) -> bool:
        x, y = (thing["x0"] + thing["x1"]) / 2, (thing["top"] + thing["bottom"]) / 2
        return not any(t.bbox[0] <= x < t.bbox[2] and t.bbox[1] <= y < t.bbox[3] for t in tables)

    placed = [
        (line["top"], line["text"])
        for line in page.filter(is_outside).extract_text_lines(x_tolerance_ratio=0.15)
    ]
    placed += [(table.bbox[1], _cells(table)) for table in tables]
    parts: Parts = []
    for _, part in sorted(placed, key=lambda pair: pair[0]):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += "\n" + part
        else:
            parts.append(part)
    return parts


def _cells(table: Any) -> list[list[str]]:
    """A merged cell is repeated wherever it reaches."""
    texts = {
        box: text
        for row, line in zip(table.rows, table.extract(x_tolerance_ratio=0.15), strict=True)
        for box, text in zip(row.cells, line, strict=True)
        if box
    }

    def at(x: float, y: float) -> str:
        return next(
            (text for box, text in texts.items() if box[0] <= x < box[2] and box[1] <= y < box[3]), ""
        )

    columns = table.columns
    return [
        [
            texts[box] if box else at(column.bbox[0], row.bbox[1])
            for box, column in zip(row.cells, columns, strict=True)
        ]
        for row in table.rows
    ]


def _answer(content: bytes) -> dict[str, Any]:
    import pypdf

    try:
        pages = _pages(content)
        reader = f"pypdf/{pypdf.__version__}"
        if any(not isinstance(part, str) for parts, _ in pages for part in parts or ()):
            reader += f"+pdfplumber/{sys.modules['pdfplumber'].__version__}"
        return {"pages": pages, "reader": reader}
    except _Refused as refusal:
        return {"error": str(refusal)}
    except pypdf.errors.DependencyError:
        return {"error": "the PDF is encrypted with AES; `pip install cryptography`, or save a plain copy"}
    except (MemoryError, pypdf.errors.LimitReachedError):
        return {"error": "the PDF unpacks to more than can be read"}
    except Exception:
        return {"error": "the PDF is damaged or cut short; save or download it again"}


if __name__ == "__main__":
    # Windows has no such limit and macOS refuses it; there, pypdf's own limits and the timeout remain.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    logging.disable()
    json.dump(_answer(sys.stdin.buffer.read()), sys.stdout)
