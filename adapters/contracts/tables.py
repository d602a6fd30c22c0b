"""Targets in tables. A cell means what its column's heading and its row's labels say."""

import re
from collections.abc import Iterator
from itertools import groupby

from adapters.contracts.quantities import percentages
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
    unit = UNIT_IN_HEADING.search(heading) or UNIT_IN_HEADING.search(label)
    cell = re.sub(r"(?i)^daily$", "24 hours", cell)
    times = allowances(f"{cell} {unit[1]}" if unit and re.fullmatch(r"[\d.]+", cell) else cell)
    caption = f"{row.lead_in} {' '.join(row.headings[-1:])}"
    if not times or CREDIT.search(heading) or _NO_TARGET.search(f"{heading} {label}"):
        return
    in_heading, in_label = metrics(heading), [] if len(label) > 60 else metrics(label)
    if not in_heading and (
        _DESCRIBES.search(heading) or (_COVERAGE.search(heading) and not PLAN.search(heading))
    ):
        return
    captioned = (
        [] if CREDIT.search(caption) else metrics(row.header[0]) or metrics(row.lead_in) or metrics(caption)
    )
    clocks = list(dict.fromkeys(each.name for each in in_heading or in_label or metrics(cell) or captioned))
    in_column = [each.name for each in priorities(heading + ":")]
    plan = plan_of_row(row)
    by_row = _priorities(row, skip=plan)
    levels = by_row or in_column
    # Columns that measure the same thing differ by plan, and their headings say how.
    peers = [
        each for each in row.header[1:] if _clocks(each) == _clocks(heading) and not _DESCRIBES.search(each)
    ]
    timed = [each for each in peers if any(allowances(other.cells[row.header.index(each)]) for other in rows)]
    if (by_row or not in_column) and (PLAN.search(heading) or (len(timed) > 1 and not metrics(cell))):
        plan = _plan_name(heading) if in_heading else heading
    coverage = [
        text
        for text, name in zip(row.cells, row.header, strict=True)
        if _COVERAGE.search(name) and not metrics(name)
    ]
    # A plan's column also has rows for its hours, and for how firm its times are.
    general = [other for other in rows if plan and not metrics(other.cells[0]) and not _priorities(other)]
    coverage += [other.cells[column] for other in general if _COVERAGE.search(other.cells[0])]
    firmness = " ".join([heading, cell, row.lead_in, *(other.cells[column] for other in general)])
    business = counts_business_time(cell, heading, *coverage, row.lead_in)
    is_clear = len(times) == len(clocks) and not any(percentages(f"{cell} {heading}"))
    is_clear = is_clear and bool(levels or plan or (in_label and _ANY_TICKET.search(heading)))
    for place, metric in enumerate(clocks):
        for level in (levels if levels else (None,)) if metric in CLOCKS else ():
            time = times[place] if is_clear else None
            yield Reading(row, metric, level, time, business, not ASPIRATION.search(firmness), plan)


def _clocks(heading: str) -> list[str]:
    return [each.name for each in metrics(heading)]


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
