"""Targets in tables. A cell means what its column's heading and its row's labels say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from adapters.contracts.quantities import Duration, percentages
from adapters.contracts.readings import (
    UNIT_IN_HEADING,
    Reading,
    allowances,
    counts_business_time,
    is_other_work,
    says_only_a_time,
)
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import (
    ASPIRATION,
    CLOCKS,
    CREDIT,
    NAMES_PLANS,
    PLAN,
    clocks_named,
    leading_priority,
    metrics,
    priorities,
    words,
)

_DESCRIBES = words(r"defin|descri|impact|example|meaning|criteria|定义|描述|说明")
_COVERAGE = words(r"cover|hours|availab|clock|calendar|window|effort|schedule|服务时[间段]|计时")
_NO_TARGET = words(
    r"\b(?:outside|after|out[- ]of|off|non)[- ](?:\w+ )?hours|weekend|holiday|average|mean time"
    r"|typical|actual"
    r"|非工作时"
)
_NAMES_PRIORITY = words(r"severity|priority|urgency|级别|等级|优先级")
_NAMES_A_KIND = words(r"^(?:support )?(?:issue|incident|request|ticket|categor|class|impact|type\b(?! of s))")
_THE_REST = words(r"(?:all|any|every)(?:thing)?\b|others?$")
_ANY_TICKET = words(r"target|commit|time|level|value|SL[AO]|objective|guarantee|goal|detail|目标|时[间限]|^$")
_NAMES_NO_PLAN = words(
    r"\b(?:first|initial|target(?:ed)?|max(?:imum|\.?(?= (?:res|time)))|times?|respon\w+|resol\w+"
    r"|updates?|SL[AO])\b"
    r"|(?:during |in )?(?:business|working|office) hours|\( *\)|(?:响应|解决)时间"
)
_LOOKED_AT = 40
"""The rows that decide what a column holds."""


def read_tables(sentences: list[Passage]) -> Iterator[Reading]:
    for header, group in groupby(sentences, lambda each: each.header):
        rows, section = list(group), ""
        table = _Table(header, rows[:_LOOKED_AT])
        for row in rows if header else ():
            if set(row.cells[1:]) <= {"", row.cells[0]}:
                section = row.cells[0]  # It heads the rows below it.
            elif not is_other_work(row, "" if _priorities(row) else row.cells[0]):
                for column in range(1, len(header)):
                    yield from table.read(row, column, section)


def times_for_tickets(row: Passage) -> int:
    """How many times a row seems to give for tickets, whether they can be read or not."""
    label = row.cells[0]
    has_priority = _priorities(row) or priorities(": ".join(row.header) + ":")
    if is_other_work(row, "" if has_priority else label):
        return 0
    is_timed = has_priority or clocks_named(f"{label} {row.header[0]} {row.lead_in}")
    return sum(
        len(allowances(cell))
        for cell, name in zip(row.cells[1:], row.header[1:], strict=True)
        if clocks_named(name) or (is_timed and not (metrics(name) or _DESCRIBES.search(name)))
    )


@dataclass
class _Table:
    header: tuple[str, ...]
    rows: list[Passage]

    def read(self, row: Passage, column: int, section: str) -> Iterator[Reading]:
        cell, heading, label = row.cells[column], row.header[column], row.cells[0]
        if unit := re.fullmatch(r"[\d.]+", cell) and UNIT_IN_HEADING.search(f"{heading} {label}"):
            cell = f"{cell} {unit[1]}"
        cell = {"daily": "24 hours", "weekly": "7 days"}.get(cell.lower(), cell)
        times = allowances(cell)
        if not times or CREDIT.search(heading) or _NO_TARGET.search(f"{heading} {label}"):
            return
        clocks, plan = self._clocks_of(row, column, section), self._plan_of(row, column)
        levels: list[str] = self._levels_of(row) or [each.name for each in priorities(heading + ":")]
        levels = levels or [each.name for each in priorities(section + ":")]
        is_rest = bool(_THE_REST.match(label)) and not levels
        # A plan's column also has rows for its hours, and for how firm its times are.
        general = [one for one in self._general if plan == heading]
        coverage = [row.cells[n] for n in self._coverage]
        coverage += [other.cells[column] for other in general if _COVERAGE.search(other.cells[0])]
        firmness = [heading, cell, row.lead_in, *(one.cells[column] for one in general)]
        binding = not ASPIRATION.search(" ".join(firmness))
        business = counts_business_time(
            cell, heading, *coverage, label if metrics(label) else "", row.lead_in
        )
        # No calendar is read for five whole days a week.
        is_clear = not re.search(r"24 ?[x×/] ?5", " ".join([cell, *coverage])) or times[0].business
        is_clear = is_clear and says_only_a_time(cell) and not any(percentages(heading))
        own: list[str | None] = [] if levels else [each.name for each in priorities(cell)]
        own += [None] if own and re.search(r"(?i)\bothers?\W*$", cell) else []
        found: list[tuple[str, str | None, Duration | None]]
        if len(own) == len(times) and len(clocks) == 1:
            is_rest = True
            found = list(zip(clocks * len(own), own, times, strict=True))
        else:
            is_placed = levels or plan or is_rest or (metrics(label) and _ANY_TICKET.search(heading))
            is_clear = is_clear and bool(is_placed) and not own and len(times) == len(clocks)
            timed = zip(clocks, times if is_clear else [None] * len(clocks), strict=True)
            found = [(metric, level, time) for metric, time in timed for level in levels or (None,)]
        for metric, level, time in found:
            if metric in CLOCKS:
                time = time if is_clear else None
                yield Reading(row, metric, level, time, business, binding, plan, bool(plan) or is_rest)

    @cached_property
    def _clocks(self) -> list[list[str]]:
        return [_clocks(name, " | ".join(self.header)) for name in self.header]

    @cached_property
    def _labels(self) -> str:
        return " | ".join(row.cells[0][:60] for row in self.rows if not is_other_work(row, row.cells[0]))

    @cached_property
    def _coverage(self) -> list[int]:
        return [n for n, name in enumerate(self.header) if _COVERAGE.search(name) and not metrics(name)]

    @cached_property
    def _general(self) -> list[Passage]:
        return [row for row in self.rows if not (metrics(row.cells[0]) or _priorities(row))]

    @cached_property
    def _timed(self) -> list[int]:
        return [
            n
            for n, name in enumerate(self.header)
            if n and not (_DESCRIBES.search(name) or _NO_TARGET.search(name))
            if any(allowances(row.cells[n]) for row in self.rows)
        ]

    @cached_property
    def _rows_are_plans(self) -> bool:
        """The whole column decides, since "Standard" may be a plan or a priority."""
        plans = [plan for row in self.rows if (plan := plan_of_row(row))]
        return len(plans) >= max(1, sum(bool(leading_priority(row.cells[0])) for row in self.rows))

    def _clocks_of(self, row: Passage, column: int, section: str) -> list[str]:
        """Those that the nearest heading names."""
        heading, label = self.header[column], row.cells[0]
        if self._clocks[column]:
            return self._clocks[column]
        if _DESCRIBES.search(heading) or (column in self._coverage and not PLAN.search(heading)):
            return []
        near = [_clocks(label, self._labels) if len(label) <= 60 else [], _clocks(row.cells[column])]
        above = [section, self.header[0], row.lead_in, *row.headings[:-3:-1]]
        # A row such as "Data retention" is on its own subject, whatever the table's title.
        is_ticket = self._rows_are_plans or self._levels_of(row) or _THE_REST.match(label)
        is_time = _ANY_TICKET.search(heading) or priorities(heading + ":") or not self._rows_are_plans
        if is_ticket and is_time and not CREDIT.search(" ".join(above[:4])):
            near += map(_clocks, above)
        return next(filter(None, near), [])

    def _plan_of(self, row: Passage, column: int) -> str | None:
        """Columns that measure the same thing differ by plan, and their headings say how."""
        heading, label, clocks = self.header[column], row.cells[0], self._clocks[column]
        if self._rows_are_plans:
            return label
        if priorities(heading + ":") and not (self._levels_of(row) or PLAN.match(heading)):
            return None
        peers = [n for n in self._timed if self._clocks[n] == clocks]
        if PLAN.search(heading) or peers[1:]:
            return _plan_name(heading) if clocks else heading
        named = (row.cells[n] for n, name in enumerate(self.header) if n and NAMES_PLANS.fullmatch(name))
        in_label = PLAN.search(label) if metrics(label) and not _priorities(row) else None
        return next(named, in_label[0] if in_label else None)

    def _levels_of(self, row: Passage) -> list[str]:
        return _priorities(row, first=int(self._rows_are_plans))


def _clocks(label: str, peers: str = "") -> list[str]:
    """Read beside its peers, so that "Acknowledge" is no response where "Respond" has a column too."""
    label = re.split(r"(?i)\b(?:until|prior to|before)\b", label)[0]
    named = [each.name for each in metrics(f"{label} | {peers}") if each.start < len(label)]
    return list(dict.fromkeys(named))


def _plan_name(heading: str) -> str:
    """The Gold of "First response time (Gold)"."""
    rest = " ".join(_NAMES_NO_PLAN.sub("", _NAMES_NO_PLAN.sub("", heading)).split()).strip("-–—: ")
    return re.sub(r"^\(([^()]*)\)$", r"\1", rest) or heading


def plan_of_row(row: Passage) -> str | None:
    label, heading = row.cells[0], row.header[0]
    is_priority = _NAMES_PRIORITY.search(heading) or (leading_priority(label) and not PLAN.match(label))
    if is_priority or metrics(label) or not 0 < len(label) <= 60:
        return None
    is_plan = NAMES_PLANS.search(heading) or (PLAN.match(label) and not priorities(label + " issue"))
    return label if is_plan else None


def _priorities(row: Passage, first: int = 0) -> list[str]:
    """From the columns that are headed as priorities, or else from the first two."""
    cells = [(re.sub(r"^\W+", "", cell), name) for cell, name in zip(row.cells, row.header, strict=True)]
    labels = [pair for pair in cells[first:] if _NAMES_PRIORITY.search(pair[1]) and not metrics(pair[1])]
    labels = [pair for pair in (*labels, *cells[first:2]) if not metrics(pair[1]) or pair == cells[0]]
    for cell, heading in labels:
        level = None if allowances(cell[:16]) else re.match(r"[0-5](?!\.?\d)", cell)
        if level and (
            scale := re.search(r"(?i)severity|priority|级", heading) or re.search("(?i)level", heading)
        ):
            return [{"severity": "Severity ", "level": "Level "}.get(scale[0].lower(), "P") + level[0]]
    for cell, heading in labels:
        is_label = (cell, heading) == cells[0] or not (_DESCRIBES.search(heading) or allowances(cell))
        if (leading := leading_priority(cell)) and is_label:
            several = [each.name for each in priorities(re.split(r"[.:(–—]| - ", cell)[0] + ":")]
            return several if len(several) > 1 else [leading[0].name]
    if not labels or allowances(labels[0][0]):
        return []
    cell, heading = labels[0]
    if len(named := priorities(cell + ":")) == 1 and len(cell) <= 60:
        return [named[0].name]
    # A name of the contract's own, such as "Showstopper".
    name = re.split(r" ?[(:–—]| - ", cell)[0]
    is_name = (_NAMES_PRIORITY.search(heading) or _NAMES_A_KIND.match(heading)) and not metrics(name)
    return (
        [name] if is_name and re.fullmatch(r"\w[\w /&,-]{0,40}", name) and not _THE_REST.match(name) else []
    )
