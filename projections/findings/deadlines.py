"""The day that a deadline in words comes to. It is shown to people, and no rule depends on it."""

import re
from datetime import date, datetime, timedelta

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
_FRIDAY = 4


def due_from(wording: str, said_at: date) -> date | None:
    """Only wordings with one reading get a date. A week ends on Friday."""
    text = wording.casefold()
    day = said_at.date() if isinstance(said_at, datetime) else said_at
    if stated := re.search(r"\d{4}-\d\d-\d\d", text):
        try:
            return date.fromisoformat(stated[0])
        except ValueError:
            return None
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


def _after_workdays(day: date, count: int) -> date:
    while count:
        day += timedelta(1)
        count -= day.weekday() <= _FRIDAY
    return day
