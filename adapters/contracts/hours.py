"""The contract's time zone and business hours."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from zoneinfo import available_timezones

from adapters.contracts.document import Document
from adapters.contracts.gate import is_one_case, qualifiers
from adapters.contracts.proposal import BusinessHours, Stated, cite
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import words

_TIME = " (?:Standard |Daylight )?[Tt]ime"
# CST, IST and BST each name several zones, and are left out.
_ZONES = {
    "America/Los_Angeles": rf"(?<!Asia[ -])Pacific{_TIME}|\bP[SD]?T\b|(?<=[Mm.\d]) Pacific\b",
    "America/Denver": rf"Mountain{_TIME}|\bM[SD]T\b",
    "America/Chicago": rf"(?<!Australian )Central{_TIME}|\bCD?T\b(?! \d)",
    "America/New_York": rf"(?<!Australian )Eastern(?: US)?{_TIME}|\bE[SD]?T\b|(?<=[Mm.\d]) Eastern\b(?! E)",
    "Europe/London": r"\b(?:UK|British Summer) [Tt]ime|GMT/BST",
    "Europe/Berlin": r"Central European (?:Summer |Standard )?[Tt]ime|\bCES?T\b",
    "Asia/Shanghai": r"(?:Beijing|China(?: Standard)?) [Tt]ime|北京时间",
    "Asia/Jerusalem": rf"Israel{_TIME}",
    "Europe/Helsinki": r"Eastern European (?:Summer )?[Tt]ime|\bEES?T\b",
    "Asia/Tokyo": r"Japan (?:Standard )?[Tt]ime|\bJST\b",
    "Asia/Singapore": r"\bSGT\b",
    "Asia/Hong_Kong": r"\bHKT\b",
    "Asia/Kolkata": r"Indian? (?:Standard )?[Tt]ime",
    "Australia/Sydney": r"Australian Eastern|\bAE[SD]T\b",
    "Pacific/Auckland": r"New Zealand [Tt]ime|\bNZ[SD]?T\b",
    "UTC": r"\b(?:UTC|GMT)\b(?! ?[-+−]|/BST)",
}
_ZONE = re.compile("|".join(f"({pattern})" for pattern in _ZONES.values()))
_COUNTRIES = {
    "US": r"U\.?S\.?A?|United States",
    "GB": "UK|United Kingdom",
    "GB-ENG": "England|English",
    "CN": "China|Chinese",
    "DE": "Germany?",
    "FR": "France|French",
    "JP": "Japan(?:ese)?",
    "SG": "Singapore",
    "NL": "Netherlands|Dutch",
    "IE": "Ireland|Irish",
    "ES": "Spain|Spanish",
    "SE": "Sweden|Swedish",
    "NO": "Norway|Norwegian",
    "DK": "Denmark|Danish",
    "NZ": "NZ|New Zealand",
    "CA": "Canad(?:a|ian)",
}

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = (
    r"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)(?:sday|nesday|rsday|urday|day|rs|s)?s?\b\.?"
    r"|(?:周|星期)[一二三四五六日天])"
)
_DAY_RANGE = words(rf"({_DAY})(?: ?(?:[-–—~至到]|to|through|thru|until|till) ?({_DAY}))?")
_CLOCK = r"(\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\b\.?|[点时])?"
_TIME_RANGE = words(
    rf"(?<![\d:.x]){_CLOCK} ?(?:[-–—~至到]|to|until|and|till|through) ?(下午|晚上)?{_CLOCK}(?!\d)"
)
# Other spellings of days and hours, as the two patterns above know them.
_SPELLINGS = [
    (words(pattern), usual)
    for pattern, usual in (
        (r"\bMo? ?[-–] ?Fr?\b|\bweekdays?\b|(?=\b(?:except|excluding) weekends)", " Mon-Fri "),
        (r"\b(?:7|seven) days (?:a|per) week|\bevery day\b", "Mon-Sun"),
        (r" \((?:UTC|GMT) ?[-+−][\d:]+\)", ""),
        (r"\b(?:12 )?noon\b", "12pm"),
        (r"\b(?:12 )?midnight\b", "12am"),
        (r"\b(\d\d?)h(\d\d)\b", r"\1:\2"),
        (r"\b([01]\d)([03]0) ?(?:[-–]|to) ?([12]\d)([03]0)\b", r"\1:\2-\3:\4"),
        (r"(?<=\d)( ?[ap]\.?m\.?|:\d\d)(?: (?-i:[A-Z])\w+){1,2}(?: time)?(?= (?:and|to|[-–]) \d)", r"\1"),
        (
            r"((?:fri|friday)[,:]? +(?:from )?)(0?[6-9]|10) ?(?:[-–]|to) ?(1[5-9]|2[0-2]|[4-8])\b(?![:.]\d"
            r"| ?[ap]\.?m)",
            r"\1\2:00-\3:00",
        ),
    )
]
_DEFINES_HOURS = words(r"\b(?:business|working|office) hours")
_NAMES_HOURS = words(
    r"\b(?:business|working|office|support|service|core|regular|operating|opening) (?:hours|days?)"
    r"|hours of (?:operation|support|service|cover)|\bhours(?: are|:)"
    r"|\bsupport\b|\bteam is available|desk\b|工作时[间段]|服务时[间段]|工作日"
)
_SETS_THE_ZONE = words(
    r"^(?:\w+ ){0,2}time ?zone\W{0,3}(?::|\||is\b)|^时区|本(?:协议|合同).{0,12}时间|(?:所有|全部)时间"
    r"|(?:^|\ball )(?:dates and |days and )?times(?: and dates)?(?: \w+ (?:in )?this \w+)? (?:are|refer)"
    r"|^(?:all )?(?:calendar )?(?:days|months)[\w ]{0,20} (?:are|is) (?:measured|counted|reckoned)"
)
_DEFINES_BUSINESS_DAY = words(r'(?:an? )?"?(?:business|working) days?"?(?: (?:shall )?means?| is| are|:)')
_NOT_AT_WEEKENDS = words(
    r"(?:other than|except|excluding|not) (?:an? )?saturdays?(?:,| or| and) (?:a )?sunday"
)
_CLOSED_ON_HOLIDAYS = words(
    r"(?:exclu|except|other than|not |closed).{0,60}holiday|holidays exc|假日除外|(?:不含|不包括"
    r"|除).{0,8}假日"
)
_NOT_OPENING_HOURS = words(
    r"maintenance(?! and support)|scheduled down|\boutside\b|after[- ]hours|on-?site|\bsales\b|维护窗口"
)


@cache
def _zone_names() -> dict[str, str]:
    """Each under its own name, and under that of its city."""
    names, regions = sorted(available_timezones()), ("Europe/", "Asia/", "America/", "Australia/", "Africa/")
    cities = {name.split("/")[1].replace("_", " "): name for name in names if name.startswith(regions)}
    return cities | {name: name for name in names if "/" in name}


def zone_in(text: str) -> str | None:
    """The one zone that a text names."""
    named = {name for name in re.findall(r"\b[A-Z][a-z]+/[A-Z][\w/]+", text) if name in _zone_names()}
    cities = re.findall(r"\b((?:[A-Z][a-z]+ )?([A-Z][a-z]+)) (?:local )?[Tt]ime\b", text)
    named = named or {zone for pair in cities for city in pair if (zone := _zone_names().get(city))}
    named = named or {list(_ZONES)[(found.lastindex or 1) - 1] for found in _ZONE.finditer(text)}
    return named.pop() if len(named) == 1 else None


def read_zones(document: Document) -> Iterator[Stated[str]]:
    """The zone of the contract's own times or of its support hours, and not that of a deadline or a log."""
    for sentence in document.sentences:
        text, setting = sentence.text, sentence.setting
        sets = _SETS_THE_ZONE.search(text) and not _NOT_OPENING_HOURS.search(text)
        is_set = sets or _gives_hours(sentence, setting)
        if is_set and not _NOT_OPENING_HOURS.search(setting) and (zone := zone_in(text)):
            yield Stated[str](value=zone, **cite(sentence))


