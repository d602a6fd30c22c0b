"""The text that a browser would show of an HTML page.

markdownify runs unclosed cells together, and overflows on a few hundred unclosed paragraphs.
"""

import html
import re
from collections.abc import Iterator

from adapters.files.layout import table_row, tidy

MAX_QUOTE_DEPTH = 10

_PAGE = re.compile(
    r"\s*+(<\?xml[^>]*+>\s*+)?(<!--.{0,2000}?-->\s*+)?<(!doctype html|html|head|body|div|p|h1|meta)\b",
    re.I | re.S,
)
# Older releases of html.parser take quadratic time on unclosed tags. Here a branch consumes what it scans.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<hidden>script|style|title|template)\b.*?(?:</(?P=hidden)\s*+>|\Z)
      | <(?P<closing>/?)(?P<tag>[a-z][\w:-]*+)(?:=\s*+"[^"]{0,2000}+"|[^>])*+>?
      | <[!?][^>]*+>?""",
    re.I | re.S | re.X,
)
_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "pre", "hr"})
_LINES = frozenset({"div", "li", "dt", "dd", "section", "article", "header", "footer", "address", "caption"})


def is_html(text: str) -> bool:
    return bool(_PAGE.match(text))


def html_text(markup: str, *, tables: bool = True) -> str:
    """A block quotation's lines start with `>`. Mail uses tables for layout, so it passes `tables=False`."""
    page = _Page(tables)
    for tag, opens, text in _tokens(markup):
        if tag:
            page.tag(tag, opens)
        else:
            page.write(html.unescape(text))
    return page.finish()


def _tokens(markup: str) -> Iterator[tuple[str, bool, str]]:
    position = 0
    for found in _MARKUP.finditer(markup):
        if found.start() > position:
            yield "", False, markup[position : found.start()]
        if found["tag"]:
            yield found["tag"].lower(), not found["closing"], ""
        position = found.end()
    yield "", False, markup[position:]


class _Page:
    def __init__(self, tables: bool) -> None:
        self._tables = tables
        self._lines: list[str] = []
        self._words: list[str] = []
        self._cells: list[str] | None = None
        self._quotes = 0
        self._preformatted = False

    def write(self, text: str) -> None:
        first, *others = text.split("\n") if self._preformatted else [text]
        self._words.append(first)
        for line in others:
            self._end_line(even_if_empty=True)
            self._words.append(line)

    def tag(self, name: str, opens: bool) -> None:
        if name in ("tr", "table"):
            self._end_row()
            self._cells = [] if name == "tr" and opens and self._tables else None
        if name in ("td", "th"):
            self._cell(opens)
        elif name == "blockquote":
            self._end_line()
            self._quotes = max(0, self._quotes + (1 if opens else -1))
        elif name == "br" or name in _LINES:
            self._end_line(even_if_empty=name == "br")
        elif name in _PARAGRAPHS:
            self._end_line()
            self._end_line(even_if_empty=True)
        if name == "pre":
            self._preformatted = opens

    def finish(self) -> str:
        self._end_row()
        return tidy("\n".join(self._lines))

    def _take(self) -> str:
        text, self._words = " ".join("".join(self._words).split()), []
        return text

    def _cell(self, opens: bool) -> None:
        if self._cells is None:
            self._words.append(" ")
        elif opens and ((text := self._take()) or self._cells):
            self._cells.append(text)

    def _end_row(self) -> None:
        if self._cells:
            self._words = [table_row([*self._cells, self._take()])]
        self._cells = None
        self._end_line()

    def _end_line(self, even_if_empty: bool = False) -> None:
        if self._cells is not None:
            self._words.append(" ")
        elif (text := self._take()) or even_if_empty:
            self._lines.append("> " * min(self._quotes, MAX_QUOTE_DEPTH) + text)
