"""Finds the tables among a file's lines, and tells their rows from titles, totals and footers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import groupby, islice

from adapters.tables.dates import find_zone, looks_like_date
from adapters.tables.grid import Line, is_empty, label_of, quoted
from adapters.tables.headings import Column, Layout, is_known, read_heading, recognise
from adapters.tables.numbers import SECONDS
from adapters.tables.vocabulary import DATE_FIELDS, NUMBER_FIELDS, Kind
from application.readers.ports import UnreadableFile

MAX_TABLES = 1000

_SEARCHED_ROWS = 50
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|count|average|total general|合计|总计|小计|合計|總計)\W*(?:\d.{0,30})?",
    re.I,
)
_STATED_ZONE = re.compile(
    r"(?:time ?zone|times (?:are )?(?:shown )?in|时区|zona horaria)[\s:：=(]+([^\s,;)]+)", re.I
)


@dataclass(eq=False)
class Table:
    layout: Layout
    sheet: str
    row: int
    width: int
    zone: tzinfo | None
    span: slice
    """The part of each line that is this table's, where two stand side by side."""


class Splitter:
    def __init__(self, wanted: Kind | None, mapped: Mapping[str, str], warn: Callable[[str], None]) -> None:
        self._wanted, self._mapped, self._warn = wanted, mapped, warn
        self.tables: list[Table] = []
        self.first_rows: list[Line] = []
        """The start of each stretch that no known header covers."""
        self.stray_rows = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[tuple[Table, Line]]:
        for _, sheet in groupby(lines, key=lambda line: line.sheet):
            yield from self._sheet_rows(sheet)

    def _sheet_rows(self, lines: Iterable[Line]) -> Iterator[tuple[Table, Line]]:
        tables: list[Table] = []
        zone = None
        after_gap, keyed, foreign, since_header = True, False, False, 0
        margin: set[int] = set()
        for line in lines:
            if len(tables) == 1 and not (keyed or line.fault) and (aside := _only_aside(tables[0], line)):
                self._warn(f"row {line.row} was skipped: it has nothing in a column that is read")
                margin |= aside
            filled = _filled(line, margin)
            if not filled and not line.fault:
                after_gap = True
                continue
            since_header += 1
            searching = line.keys or (
                not keyed and (after_gap or (not tables and since_header < _SEARCHED_ROWS))
            )
            keyed = keyed or line.keys
            found = self._header(line, filled, tables, searching) if searching or not keyed else []
            if found:
                tables = [self._add(layout, line, span, zone) for layout, span in found]
                after_gap, foreign, since_header = False, False, 0
                margin = margin - tables[0].layout.used if len(tables) == 1 else set()
            elif not tables:
                zone = zone or self._note_stray(line, filled)
            elif keyed or line.fault:
                yield tables[0], line
            elif since_header == 1 and len(tables) == 1 and _take_units(tables[0], line):
                continue
            elif _is_remark(tables[0], line, filled, after_gap) and (len(tables) == 1 or after_gap):
                self._warn(f"row {line.row} was skipped as a title, total or footer: {quoted(filled[0])}")
                after_gap = True
            else:
                if foreign or after_gap:
                    foreign = self._is_foreign(tables[0], line, filled, foreign)
                after_gap = False
                if not foreign:
                    yield from _shared_out(tables, line)

    def _header(
        self, line: Line, filled: list[object], tables: list[Table], searching: bool
    ) -> list[tuple[Layout, slice]]:
        if tables or not searching:
            # Inside a table, only a row that is mostly known headings starts another.
            if len(filled) < 2 or not all(isinstance(c, str) and not c[:1].isdigit() for c in filled):
                return []
            if [label_of(cell) for cell in line.cells] == (tables and tables[0].layout.headings):
                return [(table.layout, table.span) for table in tables]
            known = sum(is_known(str(cell)) for cell in filled)
            if known < min(len(filled) * (0.5 if searching else 0.75), 6):
                return []
        elif not line.keys and any(looks_like_date(cell) for cell in filled[:3]):
            return []
        if beside := self._side_by_side(line.cells):
            return beside
        layout = recognise(line.cells, self._wanted, self._mapped)
        if layout is None or (tables and (layout.missing or not layout.is_telling)):
            return []
        first = not self.stray_rows and not label_of(filled[0]).endswith((":", "："))
        if len(layout.used) < 2 and not (line.keys or (first and not layout.missing)):
            return []
        if layout.missing:
            self._add(layout, line, slice(None), None)
            return []
        return [(layout, slice(None))]

    def _side_by_side(self, cells: Sequence[object]) -> list[tuple[Layout, slice]]:
        runs = [list(run) for gap, run in groupby(range(len(cells)), lambda i: is_empty(cells[i])) if not gap]
        if not 1 < len(runs) <= 8:
            return []
        spans = [slice(run[0], run[-1] + 1) for run in runs]
        layouts = [(recognise(cells[span], None, self._mapped), span) for span in spans]
        whole = [(layout, span) for layout, span in layouts if layout and not layout.missing]
        return whole if len(whole) > 1 else []

    def _add(self, layout: Layout, line: Line, span: slice, zone: tzinfo | None) -> Table:
        for table in self.tables[-8:]:
            if table.layout is layout:  # The header again, at the top of a page.
                return table
        if len(self.tables) >= MAX_TABLES:
            raise UnreadableFile(f"row {line.row}: the file has more than the limit of {MAX_TABLES} tables")
        width = max(index for index, text in enumerate(layout.headings, 1) if text)
        self.tables.append(Table(layout, line.sheet, line.row, width, zone, span))
        return self.tables[-1]

    def _note_stray(self, line: Line, filled: list[object]) -> tzinfo | None:
        self.stray_rows += 1
        last = self.first_rows[-1] if self.first_rows else None
        if len(filled) > 1 and len(self.first_rows) < MAX_TABLES:
            if last is None or last.sheet != line.sheet:
                self.first_rows.append(replace(line, cells=filled[:50]))
            elif len(last.cells) < min(len(filled), 50) and line.row < _SEARCHED_ROWS:
                self.first_rows[-1] = replace(line, cells=filled[:50])
        stated = _STATED_ZONE.search(" ".join(label_of(cell)[:200] for cell in filled[:4]))
        return find_zone(stated[1].rstrip(".")) if stated else None

    def _is_foreign(self, table: Table, line: Line, filled: list[object], already: bool) -> bool:
        """Whether a line belongs to some other table below this one, such as a summary."""
        dated = [c.index for f, columns in table.layout.columns.items() if f in DATE_FIELDS for c in columns]
        cells = line.cells[table.span]
        if any(index < len(cells) and looks_like_date(cells[index]) for index in dated):
            return False
        if already:
            return bool(dated) or len(filled) < table.width
        wordy = all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in filled)
        indent = next(index for index, text in enumerate(table.layout.headings) if text)
        if not wordy or len(filled) < 2:
            return False
        if not all(is_known(str(cell)) for cell in filled):
            # Accounts and messages have good rows with no digit in them.
            unbroken = list(cells[indent : indent + len(filled)]) == filled
            if not unbroken or table.layout.kind in ("accounts", "messages"):
                return False
        self._warn(f"row {line.row} starts a table of no known kind, which was skipped: {quoted(filled)}")
        return True