def _usual(text: str) -> str:
    for spelling, usual in _SPELLINGS:
        text = spelling.sub(usual, text)
    return text


def _gives_hours(sentence: Passage, setting: str) -> bool:
    if not (re.search(r"\d", sentence.text) and _NAMES_HOURS.search(f"{setting} {sentence.text}")):
        return False
    text = _usual(sentence.text)
    intervals = _intervals(text)
    # What happens outside the hours may follow them.
    about = f"{setting} {text[: intervals[-1][0]]}" if intervals else ""
    return bool(intervals) and not (_NOT_OPENING_HOURS.search(about) or re.search("(?i)maintenance w", text))


def read_business_hours(document: Document) -> list[BusinessHours]:
    """Those that the contract calls so come first. The hours of a telephone or a chat do not count."""
    found = list(_stated_hours(document))
    if len(found) == 1:
        # Hours in only one row of a table are those of its plan or priority.
        rows = (each for each in document.sentences if each.header and each.quote == found[0].quote)
        if any(not _NAMES_HOURS.search(each.cells[0]) for each in rows):
            return []
    defined = [each for each in found if re.match(r"(?i)\D*business hours", each.quote)]
    found = defined or [each for each in found if "channel" not in qualifiers([each.quote])]
    is_general = not all(is_one_case(each.quote) for each in found)
    # Hours that could not be read still show that these are not the only ones.
    read = {hours for each in found for day in each.hours.values() for hours in day}
    rivals = (
        one.text for one in document.sentences if _DEFINES_HOURS.search(one.text) and _gives_hours(one, "")
    )
    is_rivalled = any(not read & {hours for _, hours in _intervals(_usual(text))} for text in rivals)
    return (
        found
        if is_general and not is_rivalled and len({each.timezone for each in found} - {None}) < 2
        else []
    )


