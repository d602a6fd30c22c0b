"""How each account is doing."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import select

from application.accounts.matching import surviving
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import query
from domain.accounts.account import Account
from domain.finance import FinanceEntry
from domain.model import ERASED
from domain.refusals import NotFound
from projections.health.figures import figures_of
from projections.health.report import AccountHealth, HealthReport, health_report
from projections.indexes.accounts import accounts
from projections.indexes.finance import transactions


@query(*READERS)
def report_health(ledger: Reading, as_of: datetime | None = None) -> HealthReport:
    return _report(ledger, as_of or ledger.now)


@query(*READERS)
def account_health(ledger: Reading, account_id: UUID, as_of: datetime | None = None) -> AccountHealth:
    """One score depends on the largest account, so this costs as much as the whole report."""
    wanted = surviving(ledger, account_id).id
    for account in _report(ledger, as_of or ledger.now).accounts:
        if account.id == wanted:
            return account
    raise NotFound("This account was erased, and has no health.")


def _report(ledger: Reading, as_of: datetime) -> HealthReport:
    all_figures = []
    for account_id in ledger.db.scalars(select(accounts.c.id).order_by(accounts.c.position)).all():
        account = ledger.find(Account, account_id)
        if account and not account.merged_into and account.name != ERASED:
            all_figures.append(figures_of(ledger, account, as_of))
        ledger.forget()
    return health_report(all_figures, _unfiled(ledger), ledger.rules.health, as_of)


def _unfiled(ledger: Reading) -> list[FinanceEntry]:
    candidates = select(transactions.c.id).where(transactions.c.position <= ledger.position)
    # The index is as of now, so in the past any entry may have been waiting.
    if ledger.position == ledger.session.log.head().position:
        candidates = candidates.where(transactions.c.status == "unfiled")
    entries = ledger.get_many(FinanceEntry, ledger.db.scalars(candidates.order_by(transactions.c.position)))
    return [entry for entry in entries if entry.status == "unfiled"]
