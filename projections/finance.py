"""An account's books, with each issued compensation counted once."""

from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from domain.cases.compensations import Compensation, CompensationStatus
from domain.finance import FinanceEntry, reference_key
from projections.indexes.links import ever_linked_to
from projections.offers import account_compensations, with_absorbed
from projections.view import LedgerView


@dataclass(frozen=True)
class Books:
    entries: list[FinanceEntry]
    """Those that count: not retracted, and not billing's record of one of `issued`."""
    issued: list[Compensation]
    """Issued amounts that were not reversed. They are expenses."""

    @property
    def net(self) -> dict[str, Decimal]:
        """Revenue less expenses, by unit."""
        amounts = [(entry.booking.money, entry.booking.type == "revenue") for entry in self.entries]
        amounts += [(compensation.money, False) for compensation in self.issued if compensation.money]
        net: dict[str, Decimal] = {}
        for money, is_revenue in amounts:
            net[money.unit] = net.get(money.unit, Decimal(0)) + (
                money.amount if is_revenue else -money.amount
            )
        return net


def books_of(ledger: LedgerView, account_id: UUID) -> Books:
    """Includes the accounts that were merged into this one."""
    accounts = with_absorbed(ledger, account_id)
    ids = (id for one in accounts for id in ever_linked_to(ledger.db, one, ledger.position, FinanceEntry))
    compensations = account_compensations(ledger, account_id)
    issued = [c for c in compensations if c.status is CompensationStatus.ISSUED and c.money]
    settled = {reference_key(c.billing_reference) for c in issued if c.billing_reference}
    entries = [
        entry
        for entry in ledger.get_many(FinanceEntry, ids)
        if entry.account_id in accounts
        and not entry.retracted
        and not (
            entry.booking.type == "expense" and reference_key(entry.booking.transaction_id or "") in settled
        )
    ]
    return Books(entries, issued)