def _only_aside(table: Table, line: Line) -> set[int]:
    """An unread column on the right that alone keeps a line from being blank, as a filled-down one does."""
    filled = (index for index, cell in enumerate(line.cells) if not is_empty(cell))
    aside = set(islice(filled, 2))
    is_margin = len(aside) == 1 and max(table.layout.used) < min(aside) < table.width
    return aside if is_margin else set()


def _filled(line: Line, margin: set[int]) -> list[object]:
    if not margin:
        return [cell for cell in line.cells if not is_empty(cell)]
    cells = (cell for index, cell in enumerate(line.cells) if index not in margin or is_known(str(cell)))
    return [cell for cell in cells if not is_empty(cell)]


def _shared_out(tables: list[Table], line: Line) -> Iterator[tuple[Table, Line]]:
    if len(tables) == 1:
        yield tables[0], line
        return
    for table in tables:
        if not all(map(is_empty, line.cells[table.span])):
            yield table, replace(line, cells=line.cells[table.span])


def _is_remark(table: Table, line: Line, filled: list[object], after_gap: bool) -> bool:
    words = [cell for cell in filled if isinstance(cell, str) and not cell.lstrip("$€£¥(- ")[:1].isdigit()]
    if words == filled[:1] and _TOTAL.fullmatch(words[0].strip()):
        return not any(looks_like_date(c) and not label_of(c).replace(".", "").isdigit() for c in filled)
    if len(filled) > 2 or len(words) == 0 or table.width < 2:
        return False
    text = label_of(filled[0])
    if len(filled) == 2 and not text.endswith((":", "：")):
        return after_gap and len(line.cells) < table.width and " " in text and table.layout.kind == "tickets"
    if table.layout.kind in ("accounts", "messages") and not after_gap:
        return text.startswith(("#", "---"))
    is_id = re.fullmatch(r"[!-~]*\d[!-~]*", text[:200]) is not None
    return not is_id and (after_gap or len(line.cells) == 1 or text.startswith(("#", "---")))


def _take_units(table: Table, line: Line) -> bool:
    """Folds a row of units under the header into the headings."""
    units = [label_of(cell).strip("()[]").lower() for cell in line.cells]
    stated = [unit for unit in units if unit not in ("", "-")]
    numeric = {c.index for f, found in table.layout.columns.items() if f in NUMBER_FIELDS for c in found}
    # Anything under a heading that holds no number must be a unit for sure.
    others = [units[index] for index in table.layout.used - numeric if index < len(units)]
    if any(len(unit) > 20 or re.search(r"\d", unit) for unit in stated):
        return False
    if not all(unit in ("", "-", "text", "utc", *SECONDS) or "yy" in unit for unit in others):
        return False

    def with_unit(column: Column) -> Column:
        if column.index >= len(units) or units[column.index] not in stated:
            return column
        if column.heading.seconds or column.heading.currency:
            return column
        return replace(column, heading=read_heading(f"{column.heading.text} ({units[column.index]})"))

    columns = {field: list(map(with_unit, found)) for field, found in table.layout.columns.items()}
    table.layout = replace(table.layout, columns=columns)
    return True
