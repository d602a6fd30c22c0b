"""One date as a person or a mail program wrote it. With no column to compare, 03/04/2026 is ambiguous."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone

from domain.moments import parse_moment
from domain.names import words

_MONTH_NAMES = (
    "january jan enero ene januar janvier janv",
    "february feb febrero februar fevrier fevr",
    "march mar marzo marz mars",
    "april apr abril abr avril avr",
    "may mayo mai",
    "june jun junio juni juin",
    "july jul julio juli juillet juil",
    "august aug agosto ago aout",
    "september sep sept septiembre septembre",
    "october oct octubre oktober okt octobre",
    "november nov noviembre novembre",
    "december dec diciembre dic dezember dez decembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
# CST and IST each name several zones, so they are left to the import's zone.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6}
_ZONES |= {"pst": -8, "pdt": -7, "cet": 1, "cest": 2, "jst": 9, "kst": 9, "hkt": 8, "sgt": 8}
_CLOCK = re.compile(
    r"""(?P<before>上午|下午|晚上|中午|凌晨|午前|午後)?\s*t?
    (?<!\d)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?
    \s*(?:(?P<half>[ap])\.?\s?m\b\.?)?
    \s*(?:\(?(?:gmt|utc)?\s*(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d)|\(?(?P<zone>[a-z]{1,4})\b)?""",
    re.VERBOSE,
)


def written_moment(text: str, order: str | None = None) -> date | datetime:
    """Raises ValueError with the cause. `order` is `dmy` or `mdy`, where the user gave one."""
    if re.match(r"\s*\d{4}-?\d\d-?\d\d", text):
        with suppress(ValueError):
            return parse_moment(text)
    spelled = " ".join(unicodedata.normalize("NFKC", text[:200]).lower().replace("−", "-").split())
    clock = _CLOCK.search(spelled)
    if clock:
        spelled = f"{spelled[: clock.start()]} {spelled[clock.end() :]}"
    year, month, day = _day(re.sub(r"\([^)]*\)", " ", spelled), order)
    try:
        found = date(year, month, day)
        return parse_moment(datetime.combine(found, _time(clock)) if clock else found)
    except (ValueError, OverflowError):
        raise ValueError("is not a day or time that exists") from None


def _day(text: str, order: str | None) -> tuple[int, int, int]:
    numbers = re.findall(r"\d+", text)
    # The last name counts, because "mar" is also Tuesday in Spanish and French.
    months = [_MONTHS[word] for word in words(re.sub(r"\d", " ", text)) if word in _MONTHS]
    if months and len(numbers) >= 2:
        day, year = numbers[1::-1] if len(numbers[0]) == 4 else numbers[:2]
        return _year(year), months[-1], int(day)
    if months or len(numbers) != 3:
        raise ValueError("is not a date; write it like 2026-05-04")
    if len(numbers[0]) == 4:
        return int(numbers[0]), int(numbers[1]), int(numbers[2])
    first, second = int(numbers[0]), int(numbers[1])
    if first != second and max(first, second) <= 12 and order is None:
        raise ValueError("could have the day or the month first; write it like 2026-05-04")
    day_first = first > 12 or (second <= 12 and order == "dmy")
    return (_year(numbers[2]), second, first) if day_first else (_year(numbers[2]), first, second)


def _year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else int(digits) + (2000 if int(digits) < 70 else 1900)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] == "p" or clock["before"] in ("下午", "晚上", "午後"):
        hour += 12 if hour < 12 else 0
    elif hour == 12 and (clock["half"] or clock["before"] in ("上午", "凌晨", "午前")):
        hour = 0
    zone = None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["zone"] in _ZONES:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    return time(hour, int(clock["minute"]), min(int(clock["second"] or 0), 59), tzinfo=zone)
