"""Rows that commands took to be absent without asking, so that one query can ask for all of them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, Table, and_, bindparam, or_, select


class WronglyPresumed(RuntimeError):
    """A row was there after all, so what was decided since does not stand."""


class Presumptions:
    def __init__(self) -> None:
        self._absent: dict[tuple[Table, tuple[str, ...]], list[Mapping[str, Any]]] = {}

    def add(self, table: Table, row: Mapping[str, Any]) -> None:
        self._absent.setdefault((table, tuple(row)), []).append(row)

    def clear(self) -> None:
        self._absent.clear()

    def take(self, named_in: str | None) -> list[tuple[Select[Any], dict[str, Any]]]:
        """The queries that must find nothing, for the tables in that statement, or for all."""
        due = [shape for shape in self._absent if named_in is None or shape[0].name in named_in]
        return [_question(*shape, self._absent.pop(shape)) for shape in due]


def confirm(db: Connection, questions: list[tuple[Select[Any], dict[str, Any]]]) -> None:
    if any(db.execute(*question).first() for question in questions):
        raise WronglyPresumed


def _question(
    table: Table, columns: tuple[str, ...], rows: list[Mapping[str, Any]]
) -> tuple[Select[Any], dict[str, Any]]:
    values = {f"{name}_{number}": row[name] for number, row in enumerate(rows) for name in columns}
    return _any_of(table, columns, len(rows)), values


@cache
def _any_of(table: Table, columns: tuple[str, ...], count: int) -> Select[Any]:
    # Not a row-valued IN, for which SQLite reads the whole table.
    alike = (and_(*(table.c[name] == bindparam(f"{name}_{n}") for name in columns)) for n in range(count))
    return select(table.c[columns[0]]).where(or_(*alike))
