"""What only the whole file can tell: whether the day comes first, and which mark is the decimal one."""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from adapters.tables.dates import DateOrder, looks_like_date, possible_orders, read_moment
from adapters.tables.grid import BadCell, Line, is_empty, quoted, text_of
from adapters.tables.headings import Column, key_of
from adapters.tables.numbers import shown_mark, split_number
from adapters.tables.splitting import Table
from adapters.tables.vocabulary import DATE_FIELDS, NUMBER_FIELDS
from application.readers.ports import UnreadableFile
from domain.amounts.digits import DecimalMark
from domain.moments import instant

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")
_FIX = "pass --date-order dmy or --date-order mdy, or write dates like 2026-05-04"
_MONEY_FIELDS = ("annual_value", "amount", "revenue", "expense", "redress")
_SLIPS = 5
"""One order wins over another when it has this many times the proof. The others are then bad rows."""


class Conventions:
    """Shown every row once, and then settled."""

    def __init__(self, date_order: DateOrder | None, separator: str | None) -> None:
        self.date_order = date_order
        self.transaction_types: set[str] = set()
        self._stated = date_order is not None
        self._separator = separator
        self._proofs: Counter[DateOrder] = Counter()
        self._examples: dict[DateOrder, str] = {}
        self._in_other_columns: set[DateOrder] = set()
        self._backwards: set[DateOrder] = set()
        self._customary: DateOrder | None = None
        self._undecided: str | None = None
        self._unitless: str | None = None
        self._marks: dict[tuple[Table, int], set[DecimalMark]] = {}
        self._file_marks: set[DecimalMark] = set()
        self._serial_times: set[tuple[Table, int]] = set()
        self._largest: dict[tuple[Table, str], Decimal] = {}

    def see(self, table: Table, line: Line) -> None:
        for field, columns in table.layout.columns.items():
            for column in columns:
                if column.index < len(line.cells) and not is_empty(cell := line.cells[column.index]):
                    if field in DATE_FIELDS:
                        self._see_date(table, column, cell, line.row)
                    elif field == "type" and len(self.transaction_types) < 100:
                        self.transaction_types.add(key_of(text_of(cell)[:100]))
                    elif field in NUMBER_FIELDS:
                        self._see_number(table, field, column, cell, line.row)
        if self._undecided and not self._proofs and not self._stated:
            self._see_hints(table, line)

    def settle(self) -> None:
        if self._unitless:
            raise UnreadableFile(self._unitless)
        if self._stated:
            return
        (best, most), (_, fewer) = sorted(((o, self._proofs[o]) for o in _ORDERS), key=lambda p: -p[1])
        possible = [order for order in _ORDERS if order not in self._backwards]
        if most and most >= _SLIPS * fewer:
            self.date_order = best
        elif not self._undecided:
            return
        elif most:
            day, month = self._examples["dmy"], self._examples["mdy"]
            raise UnreadableFile(f"{day} is day first, but {month} is month first; {_FIX}")
        elif len(self._in_other_columns) == 1:
            (self.date_order,) = self._in_other_columns
        elif self._customary or len(possible) == 1:
            self.date_order = self._customary or possible[0]
        else:
            raise UnreadableFile(
                f"{self._undecided} could be day first or month first, and no row decides; {_FIX}"
            )

    def decimal_mark(self, table: Table, field: str, column: Column, cell: object) -> DecimalMark | None:
        """For a number such as 1,250. None if nothing tells."""
        if len(marks := self._marks.get((table, column.index), set())) == 1:
            return next(iter(marks))
        in_file = next(iter(self._file_marks)) if len(self._file_marks) == 1 else None
        if field not in _MONEY_FIELDS:
            return in_file or (None if self._separator == ";" else ".")
        # Money seldom has three decimals, so another column cannot prove that it does.
        if "," in text_of(cell):
            return None if in_file == "," else "."
        return "," if in_file == "," or self._separator == ";" else None

    def has_serial_times(self, table: Table, column: Column) -> bool:
        """Whether a whole serial number in a column is midnight, and not a bare date."""
        return (table, column.index) in self._serial_times

    def largest(self, table: Table, *fields: str) -> Decimal:
        """The largest bare number in some fields, which shows their scale."""
        return max(self._largest.get((table, field), Decimal(0)) for field in fields)

    def _see_date(self, table: Table, column: Column, cell: object, row: int) -> None:
        if re.fullmatch(r"\d{5}[.,]0*[1-9]\d*", text_of(cell)[:30]):
            self._serial_times.add((table, column.index))
        orders, mark = possible_orders(cell)
        if len(orders) == 1:
            self._proofs[orders[0]] += 1
            if orders[0] not in self._examples:
                self._examples[orders[0]] = _place(row, column, cell)
        elif orders and not self._undecided:
            self._undecided = _place(row, column, cell)
            usual: DateOrder | None = "mdy" if table.layout.tool == "cfpb" else "dmy" if mark == "." else None
            self._customary = column.heading.date_order or usual

    def _see_hints(self, table: Table, line: Line) -> None:
        for cell in line.cells:
            if isinstance(cell, str) and cell[:1].isdigit():
                orders, mark = possible_orders(cell)
                if len(orders) == 1 and (mark == "/" or re.search(r"\d{4}", cell[:12])):
                    self._in_other_columns.add(orders[0])
        columns = table.layout.columns
        first = "received_at" if table.layout.kind == "complaints" else "opened_at"
        for later in ("responded_at", "resolved_at", "closed_at"):
            if first in columns and later in columns:
                indexes = (columns[first][0].index, columns[later][0].index)
                for order in _ORDERS:
                    with suppress(BadCell, IndexError):
                        start, end = (read_moment(line.cells[index], order) for index in indexes)
                        if start and end and instant(end).date() < instant(start).date():
                            self._backwards.add(order)

    def _see_number(self, table: Table, field: str, column: Column, cell: object, row: int) -> None:
        is_duration = field == "response_time_h"
        if is_duration and column.heading.seconds is None and looks_like_date(cell):
            return
        with suppress(BadCell):
            if mark := shown_mark(cell):
                self._marks.setdefault((table, column.index), set()).add(mark)
                self._file_marks.add(mark)
            number, before, after = split_number(cell, ".")
            if before or after:
                return
            self._largest[table, field] = max(number, self.largest(table, field))
            if is_duration and number and not self._unitless and _lacks_unit(table, column):
                name = column.heading.text
                self._unitless = (
                    f"{_place(row, column, cell)} could be hours or minutes; add (h) or (min) to the "
                    f"heading, or pass --map 'response_time_h={name}' or --map 'response_time_min={name}'"
                )


def _lacks_unit(table: Table, column: Column) -> bool:
    """True unless the heading has a unit, or another column tells when the response came."""
    columns = table.layout.columns
    return not any(other.heading.seconds for other in columns["response_time_h"]) and all(
        other.index == column.index for other in columns.get("responded_at", ())
    )


def _place(row: int, column: Column, cell: object) -> str:
    return f"{quoted(cell)} in row {row}, column {quoted(column.heading.text)},"
