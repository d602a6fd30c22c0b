"""A refund pays back a recorded payment, and no more than is left of it."""

from collections.abc import Iterable
from decimal import Decimal

from domain.actors import Role
from domain.authority.own_word import Fact
from domain.cases.compensations import Ground
from domain.finance import FinanceEntry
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


def unbooked(payment: FinanceEntry) -> Ground | None:
    """Agents keep no books, so what one imported is no record of a payment, for anyone."""
    if payment.recorded.actor.role is Role.AGENT:
        return Ground(code=Fact.PAYMENT.value, message="The payment comes from an agent's import.")
    return None
