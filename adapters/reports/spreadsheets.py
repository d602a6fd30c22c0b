"""CSV that a spreadsheet opens as it was written."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal

from domain.sla.assessment import Assessment

SLA_COLUMNS = (
    "sla_clause",
    "breach_type",
    "breach_count",
    "compensation_amount",
    "exemption_applies",
    "note",
)

_STARTS_FORMULA = tuple("=+-@＝＋－＠")


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte order mark. Text that would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([_cell(value) for value in row] for row in rows)])
    return text.getvalue().encode("utf-8-sig")


def sla_csv(analysis: Assessment) -> bytes:
    """An open point is a row that adds nothing, so the sum of the amounts is what is owed so far."""
    rows = [[getattr(row, column) for column in SLA_COLUMNS] for row in analysis.rows]
    # A provisional row says in its own note that the terms are unconfirmed.
    said = {"terms_unconfirmed" for row in analysis.rows if not row.confirmed}
    points = (point for point in analysis.open_points if point.code not in said)
    rows += ([None, "incomplete", 0, 0, "no", point.message] for point in points)
    return to_csv(SLA_COLUMNS, rows)


def _cell(value: object) -> object:
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, str) and (
        value.lstrip().startswith(_STARTS_FORMULA) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
