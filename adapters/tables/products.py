"""Products and their defect rates."""

from decimal import Decimal

from adapters.tables.grid import BadCell
from adapters.tables.numbers import split_number
from adapters.tables.records import Record, reading
from application.readers.rows import ProductRow

_RATES = ("defect_rate_percent", "industry_average_percent")
_IN_PERCENT = {"%": Decimal(1), "percent": Decimal(1), "‰": Decimal("0.1"), "ppm": Decimal("0.0001")}


def read_product(record: Record) -> ProductRow:
    if not (name := record.label("name")):
        raise record.missing("name", "product's name")
    defects, average = (_percent(record, field) for field in _RATES)
    return ProductRow(
        name=name, defect_rate_percent=defects, industry_average_percent=average, note=record.text("note")
    )


def _percent(record: Record, field: str) -> Decimal | None:
    if not (found := record.best(field)):
        return None
    column, cell = found
    with reading(column, cell):
        number, before, after = split_number(cell, record.decimal_mark(field, column, cell))
        sign = after.partition("(")[0].strip().lower()
        if before or (sign and sign not in _IN_PERCENT):
            raise BadCell("is not a rate; write it like 2.5%")
    if sign:
        number *= _IN_PERCENT[sign]
    elif not column.heading.percent and record.context.conventions.largest(record.table, *_RATES) < 1:
        record.context.warn(
            f"{column.heading.text!r} was read as fractions; add (%) to it if they are percent"
        )
        number *= 100
    return Decimal(format(number.normalize(), "f"))
