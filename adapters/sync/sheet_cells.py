"""Google gives a cell as it is stored or as it is shown. Each alone can mislead, so both are read."""

import re
from datetime import datetime, timedelta
from decimal import Decimal

_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a sheet's times have no zone)
_DATES = range(25_569, 110_000)  # 1970 to 2201
_BARE_NUMBER = re.compile(r"[-+]?[\d.,'’\s]+(?:[eE][-+]?\d+)?")


def cell_of(stored: object, shown: str) -> object:
    """A date or number comes from what is stored, so that neither locale nor rounding can change it."""
    if isinstance(stored, bool) or not isinstance(stored, int | float):
        return stored
    if int(stored) in _DATES and _shows_date(
        moment := _EPOCH + timedelta(seconds=round(stored * 86_400)), stored, shown
    ):
        return moment if stored % 1 or ":" in shown else moment.date()
    if _BARE_NUMBER.fullmatch(shown) and not re.match(r"0\d", shown):
        return Decimal(format(stored, ".15g") if isinstance(stored, float) else stored)
    # Such as 00123, TK-7 or 26:30:00, whose format is part of the meaning.
    return shown


def _shows_date(moment: datetime, stored: float, shown: str) -> bool:
    groups = re.findall(r"\d+", shown)
    if "".join(groups).lstrip("0").startswith(str(int(stored))):
        return False
    numbers = set(map(int, groups))
    has_month = moment.month in numbers or any(letter.isalpha() for letter in shown)
    return moment.day in numbers and has_month