def _stated_hours(document: Document) -> Iterator[BusinessHours]:
    sentences = document.sentences
    business_day = next((each.text for each in sentences if _DEFINES_BUSINESS_DAY.match(each.text)), "")
    names_days = any(found[2] for each in sentences for found in _DAY_RANGE.finditer(each.text))
    for place, sentence in enumerate(sentences):
        above = [each for each in sentences[max(0, place - 1) : place] if each.is_heading]
        heading = " ".join([*(each.text for each in above), sentence.setting])
        if not _gives_hours(sentence, heading):
            continue
        # The days, or further days, may stand in sentences or list items of their own.
        passages = [each for each in above if _days(each.text) and not _intervals(each.text)]
        passages = [sentence] if _days(_usual(sentence.text)) else [*passages, sentence]
        for following in sentences[place + 1 : place + 7]:
            is_apart = following.page != sentence.page or following.opens_clause
            is_closed = re.fullmatch(r"(?i)\D*\bclosed\W*", following.text)
            if is_apart or is_closed or not _DAY_RANGE.match(following.text):
                break
            passages.append(following)
        if place and _DAY_RANGE.match(sentence.text) and _intervals(heading):
            continue
        source = document.span(passages)
        # Hours with no days are for working days, unless some other passage names days.
        on_working_days = (
            re.search(r"(?i)(?:business|working) day|工作日", source.text)
            or _NOT_AT_WEEKENDS.search(source.text)
            or (_DEFINES_HOURS.search(source.text) and (business_day or not names_days))
        )
        if hours := _week(_usual(source.text), _business_days(business_day) if on_working_days else []):
            holidays = [s.text for s in sentences[place + 1 : place + 4] if s.headings == source.headings]
            text = " ".join([source.text, business_day, *filter(_CLOSED_ON_HOLIDAYS.search, holidays)])
            zone, closed = zone_in(source.text), bool(_CLOSED_ON_HOLIDAYS.search(text))
            found = BusinessHours(hours=hours, timezone=zone, excludes_holidays=closed, **cite(source))
            yield found.model_copy(update={"country": _country(text, zone)}) if closed else found


