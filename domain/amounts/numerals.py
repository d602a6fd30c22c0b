"""Finds every number in folded text, whether in digits, in words or in both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from domain.amounts.digits import DIGITS, BadNumber, DecimalMark, digits_value
from domain.amounts.words import (
    CHARACTER_DIGITS,
    CHARACTER_SCALES,
    Term,
    character_terms,
    meanings,
    total_of,
)

Spelling = Literal["digits", "english", "characters", "foreign"]

LETTER = r"(?:[^\W\d_\u0e00-\u0e7f\u2e80-\U0003ffff]|[\u0900-\u0dff])"
"""Of a script that puts spaces between its words."""

_MOST_TERMS = 24
_LEAST, _BEYOND = Decimal("1e-9"), Decimal("1e15")
_CHARACTER = f"[{CHARACTER_DIGITS}{CHARACTER_SCALES}]"
_START = re.compile(
    rf"(?P<digits>{DIGITS})|(?P<characters>{_CHARACTER}{{1,20}})|(?P<word>{LETTER}+)",
)
_NEXT_WORD = re.compile(rf"[ -]?({LETTER}+)")
_SHORT_SCALE = re.compile(rf"(?: ?(?:k|mn|mln|bn)|m|mm|b|w| m(?= ?[$€£]| [a-z]{{3}}\b))(?!{LETTER}|\d)")
_SHORT_SCALES = {"k": 10**3, "w": 10**4, "m": 10**6, "b": 10**9}
_MORE_CHARACTERS = re.compile(rf" ?多?([{CHARACTER_SCALES}]{_CHARACTER}{{0,19}})(?:(\d{{1,4}})(?![\d.,]))?")
_CHARACTER_FRACTION = re.compile(rf"点([{CHARACTER_DIGITS}]{{1,3}})([万亿]?)")
_ARTICLE = re.compile(r"\b(?:(?P<half>half (?:an? )?)|(?P<quarter>(?:a )?quarter of a )|a )\Z")
_AND_A_HALF = re.compile(r" and (?:a|one)[ -]half\b")
_POINT = re.compile(r" point((?: (?:zero|one|two|three|four|five|six|seven|eight|nine)\b){1,4})")


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: Decimal | None
    """None for digits that make no number, such as 1.2.3, and for a number too large or small to be money."""
    spelling: Spelling


def find_numerals(text: str) -> Iterator[Numeral]:
    position = 0
    while found := _START.search(text, position):
        if found["digits"]:
            numeral: Numeral | None = _in_digits(text, found)
        else:
            numeral = _in_characters(text, found) if found["characters"] else _in_words(text, found)
        position = numeral.end if numeral else max(found.end(), position + 1)
        if numeral:
            is_in_range = not numeral.value or _LEAST <= numeral.value < _BEYOND
            yield numeral if is_in_range else replace(numeral, value=None)


def scale_of(word: str) -> Decimal | None:
    """What a word alone multiplies by, as "k" or 万 does in a heading."""
    numeral = next(find_numerals(f"1{word}"))
    if numeral.end == len(word) + 1 and word and not word[0].isdigit():
        return numeral.value
    return scale_of(word[:-1]) if word.endswith("s") else None


def _in_digits(text: str, found: re.Match[str]) -> Numeral:
    scales, end, group = _scales(text, found.end())
    # In prose, three digits after the only mark are thousands. But 1.125 million has a decimal point.
    mark: DecimalMark = "," if "." in found[0] and not scales else "."
    try:
        value = total_of([Term(digits_value(found[0], mark)), *scales], group)
    except BadNumber:
        return Numeral(found.start(), end, None, "digits")
    return Numeral(found.start(), end, value, "digits")


def _scales(text: str, end: int) -> tuple[list[Term], int, int]:
    """The multipliers after digits, where they end, and the size of their language's groups."""
    if short := _SHORT_SCALE.match(text, end):
        return [Term(Decimal(_SHORT_SCALES[short[0].strip()[0]]), True)], short.end(), 1000
    terms: list[Term] = []
    while len(terms) < _MOST_TERMS and (more := _MORE_CHARACTERS.match(text, end)):
        terms += [*character_terms(more[1]), *([Term(Decimal(more[2]))] if more[2] else [])]
        end = more.end()
    if terms:
        return _with_implied_scale(terms, text[end - 2]), end, 10_000
    while len(terms) < 3 and (word := _NEXT_WORD.match(text, end)) and not word[1].startswith("cent"):
        meant = next(iter(meanings(word[1]).values()), ())
        if len(meant) != 1 or not meant[0].multiplies:
            break
        is_shortened = word[1] in ("mio", "mrd", "tsd", "tys") and text.startswith(". ", word.end())
        terms, end = [*terms, *meant], word.end() + is_shortened
    return terms, end, 1000


