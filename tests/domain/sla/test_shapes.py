"""Fees, renewals, plans, shares, minimums and windows, and what is open while one of them is unknown."""

from dataclasses import replace
from datetime import date

import pytest

from domain.money import Money
from domain.sla.facts import Invoice, in_force
from domain.sla.periods import Period
from domain.sla.statement import statement
from tests.domain.sla.given import (
    LATER,
    amounts,
    assessed,
    at,
    case,
    codes,
    contract,
    late,
    outage,
    target,
    ticket,
)


def usd(amount):
    return {"amount": str(amount), "unit": "USD"}


def monthly(amount=1000, **more):
    return contract(annual_value=None, monthly_fee=usd(amount), **more)


def invoiced(*invoices, **more):
    known = [Invoice(date.fromisoformat(day), Money(**usd(amount)), *rest) for day, amount, *rest in invoices]
    return replace(contract(annual_value=None, invoiced_in="USD", **more), invoices=known)


def down(name, day, hours, **more):
    return outage(name, f"{day}T00:00Z", f"{day}T{hours:02}:00Z", **more)


def points(result):
    return [point.code for point in result.open_points]


EACH = {"metric": "response", "percent_per_breach": 5}
TENTH = {"metric": "uptime", "tiers": [{"below": "99.9", "percent": 10}]}
RENEWS = {"ends": "2026-03-31", "renews_every_months": 6, "uplift_percent": 10, "credits": [EACH]}


@pytest.mark.parametrize(
    ("day", "owed"), [("2026-03-31", 50), ("2026-04-01", 55), ("2026-09-30", 55), ("2026-10-01", 60.5)]
)
def test_fee_rises_at_each_renewal(day, owed):
    result = assessed(case(late("A", day)), monthly(**RENEWS))
    assert (amounts(result), points(result)) == ([owed], [])


def test_later_terms_end_the_renewals_in_whichever_order_they_were_recorded():
    old, new = monthly(**RENEWS), monthly(2000, starts="2026-06-01", ends="2026-06-30", credits=[EACH])
    for versions in ([old, new], [new, old]):
        results = [assessed(case(late("A", f"2026-{month}-15")), *versions) for month in ("05", "06", "07")]
        assert [(amounts(r), points(r)) for r in results] == [([55], []), ([100], []), ([], ["terms_ended"])]
        assert in_force(versions)[old.id] == [Period(date(2026, 1, 1), date(2026, 5, 31))]


def test_billing_cycle_is_the_month_for_uptime_invoices_and_claims():
    credit = TENTH | {"claim_within_cycles": 1}
    version = invoiced(("2026-05-15", 700), ("2026-06-15", 900), billing_day=15, credits=[credit])
    result = assessed(case(outages=[down("A", "2026-06-14", 1), down("B", "2026-06-15", 1)]), version)
    assert [(b.amount, str(b.claim_by)) for b in result.breaches] == [(70, "2026-07-14"), (90, "2026-08-14")]


def test_each_resource_has_its_own_uptime_and_fee():
    resources = [{"name": "db", "monthly_fee": usd(300)}, {"name": "web"}]
    version = invoiced(("2026-06-01", 50, "WEB"), resources=resources, credits=[TENTH])
    results = [
        assessed(case(outages=[down("A", "2026-06-10", 1, component=name)]), version)
        for name in ("DB", "web", None, "mail")
    ]
    assert [(amounts(r), points(r)) for r in results] == [
        ([30], []),
        ([5], []),
        ([30, 5], []),
        ([], ["unknown_component"]),
    ]
    july = assessed(case(outages=[down("A", "2026-07-10", 1)]), version)
    assert (amounts(july), points(july)) == ([30, 0], ["invoice_missing"])


def test_cap_on_an_unknown_fee_leaves_the_credit_unknown_and_not_uncapped():
    version = invoiced(
        credits=[{"metric": "response", "amount_per_breach": usd(900)}],
        caps=[{"period": "month", "percent": 50}],
    )
    result = assessed(case(late("A")), version)
    assert (amounts(result), points(result)) == ([0], ["invoice_missing"])


@pytest.mark.parametrize(
    ("plan", "owed", "open"), [("gold", [25], []), ("Basic", [], []), (None, [], ["plan_missing"])]
)
def test_plan_replaces_the_general_terms(plan, owed, open):
    version = contract(
        annual_value=None,
        plans=[{"name": "Basic", "monthly_fee": usd(100)}, {"name": "Gold", "monthly_fee": usd(500)}],
        plan=plan,
        targets=[target("1h", plan="Gold"), target("8h")],
        credits=[EACH],
    )
    result = assessed(case(late("A")), version)
    assert (amounts(result), points(result)) == (owed, open)


