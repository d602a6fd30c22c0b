"""Finds the numbers of a text, each with the unit that stands beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from domain.amounts.digits import digits_value
from domain.amounts.numerals import LETTER, Numeral, Spelling, find_numerals
from domain.amounts.units import COINS, WORD_LIKE_CODES, Units, vocabulary
from domain.money import MINOR_DIGITS, Money
from domain.text import Folded

_REACH = 16
_ADJECTIVES = (
    r"(?:(?:loyalty|bonus|rewards?|extra|more|goodwill|additional|free|membership|complimentary|de) "
    r"|多|个|会员|奖励|的){0,3}"
)
_TENTHS = re.compile("[角毛]")
_ALONE_AS_A_CURRENCY = re.compile(r"(?:\b(?:in|into|en|em|the|of the) |[以用按为成])\Z")
_SLANG = re.compile(r"\ba (grand|tenner|fiver)\b(?! (?!on|off|to|for|back|as|in|by|and|is|will)[a-z])")
_SLANG_VALUES = {"grand": 1000, "tenner": 10, "fiver": 5}


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    """In the folded text."""
    value: Decimal | None
    """None where it cannot be read, as in "hundreds of dollars"."""
    spelling: Spelling
    name: str | None = None
    """The sign, code or word of its unit. None for a bare number."""
    units: Units = ()
    """What that name can mean: `$` is any dollar."""

    def equals(self, money: Money) -> bool:
        return money.unit in self.units and money.amount == self.value


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    known = vocabulary()
    return (
        re.compile(rf"(?P<name>{known.before}|(?<!{LETTER})[a-z]{{1,3}}\$)\)?:? ?(?:[$¥€£] ?)?-?\Z"),
        re.compile(rf"(?:[.,]-|\+)?[ -]?(?P<bracket>\()?{_ADJECTIVES}(?P<name>{known.after})(?(bracket)\))"),
    )


def find_amounts(folded: Folded) -> list[Amount]:
    """Every number, with or without a unit, in the order of the text."""
    amounts: list[Amount] = []
    for numeral in find_numerals(folded.text):
        done = amounts[-1].end if amounts else 0
        if numeral.start < done:
            continue
        amount = _with_unit(folded, numeral, done)
        if amounts and (whole := _with_change(folded.text, amounts[-1], amount)):
            amounts[-1] = whole
        elif amount.name or numeral.spelling != "foreign" or _is_surely_a_number(folded.text, numeral):
            amounts.append(amount)
    covered = {at for amount in amounts for at in range(amount.start, amount.end)}
    amounts += (amount for amount in _without_numeral(folded.text) if amount.end - 1 not in covered)
    return sorted(amounts, key=lambda amount: amount.start)


def _with_unit(folded: Folded, numeral: Numeral, done: int) -> Amount:
    text, known, (leading, trailing) = folded.text, vocabulary().units, _patterns()
    amount = Amount(numeral.start, numeral.end, numeral.value, numeral.spelling)
    before = leading.search(text, max(done, numeral.start - _REACH), numeral.start)
    if before and _is_unit(folded, before) and _can_lead(before, numeral):
        amount = replace(
            amount, start=before.start(), name=before["name"], units=known.get(before["name"], ())
        )
    after = trailing.match(text, numeral.end)
    if after and _is_unit(folded, after) and _can_follow(text, after, numeral):
        name, units = after["name"], known[after["name"]]
        both = tuple(unit for unit in amount.units if unit in units)
        # In "$50 CAD" the two names agree. In "$50 points" nothing is sure, so nothing will match it.
        amount = replace(amount, end=after.end(), name=name, units=both if amount.name else units)
    return replace(amount, value=_in_whole_units(text[numeral.start : numeral.end], amount))


def _is_unit(folded: Folded, found: re.Match[str]) -> bool:
    return found["name"] not in WORD_LIKE_CODES or folded.quote(*found.span("name")).isupper()


def _can_lead(before: re.Match[str], numeral: Numeral) -> bool:
    if before[0].endswith("-") and before["name"].isalpha() and before["name"] not in ("usd", "eur", "gbp"):
        return False  # A product, such as RS-232.
    if before["name"] == "r":
        return before[0] == "r" and numeral.spelling == "digits" and (numeral.value or 0) >= 10
    return numeral.spelling == "digits" or (numeral.spelling != "foreign" and (numeral.value or 0) >= 10)


def _can_follow(text: str, after: re.Match[str], numeral: Numeral) -> bool:
    name = after["name"]
    if after[0] != name and name < "\u2e80" and text[after.end() : after.end() + 1].isdecimal():
        return False  # It opens the next amount: "ticket 12 €50".
    if name == "p":
        return after[0] == "p" and (numeral.value or 0) < 100
    # "Once" and "due" are numbers in other languages, so "once won" must be no amount.
    is_common_word = name in ("won", "point", "points", "credits", "miles", "grand", "pound", "원")
    return not (numeral.spelling == "foreign" and is_common_word and (numeral.value or 0) < 20)


def _in_whole_units(spelled: str, amount: Amount) -> Decimal | None:
    if amount.value is None:
        return None
    if amount.name in COINS:
        return amount.value / 100
    if amount.name == "grand":
        return amount.value * 1000
    has_three_places = amount.units and MINOR_DIGITS[amount.units[0]] == 3
    return (
        digits_value(spelled, ".")
        if has_three_places and re.fullmatch(r"\d+\.\d{3}", spelled)
        else amount.value
    )


def _with_change(text: str, whole: Amount, change: Amount) -> Amount | None:
    """The one amount of "twelve dollars and fifty cents", or of 三元五角."""
    if not (whole.name and whole.value and change.value):
        return None
    between = text[whole.end : change.start]
    if change.name in COINS and between in (" ", " and "):
        return replace(whole, end=change.end, value=whole.value + change.value)
    if not between and change.value < 10 and _TENTHS.match(text, change.end):
        return replace(whole, end=change.end + 1, value=whole.value + change.value / 10)
    return None


def _is_surely_a_number(text: str, numeral: Numeral) -> bool:
    """A short number word of one language is an everyday word of another."""
    spelled = text[numeral.start : numeral.end]
    return (
        (numeral.value or 0) >= 13
        and spelled < "가"
        and not re.fullmatch("ci?ent[os]?|seize|quince", spelled)
    )


def _without_numeral(text: str) -> Iterator[Amount]:
    """Money whose number is vague, or in a language that is not read here. It takes the word before."""
    known = vocabulary()
    for found in _SLANG.finditer(text):
        name = "grand" if found[1] == "grand" else "quid"
        yield Amount(*found.span(), Decimal(_SLANG_VALUES[found[1]]), "english", name, known.units[name])
    for found in known.alone.finditer(text):
        lead = text[max(0, found.start() - 40) : found.start()]
        if not _ALONE_AS_A_CURRENCY.search(lead):
            word = re.search(rf"(?:{LETTER}+ of |{LETTER}+ |[几数][十百千万]*)?\Z", lead)
            start = found.start() - len(word[0] if word else "")
            value = Decimal(1) if text.startswith("a ", start) else None
            yield Amount(start, found.end(), value, "foreign", found[0], known.units[found[0]])
