"""The day that a deadline in words comes to. It is shown to people, and no rule depends on it."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from domain.moments import YEARS

_NUMBERS = {
    word: number
    for words in ("one two three four five six seven eight nine ten".split(), "一二三四五六七八九十")  # noqa: SIM905
    for number, word in enumerate(words, 1)
} | {"a": 1, "an": 1, "the": 1, "两": 2}
_SPAN = re.compile(
    rf"(?:\b(?:within|in) (?:the next )?|^)(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) ?个?(?:calendar )?"
    r"(?:(?P<hours>h|小时)|(?P<workdays>business d|working d|工作日)"
    r"|(?P<days>day|天|日[之以]?内)|(?P<weeks>week|周|星期))"
)
_WEEKDAYS = [
    re.compile(rf"\b{english}day|(?:周|星期){chinese}")
    for english, chinese in zip(
        ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"), "一二三四五六日", strict=True
    )
]
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH, _DAY = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*", r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b(?!:| ?[ap]m)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"\b{_DAY} (?:of )?{_MONTH}(?: (?P<year>\d{{4}}))?",
        rf"\b{_MONTH} {_DAY}(?:,? (?P<year>\d{{4}}))?",
        r"(?:(?P<year>\d{4})年)?(?P<month>\d{1,2})月(?P<day>\d{1,2})[日号]",
    )
]
_FRIDAY = 4


def due_from(wording: str, said_at: date) -> date | None:
    """Only wordings with one reading get a date. A week ends on Friday."""
    text = wording.casefold()
    day = said_at.date() if isinstance(said_at, datetime) else said_at
    if stated := next(filter(None, (pattern.search(text) for pattern in _DATES)), None):
        return _stated_day(stated, day)
    if span := _SPAN.search(text):
        count = _NUMBERS.get(span["count"]) or int(span["count"])
        if span["hours"]:
            return said_at + timedelta(hours=count)
        return (
            _after_workdays(day, count)
            if span["workdays"]
            else day + timedelta(count * (7 if span["weeks"] else 1))
        )
    if re.search(r"\bnext\b|下个?(?:周|星期|月)|\d(?:st|nd|rd|th)|day,? \S*\s?\d", text):
        return None
    if re.search("tomorrow|明[天日晚]", text):
        return day + timedelta(1)
    for weekday, name in enumerate(_WEEKDAYS):
        if name.search(text):
            return day + timedelta((weekday - day.weekday()) % 7)
    if re.search(r"today|tonight|\beod\b|\bcob\b|end of (?:the )?day|今[天日晚]", text):
        return day
    if re.search(r"this week|end of (?:the )?week|\beow\b|[本这]个?(?:周|星期)", text):
        return day + timedelta(max(_FRIDAY - day.weekday(), 0))
    return None


def _stated_day(stated: re.Match[str], said_on: date) -> date | None:
    """With no year, it is the nearest such day."""
    month = int(stated["month"]) if stated["month"].isdecimal() else _MONTHS.index(stated["month"]) + 1
    years = [int(stated["year"])] if stated["year"] else range(said_on.year - 1, said_on.year + 2)
    days = []
    for year in filter(YEARS.__contains__, years):
        with suppress(ValueError):
            days.append(date(year, month, int(stated["day"])))
    return min(days, key=lambda day: abs(day - said_on), default=None)


def _after_workdays(day: date, count: int) -> date:
    while count:
        day += timedelta(1)
        count -= day.weekday() <= _FRIDAY
    return day
