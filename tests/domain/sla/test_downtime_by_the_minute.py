"""Credits for downtime against a count of June's minutes, one at a time."""

import random
from datetime import timedelta
from fractions import Fraction
from itertools import groupby

import pytest

from domain.sla.facts import Outage
from tests.domain.sla.given import assessed, at, case, contract

JUNE, MINUTES, FEE = at("2026-06-01T00:00Z"), 43_200, 7300
FORMULAS = [
    {"tiers": [{"below": "99.9", "percent": 10}, {"below": 99, "percent": 25}]},
    {"pro_rata_times": 3, "outage_longer_than": "20m"},
    {"pro_rata_times": 1, "beyond_target": True},
    {"pro_rata_times": 50, "outage_longer_than": "20m", "caps": [{"period": "breach", "percent": 10}]},
    {"hours_per_day": 10, "outage_longer_than": "20m"},
]


def stretches(outages, shortest, threshold):
    """Each unbroken stretch of downtime, as its minutes with their error rates."""
    rates = {}
    for start, minutes, rate, _ in outages:
        rate = Fraction(rate or 1)
        for minute in range(start, start + minutes):
            rates[minute] = max(rates.get(minute, 0), int(100 * rate >= threshold) if threshold else rate)
    down = sorted(minute for minute, rate in rates.items() if rate)
    runs = (
        [minute for _, minute in run] for _, run in groupby(enumerate(down), lambda pair: pair[1] - pair[0])
    )
    return [{minute: rates[minute] for minute in run} for run in runs if len(run) >= shortest]


def expected(formula, runs):
    lost = sum(sum(run.values()) for run in runs)
    up = 100 - Fraction(100 * lost, MINUTES)
    if up >= Fraction("99.9"):
        return 0
    if "tiers" in formula:
        return FEE * Fraction(25 if up < 99 else 10, 100)
    if "beyond_target" in formula:
        return (lost - Fraction(MINUTES, 1000)) * FEE / MINUTES
    runs = [run for run in runs if len(run) > 20]
    if "hours_per_day" in formula:
        by_day = [
            {day: len(list(part)) for day, part in groupby(run, lambda minute: minute // 1440)}
            for run in runs
        ]
        return 100 * len({day for one in by_day for day in [d for d in one if one[d] > 20] or [min(one)]})
    prices = [Fraction(formula["pro_rata_times"] * FEE, MINUTES) * sum(run.values()) for run in runs]
    return sum(min(price, 730) if "caps" in formula else price for price in prices)


@pytest.mark.parametrize("formula", FORMULAS)
def test_credit_is_what_the_minutes_add_up_to(formula):
    draw, paid = random.Random(16), 0
    for _ in range(60):
        outages = [
            (
                draw.randrange(1000, 3000),
                draw.choice([5, 10, 20, 21, 90, 400]),
                draw.choice([None, "0.1", "0.5"]),
                draw.choice(["db", "web", None]),
            )
            for _ in range(draw.randint(1, 7))
        ]
        shortest, threshold = draw.choice([0, 10]), draw.choice([None, 50])
        version = contract(
            annual_value=None,
            resources=[
                {"name": name, "monthly_fee": {"amount": FEE, "unit": "USD"}} for name in ("db", "web")
            ],
            uptime={
                "percent": "99.9",
                "shortest_outage": f"{shortest}m",
                "down_from_error_percent": threshold,
            },
            credits=[{"metric": "uptime"} | formula],
        )
        recorded = [
            Outage(
                outage_id=f"INC-{number}",
                started_at=JUNE + timedelta(minutes=start),
                ended_at=JUNE + timedelta(minutes=start + minutes),
                error_rate=rate,
                component=component,
            )
            for number, (start, minutes, rate, component) in enumerate(outages)
        ]
        owed = sum(Fraction(total.amount) for total in assessed(case(outages=recorded), version).totals)
        wanted = sum(
            expected(
                formula, stretches([one for one in outages if one[3] in (name, None)], shortest, threshold)
            )
            for name in ("db", "web")
        )
        # A cap counts amounts as they are rounded, so each capped outage can move a cent.
        assert abs(owed - wanted) <= Fraction(len(outages) * 2 if "caps" in formula else 1, 200), outages
        paid += bool(owed)
    assert paid > 20, "too few draws owed anything for the comparison to mean much"
