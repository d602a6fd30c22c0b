"""Targets in tables: with bars or tabs between the cells, or flattened into lines by a PDF reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from adapters.contracts.document import MAX_PASSAGE, Document, Passage
from adapters.contracts.quantities import Duration, durations, percentages
from adapters.contracts.vocabulary import (
    ASPIRATION,
    BUSINESS_TIME,
    CLOCKS,
    CREDIT,
    ROUND_THE_CLOCK,
    clocks_named,
    leading_priority,
    metrics,
    priorities,
    words,
)

_NO_TIME = words(
    r"\bas (?:needed|required|agreed|appropriate|necessary|available|scheduled)|\bn/a\b|\bnone\b|\btb[dc]\b"
    r"|\b(?:best|reasonable)[- ](?:efforts?|endeavou?rs)|\b(?:next|future) (?:\w+ ){0,2}release|\b(?:up)?on request"
    r"|\bnot applicable|\bno target|\bcontinuous(?:ly)?|\bimmediate(?:ly)?(?= \d| every|$)|\bdaily|\bweekly|\bhourly"
    r"|\[[^\]]{0,30}\]|_{2,}|按需|视情况|不适用|协商|下一?个?版本|立即"
)
_DESCRIBES = words(
    r"(?:more than|longer than|over|exceed\w*|for|lasting|at least|after|>|超过|持续|[x×*]) ?$"
)
_UNIT_IN_HEADING = words(
    r"(?:\(|\bin )((?:business |working )?(?:minutes|mins|hours|hrs|days)|分钟|小时|工作日)"
)
_PLAN = words(
    r"\b(?:free|basic|starter|standard|essentials?|developer|pro|professional|business(?! (?:hours|days?|impact))"
    r"|enhanced|advanced|premium|premier|enterprise|bronze|silver|gold|platinum)\b|[金银铜]牌|(?:标准|基础|高级|企业)版"
)
_OUT_OF_HOURS = words(r"\b(?:outside|after|out[- ]of|off|non)[- ](?:\w+ )?hours|weekend|非工作时")
_MAX_ROW_LINES = 12


@dataclass(frozen=True)
class Reading:
    """One time that the contract gives for a clock. `duration` is None where it could not be told."""

    source: Passage
    metric: str
    priority: str | None
    duration: Duration | None
    in_business_time: bool | None = None
    binding: bool = True
    plan: str | None = None


def counts_business_time(*texts: str) -> bool | None:
    """What the first text that speaks of it says about when the clock runs."""
    for text in texts:
        if ROUND_THE_CLOCK.search(text):
            return False
        if BUSINESS_TIME.search(text):
            return True
    return None


def allowances(text: str) -> list[Duration]:
    """The lengths of time in a text, without those that describe an outage or opening hours."""
    return [
        duration
        for duration in durations(text)
        if not re.match(r" (?:a|per|each) (?:day|week|year)| ?/ ?day", text[duration.end : duration.end + 12])
        and (
            not _DESCRIBES.search(before := text[max(0, duration.start - 30) : duration.start])
            or re.search(r"(?i)(?:\bnot?\b[a-z ]{1,18}|不得?超过 ?)$", before)
        )
    ]


def read_tables(document: Document) -> Iterator[tuple[Sequence[Passage], list[Reading]]]:
    """The lines of each table of targets, and what they say."""
    position = 0
    for has_cells, group in groupby(document.lines, lambda line: line.cells is not None):
        lines = [line for line in group if len(line.quote) <= MAX_PASSAGE]
        if has_cells:
            above = document.lines[max(0, position - 2) : position]
            yield from _ruled_tables(document, lines, " ".join(line.text[-300:] for line in above))
        else:
            yield from _flattened_tables(document, lines)
        position += len(lines)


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
        unit = _UNIT_IN_HEADING.search(heading) or _UNIT_IN_HEADING.search(cells[0])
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
        plan = heading if _PLAN.search(heading) and (priority or not leading_priority(heading)) else None
        if re.search(r"(?i)plan|tier|package|edition", header[0]) and _PLAN.match(cells[0]):
            plan, priority = cells[0], _row_priority(cells[1:], header[1:])
        priority = priority or next((mention.name for mention in priorities(heading + ":")), None)
        if priority is None and (in_heading or not metrics(cells[0])):
            priority = _own_name(cells[0], header[0])
            if priority is None:
                continue
        coverage = [text for text in cells[1:] if len(text) < 40 and not allowances(text)]
        business = counts_business_time(cell, heading, *coverage)
        binding = not ASPIRATION.search(f"{heading} {cell}")
        for place, metric in enumerate(named):
            time = times[place] if len(times) == len(named) else None
            if metric in CLOCKS:
                yield Reading(line, metric, priority, time, business, binding, plan)


def _row_priority(cells: list[str], header: list[str]) -> str | None:
    for cell, heading in zip(cells[:2], header, strict=False):
        if re.search(r"(?i)severity|priority|级", heading) and (level := re.match(r"[0-5](?![\d.])", cell)):
            if not allowances(cell):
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
            if reading.in_business_time is None and re.search(r"(?i)hours|cover", cells[0]):
                reading = replace(reading, in_business_time=counts_business_time(cells[column]))
    return reading


def _flattened_tables(
    document: Document, lines: list[Passage]
) -> Iterator[tuple[Sequence[Passage], list[Reading]]]:
    position = floor = 0
    while position < len(lines):
        line = lines[position]
        label = _row_label(line)
        header = _header_above(lines[max(floor, position - 10) : position]) if label else ""
        columns = [mention.name for mention in metrics(header)]
        if label and set(columns) & set(CLOCKS):
            rows = _rows(lines, position, header, len(columns), coded=label[1])
            for row in rows:
                if readings := list(_flattened_row(document.span(row), header, columns)):
                    yield row, readings
            position = floor = position + sum(map(len, rows))
            continue
        if readings := list(_transposed(lines[position : position + 6])):
            for reading in readings:
                yield [reading.source], [reading]
        position += 1


def _row_label(line: Passage) -> tuple[str, bool] | None:
    label = None if line.bulleted or line.opens_clause else leading_priority(line.text)
    if not label or (line.text[0].islower() and not label[1]):
        return None
    return label[0].name, label[1]


def _header_above(lines: list[Passage]) -> str:
    """The column headings: the lines from the one that names the priority column, if none is a sentence."""
    taken: list[str] = []
    for line in reversed(lines):
        if line.opens_clause or line.text.endswith((".", "。", ":")) or allowances(line.text):
            break
        taken.insert(0, line.text)
        header = " ".join(taken)
        if re.match(
            r"(?i)(?:\w+ )?(?:severity|priority|urgency|level|class|categ)|.{0,4}(?:级别|等级|优先级)", header
        ):
            return header
    return ""


def _rows(lines: list[Passage], first: int, header: str, width: int, *, coded: bool) -> list[list[Passage]]:
    rows = [[lines[first]]]
    for position in range(first + 1, len(lines)):
        line, row = lines[position], rows[-1]
        label = _row_label(line)
        filled = len(_values(" ".join(part.text for part in row), header)) >= width
        if label and label[1] == coded and (coded or filled):
            rows.append([line])
        elif line.opens_clause or len(row) >= _MAX_ROW_LINES or line.page != row[0].page:
            break
        elif not filled or (len(line.text) < 24 and line.text.startswith("(")):
            row.append(line)
        elif any(_row_label(below) for below in lines[position + 1 : position + 3]) and (
            line.text[0].islower() or (len(line.text) < 24 and line.is_heading and not metrics(line.text))
        ):
            row.append(line)
        else:
            break
    return rows


def _values(row: str, header: str) -> list[tuple[int, Duration | None]]:
    """Where each time, or each cell that stands in for one, begins."""
    times = allowances(row)
    units = _UNIT_IN_HEADING.findall(header)
    bare = row.split()[1:][-len(units) :] if units and not times else []
    if bare and all(re.fullmatch(r"[\d.]+", number) for number in bare):
        return [
            (len(row), time) for pair in zip(bare, units, strict=False) for time in durations(" ".join(pair))
        ]
    values: list[tuple[int, Duration | None]] = [(time.start, time) for time in times]
    values += [(found.start(), None) for found in _NO_TIME.finditer(row)]
    if times:
        values += [
            (found.start(), None)
            for found in re.finditer(r" [-–—](?= |$)", row)
            if found.start() >= times[0].end
        ]
    return sorted(values, key=lambda value: value[0])


def _flattened_row(row: Passage, header: str, columns: list[str]) -> Iterator[Reading]:
    label = leading_priority(row.text)
    values = _values(row.text, header)
    times = [time for _, time in values if time]
    is_prose = times and clocks_named(row.text[max(0, times[0].start - 20) : times[-1].end + 12])
    if not label or not times or is_prose or (any(percentages(row.text)) and not CREDIT.search(header)):
        return
    if len(values) != len(columns) or len(_PLAN.findall(header)) > 1:
        # A cell is empty or unknown, so no time can be given to a column.
        yield Reading(row, next(name for name in columns if name in CLOCKS), label[0].name, None)
        return
    ends = [start for start, _ in values[1:]] + [len(row.text)]
    headings = [mention.start for mention in metrics(header)] + [len(header)]
    for place, (metric, (start, time), end) in enumerate(zip(columns, values, ends, strict=True)):
        if time and metric in CLOCKS:
            heading = header[headings[place] : headings[place + 1]]
            texts = [row.text[start:end], heading]
            if re.search(r"(?i)coverage|(?:support|service) hours|availability|服务时[间段]", header):
                texts = [row.text[: values[0][0]], row.text[times[-1].end :]]
            yield Reading(
                row, metric, label[0].name, time, counts_business_time(*texts), not ASPIRATION.search(heading)
            )


def _transposed(lines: list[Passage]) -> Iterator[Reading]:
    """A line of priorities, above one line for each clock."""
    header = lines[0]
    if len(lines) < 2 or not header.is_heading or not metrics(lines[1].text[:40]) or allowances(header.text):
        return
    labels = [leading_priority(header.text[word.start() :]) for word in re.finditer(r"\b[A-Z]", header.text)]
    names = [label[0].name for label in labels if label and label[1]] or [
        label[0].name for label in labels if label
    ]
    for line in lines[1:] if len(names) > 1 else ():
        values = _values(line.text, "")
        named = {mention.name for mention in metrics(line.text)}
        if len(values) != len(names) or len(named) != 1 or priorities(line.text):
            return
        ends = [start for start, _ in values[1:]] + [len(line.text)]
        for priority, (start, time), end in zip(names, values, ends, strict=True):
            if time and named <= set(CLOCKS):
                yield Reading(line, min(named), priority, time, counts_business_time(line.text[start:end]))
