from decimal import Decimal

import pytest

from domain.replies.clauses import Draft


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
    ],
)
def test_amount_is_read_in_any_spelling(text, value, unit):
    (amount,) = Draft(text).amounts
    assert amount.value == Decimal(value)
    assert unit in amount.units


@pytest.mark.parametrize(
    "text", ["XR-500", "all 3 of them", "try 2 cables", "two points", "3 May 2026", "一块电池"]
)
def test_other_numbers_are_no_amounts(text):
    assert Draft(text).amounts == ()
