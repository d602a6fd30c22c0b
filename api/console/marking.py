"""People's text as HTML: escaped, with its language named and its quotations highlighted."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

_HAN = re.compile("[\u3400-\u9fff]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_KANA = re.compile("[\u3041-\u30fa]")


def text(value: object) -> Markup:
    return marked(str(value), ())


def marked(whole: str, quotes: Iterable[str]) -> Markup:
    """Quotations that overlap become one mark. One that is not in the text is passed over."""
    pieces, done = [], 0
    for start, end in _spans(whole, quotes):
        pieces += [escape(whole[done:start]), Markup("<mark>{}</mark>").format(whole[start:end])]
        done = end
    body = Markup().join([*pieces, escape(whole[done:])])
    # The language chooses the forms of Han characters, and a screen reader's voice.
    sample = whole[:1000]
    if len(_HAN.findall(sample)) > len(_LATIN_WORD.findall(sample)):
        language = "ja" if _KANA.search(sample) else "zh"
        return Markup('<bdi lang="{}">{}</bdi>').format(language, body)
    return body if whole.isascii() else Markup("<bdi>{}</bdi>").format(body)


def _spans(whole: str, quotes: Iterable[str]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(filter(None, (_find(whole, quote) for quote in quotes))):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _find(whole: str, quote: str) -> tuple[int, int] | None:
    """Mail is wrapped, so any run of spaces stands for any other."""
    words = quote.strip("… ").split()
    found = re.search(r"\s++".join(map(re.escape, words)), whole) if words else None
    return found.span() if found else None
