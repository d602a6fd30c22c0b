from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.sla.assessment import Assessment, Ruling, assess, contract_for
from tests.domain.sla.given import LATER, amounts, assessed, at, case, codes, contract, late, target, ticket

EACH = {"metric": "response", "percent_per_breach": 1}  # 120 USD
CAPPED = EACH | {"cap_percent_per_year": "1.5"}  # 180 USD
EXCLUSIONS = [{"id": "channel", "authorized_channels": ["Direct"]}, {"id": "misuse"}]
BY_COUNT = {
    "metric": "response",
    "tiers_by": "breaches",
    "tiers": [{"at_least": 1, "percent": 6}, {"at_least": 3, "percent": 12}],  # 60 and 120 USD
}


def test_breach_with_no_credit_is_a_row_of_zero():
    result = assessed(case(late("T-1")), contract())
    assert [(row.breach_type, row.breach_count, row.compensation_amount) for row in result.rows] == [
        ("response_time", 1, 0)
    ]
    assert Assessment.model_validate_json(result.model_dump_json()) == result


def test_row_is_rounded_once_and_its_shares_add_up():
    version = contract(annual_value={"amount": "100.50", "unit": "USD"}, credits=[EACH])
    result = assessed(case(late("A"), late("B"), late("C")), version)
    assert result.rows[0].compensation_amount == sum(amounts(result)) == Decimal("3.02")


def test_credit_for_a_priority_beats_the_general_one():
    credits = [EACH, EACH | {"priority": "Sev 1", "percent_per_breach": 2}]
    version = contract(targets=[target(priority="Sev 1"), target(priority="Sev 2")], credits=credits)
    result = assessed(case(late("A", priority="sev1"), late("B", priority="sev2")), version)
    rows = [(row.breach_type, row.compensation_amount) for row in result.rows]
    assert rows == [("response_time_sev_1", 240), ("response_time_sev_2", 120)]
    assert result.totals[0].amount == 360


def test_other_cases_are_not_read_without_need():
    def others():
        pytest.fail("nothing here depends on other cases")

    for facts, credit in ((case(late("A")), EACH), (case(ticket(response_time_h=1)), CAPPED)):
        assert assess(facts, [contract(credits=[credit])], at(LATER), others=others, offered={}).clocks


def test_cap_goes_to_the_earlier_breach_and_never_lowers_the_count():
    first, second = case(late("A", "2026-02-02")), case(late("B"), late("C"))
    version = contract(credits=[CAPPED])
    assert amounts(assessed(first, version, others=[second])) == [120]
    result = assessed(second, version, others=[first, second])
    assert (amounts(result), result.rows[0].breach_count, set(codes(result))) == ([60, 0], 2, {"cap_reached"})


def test_offered_amounts_count_before_earlier_breaches():
    first, second = case(late("A", "2026-02-02")), case(late("B"))
    version, offered = contract(credits=[CAPPED]), {"b:response": 120}
    assert amounts(assessed(first, version, others=[second], offered=offered)) == [60]
    assert amounts(assessed(second, version, others=[first], offered=offered)) == [120]


def test_credit_paid_for_a_breach_since_corrected_still_uses_the_cap():
    corrected = case(ticket("B", response_time_h=1))
    result = assessed(
        case(late("A")), contract(credits=[CAPPED]), others=[corrected], offered={"b:response": 120}
    )
    assert amounts(result) == [60]


def test_excluded_case_uses_none_of_the_cap_but_a_pending_one_does():
    version = contract(credits=[CAPPED], exclusions=EXCLUSIONS)
    for rulings, left in (({"channel": Ruling(True)}, 120), ({}, 60)):
        earlier = case(late("A", "2026-02-02"), channels=["Auction"], rulings=rulings)
        assert amounts(assessed(case(late("B")), version, others=[earlier])) == [left]


def test_cap_refills_on_the_anniversary_but_not_on_an_amendment():
    original = contract(starts="2025-06-01", credits=[CAPPED])
    amended = contract(starts="2025-06-01", credits=[CAPPED], effective_from=date(2026, 5, 1))
    tickets = late("A", "2026-04-30"), late("B", "2026-05-31"), late("C", "2026-06-01")
    assert amounts(assessed(case(*tickets), original, amended)) == [120, 60, 120]


def test_ticket_in_two_cases_uses_the_cap_once():
    others = [case(late("a-1", "2026-02-02")), case(late("A 1", "2026-02-02"))]
    assert amounts(assessed(case(late("B")), contract(credits=[CAPPED]), others=others)) == [60]


@given(
    days=st.lists(st.tuples(st.integers(1, 28), st.integers(0, 2)), min_size=1, max_size=8),
    order=st.permutations(range(3)),
    credit=st.sampled_from([EACH | {"percent_per_breach": "0.33333", "cap_percent_per_month": 12}, BY_COUNT]),
)
def test_paying_as_breaches_arrive_never_exceeds_the_contract(days, order, credit):
    version, offered, tickets = contract(credits=[credit]), {}, [[], [], []]
    for number, (day, home) in enumerate(days):
        tickets[home].append(late(f"T{number}", f"2026-05-{day:02}"))
        cases = [case(*own) for own in tickets]
        for index in order:
            for breach in assessed(cases[index], version, others=cases, offered=offered).breaches:
                offered[breach.key] = max(breach.amount, offered.get(breach.key, 0))
    due = (120 if len(days) > 2 else 60) if credit is BY_COUNT else min(40 * len(days), 120)
    assert due - Decimal("0.03") <= sum(offered.values()) <= due


