"""Targets in tables. A cell means what its column's heading and its row's labels say."""

import re
from collections.abc import Iterator
from itertools import groupby

from adapters.contracts.quantities import Duration, percentages
from adapters.contracts.readings import UNIT_IN_HEADING, Reading, allowances, counts_business_time
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import (
    ASPIRATION,
    CLOCKS,
    CREDIT,
    NAMES_PLANS,
    PLAN,
    leading_priority,
    metrics,
    priorities,
    words,
)
from domain.text import count_words

_MAX_WORDS = 14
_COVERAGE = words(r"cover|hours|availab|clock|calendar|window|服务时[间段]|计时")
_DESCRIBES = words(r"defin|descri|impact|example|meaning|criteria|定义|描述|说明")
_NO_TARGET = words(
    r"\b(?:outside|after|out[- ]of|off|non)[- ](?:\w+ )?hours|weekend|average|mean time|typical|非工作时"
)
_NAMES_PRIORITY = words(r"severity|priority|urgency|级别|等级|优先级")
_ANY_TICKET = words(r"target|commit|time|level|value|SL[AO]|objective|guarantee|goal|目标|时[间限]|^$")


def read_tables(sentences: list[Passage]) -> Iterator[Reading]:
    for header, group in groupby(sentences, lambda each: each.header):
        rows = list(group)
        for row in rows if header else ():
            for column in range(1, len(header)):
                yield from _cell(row, column, rows[:40])


def _cell(row: Passage, column: int, rows: list[Passage]) -> Iterator[Reading]:
    cell, heading, label = row.cells[column], row.header[column], row.cells[0]
    if unit := re.fullmatch(r"[\d.]+", cell) and UNIT_IN_HEADING.search(f"{heading} {label}"):
        cell = f"{cell} {unit[1]}"
    times = allowances(re.sub(r"(?i)^daily$", "24 hours", cell))
    if not times or CREDIT.search(heading) or _NO_TARGET.search(f"{heading} {label}"):
        return
    clocks, plan = _clocks_of(row, column), _plan_of(row, column, rows)
    levels = _priorities(row, skip=plan) or [each.name for each in priorities(heading + ":")]
    coverage = [
        row.cells[n] for n, name in enumerate(row.header) if _COVERAGE.search(name) and not metrics(name)
    ]
    # A plan's column also has rows for its hours, and for how firm its times are.
    general = [one for one in rows if plan == heading and not (metrics(one.cells[0]) or _priorities(one))]
    coverage += [other.cells[column] for other in general if _COVERAGE.search(other.cells[0])]
    binding = not ASPIRATION.search(
        " ".join([heading, cell, row.lead_in, *(one.cells[column] for one in general)])
    )
    business = counts_business_time(cell, heading, *coverage, row.lead_in)
    # A cell of prose has conditions, and may only say when the work begins.
    is_clear = count_words(cell) <= _MAX_WORDS and not any(percentages(f"{cell} {heading}"))
    is_clear = is_clear and not re.search(
        r"(?i)\b(?:begin|start|commenc)", cell if "resolution" in clocks else ""
    )
    own = [] if levels else [each.name for each in priorities(cell)]
    if len(own) == len(times) and len(clocks) == 1:
        found: list[tuple[str, str | None, Duration | None]] = list(
            zip(clocks * len(own), own, times, strict=True)
        )
    else:
        is_placed = len(times) == len(clocks) and (
            levels or plan or (metrics(label) and _ANY_TICKET.search(heading))
        )
        timed = zip(clocks, times if is_placed else [None] * len(clocks), strict=True)
        found = [(metric, level, time) for metric, time in timed for level in levels or (None,)]
    for metric, level, time in found:
        if metric in CLOCKS:
            yield Reading(row, metric, level, time if is_clear else None, business, binding, plan, bool(plan))


def _clocks_of(row: Passage, column: int) -> list[str]:
    """Those that the nearest heading names."""
    heading, label = row.header[column], row.cells[0]
    if _clocks(heading):
        return _clocks(heading)
    if _DESCRIBES.search(heading) or (_COVERAGE.search(heading) and not PLAN.search(heading)):
        return []
    above = [row.header[0], row.lead_in, *row.headings[-1:]]
    near = [
        label if len(label) <= 60 else "",
        row.cells[column],
        *([] if CREDIT.search(" ".join(above)) else above),
    ]
    return next(filter(None, map(_clocks, near)), [])


def _plan_of(row: Passage, column: int, rows: list[Passage]) -> str | None:
    """Columns that measure the same thing differ by plan, and their headings say how."""
    heading, plan = row.header[column], plan_of_row(row)
    if priorities(heading + ":") and not _priorities(row, skip=plan):
        return plan
    peers = (
        n
        for n, name in enumerate(row.header)
        if n and _clocks(name) == _clocks(heading) and not _DESCRIBES.search(name)
    )
    timed = [n for n in peers if any(allowances(other.cells[n]) for other in rows)]
    if PLAN.search(heading) or (timed[1:] and not metrics(row.cells[column])):
        return _plan_name(heading) if _clocks(heading) else heading
    return plan


def _clocks(heading: str) -> list[str]:
    return list(dict.fromkeys(each.name for each in metrics(heading)))


def _plan_name(heading: str) -> str:
    """The Gold of "First response time (Gold)"."""
    rest = re.sub(
        r"(?i)\b(?:first|initial|target|maximum|times?|respon\w+|resol\w+|updates?)\b|(?:响应|解决)时间",
        "",
        heading,
    )
    return re.sub(r"^\(([^()]*)\)$", r"\1", " ".join(rest.split()).strip("-–—: ")) or heading


def plan_of_row(row: Passage) -> str | None:
    label, heading = row.cells[0], row.header[0]
    is_priority = _NAMES_PRIORITY.search(heading) or (leading_priority(label) and not PLAN.match(label))
    if is_priority or metrics(label) or not 0 < len(label) <= 60:
        return None
    return (
        label
        if NAMES_PLANS.search(heading) or (PLAN.match(label) and not priorities(label + " issue"))
        else None
    )


def _priorities(row: Passage, skip: str | None = None) -> list[str]:
    labels = [pair for pair in list(zip(row.cells, row.header, strict=True))[:2] if pair[0] != skip]
    for cell, heading in labels:
        level = None if allowances(cell) else re.match(r"[0-5](?!\.?\d)", cell)
        if level and re.search(r"(?i)severity|priority|level|级", heading):
            return [
                (
                    "P"
                    if "priority" in heading.lower() or "级" in heading
                    else "Severity "
                    if "sever" in heading.lower()
                    else "Level "
                )
                + level[0]
            ]
    for place, (cell, heading) in enumerate(labels):
        if (first := leading_priority(cell)) and not (place and _DESCRIBES.search(heading)):
            name = re.split(r"[.:(–—]| - ", cell)[0]
            several = [each.name for each in priorities(name + ":")]
            return several if len(several) > 1 else [first[0].name]
    cell, heading = labels[0]
    if len(named := priorities(cell + ":")) == 1 and len(cell) <= 60:
        return [named[0].name]
    # A name of the contract's own, such as "Showstopper".
    is_name = _NAMES_PRIORITY.search(heading) and re.fullmatch(
        r"(?!(?i:all|any|other)\b)\w[\w -]{0,30}", cell
    )
    return [cell] if is_name else []
