import pytest

from domain.refusals import InvalidInput
from domain.sla.assessment import Ruling
from tests.domain.sla.given import amounts, assessed, case, codes, contract, outage

# The month's fee is 1,000 USD, and 1% of June is 7 h 12 min.
TIERS = {
    "metric": "uptime",
    "tiers": [{"above": 99, "below": "99.9", "percent": 10}, {"below": 99, "percent": 25}],
}
HOURLY = {"metric": "uptime", "fraction_per_hour": "1/100"}
TARGET = {"percent": "99.9"}


def down(name, start, end, **more):
    return outage(name, f"2026-06-10T{start}Z", f"2026-06-10T{end}Z", **more)


@pytest.mark.parametrize(
    ("end", "owed", "notices"),
    [("00:43:12", [], []), ("00:44", [100], []), ("07:12", [0], ["no_tier"]), ("07:13", [250], [])],
)
def test_tiers_hold_to_their_exact_bounds(end, owed, notices):
    result = assessed(case(outages=[down("A", "00:00", end)]), contract(uptime=TARGET, credits=[TIERS]))
    assert (amounts(result), codes(result)) == (owed, notices)


def test_overlapping_outages_count_once_and_their_cases_share_the_credit():
    first, second = case(outages=[down("A", "00:00", "06:00")]), case(outages=[down("B", "01:00", "03:00")])
    version = contract(credits=[TIERS])
    assert amounts(assessed(first, version, others=[second])) == [75]
    assert amounts(assessed(second, version, others=[first])) == [25]


def test_outage_that_legal_excludes_is_not_downtime_for_other_cases():
    storm = case(outages=[down("A", "00:00", "12:00")], rulings={"storm": Ruling(True)})
    fault = case(outages=[down("B", "13:00", "14:00")])
    version = contract(credits=[TIERS], exclusions=[{"id": "storm"}])
    assert amounts(assessed(fault, version, others=[storm])) == [100]
    assert amounts(assessed(storm, version, others=[fault])) == [0]


@pytest.mark.parametrize(("excluded_time", "owed"), [("counts_as_up", [100]), ("leaves_the_period", [250])])
def test_maintenance_is_not_downtime(excluded_time, owed):
    facts = case(outages=[down("A", "00:00", "09:00"), down("M", "07:10", "20:00", excluded=True)])
    version = contract(uptime=TARGET | {"excluded_time": excluded_time}, credits=[TIERS])
    assert amounts(assessed(facts, version)) == owed


def test_partial_month_is_measured_over_the_days_covered():
    facts = case(outages=[outage("A", "2026-06-01T00:00Z", "2026-06-26T02:00Z")])
    [row] = assessed(facts, contract(starts="2026-06-26", credits=[TIERS])).rows
    assert "uptime of 98.3333%" in row.note


@pytest.mark.parametrize(
    ("counted", "owed"), [("exact", [5, 20]), ("completed", [0, 20]), ("started", [10, 20])]
)
def test_hour_across_the_months_end_counts_once(counted, owed):
    facts = case(outages=[outage("A", "2026-05-31T23:30Z", "2026-06-01T02:00Z")])
    result = assessed(facts, contract(credits=[HOURLY | {"hours_counted": counted}]))
    assert amounts(result) == owed
    assert len({breach.key for breach in result.breaches}) == 2


def test_outages_that_touch_are_one_interruption():
    version = contract(credits=[HOURLY | {"outage_longer_than": "1h"}])
    first = down("A", "00:00", "01:00")
    assert amounts(assessed(case(outages=[first]), version)) == []
    assert amounts(assessed(case(outages=[first, down("B", "01:00", "01:30")]), version)) == [10, 5]


def test_outage_that_still_lasts_is_read_at_as_of():
    facts = case(outages=[outage("A", "09:00", None)])
    assert amounts(assessed(facts, contract(credits=[HOURLY]), as_of="12:00")) == [30]


def test_uptime_target_that_is_not_binding_is_only_a_notice():
    result = assessed(
        case(outages=[down("A", "00:00", "09:00")]), contract(uptime=TARGET | {"binding": False})
    )
    assert (result.rows, codes(result)) == ((), ["non_binding_target_missed"])


def test_outage_cannot_end_before_it_starts():
    with pytest.raises(InvalidInput, match="ended_at: is before"):
        down("A", "02:00", "01:00").check()
