"""Money in and out. The importer finds the account, by its id, its name or the description."""

from decimal import Decimal
from typing import Literal

from adapters.tables.accounts import customer_contact
from adapters.tables.grid import BadRow, quoted
from adapters.tables.headings import key_of
from adapters.tables.records import Record
from application.readers.rows import TransactionRow

# "Credit" and "debit" are left out: a bank and a billing system mean opposite things by them.
_TYPES = {
    key_of(word): direction
    for direction, spellings in {
        "revenue": "revenue, income, sale, sales, invoice, payment, receipt, sales receipt, charge, renewal, "
        "subscription, upsell, in, inflow, 收入, 收款, 销售, 回款, ingreso, ingresos, venta, factura, cobro",
        "expense": "expense, expenses, cost, refund, credit note, credit memo, service credit, compensation, "
        "chargeback, rebate, out, outflow, 支出, 退款, 赔偿, 补偿, 费用, gasto, gastos, egreso, reembolso, "
        "devolución, nota de crédito, goodwill",
    }.items()
    for word in spellings.split(",")
}


def read_transaction(record: Record) -> TransactionRow:
    amount, unit = _signed_amount(record)
    if not (moment := record.moment("date")):
        raise record.missing("date", "date")
    label = record.label("type")
    direction = "expense" if amount < 0 else _direction(record, label) if label else "revenue"
    return TransactionRow(
        transaction_id=record.identifier("transaction_id"),
        type=direction,
        amount=abs(amount),
        unit=unit,
        date=moment,
        account=record.label("account"),
        **customer_contact(record),
        account_external_id=record.identifier("account_external_id"),
        description=record.text("description"),
        category=record.label("category"),
    )


def _direction(record: Record, label: str) -> Literal["revenue", "expense"]:
    direction = _TYPES.get(key_of(label))
    types = record.context.conventions.transaction_types
    # Beside invoices, a credit is one given to the customer.
    if key_of(label) == "credit" and "debit" not in types and "revenue" in map(_TYPES.get, types):
        direction = "expense"
    if direction is None:
        raise BadRow(f"type: {quoted(label)} does not say which way the money went; write revenue or expense")
    return "revenue" if direction == "revenue" else "expense"


def _signed_amount(record: Record) -> tuple[Decimal, str | None]:
    if record.columns("amount"):
        amount, unit = record.amount("amount")
        if amount is None:
            raise record.missing("amount", "amount")
        return amount, unit
    (revenue, revenue_unit), (expense, expense_unit) = record.amount("revenue"), record.amount("expense")
    if revenue and expense:
        raise BadRow("has both revenue and an expense; give each its own row")
    if expense:
        return -abs(expense), expense_unit
    if revenue is None:
        raise record.missing("amount", "amount")
    return revenue, revenue_unit
