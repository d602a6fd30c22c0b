"""Cuts text into the terms by which it is found."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

MAX_TERM_LENGTH = 40

# Thai, Lao, kana, Han and Hangul: scripts in which a space does not end each word.
_UNSPACED = (
    "\u0e00-\u0eff\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
# Letters and digits part, so that PV-40, PV40 and pv 40 are one query.
_RUN = re.compile(rf"([{_UNSPACED}]+)|(\d+|[^\W\d_{_UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Without letter case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))


def terms_in(text: str) -> list[str]:
    """What to index, in order of appearance: words, and each character and pair of an unspaced script."""
    return list(dict.fromkeys(_terms(text, single_characters=True)))


def terms_sought(query: str) -> list[str]:
    """What a text must all hold to match."""
    return list(dict.fromkeys(_terms(query, single_characters=False)))


def _terms(text: str, *, single_characters: bool) -> Iterator[str]:
    for unspaced, word in dict.fromkeys(_RUN.findall(folded(text))):
        if word:
            yield _stem(word[:MAX_TERM_LENGTH])
        else:
            yield from map("".join, pairwise(unspaced))
            if single_characters or len(unspaced) == 1:
                yield from unspaced


def _stem(word: str) -> str:
    """Joins the commonest English inflections: charge, charges, charged and charging are one term."""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word
