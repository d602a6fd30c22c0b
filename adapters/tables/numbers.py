"""Numbers, amounts and durations, as exports and people spell them."""

import re
import unicodedata
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Literal

from adapters.tables.grid import BadCell, Marked, text_of
from domain.money import MINOR_DIGITS

DecimalMark = Literal[".", ","]

SECONDS = {
    word: seconds
    for seconds, spellings in {
        0.001: "ms millis milliseconds",
        1: "s sec secs second seconds segundos 秒",
        60: "m min mins minute minutes minuto minutos 分 分钟 分鐘",
        3600: "h hr hrs hour hours hora horas 时 小时 小時 小时数",
        86_400: "d day days dia dias día días 天",
    }.items()
    for word in spellings.split()
}

_LONGEST = 200
_SCALES = {
    "k": 10**3,
    "thousand": 10**3,
    "thousands": 10**3,
    "mil": 10**3,
    "千": 10**3,
    "万": 10**4,
    "萬": 10**4,
}
_SCALES |= {"m": 10**6, "million": 10**6, "millions": 10**6, "millones": 10**6, "百万": 10**6, "亿": 10**8}
_CURRENCIES = {
    "US$": "USD",
    "HK$": "HKD",
    "NT$": "TWD",
    "AU$": "AUD",
    "CA$": "CAD",
    "MX$": "MXN",
    "A$": "AUD",
}
_CURRENCIES |= {"C$": "CAD", "S$": "SGD", "R$": "BRL", "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW"}
_CURRENCIES |= {"美元": "USD", "欧元": "EUR", "日元": "JPY", "港元": "HKD", "港币": "HKD", "円": "JPY"}
_CURRENCIES |= {"人民币": "CNY", "RMB": "CNY", "YUAN": "CNY", "元": "CNY", "EUROS": "EUR", "EURO": "EUR"}
_CURRENCIES |= {"POINTS": "points", "DOLLARS": "$", "$": "$", "¥": "¥"}
_CURRENCY = re.compile("|".join(map(re.escape, _CURRENCIES)) + r"|(?<![A-Z])[A-Z]{3}(?![A-Z])")
_DIGITS = re.compile(
    r"(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d+|(?=[.,]\d))(?:[.,]\d+)*(?:[eE][-+]?\d{1,2}(?!\d))?"
)
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WELL_FORMED = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{mark}]\d+)?(?:[eE].*)?"
    )
    for mark, group in (".,", ",.")
}
_PER_YEAR = re.compile(r"(?:/|per |a |al )(?:year|yr|annum|año|年)|p\.a\.", re.IGNORECASE)


def plain_text(cell: object) -> str:
    text = text_of(cell)
    if len(text) > _LONGEST:
        raise BadCell("is not a number")
    return text if text.isascii() else re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text))


def shown_mark(cell: object) -> DecimalMark | None:
    """The decimal mark that a cell proves: 1,5 and 1.234.567 prove a comma, and 1,234 proves nothing."""
    if not isinstance(cell, str) or len(cell) > _LONGEST or not (match := _DIGITS.search(plain_text(cell))):
        return None
    digits = re.sub("[ '’]", "", match[0])
    point, comma = (_WELL_FORMED[mark].fullmatch(digits) is not None for mark in ".,")
    return None if point == comma else "." if point else ","


def split_number(cell: object, mark: DecimalMark | None) -> tuple[Decimal, str, str]:
    """The first number in a cell, without its sign, and the text before and after it."""
    if isinstance(cell, Marked):
        return abs(cell.number), "-" * (cell.number < 0), cell.mark
    text = plain_text(cell)
    if not (match := _DIGITS.search(text)):
        raise BadCell("is not a number")
    digits = re.sub("[ '’]", "", match[0])
    mark = "." if not isinstance(cell, str) else shown_mark(digits) or mark
    if mark is None and _EITHER_MARK.fullmatch(digits):
        whole, fraction = re.split("[.,]", digits)
        raise BadCell(f"could have a decimal mark or a thousands mark; write {whole}{fraction} or {digits}0")
    if not _WELL_FORMED[mark or "."].fullmatch(digits):
        raise BadCell("is not a number")
    number = Decimal(digits.replace(".", "").replace(",", ".") if mark == "," else digits.replace(",", ""))
    return number, text[: match.start()].strip(), text[match.end() :].strip()


def read_amount(cell: object, mark: DecimalMark | None, scale: int = 1) -> tuple[Decimal, str | None]:
    """A signed amount, and its currency's code. `$` and `¥` stay as they are: each names several."""
    number, before, after = split_number(cell, mark)
    around = _PER_YEAR.sub("", f"{before} {after}").upper()
    currency = find_currency(around)
    rest = _CURRENCY.sub(lambda found: "" if find_currency(found[0]) else found[0], around)
    word = re.sub(r"[-+() ']", "", rest).lower()
    if word and word not in _SCALES:
        raise BadCell("is not an amount; write it like 1200.50 or 1200.50 USD")
    number *= _SCALES.get(word, scale)
    if word or scale > 1 or number == number.to_integral_value():
        number = Decimal(format(number.normalize(), "f"))
    return -number if "-" in rest or ("(" in before and ")" in after) else number, currency


def find_currency(text: str) -> str | None:
    found = (_CURRENCIES.get(match, match) for match in _CURRENCY.findall(text.upper()))
    known = [unit for unit in found if unit in MINOR_DIGITS or unit in ("$", "¥")]
    return max(known, key=len, default=None)


def find_scale(remark: str) -> int:
    """The multiplier in a heading's remark, such as "USD k" or "万元"."""
    rest = _CURRENCY.sub(" ", remark.upper()).lower()
    return max((_SCALES.get(word, 1) for word in re.findall(r"\w+", rest)), default=1)


def read_hours(cell: object, mark: DecimalMark | None, seconds: float | None) -> Decimal | None:
    """A duration in hours, to four places. None for a bare number when `seconds` gives no unit."""
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min  # noqa: DTZ901
    if isinstance(cell, timedelta):
        return _in_hours(Decimal(str(cell.total_seconds())))
    text = plain_text(cell).lower()
    if clock := re.fullmatch(r"(?:(\d+) ?(?:days?,?|d) )?(\d+):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?", text):
        days, hours, minutes, rest = (int(part or 0) for part in clock.groups())
        if seconds == 60 and clock[4] is None:
            return _in_hours(Decimal(hours * 60 + minutes))
        return _in_hours(Decimal(((days * 24 + hours) * 60 + minutes) * 60 + rest))
    if re.fullmatch(r"p(?:\d+d)?t[\d.hms]+", text):
        text = re.sub("[pt]", "", text)
    total = Decimal(0)
    remaining = text if isinstance(cell, str) else cell
    while remaining != "":
        number, before, after = split_number(remaining, mark)
        unit = re.match(r"(?:个)?([^\W\d]*)[., ]*(?:and |y )?", after)
        if before == "-":
            raise BadCell("is negative, and a response cannot come before its ticket")
        if before or not unit or not (unit[1] in SECONDS or (after == "" and not total)):
            raise BadCell("is not a duration; write it like 2.5 h, 90 min or 2:30:00")
        if not unit[1] and seconds is None:
            return None
        total += number * Decimal(str(SECONDS.get(unit[1], seconds)))
        remaining = after[unit.end() :]
    return _in_hours(total)


def _in_hours(seconds: Decimal) -> Decimal:
    if seconds > 10**10:
        raise BadCell("is too long for a response time")
    return Decimal(format(round(seconds / 3600, 4).normalize(), "f"))
