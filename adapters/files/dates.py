"""One date as a person or a mail program wrote it. With no column to compare, 03/04/2026 is ambiguous."""

import re
from contextlib import suppress
from datetime import UTC, date
from email.utils import parsedate_to_datetime

from adapters.tables.dates import DateOrder, find_zone, read_moment
from adapters.tables.grid import BadCell
from domain.moments import parse_moment, placed

# The standard library alone would read "2:30 PM" as half past two in the zone PM.
_MAIL_DATE = re.compile(
    r"(\w{3},? ?)?\d\d? \w{3} \d{2,4} \d\d?:\d\d(:\d\d)? [+-]\d{4}\b|\w{3} \w{3} \d\d? [\d:]{8} \d{4}$"
)
_ZONE_NAME = re.compile(r"(?<=[\dMm]) \(?([A-Z]{2,4}T|UT)\)?$")


def written_moment(text: str, order: DateOrder | None = None) -> date:
    """Raises ValueError with the cause."""
    text = " ".join(text[:200].split())
    if standard := _MAIL_DATE.match(text):
        with suppress(ValueError):
            moment = parsedate_to_datetime(standard[0])
            return parse_moment(placed(moment, UTC) if standard[0].endswith("-0000") else moment)
    # CST and IST each name several zones, so such a time is left to the zone of the import.
    if (name := _ZONE_NAME.search(text)) and not find_zone(name[1]):
        text = text[: name.start()] + (" UTC" if name[1] == "UT" else "")
    try:
        found = read_moment(text, order)
    except BadCell as error:
        raise ValueError(str(error)) from None
    if found is None:
        raise ValueError("is not a date; write it like 2026-05-04")
    return found
