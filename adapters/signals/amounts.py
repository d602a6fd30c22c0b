"""Amounts that a text quotes, and what each stands for. They are claims, never inputs to a credit."""

import re
from collections.abc import Iterator
from decimal import Decimal

from adapters.signals.phrases import family
from adapters.signals.sentences import Sentence, plain_form
from domain.money import MINOR_DIGITS, POINTS
from domain.signals import AmountKind, QuotedAmount

_UNITS = {
    **dict.fromkeys(("$", "us$", "dollar", "dollars", "us dollars", "bucks", "美元", "美金"), "USD"),
    **dict.fromkeys(("¥", "￥", "rmb", "yuan", "元", "块", "块钱", "人民币", "元人民币"), "CNY"),
    **dict.fromkeys(("€", "euro", "euros", "欧元"), "EUR"),
    **dict.fromkeys(("£", "pounds", "quid", "英镑"), "GBP"),
    **dict.fromkeys(("hk$", "港币", "港元"), "HKD"),
    **dict.fromkeys(("yen", "jp¥", "日元"), "JPY"),
    **dict.fromkeys(("₹", "rupees"), "INR"),
    **dict.fromkeys(("points", "积分"), POINTS),
    "a$": "AUD",
    "au$": "AUD",
    "c$": "CAD",
    "ca$": "CAD",
    "s$": "SGD",
    "nt$": "TWD",
    "r$": "BRL",
    **{code.lower(): code for code in ("USD", "CNY", "EUR", "GBP", "JPY")},
}
_POWERS = {"k": 3, "thousand": 3, "grand": 3, "m": 6, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_POWERS |= {"十": 1, "百": 2, "千": 3, "万": 4, "w": 4, "十万": 5, "百万": 6, "千万": 7, "亿": 8}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SMALL = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SPOKEN = {word: Decimal(n) for n, word in enumerate(_SMALL, 1)} | {"a": Decimal(1), "half a": Decimal("0.5")}
# These ISO codes are also words or acronyms of the trade.
_CODES = MINOR_DIGITS.keys() - {"ALL", "TOP", "TRY", "PHP", "CUP", "PEN", "SOS", "AMD", "MAD", POINTS}


def _either(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


_CODE = f"(?-i:{_either(set(_CODES))})"
_SIGNS = {unit for unit in _UNITS if unit[-1] in "$¥￥€£₹"} | {"rmb", "usd", "cny", "eur", "gbp", "人民币"}
_AMOUNT = (
    rf"(?<![a-z0-9.#/])(?:(?P<before>{_either(_SIGNS)}|{_CODE}) ?)?"
    r"(?P<number>\d{1,3}(?:[,.\u202f]\d{3}){1,4}(?:[.,]\d{1,2})?(?!\d)|\d{1,14}(?:[.,]\d{1,4})?(?!\d)"
    r"|[一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,11}"
    rf"|(?:{_either(set(_SPOKEN))})(?= (?:million|thousand)))"
    rf"(?: ?多?(?P<scale>{_either(set(_POWERS))})(?![a-z]))?"
    rf"(?: ?多?(?P<after>{_either(set(_UNITS))}|{_CODE})(?![a-z0-9]))?"
)
_ALSO_COUNTS = ("块", "points", "pounds")
# A number with no currency counts things when a noun follows it.
_COUNTED = re.compile(
    r"\s?(?:[%台个条次人套件天年月家名位]|小时|用户|粉丝|[-/:]\d)"
    r"| (?!(?:an?|per|in|on|for|to|of|and|or|but|so|this|last|next|because|due|over|from|which|that|is|was"
    r"|annual\w{0,2}|budget|contract|deal|loss|refund|credit|already|since|with|at|by)\b)[a-z]"
)
_PLANS = re.compile(
    r"(?:\b(?:estimates?|thinking of|signed off on|(?:expect|plan|prepared|willing) to (?:spend|invest))\b"
    r"|初步估计|预估|打算花)[^,;.，；\d]{0,24}$"
)


def quoted_amounts(sentence: Sentence) -> Iterator[QuotedAmount]:
    text = sentence.quote
    for match in re.finditer(_AMOUNT, text, re.I):
        named = [_UNITS.get(name.lower(), name) for name in (match["after"], match["before"]) if name]
        large = match["scale"] or re.search(r"[万亿]|\d[,.]\d{3}", match["number"])
        if not named and (not large or _COUNTED.match(text, match.end())):
            continue
        kind = _kind(sentence, len(plain_form(text[: match.start()])), len(match.group()))
        amount = _number(match["number"]) * 10 ** _POWERS.get((match["scale"] or "").lower(), 0)
        surely_money = named and match["after"] not in _ALSO_COUNTS
        if 0 < amount < 10**15 and (surely_money or kind is not AmountKind.OTHER):
            unit = named[0] if named else "CNY" if re.search("[万亿]", match.group()) else None
            whole = amount.to_integral_value()
            yield QuotedAmount(kind=kind, amount=whole if whole == amount else amount, unit=unit, quote=text)


def _kind(sentence: Sentence, start: int, length: int) -> AmountKind:
    """The nearest word that says what the money is; one in the same clause beats one outside it."""
    candidates = []
    for kind in family("quoted"):
        for word in sentence.find(f"quoted.{kind}"):
            follows = word.start() >= start
            gap = (
                sentence.plain[start + length : word.start()]
                if follows
                else sentence.plain[word.end() : start]
            )
            pauses = len(re.findall(r",(?!\d)|\band\b", gap))
            # "Our contract" turns up in many sentences, so it must stand close to count.
            if kind != AmountKind.CONTRACT_VALUE or (len(gap) < 30 and not (follows and pauses)):
                candidates.append((pauses, len(gap) * (2 if follows else 1), kind))
    found = AmountKind(min(candidates)[2]) if candidates else AmountKind.OTHER
    before = sentence.plain[:start]
    is_open = found is AmountKind.OTHER or (found is AmountKind.CONTRACT_VALUE and "additional" in before)
    return AmountKind.BUDGET if is_open and _PLANS.search(before) else found


def _number(spelled: str) -> Decimal:
    if spelled.lower() in _SPOKEN:
        return _SPOKEN[spelled.lower()]
    if not spelled[0].isdecimal():
        return Decimal(_chinese_number(spelled))
    *groups, last = re.split("[,.\u202f]", spelled)
    # Three digits after the last mark are thousands, whichever mark it is.
    if not groups or (len(last) == 3 and groups != ["0"]):
        return Decimal("".join(groups) + last)
    return Decimal(f"{''.join(groups)}.{last}")


def _chinese_number(spelled: str) -> int:
    total = section = digit = 0
    for character in spelled:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character in "万亿":
            total, section, digit = total + (section + digit) * 10 ** _POWERS[character], 0, 0
        else:
            section, digit = section + (digit or 1) * 10 ** _POWERS[character], 0
    if digit and len(spelled) > 2 and spelled[-2] in _POWERS:  # 一万五 is 15,000
        digit *= 10 ** (_POWERS[spelled[-2]] - 1)
    return total + section + digit
