"""The check that every proposal passes, whoever makes it: nothing in it may be invented."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from domain.amounts.prose import Amount, find_amounts
from domain.model import ERASED
from domain.money import Money
from domain.refusals import InvalidInput
from domain.text import HAN, Folded

MAX_QUOTATION = 4000


@dataclass(frozen=True)
class Measure:
    """A share or a length of time. "30 minutes" states no 30 days, but a table's bare 30 may."""

    value: Decimal
    unit: str
    """A key of `_UNITS`."""

    def __str__(self) -> str:
        return f"{self.value:f} {self.unit}"


Figure = Decimal | Money | Measure | str
"""A string is wording, such as a deadline's."""

_MOST_PLACES = 20
_MOST_TRIED = 10_000
_AROUND = 60
_UNITS = {
    "percent": r"%|per ?cent",
    "minutes": r"min(?:ute)?s?\b|分钟",
    "hours": r"h(?:ou)?rs?\b|h\b|小时",
    "days": r"days?\b|天|日",
    "weeks": r"weeks?\b|周|星期",
    "months": r"months?\b|月",
    "years": r"years?\b|年",
}
_UNIT_AFTER = re.compile(
    r"(?: ?\([^()]{1,30})?\)?[ -]?个?(?:(?:business|working|calendar) |工作|自然)?"
    rf"(?:{'|'.join(f'(?P<{unit}>{words})' for unit, words in _UNITS.items())})"
)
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


def _amounts_within(source: str, start: int, end: int) -> list[tuple[Amount, str | None]]:
    """Each with what it measures. A quotation that ends at "fifty" in "fifty thousand" states no fifty."""
    left = max(0, start - _AROUND)
    around = Folded(source[left : end + _AROUND])
    spans = ((amount, around.span(amount.start, amount.end)) for amount in find_amounts(around))
    whole = {
        (amount.value, _measured(around.text, amount))
        for amount, (first, last) in spans
        if left + first < end and left + last > start
    }
    quoted = find_amounts(Folded(source[start:end]))
    return [(amount, unit) for amount in quoted for value, unit in whole if value == amount.value]


def _measured(text: str, amount: Amount) -> str | None:
    if found := _UNIT_AFTER.match(text, amount.end):
        return found.lastgroup
    if amount.name:
        return "money"
    return "a name" if re.match(r"[a-z]\d", text[max(0, amount.start - 1) : amount.end]) else None


def _is_stated(figure: Figure, quote: str, stated: list[tuple[Amount, str | None]]) -> bool:
    if isinstance(figure, str):
        return is_quoted(quote, figure)
    if isinstance(figure, Money):
        return any(amount.equals(figure) for amount, _ in stated)
    if isinstance(figure, Measure):
        return any(amount.value == figure.value and unit in (None, figure.unit) for amount, unit in stated)
    return any(amount.value == figure for amount, _ in stated)
