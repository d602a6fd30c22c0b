from decimal import Decimal

from pydantic import ValidationError

from domain.money import Money
from domain.refusals import InvalidInput


def exact_money(amount: Decimal, unit: str, field: str = "amount") -> Money:
    """Refuses an amount that is finer than its unit, where rounding would change what was asked."""
    try:
        return Money(amount=amount, unit=unit)
    except ValidationError as error:
        raise InvalidInput(error.errors()[0]["msg"].removeprefix("Value error, "), field) from None
