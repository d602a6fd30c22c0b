"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from adapters.reports.phrasing import one_line

# An underscore inside a word, as in a file's name, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\s)#+$")
_ENTITY = re.compile(r"&(?=#?\w+;)")


def text(words: object, most: int = 600) -> str:
    escaped = _ENTITY.sub("&amp;", _MARKUP.sub(r"\\\g<0>", one_line(str(words), most)))
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", escaped.replace("<", "&lt;").replace(">", "&gt;"))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Escapes every cell. With no rows there is no table."""
    lines = [f"| {' | '.join(text('' if cell is None else cell, 2000) for cell in row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(headings)} |", "|" + "---|" * len(headings), *lines]) if lines else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def section(title: str, *blocks: str) -> str:
    """Nothing, if there is nothing to say."""
    return "\n\n".join([f"## {title}", *filter(None, blocks)]) if any(blocks) else ""
