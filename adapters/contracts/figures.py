"""The figures of a passage: shares of a fee, sums, days of service and plain quantities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, zip_longest
from typing import Generic, Literal, TypeVar

from adapters.contracts import quantities
from adapters.contracts.document import Document
from adapters.contracts.gate import EXAMPLE
from adapters.contracts.proposal import Fee
from adapters.contracts.quantities import (
    LEAST_UPTIME,
    NUMBER,
    Duration,
    durations,
    parse_number,
    percentages,
    show,
)
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import CREDIT, Span, words
from domain.money import Money
from domain.sla.periods import PeriodKind

T = TypeVar("T")

MAX_FIGURES = 40

_PERIODS: dict[PeriodKind, re.Pattern[str]] = {
    "month": words(r"\bmonth(?!s\b)|\bMR[CF]\b|\bbilling (?:cycle|period)|月"),
    "quarter": words(r"\bquarter|季"),
    "year": words(r"\bannu|\byear|\bACV\b|年"),
}
FEE = (
    r"(?:(?:fees?|charges?|value|prices?|amounts?|costs?|payments?|spend|rate|ACV|MR[CF]|invoice|bill"
    r"|subscription(?! (?:fee|price|charge|cost)))\b|费用?|[金总]额|总?价[值款]?)"
)
ODD_FEE = words(
    r"twelfth|(?:daily|hourly|average|pro[- ]?rat\w+) (?:\w+ ){0,2}(?:fee|rate|charge|cost|amount)|十二分之"
    r"|\b(?:set-?up|installation|one-(?:time|off)|overage) (?:fee|charge|cost)|\bfor the affected "
    r"(?:hours|days)"
)
_MONEY = (
    rf"{FEE}|\b(?:pa(?:y|id)|due|bill|rent|commitment|revenue|[AM]RR|mone|cash|dollar|total\W*$|service\W*$"
    r"|credit"
    r"|hosting)"
)
_NO_MONEY = rf"(?!(?:[^\s,;.|]+ ){{0,9}}?\(?(?:{_MONEY}))"
_OF_SOMETHING_ELSE = words(
    r"\)? (?:(?:credit |discount )?(?:of|off)|discount on|extra|more|free|bonus|storage|bandwidth|traffic"
    rf"|quota|points)\b ?+{_NO_MONEY}"
    r"(?!(?:\w+ ){0,3}(?:time|month|year|uptime|availability)\b(?!'))"
)
IN_KIND = words(
    rf"percentages? (?:is|are) applied to {_NO_MONEY}|"
    r"credits? \((?:in )?(?:points|tokens)|"
    rf"(?:credits?\b[^.;|]{{0,40}}?(?:(?:percent(?:age)?|%|in the form) of|\b(?:as|in)(?= (?:\w+ )?(?:points"
    rf"|tokens|extra|additional)\b))) {_NO_MONEY}(?!(?:\w+ )?(?:uptime|availab|time))"
)
"""A credit that is said to be in something other than money, such as traffic or points."""
_A_FEE = (
    rf"((?:(?!for |if |when |per )[\w'-]+ ){{0,6}}?{FEE})"
    r"((?: (?!each|every|per\b|where|if\b|when|and\b|up\b)[\w'-]+){0,12}? (?:for|in|during|of) (?:that|the|a"
    r"|such) (?:\w+ ){0,3}?(?:month|quarter|year|billing (?:cycle|period))\b)?"
)
_FEE_AFTER = words(rf"\)? ?(?:(?:service )?(?:credit|refund|discount) )?(?:of|off|on|[×x*]) ?{_A_FEE}")
_FEE_BEFORE = words(
    rf"((?:[a-z]+ ){{0,2}}{FEE} ?[×x*]|[一-鿿]{{0,12}}{FEE}(?:总额)?(?:\([^()]{{1,30}}\))?(?:的| ?[×x*])?) ?$"
)
_WHOLE_FEE = words(
    r"(?: ?(?:of|to|at|an amount equal to|the equivalent of))* ?(?=the |your |that |one |a |its |fees "
    rf"|customer|client|total |monthly ){_A_FEE}|[^,。;\d]{{0,40}}?{FEE}(?:总额)?(?=[,。;(]|$)"
)
_OF_SERVICE = words(
    r"'?s?'? (?:worth )?(?:of )?(?:the )?(?:\w+ ){0,2}?(?:service|fees?|charges?|credit|hosting"
    r"|subscription)| free\b"
)
_A_DEADLINE = words(r"\b(?:within|later than|after|before) (?:the first )?$")
_PART = words(
    r"\b(?:one[- ]\w+ \()?(?<![/\d])(?P<part>1/[1-9]\d{0,2})(?:th)?\b(?!/)\)?|\b(?:one[- ])?half\b"
    r"(?= (?:of )?(?:the|your|that|one|a) (?!hour|day|month\b(?!')))"
)
_TIMES = words(
    rf"(?P<times>{NUMBER})(?: \(\w+\))? ?(?:times\b|x\b(?! ?\d)|倍)|\b(?:twice|double[ds]?|triple[ds]?)\b"
)
_STRAY = words(
    r"\[\](?= of | ?%)|\ban? (?:additional|extra|further|free) (?:day|week|month) of|"
    r"\d[\d.,]* ?(?:%|percent)|(?<=[a-z:|] )(?:\d\d?|single) (?:service )?credits?\b(?! \w+ion)"
    r"|[$€£¥] ?\d[\d.,]*|(?<!in )(?<!in US )\b(?:dollars|euros|pounds)\b(?! ?\()"
)


@dataclass(frozen=True)
class Figure(Span):
    kind: Literal["percent", "money", "time", "times", "unclear"]
    value: Fraction = Fraction(0)
    fee: Fee | None = None
    """What a percentage is of, where the words that touch it say."""
    money: Money | None = None
    time: Duration | None = None
    of_service: bool = False

    @property
    def number(self) -> Decimal:
        return Decimal(show(round(Decimal(self.value.numerator) / self.value.denominator, 6)))

    @property
    def is_like_uptime(self) -> bool:
        return LEAST_UPTIME <= self.value < 100

    @property
    def is_rate(self) -> bool:
        return bool(self.fee or self.money or self.of_service)


@dataclass(frozen=True)
class Found(Generic[T]):
    """A term, and the parts of passages that it accounts for."""

    term: T
    parts: list[tuple[Passage, int, int]]


@dataclass(frozen=True)
class Statement:
    passage: Passage
    figures: list[Figure]
    on_credits: bool
    before: str
    """The last sentences before it in its clause."""

    def found(self, term: T, *figures: Figure) -> Found[T]:
        parts = [(self.passage, each.start, each.end) for each in figures]
        return Found(term, parts or [(self.passage, 0, 0)])


def statements(document: Document) -> Iterator[Statement]:
    """Every passage but the worked examples."""
    earlier: list[str] = []
    in_scale = False
    for passage, below in zip_longest(document.sentences, document.sentences[1:]):
        earlier = [] if passage.opens_clause else earlier[-3:]
        is_example = EXAMPLE.search(passage.text) or EXAMPLE.search(passage.lead_in)
        if not is_example and not any(map(EXAMPLE.search, passage.headings[-1:])):
            # A figure on a line of its own may have its caption below it.
            caption = below.text if below and below.is_heading and len(passage.text) < 8 else ""
            on_credits = bool(CREDIT.search(" ".join([passage.text, passage.setting, caption, *earlier])))
            in_scale = in_scale or any(map(CREDIT.search, passage.headings[-2:]))
            on_credits = on_credits or (in_scale and "%" in passage.text)
            in_scale = on_credits and "%" in passage.text
            yield Statement(passage, figures(passage.text, document.signs), on_credits, " ".join(earlier))
        earlier.append(passage.text)


def period_in(text: str) -> PeriodKind | None:
    named = [period for period, pattern in _PERIODS.items() if pattern.search(text)]
    return named[0] if len(named) == 1 else None


def fees_named(text: str) -> set[PeriodKind]:
    phrase = rf"(?i)(?:[\w']+ ){{0,3}}\w{{0,5}}{FEE}(?: (?:\w+ ){{0,4}}(?:month|quarter|year)\b)?"
    return set(filter(None, map(period_in, re.findall(phrase, text))))


def _fee(found: re.Match[str] | None) -> Fee | None:
    if not found or ODD_FEE.search(found[0]):
        return "other" if found else None
    return next(filter(None, map(period_in, filter(None, (*found.groups(), found[0])))), "other")


def whole_fee(text: str, start: int) -> Figure | None:
    """The "the monthly fee" of "capped at the monthly fee"."""
    found = _WHOLE_FEE.match(text, start)
    return Figure(start, found.end(), "percent", Fraction(100), _fee(found)) if found else None


def figures(text: str, signs: dict[str, str]) -> list[Figure]:
    """In order. What only looks like a figure is among them, so that it is never passed over."""
    if len(re.findall(r"\d[\d.,]*", text)) > MAX_FIGURES:
        return [Figure(0, len(text), "unclear")]
    shares = [(each.start, each.end, Fraction(each.value)) for each in percentages(text)]
    shares += [(*each.span(), 100 * Fraction(each["part"] or "1/2")) for each in _PART.finditer(text)]
    # Neither share of "half of 1/12 of the fee" is the whole.
    found = [
        Figure(one[0], other[1], "unclear")
        for one, other in pairwise(sorted(shares))
        if re.fullmatch(r"\)? of (?:the )?", text[one[1] : other[0]])
    ]
    for start, end, value in [one for one in shares if not any(f.start <= one[0] < f.end for f in found)]:
        is_half = text.endswith("half", 0, end)
        after = _FEE_AFTER.match(text, end) or (_WHOLE_FEE.match(text, end) if is_half else None)
        fee = _fee(after or _FEE_BEFORE.search(text[max(0, start - 70) : start]))
        if not (fee or LEAST_UPTIME <= value < 100) and _OF_SOMETHING_ELSE.match(text, end):
            found.append(Figure(start, end, "unclear"))
        else:
            found.append(Figure(start, after.end(1) if after and after[1] else end, "percent", value, fee))
    found += [Figure(start, end, "money", money=sum_) for start, end, sum_ in quantities.amounts(text, signs)]
    for time in durations(text):
        figure = Figure(time.start, time.end, "time", Fraction(time.count or 0), time=time)
        service = not _A_DEADLINE.search(text[: time.start]) and _OF_SERVICE.match(text, time.end)
        if service and time.count and time.unit in ("day", "week", "month"):
            days = figure.value * (7 if time.unit == "week" else 1)
            figure = replace(figure, end=service.end(), value=days, of_service=time.unit != "month")
            if time.unit == "month":
                figure = replace(figure, kind="percent", value=figure.value * 100, fee="month", time=None)
        found.append(figure)
    for each in _TIMES.finditer(text):
        found.append(Figure(*each.span(), "times", Fraction(parse_number(each["times"] or "?") or 0)))
    found += [Figure(*each.span(), "unclear") for each in _STRAY.finditer(text)]
    kept: list[Figure] = []
    for figure in sorted(found, key=lambda each: each.kind == "unclear"):
        if all(figure.end <= other.start or other.end <= figure.start for other in kept):
            kept.append(figure)
    return sorted(kept, key=lambda each: each.start)
