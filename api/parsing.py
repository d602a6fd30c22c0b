"""`known_at`, `as_of` and `FIELD=COLUMN`, as they are typed in a URL, a setting or a command."""

import re
from datetime import datetime, timedelta

from domain.model import storable
from domain.moments import instant, parse_moment

# A "+" that was not escaped in a URL arrives as a space.
_LOST_PLUS = re.compile(r"(?<=\d:\d\d)(\.\d+)? (\d\d:?\d\d)$")


def parse_as_of(text: str) -> datetime:
    """A time with no zone is UTC, and a date is its first instant."""
    moment = parse_moment(_LOST_PLUS.sub(r"\1+\2", text))
    return moment if isinstance(moment, datetime) and moment.tzinfo else instant(moment)


def parse_known_at(text: str) -> int | datetime:
    """A position or a recorded time. A date takes in the whole of that day, in UTC."""
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    try:
        moment = parse_as_of(text)
    except ValueError:
        raise ValueError("is a ledger position, or a time such as 2026-05-04T09:30:00+02:00") from None
    return moment + timedelta(days=1, microseconds=-1) if len(text.strip()) <= 10 else moment


def parse_mapping(text: str) -> tuple[str, str]:
    field, _, column = (part.strip() for part in storable(text).partition("="))
    if not (field and column):
        raise ValueError(f"{text!r} is not FIELD=COLUMN, such as opened_at=Received")
    return field.lower(), column
