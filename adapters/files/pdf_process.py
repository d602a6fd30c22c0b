"""A program: a PDF on standard input, the text of its pages and where it stands as JSON on standard output.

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
MAX_PLACED_PAGES = 60
MAX_PLACED_CHARACTERS = 20_000
MAX_RULES = 2000
"""Placing text is slow, so it is done on only so many pages, and not on one with more text or lines."""

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_WATERMARK_SIZE = 44
_NO_GLYPH = "(cid:0)"
_UNPLACEABLE = re.compile(r"\(cid:\d|[\u0590-\u08ff\ufb1d-\ufefc]")
"""Letters that pdfplumber cannot name, and scripts that it would give backwards."""

Piece = dict[str, Any]
"""A word or a ruled table, and its box."""


class _Refused(Exception):
    pass


def _pages(content: bytes) -> list[tuple[list[Piece] | str | None, bool]]:
    """Each page's pieces, or its bare text, or None if it is damaged. And whether it draws a picture."""
    import pypdf

    document = pypdf.PdfReader(io.BytesIO(content))
    # Many contracts forbid editing, and are encrypted with an empty password to say so.
    if document.is_encrypted and not document.decrypt(""):
        raise _Refused("the PDF is encrypted; save a copy without the password")
    if len(document.pages) > MAX_PAGES:
        raise _Refused(f"the PDF has over {MAX_PAGES:,} pages; split it")
    pages: list[tuple[list[Piece] | str | None, bool]] = []
    characters = 0
    rules, worth = {}, {}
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
        pages.append((text, bool(re.search(rb"\s(Do|BI)\s", commands + b" ")) or len(commands) > 20_000))
        if 0 < len(text.strip()) <= MAX_PLACED_CHARACTERS:
            rules[number] = len(re.findall(rb"\s(?:re|l)\s", commands))
            worth[number] = (rules[number] > 2) + bool(re.search("[%$€£¥]", text))
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise _Refused(f"the PDF holds over {MAX_CHARACTERS:,} characters; split it")
    # Pages with lines or sums come first, being the likeliest to hold a table or a term.
    numbers = sorted((each for each in rules if rules[each] <= MAX_RULES), key=lambda each: -worth[each])
    for number, pieces in _placed(content, numbers[:MAX_PLACED_PAGES]).items():
        pages[number - 1] = pieces, pages[number - 1][1]
    return pages


def _placed(content: bytes, numbers: list[int]) -> dict[int, list[Piece]]:
    found = {}
    # A page that this stricter library cannot read keeps its bare text.
    with contextlib.suppress(Exception):
        if numbers:
            import pdfplumber

            for page in pdfplumber.open(io.BytesIO(content), pages=numbers).pages:
                _spell(page.chars)
                # A watermark or a note up the margin stands in no line.
                turned = "".join(each["text"] for each in page.chars if not _is_level(each))
                text = "".join(each["text"] for each in page.chars)
                if len(turned) * 4 < len(text) and not _UNPLACEABLE.search(text):
                    last = [_piece((0, page.height * 2, 0, page.height * 2), text=turned)] if turned else []
                    found[page.page_number] = _pieces(page.filter(_is_level)) + last
                page.close()
    return found


def _spell(letters: list[dict[str, Any]]) -> None:
    """Keeps a footnote's mark raised, which would otherwise be one more digit of the figure before it."""
    before = None
    for each in letters:
        each["text"] = each["text"].replace(_NO_GLYPH, "\ufffd")
        is_small = before and each["size"] < before["size"] * 0.85
        if before and is_small and 0.1 < (before["bottom"] - each["bottom"]) / before["size"] < 0.8:
            each["text"] = each["text"].translate(RAISED)
        elif each["text"].strip():
            before = each


def _is_level(thing: dict[str, Any]) -> bool:
    across, up = thing.get("matrix", (1, 0))[:2]
    return bool(abs(up) < across / 10 and thing.get("size", 0) < _WATERMARK_SIZE)


def _is_no_shading(thing: dict[str, Any]) -> bool:
    """Word shades each line of a cell by itself, which would look like cells of their own."""
    is_shape = thing["object_type"] in ("rect", "curve")
    return not is_shape or thing["stroke"] or min(thing["width"], thing["height"]) < 3


def _has_columns(table: Any) -> bool:
    """Lines between the rows and a box around them do not tell the cells apart."""
    return sum(len(list(filter(None, row.cells))) > 1 for row in table.rows) * 2 > len(table.rows)


def _pieces(page: Any) -> list[Piece]:
    """In the order of drawing, which is that of reading, cell by cell and column by column."""
    tables = list(filter(_has_columns, page.filter(_is_no_shading).find_tables()))
    dots = [each for each in page.curves if 2 < each["width"] < 7 and abs(each["width"] - each["height"]) < 1]
    pieces, drawn = [], set()
    for word in page.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15):
        x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
        table = next((t for t in tables if t.bbox[0] <= x < t.bbox[2] and t.bbox[1] <= y < t.bbox[3]), None)
        if not table:
            size = max(1, *(each["size"] for each in word["chars"]))
            is_bold = bool(re.search("Bold|Black|Heavy", word["chars"][0]["fontname"]))
            box = word["x0"], word["top"], word["x1"], word["bottom"]
            # A browser draws a list's bullets as shapes.
            is_item = any(0 < box[0] - d["x1"] < size * 1.5 and box[1] < d["top"] < box[3] for d in dots)
            text = "• " * is_item + word["text"]
            pieces.append(_piece(box, text=text, size=size, bold=is_bold))
        elif table not in drawn:
            drawn.add(table)
            pieces.append(_piece(table.bbox, rows=_cells(table)))
    return pieces


def _piece(box: tuple[float, ...], **fields: Any) -> Piece:
    return dict(zip(("left", "top", "right", "bottom"), box, strict=True), **fields)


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
        if any(isinstance(pieces, list) for pieces, _ in pages):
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
