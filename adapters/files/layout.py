"""How every reader lays out its text."""

import re
import unicodedata

from domain.model import storable

MAX_SPAN = 30
MAX_REPEATED = 200
"""The characters of a merged cell that are repeated, so that a small file cannot become a huge text."""

_LINE_BREAK = re.compile("\r\r\n|\r\n?|[\x0b\u2028\u2029]")
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]")
_PILED_MARKS = re.compile(r"(?<![^\w\s!-~])[^\w\s!-~]{1000}")


def tidy(text: str) -> str:
    """Composed accents, Unix line ends, plain spaces, and at most one empty line in a row."""
    text = composed(text)
    text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", storable(text))).replace("\xa0", " ")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def composed(text: str) -> str:
    # Normalising takes quadratic time on a long run of combining marks, which no writing has.
    return unicodedata.normalize("NFC", text) if not _PILED_MARKS.search(text) else text


def unwrapped(text: str) -> str:
    """YAML or JSON without a code fence or `//` comment lines. Lines keep their numbers."""
    if text[:100].lstrip().startswith("```"):
        text = re.sub(r"(?m)^```.*", "", text)
    return re.sub(r"(?m)^[ \t]*+//.*", "", text) if text[:100].lstrip().startswith(("{", "[", "//")) else text


def one_line(text: str | None) -> str | None:
    """A name or an id, cut to what a `Line` holds."""
    return " ".join(composed((text or "")[:2000]).split())[:500] or None


def table_row(cells: list[str]) -> str:
    """A row as Markdown writes it, so that tables look alike whatever format they came in."""
    texts = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(texts)} |" if any(texts) else ""


class Grid:
    """A table's rows. A merged cell is repeated wherever it reaches, so that each row can be read alone."""

    def __init__(self) -> None:
        self._cells: list[str] = []
        self._reaching: dict[int, tuple[str, int]] = {}
        self._above: list[str] = []

    def add(self, text: str | None, columns: str | None = None, rows: str | None = None) -> None:
        """With no text, the cell continues the one above it."""
        self._fill()
        if text is None:
            text = "".join(self._above[len(self._cells) : len(self._cells) + 1])[:MAX_REPEATED]
        for column in range(_span(columns)):
            if _span(rows) > 1 and len(self._cells) < MAX_SPAN:
                self._reaching[len(self._cells)] = text[:MAX_REPEATED], _span(rows) - 1
            if not column or len(self._cells) < MAX_SPAN:
                self._cells.append(text[:MAX_REPEATED] if column else text)

    def end_row(self) -> str:
        self._fill()
        self._above, self._cells = self._cells, []
        return table_row(self._above)

    def _fill(self) -> None:
        while reaching := self._reaching.pop(len(self._cells), None):
            text, rows = reaching
            if rows > 1:
                self._reaching[len(self._cells)] = text, rows - 1
            self._cells.append(text)


def _span(written: str | None) -> int:
    return min(max(int(written), 1), MAX_SPAN) if re.fullmatch("[0-9]{1,4}", written := written or "") else 1
