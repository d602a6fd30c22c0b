"""Targets in tables whose cells are told apart, by bars or tabs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from adapters.contracts.document import MAX_PASSAGE, Document, Passage
from adapters.contracts.flattened import flattened_tables
from adapters.contracts.readings import PLAN, UNIT_IN_HEADING, Reading, allowances, counts_business_time
from adapters.contracts.vocabulary import (
    ASPIRATION,
    CLOCKS,
    CREDIT,
    clocks_named,
    leading_priority,
    metrics,
    priorities,
    words,
)

_COVERAGE = words(r"cover|hours|availab|clock|calendar|window|服务时[间段]|计时")
_OUT_OF_HOURS = words(r"\b(?:outside|after|out[- ]of|off|non)[- ](?:\w+ )?hours|weekend|非工作时")


def read_tables(document: Document) -> Iterator[tuple[Sequence[Passage], list[Reading]]]:
    """The lines of each table of targets, and what they say."""
    position = 0
    for has_cells, group in groupby(document.lines, lambda line: line.cells is not None):
        run = list(group)
        lines = [line for line in run if len(line.quote) <= MAX_PASSAGE]
        if has_cells:
            above = document.lines[max(0, position - 2) : position]
            yield from _ruled_tables(document, lines, " ".join(line.text[-300:] for line in above))
        else:
            yield from flattened_tables(document, lines)
        position += len(run)


def _ruled_tables(
    document: Document, lines: list[Passage], caption: str
) -> Iterator[tuple[Sequence[Passage], list[Reading]]]:
    rows = [(line, line.cells or []) for line in lines if re.search(r"\w", line.text)]
    header: list[str] = []
    for number, (line, cells) in enumerate(rows):
        timed = any(allowances(cell) or re.fullmatch(r"[\d.]+", cell) for cell in cells)
        if not timed and (
            number == 0 or (clocks_named(" ".join(cells[1:])) and not leading_priority(cells[0]))
        ):
            header = cells
        elif len(cells) == len(header) and (readings := list(_ruled_row(line, cells, header, caption))):
            yield [line], [_as_plan_says(reading, header, rows) for reading in readings]


def _ruled_row(line: Passage, cells: list[str], header: list[str], caption: str) -> Iterator[Reading]:
    for column, (cell, heading) in enumerate(zip(cells, header, strict=True)):
        unit = UNIT_IN_HEADING.search(heading) or UNIT_IN_HEADING.search(cells[0])
        times = allowances(f"{cell} {unit[1]}" if unit and re.fullmatch(r"[\d.]+", cell) else cell)
        if not times or not column or CREDIT.search(heading) or _OUT_OF_HOURS.search(heading):
            continue
        in_heading = [mention.name for mention in metrics(heading)]
        named = in_heading or [mention.name for mention in metrics(cells[0])]
        if not named and not re.search(
            r"(?i)defin|descri|impact|example|hours|cover|定义|描述|说明", heading
        ):
            named = [] if CREDIT.search(caption) else [mention.name for mention in metrics(caption)]
        named = list(dict.fromkeys(named))
        priority = _row_priority(cells, header)
        plan = _plan(heading, header, caption) if priority or not leading_priority(heading) else None
        if re.search(r"(?i)plan|tier|package|edition", header[0]) and PLAN.match(cells[0]):
            plan, priority = cells[0], _row_priority(cells[1:], header[1:])
        priority = priority or next((mention.name for mention in priorities(heading + ":")), None)
        if priority is None and (in_heading or not metrics(cells[0])):
            priority = _own_name(cells[0], header[0])
            if priority is None:
                continue
        coverage = [
            text
            for text, name in zip(cells, header, strict=True)
            if _COVERAGE.search(name) and not metrics(name)
        ]
        business = counts_business_time(cell, heading, *coverage)
        binding = not ASPIRATION.search(f"{heading} {cell}")
        for place, metric in enumerate(named):
            time = times[place] if len(times) == len(named) else None
            if metric in CLOCKS:
                yield Reading(line, metric, priority, time, business, binding, plan)


def _plan(heading: str, header: list[str], caption: str) -> str | None:
    """The plan that a column is named for or stands among, or that the table's caption names."""
    if PLAN.search(heading) or (not metrics(heading) and any(map(PLAN.search, header[1:]))):
        return heading
    titled = re.search(rf"(?i)(?:{PLAN.pattern}) (?:plan|tier|package|edition)\b", caption)
    return titled[0] if titled else None


def _row_priority(cells: list[str], header: list[str]) -> str | None:
    for cell, heading in zip(cells[:2], header, strict=False):
        level = None if allowances(cell) else re.match(r"[0-5](?!\.?\d)", cell)
        if level and re.search(r"(?i)severity|priority|级", heading):
            return ("Severity " if "severity" in heading.lower() else "P") + level[0]
    for cell in cells[:2]:
        if label := leading_priority(cell):
            coded = [mention for mention in priorities(cell) if mention.name[-1].isdigit()]
            return label[0].name if len(coded) < 2 else ",".join(mention.name for mention in coded)
    named = priorities(cells[0] + ":") if cells else []
    return named[0].name if len(named) == 1 else None


def _own_name(cell: str, heading: str) -> str | None:
    """A priority with a name of the contract's own, such as "Showstopper"."""
    names_priority = re.search(r"(?i)severity|priority|urgency|级别|等级|优先级", heading)
    return (
        cell if names_priority and re.fullmatch(r"\w[\w -]{0,30}", cell) and cell.lower() != "all" else None
    )


def _as_plan_says(reading: Reading, header: list[str], rows: list[tuple[Passage, list[str]]]) -> Reading:
    """Applies the rows in which a plan's column gives its support hours, or promises only best efforts."""
    if reading.plan not in header:
        return reading
    column = header.index(reading.plan)
    for _, cells in rows[:40]:
        if len(cells) == len(header) and not metrics(cells[0]) and not leading_priority(cells[0]):
            if ASPIRATION.search(cells[column]):
                reading = replace(reading, binding=False)
            if reading.in_business_time is None and _COVERAGE.search(cells[0]):
                reading = replace(reading, in_business_time=counts_business_time(cells[column]))
    return reading
