"""A Word document's text: numbered paragraphs, tables and footnotes, as if its changes were accepted."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from adapters.files.archive import Archive
from adapters.files.layout import Grid, tidy
from adapters.files.pdf_process import RAISED
from application.readers.ports import UnreadableFile

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 100

_PAGE_BREAK = "\f"
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "instrText"})
_CHARACTERS = {"tab": " ", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": _PAGE_BREAK}
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))


def main_part(archive: Archive) -> str | None:
    return next((name for name in ("word/document.xml", "word/document2.xml") if name in archive), None)


def docx_pages(archive: Archive, part: str) -> tuple[str, ...]:
    """Pages end where Word last drew them. A footnote follows the page that cites it."""
    document = _Document(archive)
    pages = [tidy(page) for page in document.text(_parse(archive, part)).split(_PAGE_BREAK)]
    # Word marks a manual page break twice.
    return tuple(document.with_notes([page for page in pages if page]))


class _Builder(TreeBuilder):
    """Drops namespaces, which differ between strict and transitional files, and holds the limits."""

    _elements = _depth = 0

    def doctype(self, *_: object) -> None:
        raise UnreadableFile("the document declares XML entities, which Word never writes")

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        self._elements += 1
        self._depth += 1
        if self._elements > MAX_ELEMENTS or self._depth > MAX_DEPTH:
            raise UnreadableFile("the document is too large or too deeply nested to read; split it")
        return super().start(_local(tag), {_local(name): value for name, value in attrs.items()})

    def end(self, tag: str) -> Element:
        self._depth -= 1
        return super().end(_local(tag))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _parse(archive: Archive, part: str) -> Element:
    if part not in archive:
        return Element("absent")
    parser = XMLParser(target=_Builder())
    content = archive.read(part)
    try:
        # In pieces, because the parser reads to the end of a piece even after a refusal.
        for start in range(0, len(content), 1 << 20):
            parser.feed(content[start : start + (1 << 20)])
        root: Element = parser.close()
    except ParseError as error:
        raise UnreadableFile(f"the document is damaged ({part}: {error}); save it again") from None
    return root


def _value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val")


class _Numbering:
    """Clause numbers are not in the text: Word counts them as it draws."""

    def __init__(self, archive: Archive) -> None:
        definitions = _parse(archive, "word/numbering.xml")
        self._lists = {num.get("numId"): _value(num, "abstractNumId") for num in definitions.iter("num")}
        self._levels = {
            (definition.get("abstractNumId"), level.get("ilvl")): level
            for definition in definitions.iter("abstractNum")
            for level in definition.iter("lvl")
        }
        self._styles = {s.get("styleId"): s for s in _parse(archive, "word/styles.xml").iter("style")}
        self._counts: dict[str | None, dict[int, int]] = {}

    def heading(self, paragraph: Element) -> str:
        """As Markdown marks it. Word names its own styles in English, whatever the language."""
        name = _value(self._styles.get(_value(paragraph, "pPr/pStyle")), "name") or ""
        level = re.fullmatch(r"(?i)heading ([1-6])", name)
        return "#" * int(level[1]) + " " if level else ""

    def label(self, paragraph: Element) -> str:
        style = self._styles.get(_value(paragraph, "pPr/pStyle"))
        num_id, depth = (
            _value(paragraph, path) or _value(style, path) for path in ("pPr/numPr/numId", "pPr/numPr/ilvl")
        )
        list_id = self._lists.get(num_id)
        level = self._levels.get((list_id, depth or "0"))
        if level is None:
            return ""
        if _value(level, "numFmt") == "bullet":
            return "- "
        at = int(depth or 0)
        counts = {above: count for above, count in self._counts.get(list_id, {}).items() if above <= at}
        counts[at] = counts[at] + 1 if at in counts else int(_value(level, "start") or 1)
        self._counts[list_id] = counts
        label = (_value(level, "lvlText") or "")[:100]
        for above in range(min(at, 8) + 1):
            definition = self._levels.get((list_id, str(above)))
            count = counts.get(above, int(_value(definition, "start") or 1))
            label = label.replace(f"%{above + 1}", _numeral(count, _value(definition, "numFmt") or ""))
        return label + " "


def _numeral(count: int, style: str) -> str:
    if style.endswith("Letter") and 0 < count <= 26:
        numeral = chr(ord("a") + count - 1)
    elif style.endswith("Roman") and 0 < count < 400:
        numeral = ""
        for value, letters in _ROMAN:
            times, count = divmod(count, value)
            numeral += letters * times
    else:
        return str(count)
    return numeral.upper() if style.startswith("upper") else numeral


class _Document:
    def __init__(self, archive: Archive) -> None:
        self._numbering = _Numbering(archive)
        self._notes = {
            (kind, note.get("id")): note
            for kind in ("footnote", "endnote")
            for note in _parse(archive, f"word/{kind}s.xml").iter(kind)
        }
        self._cited: list[Element] = []
        self._grids: list[Grid] = []

    def text(self, element: Element) -> str:
        match element.tag:
            case "t":
                return element.text or ""
            case "r" if _value(element, "rPr/vertAlign") == "superscript" and element.find("t") is not None:
                return self._inside(element).translate(RAISED)
            case "br":
                return _PAGE_BREAK if element.get("type") == "page" else "\n"
            case "p":
                label, text = self._numbering.label(element), self._inside(element)
                words = text.lstrip(_PAGE_BREAK)
                # Contracts also give a heading's style to whole clauses, for its numbering.
                if not self._grids and len(words) <= 80:
                    label = self._numbering.heading(element) + label
                return text[: len(text) - len(words)] + (label + words if words.strip() else "") + "\n\n"
            case "tbl":
                self._grids.append(Grid())
                rows = self._inside(element)
                self._grids.pop()
                return rows + "\n"
            case "tr" if self._grids:
                return self._row(element, self._grids[-1])
            case "footnoteReference" | "endnoteReference":
                note = self._notes.pop((element.tag.removesuffix("Reference"), element.get("id")), None)
                if note is None:
                    return ""
                self._cited.append(note)
                return f"[{len(self._cited)}]"
        return "" if element.tag in _UNSEEN else _CHARACTERS.get(element.tag) or self._inside(element)

    def with_notes(self, pages: list[str]) -> Iterator[str]:
        placed = 0
        for page in pages:
            notes = []
            while placed < len(self._cited) and f"[{placed + 1}]" in page:
                notes.append(f"[{placed + 1}] {' '.join(self._inside(self._cited[placed]).split())}")
                placed += 1
            yield "\n\n".join([page, *notes])

    def _row(self, row: Element, grid: Grid) -> str:
        cells = [(cell, self.text(cell)) for cell in row if cell.tag in ("tc", "sdt")]
        for cell, text in cells:
            merged = cell.find("tcPr/vMerge")
            continues = merged is not None and merged.get("val") != "restart"
            grid.add(None if continues else text, _value(cell, "tcPr/gridSpan"))
        return _PAGE_BREAK * any(_PAGE_BREAK in text for _, text in cells) + grid.end_row() + "\n"

    def _inside(self, element: Element) -> str:
        return "".join(self.text(child) for child in element)