def test_tier_counts_the_whole_account_and_an_offer_keeps_its_share():
    first, second = case(late("A")), case(late("B"), late("C"))
    version = contract(credits=[BY_COUNT])
    assert amounts(assessed(first, version, others=[second])) == [40]
    assert amounts(assessed(second, version, others=[first], offered={"a:response": 60})) == [30, 30]
    assert amounts(assessed(first, version, others=[second], offered={"a:response": 60})) == [60]


def test_attainment_earns_nothing_until_its_period_ends():
    credit = {"metric": "response", "tiers_by": "attainment", "tiers": [{"below": 60, "percent": 10}]}
    facts, version = case(late("A")), contract(credits=[credit])
    early = assessed(facts, version, as_of="2026-05-31T23:59Z")
    assert (amounts(early), codes(early)) == ([0], ["period_open"])
    assert amounts(assessed(facts, version, as_of="2026-06-01T00:00Z")) == [100]
    good = case(ticket("B", response_time_h=1), ticket("C", response_time_h=1))
    assert codes(assessed(facts, version, others=[good])) == ["no_tier"]
    undecided = case(ticket("B", pauses=[(at("09:10"), None)]), ticket("C", response_time_h=1))
    assert amounts(assessed(facts, version, others=[undecided])) == [0]


@pytest.mark.parametrize(
    ("facts", "state", "amount"),
    [
        ({}, "no", 120),
        ({"channels": ["DIRECT"]}, "no", 120),
        ({"channels": ["Direct", "Auction"]}, "pending_legal", 120),
        ({"raised": frozenset({"misuse"})}, "pending_legal", 120),
        ({"channels": ["Auction"], "rulings": {"channel": Ruling(False)}}, "no", 120),
        ({"channels": ["Auction"], "rulings": {"misuse": Ruling(False)}}, "pending_legal", 120),
        ({"channels": ["Auction"], "rulings": {"Misuse": Ruling(True)}}, "yes", 0),
    ],
)
def test_only_legal_settles_an_exclusion(facts, state, amount):
    result = assessed(case(late("A"), **facts), contract(credits=[EACH], exclusions=EXCLUSIONS))
    assert (result.rows[0].exemption_applies, result.rows[0].compensation_amount) == (state, amount)
    assert result.totals[0].provisional == (amount if state == "pending_legal" else 0)


def test_exclusion_can_be_limited_to_other_metrics():
    version = contract(exclusions=[{"id": "storm", "metrics": ["uptime"]}])
    assert assessed(case(late("A"), raised=frozenset({"storm"})), version).rows[0].exemption_applies == "no"


def test_exclusion_is_listed_before_any_ticket_is():
    [found] = assessed(case(channels=["Auction"]), contract(exclusions=EXCLUSIONS)).exclusions
    assert (found.id, found.channel, found.state) == ("channel", "Auction", "pending_legal")


def test_latest_confirmed_version_that_covers_the_day_judges():
    original, amended = contract(), contract(effective_from=date(2026, 6, 1))
    versions = [original, amended, contract(starts="2025-01-01", confirmed=False)]
    assert contract_for(versions, date(2026, 5, 31)) is original
    assert contract_for(versions, date(2026, 6, 1)) is amended
    assert contract_for(versions, date(2025, 6, 1)) is versions[2]
    assert codes(assessed(case(late("A", "2024-01-01")), *versions)) == ["no_terms"]


@pytest.mark.parametrize(
    ("how", "word"), [({"confirmed": False}, "unconfirmed"), ({"relayed": True}, "relayed")]
)
def test_note_says_how_far_the_terms_are_trusted(how, word):
    assert word in assessed(case(late("A")), contract(credits=[EACH], **how)).rows[0].note


@pytest.mark.parametrize(
    ("start", "claimed", "as_of", "notices", "is_late"),
    [
        ("breach", date(2026, 5, 14), LATER, [], False),
        ("breach", date(2026, 5, 15), LATER, ["claim_window_missed"], True),
        ("month_end", date(2026, 6, 10), LATER, [], False),
        ("quarter_end", date(2026, 7, 11), LATER, ["claim_window_missed"], True),
        ("breach", None, "2026-05-06T12:00Z", [], False),
        ("breach", None, "2026-05-14T12:00Z", ["claim_window_closing"], False),
        ("breach", None, LATER, ["claim_window_missed"], False),
    ],
)
def test_claim_window_warns_and_never_lowers_the_credit(start, claimed, as_of, notices, is_late):
    version = contract(credits=[EACH | {"claim_within_days": 10, "claim_from": start}])
    result = assessed(case(late("A"), claimed_at=claimed), version, as_of=as_of)
    assert (codes(result), result.breaches[0].late_claim, amounts(result)) == (notices, is_late, [120])


@pytest.mark.parametrize("apart", [False, True], ids=["one case", "two cases"])
def test_rows_that_round_up_never_pass_a_shared_cap(apart):
    version = contract(
        annual_value={"amount": "1001", "unit": "USD"},
        targets=[target(priority="P1"), target(priority="P2")],
        credits=[{"metric": "response", "percent_per_breach": "0.5"}],
        caps=[{"period": "year", "amount": {"amount": "8", "unit": "USD"}}],
    )
    tickets = late("A", priority="P1"), late("B", "2026-05-05", priority="P2")
    cases = [case(one) for one in tickets] if apart else [case(*tickets)]
    rows = [row for one in cases for row in assessed(one, version, others=cases).rows]
    assert [str(row.compensation_amount) for row in rows] == ["5.01", "2.99"]
