"""Merging two accounts can show that one person, deciding alone, paid one customer more than their limit."""

from collections import defaultdict
from datetime import timedelta
from uuid import UUID

from application.ledger.transaction import Transaction
from domain.accounts.account import Account
from domain.authority.limits import exceeds
from domain.cases.compensations import Compensation, CompensationStatus
from domain.money import Money
from domain.refusals import Forbidden
from projections.offers import account_compensations


class NeedsSecondPerson(Forbidden):
    pass


def check_merged_payments(tx: Transaction, one: Account, other: Account) -> list[str]:
    """That person leaves the merge to another manager, who gets these warnings."""
    paid: dict[UUID | None, dict[Compensation, UUID]] = defaultdict(dict)
    for account in (one, other):
        for grant in account_compensations(tx, account.id):
            if grant.status is CompensationStatus.ISSUED and grant.decided_alone_by:
                paid[grant.decided_alone_by][grant] = account.id
    warnings = []
    for person_id, grants in paid.items():
        if total := " and ".join(map(str, Money.totals(_over_limit_together(tx, grants)))):
            if person_id == tx.by.actor.principal_id:
                raise NeedsSecondPerson(
                    f"You alone decided {total} for these two accounts, which is over your limit for one "
                    "customer. Ask another manager to merge them, or reverse a payment first."
                )
            warnings.append(
                f"Principal {person_id} alone decided {total} for these two accounts, which is over their "
                "limit for one customer. Review those payments."
            )
    return warnings


def _over_limit_together(tx: Transaction, accounts: dict[Compensation, UUID]) -> list[Money]:
    """The amounts of the first window in which both accounts were paid, and more than the limit."""
    rules = tx.rules.compensation
    for last in accounts:
        since = last.counted_at - timedelta(days=rules.window_days)
        near = [grant for grant in accounts if since < grant.counted_at <= last.counted_at]
        amounts = [grant.money for grant in near if grant.money]
        limits = rules.limits_of(last.proposed.actor.role)
        if len({accounts[grant] for grant in near}) > 1 and exceeds(amounts, limits):
            return amounts
    return []
