"""How every reader lays out its text."""

import re

from domain.model import storable

_LINE_BREAK = re.compile("\r\r\n|\r\n?|[\x0b\u2028\u2029]")
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]")


def tidy(text: str) -> str:
    """Unix line ends, plain spaces, no trailing space, and at most one empty line in a row."""
    text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", storable(text))).replace("\xa0", " ")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def one_line(text: str | None) -> str | None:
    """A name or an id, cut to what a `Line` holds."""
    return " ".join((text or "")[:2000].split())[:500] or None


def table_row(cells: list[str]) -> str:
    """A row as Markdown writes it, so that tables look alike whatever format they came in."""
    texts = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(texts)} |" if any(texts) else ""