def _country(text: str, zone: str | None) -> str | None:
    where = r"\b(?:{0})(?: \w+){{0,2}} [Hh]olidays|holidays? in (?:the )?(?<!Northern )(?:{0})\b"
    named = [code for code, name in _COUNTRIES.items() if re.search(where.format(name), text)]
    named += ["CN"] if re.search("法定节?假日", text) else []
    federal = re.search(r"(?i)\bfederal\b(?: \w+){0,2} holiday", text) and not re.search("Canad|Mexic", text)
    if not named and federal and zone in list(_ZONES)[:4]:
        return "US"
    return named[0] if len(named) == 1 else None


def _business_days(definition: str) -> list[str]:
    if _NOT_AT_WEEKENDS.search(definition):
        return list(DAYS[:5])
    return [day for _, days in _days(_usual(definition)) for day in days] or list(DAYS[:5])


def _days(text: str) -> list[tuple[int, list[str]]]:
    groups = []
    open_days = re.split(r"(?i)\bexclud|\bexcept|\bother than|\bnot (?=an? |on )|\bclosed|不含|不包括", text)[
        0
    ]
    for found in _DAY_RANGE.finditer(open_days):
        first, last = _day_number(found[1]), _day_number(found[2] or found[1])
        groups.append((found.start(), [DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]))
    return groups


def _day_number(name: str) -> int:
    return min("一二三四五六日天".index(name[-1]), 6) if name[0] in "周星" else DAYS.index(name[:3].lower())


def _intervals(text: str) -> list[tuple[int, tuple[str, str]]]:
    intervals = []
    for found in _TIME_RANGE.finditer(text):
        hour, minute, half, afternoon, end_hour, end_minute, end_half = found.groups()
        has_minutes = minute and end_minute and (":" in found[0] or hour[0] == "0")
        is_round = {minute, end_minute} <= {"00", "30"}
        if not (end_half or has_minutes or is_round or re.search("[点时]", found[0])):
            continue
        opens, closes = _hour(hour, half), _hour(end_hour, "p" if afternoon else end_half)
        if not half and re.search(r"下午 ?$", text[: found.start()]):
            opens = _hour(hour, "p")
        if not half and end_half and closes - opens > 12 and opens < 6:
            opens += 12
        if not end_half and closes < opens <= 12 and not end_hour.startswith("0"):
            closes += 12  # "9:00 to 5:00" ends in the afternoon.
        if opens < 24 and closes <= 24 and int(minute or 0) < 60 and int(end_minute or 0) < 60:
            hours = f"{opens:02}:{minute or '00'}", f"{closes % 24:02}:{end_minute or '00'}"
            intervals.append((found.start(), hours))
    return intervals


def _hour(digits: str, half: str | None) -> int:
    hour = int(digits)
    return hour % 12 + (12 if half.lower() == "p" else 0) if half and hour <= 12 else hour


def _week(text: str, business_days: list[str]) -> dict[str, tuple[tuple[str, str], ...]]:
    """Pairs each run of days with the run of hours beside it."""
    runs: list[tuple[list[str], list[tuple[str, str]]]] = []
    days, intervals = _days(text), _intervals(text)
    if not days and business_days:
        days = [(0, business_days)]
    days_lead = bool(days) and days[0][0] <= intervals[0][0]
    items: list[tuple[int, list[str] | tuple[str, str]]] = [*days, *intervals]
    for _, item in sorted(items, key=lambda pair: pair[0]):
        if not runs or (isinstance(item, list) == days_lead and all(runs[-1])):
            runs.append(([], []))
        if isinstance(item, list):
            runs[-1][0].extend(item)
        else:
            runs[-1][1].append(item)
    week = {day: tuple(hours) for named, hours in runs for day in named}
    # Hours that overlap are those of several zones or teams.
    if any(one[1] > other[0] for _, hours in runs for one, other in pairwise(sorted(hours))):
        return {}
    return (
        week if all(all(run) for run in runs) and len(week) == sum(len({*named}) for named, _ in runs) else {}
    )
