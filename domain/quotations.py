"""The check that every proposal passes, whoever makes it: nothing in it may be invented."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice

from domain.amounts.prose import Amount, find_amounts
from domain.model import ERASED
from domain.money import Money
from domain.refusals import InvalidInput
from domain.text import HAN, Folded

MAX_QUOTATION = 4000

Figure = Decimal | Money | str
"""A string is wording, such as a deadline's."""

_MOST_PLACES = 20
_MOST_TRIED = 10_000
_AROUND = 60
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_LETTER = rf"[^\W{HAN}\u3040-\u30ff\u0e00-\u0e7f]"
"""Of a script that puts spaces between its words."""
_WITHIN_A_WORD = re.compile(
    rf"(?<={_LETTER})'?{_LETTER}|(?<={_LETTER}'){_LETTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d"
)


class ProposalRejected(InvalidInput):
    pass


class QuotationNotInSource(ProposalRejected):
    pass


class FigureNotInQuotation(ProposalRejected):
    pass


def check_proposal(source: str, quote: str, figures: Iterable[Figure] = ()) -> str:
    """Gives the quotation as the source spells it. Only white space and curly quotes may differ."""
    if len(quote) > MAX_QUOTATION:
        raise ProposalRejected(f"has more than {MAX_QUOTATION} characters; quote less", "quote")
    wanted = list(figures)
    missing: list[Figure] = []
    for start, end in () if source == ERASED else islice(_places(source, quote), _MOST_PLACES):
        stated = _amounts_within(source, start, end) if wanted else []
        if not (missing := [one for one in wanted if not _is_stated(one, source[start:end], stated)]):
            return source[start:end]
    if missing:
        raise FigureNotInQuotation(f"does not state {missing[0]}; quote the words that do", "quote")
    raise QuotationNotInSource("is not in the source word for word; copy it as it stands", "quote")


def is_quoted(source: str, quote: str) -> bool:
    return any(_places(source, quote))


def _places(source: str, quote: str) -> Iterator[tuple[int, int]]:
    """Where the quotation stands in whole words: "legal" is not in "illegal", nor "can" in "can't"."""
    text, sought = _flat(source), _flat(quote)
    if not any(character.isalnum() for character in sought):
        return
    visible, passed = re.finditer(r"\S", source), 0

    def in_source(at: int) -> int:
        nonlocal passed
        ahead = at - text.count(" ", 0, at) - passed
        passed += ahead + 1
        return next(islice(visible, ahead, None)).start()

    after = 0
    for _ in range(_MOST_TRIED):
        if (start := text.find(sought, after)) < 0:
            return
        after, end = start + 1, start + len(sought)
        if not _WITHIN_A_WORD.match(text, start) and not _WITHIN_A_WORD.match(text, end):
            first, after = in_source(start), end
            yield first, (in_source(end - 1) if len(sought) > 1 else first) + 1


def _flat(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).split())


def _amounts_within(source: str, start: int, end: int) -> list[Amount]:
    """A quotation that ends at "fifty" in "fifty thousand" states no fifty."""
    left = max(0, start - _AROUND)
    around = Folded(source[left : end + _AROUND])
    spans = ((amount.value, around.span(amount.start, amount.end)) for amount in find_amounts(around))
    whole = {value for value, (first, last) in spans if left + first < end and left + last > start}
    return [amount for amount in find_amounts(Folded(source[start:end])) if amount.value in whole]


def _is_stated(figure: Figure, quote: str, stated: list[Amount]) -> bool:
    if isinstance(figure, str):
        return is_quoted(quote, figure)
    if isinstance(figure, Money):
        return any(amount.equals(figure) for amount in stated)
    return any(amount.value == figure for amount in stated)
