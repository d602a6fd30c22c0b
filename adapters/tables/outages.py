"""Outages, from a list or a status page."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from adapters.tables.dates import time_of_day
from adapters.tables.grid import BadCell, BadRow, NotARecord, is_flag, label_of, quoted, says_yes
from adapters.tables.headings import key_of
from adapters.tables.numbers import SECONDS, read_hours, split_number
from adapters.tables.records import Record, reading
from application.readers.outages import OutageRow
from domain.moments import instant

_MAINTENANCE = re.compile(r"maint|planned|scheduled|mantenimiento|manutenc|wartung|programad|维护|維護|计划")
_ONLY_MAINTENANCE = re.compile(
    r"(?:maint(?:enance)?|(?:pre)?planned|scheduled|routine|regular|announced|under|window|works?|downtime"
    r"|outage|upgrade|mantenimiento|manutencao|programad[ao]|geplante?|wartung(?:sfenster|sarbeiten)?"
    r"|维护|維護|计划内?|例行|系统|停机)+"
)
_UNPLANNED = re.compile(
    r"un(?:planned|scheduled)|no(?:n|t)?(?:planned|scheduled|programad|maint)|emergency|紧急|计划外"
)
_DEGRADED = re.compile(r"minor|degrad|partial|slow|latency|降级|部分")
_NO_DOWNTIME = frozenset({"up", "operational", "informational", "info", "notice", "noimpact"})
_EVERYONE = re.compile(
    r"(?:all|every(?:one|body)?)(?:customers?|accounts?|clients?|tenants?)?|todos|alle|全部|所有客户"
)
_TIME_TO_SIGN_OFF = timedelta(minutes=5)
"""A status page marks maintenance as completed a moment after its window."""


def names_maintenance(cell: object) -> bool:
    label = key_of(label_of(cell)[:100])
    return bool(_MAINTENANCE.search(label) and _ONLY_MAINTENANCE.fullmatch(label))


def names_everyone(cell: object) -> bool:
    return bool(_EVERYONE.fullmatch(key_of(label_of(cell)[:100])))


def read_outage(record: Record) -> OutageRow:
    kinds = [key_of(label_of(cell)) for cell in record.every("kind")]
    # A status page writes "none" for any incident whose components nobody marked as down.
    impacts = (record.cells.get(c.index) for c in record.columns("kind") if "impact" in c.heading.keys)
    says_none = any(key_of(label_of(cell)) == "none" for cell in impacts)
    facts = _marks(record, kinds)
    if not facts.get("excluded") and _NO_DOWNTIME.intersection(kinds):
        raise NotARecord("it says that the service was not down")
    if not facts.get("excluded") and says_none:
        facts["in_doubt"] = True
    start = _moment(record, "planned_start") if facts.get("excluded") else None
    end = start and _moment(record, "planned_end")
    finished = _moment(record, "ended_at")
    if _time_from(end, finished) > _TIME_TO_SIGN_OFF:
        start, end, facts = end, finished, {"excluded": False, "in_doubt": True}
    elif _time_from(finished, end) > timedelta():
        # What went down after the work was done is no maintenance.
        end = finished if _time_from(start, finished) > timedelta() else start
    accounts = _listed(record, "accounts", "[;|]")
    if not (start := start or _moment(record, "started_at")):
        raise record.missing("started_at", "start")
    given = {
        "outage_id": record.identifier("outage_id"),
        "ended_at": end or finished or _after(record, start),
        "error_rate": _error_rate(record),
        "component": _listed(record, "component", "[,;|]"),
        "accounts": () if any(map(names_everyone, accounts)) else accounts,
        "note": record.text("note"),
    }
    stated = {name: fact for name, fact in given.items() if fact not in (None, ())}
    return OutageRow.model_validate(facts | stated | {"started_at": start})


def _marks(record: Record, kinds: list[str]) -> dict[str, Any]:
    """Only a cell that says just that makes it maintenance. A mention leaves it counted, and in doubt."""
    flag = record.best("excluded")
    if flag and is_flag(flag[1]):
        is_planned = says_yes(flag[1]) != bool(_UNPLANNED.search(key_of(flag[0].heading.text)))
        mentions = []
    else:
        kinds = [*kinds, key_of(label_of(flag[1]))] if flag else kinds
        is_unplanned = any(map(_UNPLANNED.search, kinds))
        is_planned = not is_unplanned and bool(
            any(map(names_maintenance, kinds)) or record.best("planned_start")
        )
        title = "" if flag else key_of((record.text("note") or "")[:200])
        mentions = [] if is_unplanned or _UNPLANNED.search(title) else [*kinds, title]
    if is_planned:
        return {"excluded": True}
    facts = {"in_doubt": any(map(_MAINTENANCE.search, mentions)) or any(map(_DEGRADED.search, kinds))}
    return facts | ({"excluded": False} if flag or kinds else {})


def _time_from(one: date | None, other: date | None) -> timedelta:
    if isinstance(one, datetime) and isinstance(other, datetime):
        return instant(other) - instant(one)
    return timedelta()


def _moment(record: Record, field: str) -> date | None:
    cells = record.filled(field)
    if cells and all(time_of_day(cell) for _, cell in cells):
        cells += filter(None, [record.best("day")])
    return record.moment(field, cells) if cells else None


def _after(record: Record, start: date) -> date | None:
    if not (found := record.best("duration")) or not isinstance(start, datetime):
        return None
    column, cell = found
    with reading(column, cell):
        unit = column.heading.seconds or SECONDS.get(key_of(column.heading.text))
        if label_of(cell).startswith("-"):
            raise BadCell("is negative, so the outage would end before it starts")
        if (hours := read_hours(cell, record.decimal_mark("duration", column, cell), unit)) is None:
            raise BadCell("could be hours or minutes; add (h) or (min) to the heading")
    return start + timedelta(seconds=round(hours * 3600))


def _error_rate(record: Record) -> object:
    if not (found := record.best("error_rate")):
        return None
    column, cell = found
    with reading(column, cell):
        rate, before, after = split_number(cell, record.decimal_mark("error_rate", column, cell))
    rate /= 100 if after == "%" or column.heading.percent else 1
    if before or after not in ("", "%") or rate > 1:
        raise BadRow(f"{column.heading.text}: {quoted(cell)} is not a share; write it like 10% or 0.1")
    return rate


def _listed(record: Record, field: str, separators: str) -> tuple[str, ...]:
    cell = found[1] if (found := record.best(field)) else ""
    names = map(label_of, cell) if isinstance(cell, list) else re.split(separators, label_of(cell))
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))
