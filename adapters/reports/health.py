"""The account health report, as Markdown and as CSV."""

from collections.abc import Iterable, Iterator

from adapters.reports.markdown import bullets, section, table, text
from adapters.reports.spreadsheets import to_csv
from domain.health.dimensions import counted
from domain.health.rules import HealthWeights
from domain.health.scoring import Risk
from projections.health.report import AccountHealth, Amount, HealthReport

_DIMENSIONS = tuple(HealthWeights.model_fields)
_AMOUNTS = ("annual_value", "cumulative_revenue", "expansion")
_PLAIN = ("name", "manager", "risk", "score", "renewal_date", "days_to_renewal", "open_cases", "breaches")
_MISSING = "missing"


def health_csv(report: HealthReport) -> bytes:
    amounts = [column for name in _AMOUNTS for column in (name, f"{name}_unit")]
    columns = [*_PLAIN, *_DIMENSIONS, *amounts, "reasons", "key_findings", "next_actions", "net_by_unit"]
    return to_csv(columns, (list(_cells(account)) for account in report.accounts))


def health_markdown(report: HealthReport) -> str:
    title = f"# Account health, as of {report.as_of.date()}"
    empty = "There are no accounts yet. Load them with `caseledger import accounts FILE`."
    blocks = [
        title,
        _summary(report) if report.accounts else empty,
        _overview(report),
        section("Risks, by urgency", _risks(report)),
        section("Expansion, by size", _expansion(report)),
        *map(_account, report.accounts),
        _unfiled(report),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cells(account: AccountHealth) -> Iterator[object]:
    yield from (getattr(account, name) for name in _PLAIN)
    yield from (account.dimensions[name] for name in _DIMENSIONS)
    for amount in (getattr(account, name) for name in _AMOUNTS):
        yield from (amount.amount, amount.unit) if amount else (None, None)
    yield "\n".join(f"{name}: {'; '.join(reasons)}" for name, reasons in account.reasons.items())
    yield from ("\n".join(account.key_findings), "\n".join(account.next_actions), _sum(account.net_by_unit))


def _summary(report: HealthReport) -> str:
    unvalued = sum(account.annual_value is None for account in report.accounts)
    total = f"{_sum(report.totals)} a year" if report.totals else _MISSING
    sentences = [
        f"{counted(len(report.accounts), 'account')}. Total contract value: **{total}**.",
        f"At critical or high risk: {_sum(report.at_risk)}." if report.at_risk else "",
        f"The total leaves out {counted(unvalued, 'account')} with no annual value." if unvalued else "",
        "Scores run from 1 to 10, and 10 is good.",
    ]
    return " ".join(filter(None, sentences))


def _overview(report: HealthReport) -> str:
    headings = ["Account", "Risk", "Score", "Annual value", "Cumulative revenue", "Renewal", "Manager"]
    rows = (
        (a.name, a.risk, a.score, a.annual_value, _sum(a.net_by_unit), a.renewal_date, a.manager)
        for a in report.accounts
    )
    return table(headings, ([cell or _MISSING for cell in row] for row in rows))


def _risks(report: HealthReport) -> str:
    return table(
        ["Account", "Risk", "Why", "First action"],
        (
            (a.name, a.risk, a.risk_reason, a.next_actions[0])
            for a in report.accounts
            if a.risk is not Risk.LOW
        ),
    )


def _expansion(report: HealthReport) -> str:
    by_id = {account.id: account for account in report.accounts}
    ranked = (by_id[id] for id in report.expansion_order)
    rows = (
        (
            f"{a.name} (suggested)" if a.wish_is_suggested else a.name,
            a.expansion or "not named",
            a.risk,
            a.manager or _MISSING,
        )
        for a in ranked
    )
    return table(["Account", "Budget", "Risk", "Manager"], rows)


def _account(account: AccountHealth) -> str:
    scores = (
        (name.replace("_", " ").capitalize(), score or _MISSING, "; ".join(account.reasons[name]))
        for name, score in account.dimensions.items()
    )
    return section(
        text(account.name),
        f"Risk **{account.risk}**, score **{account.score or _MISSING}**. {account.risk_reason}. "
        f"Manager: {text(account.manager or _MISSING)}.",
        table(["Score", "Of 10", "Facts"], scores),
        "Key findings:",
        bullets(map(text, account.key_findings)),
        "Next actions:",
        bullets(map(text, account.next_actions)),
    )


def _unfiled(report: HealthReport) -> str:
    rows = [
        (one.transaction_id or one.id, one.date, one.type, one.amount, one.account, one.description)
        for one in report.unfiled_transactions
    ]
    headings = ["Id", "Date", "Type", "Amount", "Account as written", "Description"]
    return section("Transactions that match no account, or several", table(headings, rows))


def _sum(amounts: Iterable[Amount]) -> str:
    return " and ".join(map(str, amounts))
