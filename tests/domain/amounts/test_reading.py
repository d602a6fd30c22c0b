from decimal import Decimal
from random import Random

import pytest

from adapters.contracts.quantities import amounts
from adapters.signals.reader import SignalReader
from adapters.tables.numbers import read_amount
from domain.amounts.digits import AmbiguousNumber, BadNumber, typed_number
from domain.amounts.prose import find_amounts
from domain.replies.wording.clauses import Draft
from domain.signals import Party
from domain.text import Folded
from tests.support.spellings import any_number, spell


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("$1,200.50", "1200.5", "USD"),
        ("1.200,50 €", "1200.5", "EUR"),
        ("1 200 EUR", "1200", "EUR"),
        ("$50 CAD", "50", "CAD"),
        ("RMB500", "500", "CNY"),
        ("1.5k points", "1500", "points"),
        ("a 5,000-point bonus", "5000", "points"),
        ("5000 loyalty points", "5000", "points"),
        ("a thousand dollars", "1000", "USD"),
        ("two thousand five hundred and twenty-one pounds", "2521", "GBP"),
        ("twelve dollars and fifty cents", "12.5", "USD"),
        ("five grand", "5000", "USD"),
        ("￥３００", "300", "CNY"),
        ("十五元", "15", "CNY"),
        ("一千二元", "1200", "CNY"),
        ("一千零二元", "1002", "CNY"),
        ("两万五千个积分", "25000", "points"),
        ("1.2万美元", "12000", "USD"),
        ("一点五万元", "15000", "CNY"),
        ("伍佰圓", "500", "CNY"),
        ("三元五角", "3.5", "CNY"),
        ("NZ$5000", "5000", "NZD"),
        ("two and a half thousand euros", "2500", "EUR"),
        ("half a million dollars", "500000", "USD"),
        ("1,5 Mio. €", "1500000", "EUR"),
        ("quatre-vingt-dix euros", "90", "EUR"),
        ("dos mil quinientos pesos", "2500", "MXN"),
        ("пять тысяч рублей", "5000", "RUB"),
        ("오만 원", "50000", "KRW"),
        ("Rs. 1.5 lakh", "150000", "INR"),
        ("1.250 KWD", "1.25", "KWD"),
        ("50p", "0.5", "GBP"),
    ],
)
def test_amount_is_read_in_any_spelling(text, value, unit):
    (amount,) = Draft(text).amounts
    assert amount.value == Decimal(value)
    assert unit in amount.units


@pytest.mark.parametrize(
    "text",
    ["XR-500", "all 3 of them", "try 2 cables", "two points", "3 May 2026", "一块电池", "KC-90", "once won"],
)
def test_other_numbers_are_no_amounts(text):
    assert Draft(text).figures == ()


@pytest.mark.parametrize("text", ["$1.2.3", "$" + "9" * 38, "0." + "0" * 36 + "1 EUR", "hundreds of dollars"])
def test_an_amount_that_cannot_be_read_is_still_a_figure(text):
    assert [figure.value for figure in Draft(text).figures] == [None]


def test_a_random_number_comes_back_from_every_spelling():
    dice = Random(14)
    for _ in range(3000):
        number = any_number(dice)
        text, unit = spell(dice, number)
        (found,) = find_amounts(Folded(text))
        assert (found.value, found.units[:1]) == (number, (unit,) if unit else ()), text


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1 200 EUR", 1200, "EUR"),
        ("USD 1,20,000", 120_000, "USD"),
        ("NZ$5000", 5000, "NZD"),
        ("1.200,50 €", Decimal("1200.5"), "EUR"),
        ("CHF 1'200", 1200, "CHF"),
        ("1.2万美元", 12_000, "USD"),
    ],
)
def test_replies_messages_tables_and_contracts_read_an_amount_alike(text, value, unit):
    sentence = f"The fee is {text} a year."
    (in_reply,) = Draft(sentence).amounts
    (in_message,) = SignalReader().read(sentence, Party.CUSTOMER).amounts
    ((_, _, in_contract),) = amounts(sentence, {})
    assert (in_reply.value, *in_reply.units) == (value, unit)
    assert (in_message.amount, in_message.unit) == (in_contract.amount, in_contract.unit) == (value, unit)
    assert read_amount(text, None) == (value, unit)


def test_a_typed_number_is_read_only_if_it_can_mean_one_thing():
    assert [typed_number(text) for text in ("1 200", "1,200.00", "1.200,00", "１２００", "1200.000")] == [
        1200
    ] * 5
    for text in ("1.000", "1,000"):
        with pytest.raises(AmbiguousNumber):
            typed_number(text)
    for text in ("", "1.2.3", "12 USD", "1e9", "NaN", "2*3", "9" * 100):
        with pytest.raises(BadNumber, match="not a number"):
            typed_number(text)
