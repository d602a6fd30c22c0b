"""Finds amounts of money or points in folded text: in digits, English words or Chinese numerals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from domain.money import MINOR_DIGITS, POINTS, Money
from domain.replies.text import Phrase

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN"
_NAMES = {
    _DOLLARS: "$ dollar dollars buck bucks grand",
    "USD": "us$ 美元 美金 刀",
    "CAD": "c$ ca$ 加元",
    "AUD": "a$ au$ 澳元",
    "HKD": "hk$ 港币 港元",
    "SGD": "s$",
    "TWD": "nt$ 新台币",
    "EUR": "€ euro euros 欧元",
    "GBP": "£ pound pounds quid 英镑",
    "CNY JPY": "¥",
    "CNY": "rmb yuan renminbi 元人民币 人民币 块钱 元 块 圆",
    "JPY": "yen 日元",
    "INR": "₹ rupee rupees",
    "KRW": "₩ 韩元",
    "CHF": "francs",
    POINTS: "point points pt pts 积分 点积分 分积分 点数",
}
# Read in lower case, these codes are everyday words: "all 3", "try 2", "top 10", "5 kgs".
_WORD_LIKE = "ALL AMD BAM BOB COP CRC CUP GEL KGS MAD MOP PEN PHP RON RUB SOS TOP TRY"
_UNITS = {code.lower(): code for code in MINOR_DIGITS if code not in _WORD_LIKE.split()} | {
    name: units for units, names in _NAMES.items() for name in names.split()
}

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_HAN_DIGITS = {"两": 2} | {
    c: n for digits in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖") for n, c in enumerate(digits)
}
_SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "m": 10**6} | {
    c: 10**n for n, cs in ((1, "十拾"), (2, "百佰"), (3, "千仟"), (4, "万"), (8, "亿")) for c in cs
}


def _either(names: list[str]) -> str:
    return "(?:" + "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True)) + ")"


_WORD = _either([*_SMALL, "hundred", "thousand", "million"])
_HAN_NUMERAL = "[" + "".join(_HAN_DIGITS) + "十拾百佰千仟万亿]"
_NUMBER = rf"""(?:
    (?:\d{{1,3}}(?:(?:, ?|[.' ])\d{{3}}(?!\d)){{1,5}}|\d{{1,18}})(?:[.,]\d{{1,4}})?
    (?: ?(?:k|m|hundred|thousand|million)\b|[百千万亿](?:\d[百千]?|[百千万])?)?
    |\b(?:a (?=hundred|thousand|million|grand))?(?:{_WORD}\b(?:(?: and |[ -]){_WORD}\b){{0,10}}|(?=grand))
    |{_HAN_NUMERAL}{{1,16}}(?:点{_HAN_NUMERAL}{{1,3}})?)"""
_UNIT = _either(list(_UNITS))
_LEADING_UNIT = _either([n for n in _UNITS if n[-1] in "$€£¥₹₩币" or n.upper() in (*MINOR_DIGITS, "RMB")])
_ADJECTIVE = """(?:us|u\\.s\\.|canadian|australian|british|chinese|loyalty|bonus|rewards?|extra|more|goodwill
    |additional|free|membership|complimentary) |个|会员|奖励|的"""
_AMOUNT = Phrase(rf"""
    (?<![a-z])(?P<before>{_LEADING_UNIT}) ?[$¥€£]?(?P<first>{_NUMBER})(?: ?(?P<code>{_UNIT})(?![a-z]))?
    |(?<![a-z\d])(?<!\d[.,])(?<![a-z]-)(?=[^g])(?P<number>{_NUMBER})[ -]?(?:{_ADJECTIVE}){{0,3}}
    (?P<after>{_UNIT})(?![a-z])
    |积分:?(?P<points>\d[\d,]{{1,12}}|{_HAN_NUMERAL}{{2,12}})(?![\d个天小月年-])
""")
# A figure whose unit is left to be understood: "you will get the full 5,000".
_BARE = Phrase(rf"""
    (?:\b(?:the (?:full|whole|entire|remaining|other)|(?:get|receive|add|added) (?:all|the|your)
    |(?:refund|credit|pay|reimburse)(?:ed)? you|(?:refund|credit|compensation) of) |补偿您?|赔偿您?|退还您?)
    (?P<figure>(?=\d|\w+ (?:hundred|thousand)|.[百千万]){_NUMBER})
    (?= ?(?:$|[.,!;。](?!\d)|(?:to|by|on|in|into|as|today|tomorrow|back|you|will|is|are|for|and)\b))""")
_NOT_MONEY = Phrase(r"""
    \A(?:(?:one|two|three|four|five|\d) (?:more |extra |additional )?points?
    |[一两\d]块(?!钱)|一刀|万一.?|[千万](?:元|块|积分)(?=件))\Z""")
_CENTS = Phrase(rf"(?: and)? ({_NUMBER}) (?:cents?|pence)\b|({_HAN_NUMERAL}|\d)[角毛]")


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    value: Decimal
    units: tuple[str, ...]
    """Every unit that its spelling can mean: `$` is any dollar."""

    def equals(self, money: Money) -> bool:
        return money.unit in self.units and money.amount == self.value


def find_amounts(text: str) -> list[Amount]:
    """In the order of the text."""
    amounts = {amount.start: amount for amount in _with_units(text)}
    for found in _BARE.finditer(text):
        start, end = found.span("figure")
        if (value := _value(found["figure"])) >= 10:
            amounts.setdefault(start, Amount(start, end, value, tuple(MINOR_DIGITS)))
    return [amounts[start] for start in sorted(amounts)]


def _with_units(text: str) -> Iterator[Amount]:
    for found in _AMOUNT.finditer(text):
        if _NOT_MONEY.match(found[0]):
            continue
        name = found["code"] or found["before"] or found["after"] or POINTS
        value = _value(found["first"] or found["number"] or found["points"] or "")
        if name == "grand":
            value = (value or Decimal(1)) * 1000
        end = found.end()
        if cents := _CENTS.match(text, end):
            value += _value(cents[1]) / 100 if cents[1] else _value(cents[2]) / 10
            end = cents.end()
        if value:
            yield Amount(found.start(), end, value, tuple(_UNITS[name].split()))


def _value(number: str) -> Decimal:
    whole, _, fraction = number.partition("点")
    tokens = re.findall(r"\d(?:[\d,.' ]*\d)?|[a-z]+|[^\s-]", whole)
    total = group = unit = Decimal(0)
    last_scale = 1
    for token in tokens:
        if (scale := _SCALES.get(token)) is None:
            if token[0].isdigit():
                unit = _digits(token)
            elif token in _HAN_DIGITS:
                unit = unit * 10 + _HAN_DIGITS[token]
            else:
                unit += _SMALL.get(token, 0)
        elif scale >= (1000 if token.isascii() else 10_000):
            total, group, unit = total + (group + unit or 1) * scale, Decimal(0), Decimal(0)
        else:
            group, unit = group + (unit or 1) * scale, Decimal(0)
        last_scale = scale or last_scale
    # 一千二 is 1,200, and 一千零二 is 1,002.
    if len(tokens) > 2 and tokens[-2] in _SCALES and not tokens[-2].isascii():
        unit *= last_scale // 10
    decimals = "".join(str(_HAN_DIGITS.get(c, "")) for c in fraction)
    return (total + group + unit + Decimal(f"0.{decimals}0")) * _SCALES.get(fraction[-1:], 1)


def _digits(token: str) -> Decimal:
    """Three digits after the last mark are thousands, so 1,200.50 and 1.200,50 agree."""
    *groups, last = re.split(r"[,.' ]+", token)
    if groups and len(last) != 3:
        return Decimal(f"{''.join(groups)}.{last}")
    return Decimal("".join(groups) + last)
