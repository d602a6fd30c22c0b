"""Amounts and their units. Units are never converted or added together."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    ValidationInfo,
    field_validator,
)

from domain.model import Model

POINTS = "points"

# ISO 4217, by minor digits. A withdrawn code stays listed, because stored amounts may use it.
_CODES_BY_DIGITS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
    CHF CNY COP CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG
    HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR
    MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK
    SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VED VES WST XCD
    XCG YER ZAR ZMW ZWG""",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
MINOR_DIGITS = {POINTS: 0} | {
    code: digits for digits, codes in _CODES_BY_DIGITS.items() for code in codes.split()
}
_SPELLINGS = {"RMB": "CNY", "POINTS": POINTS}


def parse_unit(text: str) -> str:
    spelled = text.strip().upper()
    unit = _SPELLINGS.get(spelled, spelled)
    if unit not in MINOR_DIGITS:
        raise ValueError("unknown unit; use an ISO 4217 code such as USD, or points")
    return unit


def round_to_unit(amount: Decimal, unit: str) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-MINOR_DIGITS[unit]), ROUND_HALF_UP)


def plain(number: Decimal) -> str:
    """A number for people: 120,000 or 0.5."""
    return f"{number.normalize():,f}"


def show_amount(amount: Decimal, unit: str) -> str:
    """An amount for people: 1,200 USD or 49.90 EUR."""
    whole = amount == amount.to_integral_value()
    return f"{plain(amount) if whole else format(round_to_unit(amount, unit), ',f')} {unit}"


def _exact(value: Any) -> Any:
    return repr(value) if isinstance(value, float) else value


def _bounded(number: Decimal) -> Decimal:
    # Keeps 1e999999999 from being written out, or rounded, digit by digit.
    if not -30 <= number.adjusted() < 15:
        raise ValueError("is out of range; a number has at most 15 digits before the point")
    return number


def _number_schema(source: Any, describe: GetJsonSchemaHandler) -> dict[str, Any]:
    # Added to pydantic's own schema, which carries a field's bounds.
    text = {"type": "string", "format": "decimal", "pattern": r"^-?[0-9]+(\.[0-9]+)?$"}
    return describe(source) | (
        text if describe.mode == "serialization" else {"anyOf": [{"type": "number"}, text]}
    )


Unit = Annotated[
    str, AfterValidator(parse_unit), Field(description="An ISO 4217 code, or `points`.", examples=["USD"])
]
Number = Annotated[
    Decimal,
    BeforeValidator(_exact),
    AfterValidator(_bounded),
    PlainSerializer(lambda number: format(number, "f"), return_type=str, when_used="json"),
    GetPydanticSchema(get_pydantic_json_schema=_number_schema),
]
"""An exact decimal, written as a string in JSON."""


class Money(Model):
    # The unit comes first so that the amount's validator can see it.
    unit: Unit
    amount: Annotated[Number, Field(gt=0, examples=["250.00"])]

    @field_validator("amount")
    @classmethod
    def _fits_unit(cls, amount: Decimal, info: ValidationInfo) -> Decimal:
        if (unit := info.data.get("unit")) is None:
            return amount
        rounded = round_to_unit(amount, unit)
        if rounded != amount:
            raise ValueError(f"{unit} has {MINOR_DIGITS[unit]} decimal places, and this amount has more")
        return rounded

    @classmethod
    def totals(cls, amounts: Iterable["Money"]) -> list["Money"]:
        """One total for each unit."""
        sums: dict[str, Decimal] = {}
        for money in amounts:
            sums[money.unit] = sums.get(money.unit, Decimal(0)) + money.amount
        return [Money.model_construct(amount=amount, unit=unit) for unit, amount in sorted(sums.items())]

    def __str__(self) -> str:
        return show_amount(self.amount, self.unit)
