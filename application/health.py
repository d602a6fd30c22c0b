"""How each account is doing."""

from collections.abc import Iterator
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
from projections.health.figures import annual_value, figures_of
from projections.health.report import AccountHealth, HealthReport, health_of, health_report, largest_by_unit
from projections.indexes.accounts import accounts
from projections.indexes.finance import transactions

_AT_ONCE = 500


@query(*READERS)
def report_health(ledger: Reading, as_of: datetime | None = None) -> HealthReport:
    return _report(ledger, as_of or ledger.now)


@query(*READERS)
def account_health(ledger: Reading, account_id: UUID, as_of: datetime | None = None) -> AccountHealth:
    """One score depends on the largest account, so the others' annual values are read, and no more."""
    account, moment = surviving(ledger, account_id), as_of or ledger.now
    if account.name == ERASED:
        raise NotFound("This account was erased, and has no health.")
    figures = figures_of(ledger, account, moment)
    others = _standing(ledger) if figures.facts.annual_value else ()
    largest = largest_by_unit(annual_value(other, moment.date()) for other in others)
    return health_of(figures, ledger.rules.health, largest)


def _report(ledger: Reading, as_of: datetime) -> HealthReport:
    all_figures = []
    for account in _standing(ledger):
        all_figures.append(figures_of(ledger, account, as_of))
        ledger.forget()
    return health_report(all_figures, _unfiled(ledger), ledger.rules.health, as_of)


def _standing(ledger: Reading) -> Iterator[Account]:
    ids = ledger.db.scalars(select(accounts.c.id).order_by(accounts.c.position)).all()
    for start in range(0, len(ids), _AT_ONCE):
        loaded = ledger.get_many(Account, ids[start : start + _AT_ONCE])
        yield from (account for account in loaded if not account.merged_into and account.name != ERASED)
        ledger.forget()


def _unfiled(ledger: Reading) -> list[FinanceEntry]:
    candidates = select(transactions.c.id).where(transactions.c.position <= ledger.position)
    # The index is as of now, so in the past any entry may have been waiting.
    if ledger.position == ledger.session.log.head().position:
        candidates = candidates.where(transactions.c.status == "unfiled")
    entries = ledger.get_many(FinanceEntry, ledger.db.scalars(candidates.order_by(transactions.c.position)))
    return [entry for entry in entries if entry.status == "unfiled"]