def _in_characters(text: str, found: re.Match[str]) -> Numeral:
    terms, end = list(character_terms(found[0])), found.end()
    value = total_of(_with_implied_scale(terms, found[0][-2:-1]), 10_000)
    if fraction := _CHARACTER_FRACTION.match(text, end):
        (digits,) = character_terms(fraction[1])
        value += digits.value.scaleb(-len(fraction[1]))
        value, end = total_of([Term(value), *character_terms(fraction[2])], 10_000), fraction.end()
    return Numeral(found.start(), end, value, "characters" if found[0] < "가" else "foreign")


def _with_implied_scale(terms: list[Term], last_but_one: str) -> list[Term]:
    """一千二 is 1,200, and 一千零二 is 1,002."""
    if last_but_one and last_but_one in "百佰千仟万亿" and not terms[-1].multiplies:
        return [*terms[:-1], Term(terms[-1].value * terms[-2].value / 10)]
    return terms


def _in_words(text: str, found: re.Match[str]) -> Numeral | None:
    """Read in whichever language gets furthest."""
    readings = [
        _in_english(text, found) if language == "en" else _in_language(text, found, language)
        for language, terms in meanings(found[0]).items()
        if terms[0].value or language == "en"
    ]
    return max(readings, key=lambda numeral: numeral.end, default=None)


def _in_language(text: str, found: re.Match[str], language: str) -> Numeral:
    terms = list(meanings(found[0])[language])
    end = reached = found.end()
    while len(terms) < _MOST_TERMS and (word := _NEXT_WORD.match(text, reached)):
        # After a number, "cents" is far more often money than French.
        is_coin = word[1] == "cents" and found[0] == "six"
        if is_coin or not (more := meanings(word[1]).get(language)):
            break
        if word[1].startswith("vingt") and terms[-1].value == 4:
            terms, more = terms[:-1], (Term(Decimal(80)),)
        terms, reached = [*terms, *more], word.end()
        end = reached if more[-1].value else end
    return Numeral(found.start(), end, total_of(terms), "foreign")


def _in_english(text: str, found: re.Match[str]) -> Numeral:
    terms, start, end = list(meanings(found[0])["en"]), found.start(), found.end()
    if terms[0].multiplies and (article := _ARTICLE.search(text, max(0, start - 16), start)):
        share = "0.5" if article["half"] else "0.25" if article["quarter"] else "1"
        terms, start = [Term(Decimal(share)), *terms], article.start()
    while len(terms) < _MOST_TERMS and (step := _next_in_english(text, end, terms[-1])):
        terms.append(step[0])
        end = step[1]
    return Numeral(start, end, total_of(terms), "english")


def _next_in_english(text: str, end: int, last: Term) -> tuple[Term, int] | None:
    if not last.multiplies and (half := _AND_A_HALF.match(text, end)):
        return Term(Decimal("0.5")), half.end()
    if point := _POINT.match(text, end):
        digits = "".join(str(meanings(word)["en"][0].value) for word in point[1].split())
        return Term(Decimal(f"0.{digits}")), point.end()
    if last.multiplies and text.startswith(" and ", end):
        end += len(" and")
    elif last.value >= 1000 and text.startswith(", ", end):
        end += 1
    word = _NEXT_WORD.match(text, end)
    if word is None or not (meant := meanings(word[1]).get("en")):
        return None
    # "Two twenty-dollar vouchers" has two numbers.
    follows = last.multiplies or meant[0].multiplies or (last.value >= 20 and meant[0].value < 10)
    return (meant[0], word.end()) if follows else None
