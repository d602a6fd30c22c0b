"""Numbers, lengths of time, percentages, amounts and dates, as contracts write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from adapters.contracts.vocabulary import Span, words
from adapters.tables.dates import DateOrder, possible_orders, read_moment
from adapters.tables.grid import BadCell
from domain.amounts.numerals import find_numerals
from domain.amounts.prose import find_amounts
from domain.money import POINTS, Money
from domain.text import Folded

_WORD = (
    r"(?:(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b"
)
_SPELLED = (
    rf"\b(?:(?:one[- ]|a )?half(?: of)?(?: (?:an?|one)\b)?"
    rf"|{_WORD}(?:(?:[- ]|(?<=hundred) and | point ){_WORD}){{0,4}}(?: and (?:a|one)[- ]half)?)"
)
_DIGITS = r"(?<![\d.A-Za-z])(?<!\d[,:/⁄])(?:\d{1,3},\d{3}|\d{1,4}(?:[.,]\d{1,2}|\.\d{3,4})?)(?!\d)"
_CHINESE = r"(?:[零一二两三四五六七八九十百]{1,6}(?:点[零一二三四五六七八九]{1,3}|个半)?|半)"
LEAST_UPTIME = 80
"""A percentage from here to 100 is likelier an uptime than a credit."""

NUMBER = rf"(?:{_DIGITS}|{_SPELLED}|{_CHINESE})"

_DURATION = words(
    rf"(?P<number>{NUMBER}|(?<=within )an?\b|(?<=than )an?\b)(?: ?\((?P<again>[\w.\- ]{{1,24}})\))?"
    r"(?: or more)?[- ]?个?"
    r"(?P<kind>business|working|work|office|support|service|core|regular|calendar|clock|consecutive"
    r"|continuous|full"
    r"|elapsed|工作|自然|日历)?[- ]?(?P<unit>(?:minutes?|mins?|hours?|hrs?|days?|weeks?|months?|years?"
    r"|(?<=\d)[hmd]|(?<=\d )h|b[hd]|wd)(?![a-z])|分钟|小时|天|(?<=[作然历])日|日(?=之?内)|周|(?<=个)月|年)"
    r"|(?P<next>(?:next|once (?:an?|per|each|every)) (?:business|working) day|\bNBD\b|下一?个工作日)"
    r"|(?P<hourly>\bevery hour\b"
    r"|\bhourly\b(?! (?:rate|fee|charge))|每小时)"
)
# Most sentences hold no figure, and these tell so at a tenth of the cost.
_ANY_UNIT = re.compile(r"min|hour|hr|day|week|month|year|\d[ -]?b?[hmd]|nbd|[钟时天日周月年]")
_ANY_SHARE = re.compile("%|‰|cent|分之")
_NUMBER = words(NUMBER)
_NUMBER_LIST = words(rf"\b(?:within|in|of|are|is) ({NUMBER}(?:, {NUMBER}){{0,5}}),? and $")
_UNITS = {"mo": "month", "mi": "minute", "m": "minute", "h": "hour", "d": "day", "w": "week", "y": "year"}
_UNITS |= {"分": "minute", "小": "hour", "天": "day", "日": "day", "周": "week", "月": "month", "年": "year"}
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10_080}
_PERCENT = words(
    rf"(?P<fraction>(?:\b(?P<above>a|{_WORD})[- ])?\b(?P<below>third|quarter|fourth|fifth|tenth)s? of )?"
    rf"(?P<number>{NUMBER}|(?<= of )an?\b) ?(?P<sign>%|‰|per ?cent\b)(?: ?\((?P<again>[\d.]{{1,6}}) ?%\))?"
    rf"|(?P<parts>[百千万])分之(?P<share>{NUMBER})"
)


def parse_number(text: str) -> Decimal | None:
    text = text.lower().strip()
    if re.fullmatch(r"\d{1,3},\d{3}", text):
        return Decimal(text.replace(",", ""))
    if re.fullmatch(r"\d{1,9}(?:[.,]\d{1,4})?", text, re.ASCII):
        return Decimal(text.replace(",", "."))
    if text in ("a", "an"):
        return Decimal(1)
    if text == "半" or re.match(r"(?:one[- ]|a )?half", text):
        return Decimal("0.5")
    whole = text.removesuffix("个半")
    numeral = next(find_numerals(whole), None)
    # 三五 is "three to five".
    if not numeral or (numeral.start, numeral.end) != (0, len(whole)) or re.match("[^十百点零]{2}$", whole):
        return None
    return numeral.value + Decimal("0.5") if numeral.value and whole != text else numeral.value


def show(number: Decimal) -> str:
    return f"{number.normalize():f}"


@dataclass(frozen=True)
class Duration(Span):
    count: Decimal | None
    """None where the words and the figures disagree, or the contract gives a range."""
    unit: str
    business: bool = False

    @property
    def minutes(self) -> Decimal:
        """Roughly, and 0 if it is not definite."""
        return (self.count or Decimal(0)) * _MINUTES.get(self.unit, 0)

    @property
    def within(self) -> str | None:
        """The length as a terms file spells it, if it is a definite one."""
        if not self.count or self.unit in ("month", "year") or (self.unit == "week" and self.business):
            return None
        if self.unit in ("minute", "hour") and not self.business:
            return f"{show(self.count)}{self.unit[0]}"
        count, unit = (self.count * 7, "day") if self.unit == "week" else (self.count, self.unit)
        return f"{show(count)} {'business ' if self.business else ''}{unit}{'' if count == 1 else 's'}"


def durations(text: str) -> Iterator[Duration]:
    for found in _DURATION.finditer(text) if _ANY_UNIT.search(text.lower()) else ():
        if found["hourly"]:
            yield Duration(*found.span(), Decimal(1), "hour")
            continue
        if found["next"]:
            yield Duration(*found.span(), Decimal(1), "day", business=True)
            continue
        spelled = found["unit"].lower()
        abbreviated = spelled in ("bh", "bd", "wd")
        spelled = spelled[1:] if abbreviated else spelled
        unit = _UNITS.get(spelled[:2]) or _UNITS[spelled[0]]
        kind = (found["kind"] or "").lower()
        business = abbreviated or bool(
            re.match("business|work|office|support|service|core|regular|工作", kind)
        )
        before = text[max(0, found.start() - 24) : found.start()]
        count = None if _is_range(before) else _agreed(found)
        if count and text.startswith(" and a half", found.end()):
            count += Decimal("0.5")
        for earlier in _sharing_the_unit(text, found.start()):
            yield Duration(*earlier.span(), parse_number(earlier[0]), unit, business)
        if not _spells_out_a_unit(text, time := Duration(*found.span(), count, unit, business)):
            yield time


def _spells_out_a_unit(text: str, time: Duration) -> bool:
    """The "60 minutes" of "each full hour (60 minutes)" is no second time."""
    named = re.search(
        r"(?i)\b(?:each|every|per) (?:[a-z]+ )?(hour|day) \($", text[max(0, time.start - 30) : time.start]
    )
    return bool(named and text.startswith(")", time.end) and _MINUTES[named[1].lower()] == time.minutes)


def _sharing_the_unit(text: str, last: int) -> list[re.Match[str]]:
    """The first two numbers of "within 1, 4 and 8 hours"."""
    listed = _NUMBER_LIST.search(text, max(0, last - 80), last)
    return list(_NUMBER.finditer(text, *listed.span(1))) if listed else []


def _is_range(before: str) -> bool:
    lower = re.search(rf"{NUMBER}(?:[-–~至到]| (?:to|or|–|-) )$", before, re.IGNORECASE)
    names_level = lower and re.search(r"(?i)(?:severity|sev|priority|level|p)[ -]?$", before[: lower.start()])
    return bool(lower) and not names_level


def _fraction(found: re.Match[str]) -> Decimal:
    """The "three quarters of" before "one percent". Thirds have no exact decimal, and give nothing."""
    if not found["fraction"]:
        return Decimal(1)
    part = {"quarter": ".25", "fourth": ".25", "fifth": ".2", "tenth": ".1"}.get(found["below"].lower(), "0")
    return Decimal(part) * (parse_number(found["above"] or "a") or 0)


def _agreed(found: re.Match[str], factor: Decimal = Decimal(1)) -> Decimal | None:
    """A number in words, unless the figure in brackets after it differs."""
    number, again = parse_number(found["number"]), parse_number(found["again"] or "-?")
    return number * factor if number is not None and factor and again in (None, number * factor) else None


@dataclass(frozen=True)
class Percentage(Span):
    value: Decimal


def percentages(text: str) -> Iterator[Percentage]:
    for found in _PERCENT.finditer(text) if _ANY_SHARE.search(text.lower()) else ():
        value = parse_number(found["share"]) if found["parts"] else _agreed(found, _fraction(found))
        divisor = {"‰": 10, "千": 10, "万": 100}.get(found["parts"] or found["sign"], 1)
        if value is not None and not _is_range(text[max(0, found.start() - 12) : found.start()]):
            yield Percentage(*found.span(), Decimal(show(value / divisor)))


_DOLLARS = {
    "CAD": "Canadian",
    "AUD": "Australian",
    "NZD": "New Zealand",
    "SGD": "Singapore",
    "HKD": "Hong Kong",
}


def currency_signs(text: str) -> dict[str, str]:
    """What `$` and `¥` mean in this contract. A sign that could mean two currencies is absent."""
    named = {code for code, name in _DOLLARS.items() if re.search(rf"{name} [Dd]ollars|\b{code}\b", text)}
    if not named or re.search(r"\bUSD\b|(?:U\.?S\.?|United States) [Dd]ollars", text):
        named.add("USD")
    signs = {"$": named.pop()} if len(named) == 1 else {}
    if re.search(r"\bJPY\b|\b[Yy]en\b|日元|円", text):
        return signs | {"¥": "JPY"}
    return signs | ({"¥": "CNY"} if re.search(r"[一-鿿]|\b(?:RMB|CNY)\b", text) else {})


def amounts(text: str, signs: dict[str, str]) -> Iterator[tuple[int, int, Money]]:
    """Those in digits, since a contract repeats in digits what it spells out."""
    if not re.search(r"\d", text):
        return
    folded = Folded(text)
    for found in find_amounts(folded):
        units = [unit for unit in found.units if len(found.units) == 1 or unit in signs.values()]
        if found.spelling != "digits" or found.value is None or units in ([], [POINTS]):
            continue
        try:
            money = Money(unit=units[0], amount=found.value)
        except ValueError:
            continue
        yield *folded.span(found.start, found.end), money


_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DATE = words(
    rf"\b{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\b\d\d?(?:st|nd|rd|th)?(?: day)?(?: of)?[ -]{_MONTH},?[ -]\d{{4}}"
    r"|(?<!\d)\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?!\d)(?: ?日)?"
    r"|(?<![\d.])\d\d?[/.-]\d\d?[/.-]\d{4}(?!\d)"
)


def date_order(text: str) -> DateOrder | None:
    """The order of day and month in figures, if some date of the contract settles it and none differs."""
    possible = (possible_orders(written)[0] for written in _DATE.findall(text))
    settled = {orders[0] for orders in possible if len(orders) == 1}
    return settled.pop() if len(settled) == 1 else None


def dates(text: str, order: DateOrder | None) -> Iterator[tuple[int, int, date | None]]:
    """Each date with its place. It is None where it is ambiguous or impossible."""
    for found in _DATE.finditer(text):
        try:
            day = read_moment(found[0].lower().replace(" day", ""), order)
        except BadCell:
            day = None
        yield *found.span(), day
