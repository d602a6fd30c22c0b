"""The text that a browser would show of an HTML page, with its headings, lists and tables."""

import re
from collections.abc import Mapping

from lxml.etree import HTMLParser

from adapters.files.layout import Grid, tidy
from adapters.files.pdf_process import RAISED
from domain.model import storable

MAX_QUOTE_DEPTH = 10
MAX_DEPTH = 250

_PAGE = re.compile(
    r"\s*+(<\?xml[^>]*+>\s*+)?(<!--.{0,2000}?-->\s*+)?<(!doctype html|html|head|body|div|p|h1|meta)\b",
    re.I | re.S,
)
_PIECE = re.compile(r"(?s).{1,2000}[^<]*+")
_TABLE = re.compile(r"(?ims)^ {0,8}<table\b.*?(?:</table>|\Z)")
_HIDDEN = frozenset({"script", "style", "title", "template"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PARAGRAPHS = _HEADINGS | {"p", "table", "ul", "ol", "pre", "hr"}
_LINES = frozenset({"div", "li", "dt", "dd", "section", "article", "header", "footer", "address", "caption"})


def is_html(text: str) -> bool:
    return bool(_PAGE.match(text))


def is_markdown(text: str) -> bool:
    """Markdown may open with a tag, but has no body, and marks a heading or a table in its own way."""
    is_marked = re.search(r"(?m)^(?:#{1,6} \w|\|[ :]*+--)", text)
    return bool(is_marked) and not re.search(r"(?i)<(?:html|body|pre)\b", text)


def html_text(markup: str, *, tables: bool = True) -> str:
    """A block quotation's lines start with `>`. Mail uses tables for layout, so it passes `tables=False`."""
    page = _Page(tables)
    parser = HTMLParser(target=page, huge_tree=True)
    for piece in _PIECE.findall(storable(markup) + " "):
        # Each stray end tag costs the parser a search of all open tags, so those never closed are dropped.
        if page.depth > MAX_DEPTH:
            parser.close()
        parser.feed(piece)
    parser.close()
    return page.finish()


def with_tables_drawn(markdown: str) -> str:
    """Markdown has no merged cells, so its writers turn to HTML for such tables."""
    return _TABLE.sub(lambda table: html_text(table[0]), markdown)


class _Page:
    def __init__(self, structured: bool) -> None:
        self._structured = structured
        self._lines: list[str] = []
        self._words: list[str] = []
        self._marker = ""
        self._grid = Grid()
        self._in_row = False
        self._spans: tuple[str | None, str | None] = (None, None)
        self.depth = self._quotes = self._hidden = 0
        self._preformatted = self._raised = False

    def data(self, text: str) -> None:
        if self._hidden:
            return
        text = text.translate(RAISED) if self._raised else text
        first, *others = text.split("\n") if self._preformatted else [text]
        self._words.append(first)
        for line in others:
            self._end_line(even_if_empty=True)
            self._words.append(line)

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        if self._in_row and name in ("table", "h1", "h2", "h3"):
            self._end_row()  # This table only lays out the page.
        self.depth += 1
        self._tag(name, 1)
        if name == "table":
            self._grid = Grid()
        elif name == "tr":
            self._end_row()
            self._in_row = self._structured
        elif name in ("td", "th"):
            self._spans = attributes.get("colspan"), attributes.get("rowspan")
        elif self._structured and not self._in_row and (name == "li" or name in _HEADINGS):
            self._marker = "- " if name == "li" else "#" * int(name[1]) + " "

    def end(self, name: str) -> None:
        self.depth -= 1
        if name in ("td", "th") and self._in_row:
            self._grid.add(self._take(), *self._spans)
        elif name in ("tr", "table"):
            self._end_row()
        if name != "br":
            self._tag(name, -1)
        if name == "li" or name in _HEADINGS:
            self._marker = ""

    def close(self) -> None:
        self._end_row()

    def finish(self) -> str:
        return tidy("\n".join(self._lines))

    def _tag(self, name: str, step: int) -> None:
        if name in _HIDDEN:
            self._hidden += step
        elif name in ("td", "th"):
            self._words.append(" ")
        elif name == "blockquote":
            self._end_line()
            self._quotes += step
        elif name in _PARAGRAPHS or (name == "div" and self._structured):
            self._end_line()
            self._end_line(even_if_empty=True)
        elif name == "br" or name in _LINES:
            self._end_line(even_if_empty=name == "br")
        if name == "pre":
            self._preformatted = step > 0
        # A footnote's mark would otherwise become one more digit of the figure before it.
        self._raised = self._structured and step > 0 and (name == "sup" or (self._raised and name == "a"))

    def _take(self) -> str:
        text, self._words = " ".join("".join(self._words).split()), []
        return text

    def _end_row(self) -> None:
        if self._in_row:
            self._words.insert(0, self._grid.end_row() + " ")
        self._in_row = False
        self._end_line()

    def _end_line(self, even_if_empty: bool = False) -> None:
        if self._in_row:
            self._words.append(" ")
        elif text := self._take():
            self._lines.append("> " * min(self._quotes, MAX_QUOTE_DEPTH) + self._marker + text)
            self._marker = ""
        elif even_if_empty:
            self._lines.append("> " * min(self._quotes, MAX_QUOTE_DEPTH))