@pytest.mark.parametrize(
    ("on_time", "as_of", "owed", "said"),
    [(9, LATER, [], ["share_met"]), (8, LATER, [50], []), (0, "2026-05-31T12:00Z", [], ["period_open"])],
)
def test_late_ticket_is_a_breach_only_if_the_share_is_missed(on_time, as_of, owed, said):
    others = [case(ticket(f"T-{n}", response_time_h=1)) for n in range(on_time)]
    version = monthly(targets=[target(share_percent=90)], credits=[EACH])
    result = assessed(case(late("A")), version, others=others, as_of=as_of)
    assert (amounts(result), codes(result)) == (owed, said)
    assert points(result) == [code for code in said if code == "period_open"]


@pytest.mark.parametrize(
    ("rule", "tickets", "offered", "owed"),
    [
        ("not_paid", "AB", {}, [0, 0]),
        ("not_paid", "ABC", {}, [50, 50, 50]),
        ("raised", "A", {}, [150]),
        ("raised", "AB", {"b:response": 100}, [50, 100]),
    ],
)
def test_minimum_holds_for_the_months_sum(rule, tickets, offered, owed):
    version = monthly(credits=[EACH], minimum_credit=usd(150), under_minimum=rule)
    offered = {
        b.key: offered[b.key.lower()]
        for b in assessed(case(*map(late, tickets)), version).breaches
        if b.key.lower() in offered
    }
    assert amounts(assessed(case(*map(late, tickets)), version, offered=offered)) == owed


def test_rolling_cap_counts_any_twelve_months_and_what_was_paid_later():
    version = monthly(credits=[EACH], caps=[{"period": "12_months", "amount": usd(70)}])
    facts = case(late("A", "2026-02-10"), late("B", "2027-02-09"), late("C", "2027-02-10"))
    first = assessed(facts, version)
    assert amounts(first) == [50, 20, 50]
    assert amounts(assessed(facts, version, offered={first.breaches[1].key: 50})) == [20, 50, 20]


@pytest.mark.parametrize(
    ("window", "last_day"),
    [
        ({"claim_within_months": 1}, "2026-03-27"),
        ({"claim_within_months": 1, "claim_from": "month_end"}, "2026-03-31"),
        ({"claim_within_working_days": 2}, "2026-03-03"),
        ({"claim_within_days": 15, "claim_from": "outage_end"}, "2026-03-15"),
        ({"claim_within_cycles": 2}, "2026-04-30"),
    ],
)
def test_claim_window(window, last_day):
    facts = case(outages=[outage("A", "2026-02-27T20:00Z", "2026-02-28T03:00Z")])
    assert str(assessed(facts, monthly(credits=[TENTH | window])).breaches[0].claim_by) == last_day


@pytest.mark.parametrize(
    ("credit", "owed"),
    [
        ({"tiers": [{"below": 100, "days": 3}]}, 72),
        (
            {
                "tiers": [{"above": 60, "percent": 1}, {"above": 120, "percent": 9}],
                "tiers_by": "downtime_minutes",
            },
            7.3,
        ),
        ({"fraction_per_hour": "0.05", "step": "45m", "hours_counted": "completed"}, 73),
        ({"amount_per_day": usd(12)}, 24),
        ({"percent_per_day": 10, "outage_longer_than": "90m"}, 73),
    ],
)
def test_formula_for_two_hours_across_midnight(credit, owed):
    facts = case(outages=[outage("A", "2026-06-10T23:00Z", "2026-06-11T01:00Z")])
    assert float(*amounts(assessed(facts, monthly(730, credits=[{"metric": "uptime"} | credit])))) == owed


def test_unknown_clock_is_open_only_if_it_could_earn_a_credit():
    facts = case(ticket(response_unknown=True))
    assert points(assessed(facts, monthly(credits=[EACH]))) == ["unknown_clock"]
    assert points(assessed(facts, monthly())) == []


@pytest.mark.parametrize(
    ("terms", "open"),
    [
        (None, ["no_terms"]),
        ({"starts": "2026-05-10"}, []),
        ({"ends": "2026-05-30"}, ["terms_ended"]),
        ({"confirmed": False}, ["terms_unconfirmed"]),
        (
            {"billing_day": 15, "other_credits": [{"clause": "5", "quote": "As we agree."}]},
            ["amount_to_enter"] * 2,
        ),
    ],
)
def test_month_of_an_account_with_no_case(terms, open):
    versions = [] if terms is None else [monthly(**terms)]
    assert points(statement([], versions, Period.around(date(2026, 5, 1), "month"), at(LATER), {})) == open


def test_uplift_that_runs_away_is_an_open_point():
    version = monthly(
        **RENEWS | {"starts": None, "ends": "2001-01-31", "renews_every_months": 1, "uplift_percent": 100}
    )
    assert points(assessed(case(late("A")), version)) == ["fee_missing"]


@pytest.mark.parametrize(("relayed", "open"), [(True, []), (False, ["amendment_proposed"])])
def test_only_an_operators_later_file_answers_a_proposed_amendment(relayed, open):
    first = monthly()
    versions = (
        first,
        replace(monthly(2, confirmed=False), amends=first.id),
        replace(monthly(3, relayed=relayed), position=9),
    )
    assert points(assessed(case(late("A")), *versions)) == open
