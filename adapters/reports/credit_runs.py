"""The month-end run for its readers: a summary, billing's file, and each customer's statement."""

from collections.abc import Sequence

from adapters.reports.markdown import bullets, section, table, text
from adapters.reports.spreadsheets import to_csv
from application.credit_runs.month import sums
from application.credit_runs.views import Billing, CreditLine, CreditRun, RunAccount
from domain.money import show_amount
from projections.health.report import Amount

_AMOUNTS = ("owed", "provisional", "offered", "issued", "difference")
_BILLING = ("month", "account", "external_id", "amount", "unit", "issued_on", "billing_reference")


def shown(amounts: Sequence[Amount]) -> str:
    return " and ".join(show_amount(one.amount, one.unit) for one in amounts)


def owed_in_words(account: RunAccount) -> str:
    """An incomplete account never reads as owing nothing."""
    if account.status == "judged":
        return shown(account.owed) or "nothing"
    return f"{shown(account.owed)} so far" if account.owed else "not known"


def covered_in_words(account: RunAccount) -> str:
    said = {
        True: "Already credited in another month of the same period",
        False: "Of that, for another month of the same period",
    }
    return "; ".join(
        f"{said[one.amount > 0]}: {show_amount(abs(one.amount), one.unit)}" for one in account.covered
    )


def run_markdown(run: CreditRun) -> str:
    rows = (
        (
            one.name,
            one.status,
            owed_in_words(one),
            shown(one.offered),
            shown(one.issued),
            shown(one.difference),
        )
        for one in run.accounts
    )
    covered = (f"{text(one.name)}: {covered_in_words(one)}" for one in run.accounts if one.covered)
    points = (f"{text(one.name)}: {text(point.message)}" for one in run.accounts for point in one.open_points)
    blocks = [
        f"# Credits for {run.month}",
        "" if run.is_over else "The month is not over, so more may come to be owed.",
        table(("Account", "Status", "Owed", "Offered", "Issued", "Difference"), rows)
        or "There is no account.",
        bullets(covered),
        section("Open points", bullets(points)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def run_csv(run: CreditRun) -> bytes:
    """A row for each account and unit. For an incomplete account, an amount that is not known is empty."""
    rows = []
    for account in run.accounts:
        amounts = [{one.unit: one.amount for one in getattr(account, name)} for name in _AMOUNTS]
        points = " ".join(point.message for point in account.open_points)
        for unit in sorted({unit for column in amounts for unit in column}) or [""]:
            figures = [column.get(unit, 0) for column in amounts]
            figures[0] = figures[0] or (None if points else 0)
            rows.append(
                (run.month, account.name, account.external_id, account.status, unit, *figures, points)
            )
    return to_csv(("month", "account", "external_id", "status", "unit", *_AMOUNTS, "open_points"), rows)


def billing_csv(billing: Billing) -> bytes:
    rows = (
        (
            *(billing.month, one.account, one.external_id, one.amount, one.unit),
            *(one.issued_at.date(), one.billing_reference, one.id, one.case_id),
        )
        for one in billing.items
    )
    return to_csv((*_BILLING, "compensation_id", "case_id"), rows)


def why_a_draft(run: CreditRun, account: RunAccount) -> str | None:
    """A statement promises what it shows, so it is final only when the ledger backs every figure."""
    if account.open_points:
        return "the account is incomplete"
    if not run.is_over:
        return "the month is not over"
    given = sums((one.unit, one.amount) for one in (*account.issued, *account.covered))
    is_paid = given == {one.unit: one.amount for one in account.owed}
    return None if is_paid else "what is owed differs from what has been issued"


def statement_lines(account: RunAccount) -> list[tuple[str, str, str]]:
    return [(line.clause, line.arithmetic, _amount(account, line)) for line in account.lines]


def statement_markdown(run: CreditRun, account: RunAccount) -> str:
    draft = why_a_draft(run, account)
    blocks = [
        f"**Draft, not for sending: {draft}.**" if draft else "",
        f"# Service credit statement for {text(account.name)}",
        f"For {run.first} to {run.last}.",
        table(("Clause", "How it is worked out", "Amount"), statement_lines(account)),
        bullets(
            [
                f"Credit under the contract: {owed_in_words(account)}",
                f"Credited to your account: {shown(account.issued) or 'nothing'}",
                *([covered_in_words(account)] if account.covered else []),
            ]
        ),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _amount(account: RunAccount, line: CreditLine) -> str:
    if account.open_points and not line.amount:
        return "not known"
    return show_amount(line.amount, line.unit) if line.unit else ""
