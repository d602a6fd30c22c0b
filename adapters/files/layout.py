"""How every reader lays out its text."""

import re
import unicodedata

from domain.model import storable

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
    texts = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(texts)} |" if any(texts) else ""
