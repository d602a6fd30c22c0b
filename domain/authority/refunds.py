"""A refund pays back a recorded payment, and no more than is left of it."""

from collections.abc import Iterable
from decimal import Decimal
from uuid import UUID

from domain.actors import Role
from domain.cases.compensation_events import Ground
from domain.finance.entry import FinanceEntry
from domain.money import Money, show_amount
from domain.refusals import RuleBroken


class PaymentChanged(RuleBroken):
    pass


def uncovered(money: Money, payment: FinanceEntry | None, refunded: Iterable[Money]) -> Ground | None:
    """`payment` is None unless the refund names revenue that stands on its own account."""
    if payment is None:
        return Ground(code="no_payment", message="The refund names no recorded payment of this account.")
    paid = payment.booking.money
    left = paid.amount - sum((refund.amount for refund in refunded if refund.unit == paid.unit), Decimal(0))
    if money.unit == paid.unit and money.amount <= left:
        return None
    shown = show_amount(max(left, Decimal(0)), paid.unit)
    return Ground(
        code="over_payment", message=f"{shown} is left of the payment, which does not cover {money}."
    )


def unverified(payment: FinanceEntry, proposer_id: UUID | None) -> Ground | None:
    """Nobody may write down a payment and then refund it alone."""
    if any(e.actor.role is Role.AGENT or e.actor.principal_id == proposer_id for e in payment.history):
        return Ground(
            code="unverified_payment",
            message="The payment was entered or changed by the proposer or an agent.",
        )
    return None
