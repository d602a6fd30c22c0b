from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from domain.cases.compensations import BreachPayment
from domain.moments import instant, parse_moment, parse_zone, placed
from domain.money import Money
from domain.names import name_key, probably_same, ticket_key


@pytest.mark.parametrize(
    ("amount", "unit"),
    [
        ("0", "USD"),
        ("-1", "USD"),
        ("1.001", "USD"),
        ("1.5", "points"),
        ("NaN", "USD"),
        ("1e99", "USD"),
        ("1", "XX"),
    ],
)
def test_amount_that_cannot_be_paid_is_refused(amount, unit):
    with pytest.raises(ValidationError):
        Money(amount=amount, unit=unit)


def test_units_are_totalled_apart_and_rmb_is_cny():
    amounts = [
        Money(amount=0.1, unit="rmb"),
        Money(amount="0.2", unit="CNY"),
        Money(amount=1500, unit="Points"),
    ]
    assert [str(total) for total in Money.totals(amounts)] == ["0.30 CNY", "1,500 points"]


@given(st.decimals(min_value="0.01", max_value="1e12", places=2))
def test_amount_survives_json(amount):
    money = Money.model_validate_json(Money(amount=amount, unit="EUR").model_dump_json())
    assert money.amount == Decimal(amount)


def test_date_stays_a_date_and_an_instant_keeps_its_offset():
    assert type(parse_moment("2026-05-04")) is date
    assert parse_moment("2026-05-04T09:30+08:00").isoformat() == "2026-05-04T09:30:00+08:00"


def test_time_with_no_zone_takes_the_offset_of_its_day():
    berlin = ZoneInfo("Europe/Berlin")
    before, after = (placed(datetime(2026, 3, day, 12), berlin) for day in (28, 29))
    assert (after - before).total_seconds() == 23 * 3600
    assert instant(date(2026, 3, 29), berlin) == datetime(2026, 3, 28, 23, tzinfo=UTC)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harbour Bakeries Ltd.", "the harbour bakery"),
        ("Müller & Söhne GmbH", "Muller and Sohne"),
        ("Acme S.A.", "ACME"),
        ("海港食品有限公司", "海港食品"),
    ],
)
def test_spellings_of_one_name(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("other", "probable"),
    [
        ("Harbour Bakeries North", True),
        ("Harbor Bakeries", True),
        ("Harbour Mills", False),
        ("Harbour Bakery 2", False),
    ],
)
def test_looser_match_is_only_probable(other, probable):
    assert name_key(other) != name_key("Harbour Bakeries")
    assert probably_same(other, "Harbour Bakeries") is probable


def test_ticket_ids_ignore_punctuation_except_between_digits():
    assert ticket_key("#tk 001") == ticket_key("TK-001")
    assert ticket_key("1-23") != ticket_key("12-3")


@pytest.mark.parametrize("name", ["localtime", "posix/Europe/Oslo", "right/UTC", "europe/oslo", "../UTC"])
def test_zone_that_only_some_machines_know_is_refused(name):
    with pytest.raises(ValueError, match="unknown time zone"):
        parse_zone(name)


def test_a_credit_paid_under_a_tickets_earlier_key_still_pays_its_breach():
    paid = BreachPayment.model_validate(
        {"key": "3 107:response", "ticket_id": "3 107", "metric": "response", "amount": 5}
    )
    assert paid.key == f"{ticket_key('3107')}:response"
