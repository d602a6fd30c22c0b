"""What has been offered or paid for each breach."""

from decimal import Decimal
from uuid import UUID

from projections.view import LedgerView


def offered_credits(ledger: LedgerView, account_id: UUID) -> dict[str, Decimal]:
    """By breach key, over all the account's cases."""
    return {}
