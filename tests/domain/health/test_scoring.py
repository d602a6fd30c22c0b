from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from domain.health.dimensions import HealthFacts
from domain.health.rules import HealthRules, HealthWeights
from domain.health.scoring import Risk, assess_health
from domain.money import Money

TODAY = date(2026, 6, 1)
LARGEST = Decimal(1_000_000)
quick = settings(max_examples=200, derandomize=True, deadline=None)


def usd(amount):
    return Money(amount=amount, unit="USD")


SOUND = HealthFacts(
    TODAY, usd(500_000), "USD", Decimal(500_000), renewal_date=date(2027, 6, 1), satisfaction="high"
)
amounts = st.integers(0, 1_000_000).map(Decimal)
values = st.none() | st.integers(1, 1_000_000).map(usd)
days = st.integers(-400, 800).map(lambda ahead: TODAY + timedelta(days=ahead))
flags = dict.fromkeys(
    ["was_heard", "churn_threat", "legal_threat", "public_post", "wants_to_expand"], st.booleans()
)
facts = st.builds(
    HealthFacts,
    st.just(TODAY),
    annual_value=values,
    unit=st.sampled_from(["USD", "EUR"]),
    revenue=amounts,
    expenses=amounts,
    renewal_date=st.none() | days,
    satisfaction=st.sampled_from([None, "low", "medium", "high"]),
    nps=st.none() | st.integers(-100, 100).map(Decimal),
    budget=values,
    **dict.fromkeys(["complaints", "open_cases", "breaches"], st.integers(0, 8)),
    **flags,
)
weights = st.builds(HealthWeights, **dict.fromkeys(HealthWeights.model_fields, st.integers(1, 100)))
policies = st.builds(HealthRules, weights=weights, renewal_horizon_days=st.integers(1, 800))


def assert_no_better(worse, better, rules):
    after, before = assess_health(worse, rules, LARGEST), assess_health(better, rules, LARGEST)
    assert 1 <= (after.score or 5) <= (before.score or 5) <= 10
    assert after.risk.rank <= before.risk.rank
    for name, dimension in after.dimensions.items():
        assert 1 <= dimension.value <= before.dimensions[name].value <= 10


@quick
@given(facts, policies, days, days)
def test_a_nearer_renewal_never_raises_a_score(known, rules, one, other):
    near, far = sorted((one, other))
    assert_no_better(replace(known, renewal_date=near), replace(known, renewal_date=far), rules)


@quick
@given(facts, policies)
def test_a_churn_threat_never_raises_a_score(known, rules):
    threatened = replace(known, churn_threat=True, was_heard=True, complaints=known.complaints + 1)
    assert_no_better(threatened, known, rules)


@quick
@given(facts, policies, amounts)
def test_a_new_breach_and_its_credit_never_raise_a_score(known, rules, credit):
    assert_no_better(
        replace(known, breaches=known.breaches + 1, expenses=known.expenses + credit), known, rules
    )


def test_the_overall_score_is_the_weighted_mean_of_the_four():
    health = assess_health(SOUND, HealthRules(), LARGEST)
    assert [one.score for one in health.dimensions.values()] == [8, 8, 10, None]
    assert (health.score, health.risk) == (Decimal("8.2"), Risk.LOW)
    lopsided = HealthRules(weights=HealthWeights(expansion_potential=85))
    assert assess_health(SOUND, lopsided, LARGEST).score == Decimal("6.9")


def test_missing_data_is_never_scored_as_healthy():
    blank = assess_health(HealthFacts(TODAY), HealthRules())
    assert (blank.score, blank.risk) == (None, Risk.MEDIUM)
    assert all(
        one.score is None and one.reasons[0].startswith("Missing") for one in blank.dimensions.values()
    )
    for gap in ("renewal_date", "satisfaction"):
        assert assess_health(replace(SOUND, **{gap: None}), HealthRules(), LARGEST).risk is Risk.MEDIUM


def test_a_large_contract_does_not_average_away_a_threat():
    threatened = replace(SOUND, churn_threat=True, wants_to_expand=True)
    assert assess_health(threatened, HealthRules(), LARGEST).risk is Risk.HIGH
    imminent = replace(threatened, renewal_date=TODAY + timedelta(days=30))
    assert assess_health(imminent, HealthRules(), LARGEST).risk is Risk.CRITICAL


@quick
@given(facts)
def test_a_risk_is_explained_by_facts_and_names_any_threat_to_leave(one):
    health = assess_health(one, HealthRules(), LARGEST)
    assert health.risk is Risk.LOW or "score" not in health.risk_reason
    assert health.risk_reason.startswith("Threatens to leave") == one.churn_threat


def test_a_low_score_with_no_trouble_names_its_weakest_part():
    small = replace(SOUND, annual_value=usd(1000), revenue=Decimal(10))
    assert (
        assess_health(small, HealthRules(), LARGEST).risk_reason == "Financial contribution is only 1.1 of 10"
    )
