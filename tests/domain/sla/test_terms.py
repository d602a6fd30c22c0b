import sys
from datetime import date, timedelta

import pytest
from pydantic import ValidationError

from domain.refusals import InvalidInput, explain
from domain.sla.assessment import Contract
from domain.sla.durations import parse_duration
from domain.sla.periods import Period
from domain.sla.terms import Exclusion, Terms
from tests.domain.sla.given import OFFICE, assessed, at, case, codes, contract, late, target, terms, ticket

PERCENT = {"metric": "response", "percent_per_breach": 1}
EUROS = {"amount": 5, "unit": "EUR"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"timezone": "Mars/Olympus"}, "timezone: unknown time zone"),
        (
            {"calendars": {"desk": {"hours": {"mon": []}}}},
            "calendars.desk.hours: the calendar has no open time",
        ),
        ({"calendars": {"desk": {"hours": {"mon": [["09:00", 1020]]}}}}, "write it in quotes"),
        ({"calendars": {"desk": {"hours": {"mon": [["09:00", "24:30"]]}}}}, "not a time of day"),
        ({"calendars": {"desk": {"hours": {"mon": [], "Monday": []}}}}, "mon is listed twice"),
        ({"targets": [target(calendar="desk")]}, "no calendar is named 'desk'"),
        ({"targets": [target("soon")]}, "targets.0.within: is not a length of time"),
        ({"targets": [target("-4h")]}, "not a length of time"),
        ({"targets": [target(24)]}, "not a length of time"),
        ({"targets": [target("1 month")]}, "not a length of time"),
        ({"targets": [target("0h")]}, "longer than zero"),
        ({"targets": [target("9999999h")]}, "longer than 3,660 days"),
        ({"targets": [target("1.5 business days")]}, "whole number of business days"),
        ({"ends": "2025-12-31"}, "is before starts"),
        ({"termination": None}, "termination: Extra inputs"),
        ({"credits": [PERCENT | {"interest": 2}]}, "credits.0.interest: Extra inputs"),
        ({"credits": [PERCENT | {"amount_per_breach": EUROS}]}, "exactly one of"),
        ({"credits": [{"metric": "response", "fraction_per_hour": "1/30"}]}, "must be uptime"),
        ({"credits": [{"metric": "uptime", "fraction_per_hour": "1/0"}]}, "not a fraction"),
        ({"credits": [{"metric": "response", "tiers": [{"above": 1, "percent": 1}]}]}, "tiers_by"),
        ({"credits": [{"metric": "uptime", "tiers": [{"above": 9, "below": 9, "percent": 1}]}]}, "no figure"),
    ],
)
def test_terms_that_cannot_be_right_name_the_cause(given, cause):
    with pytest.raises(ValidationError) as refusal:
        terms(**given)
    assert cause in explain(refusal.value)


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"annual_value": None, "credits": [PERCENT]}, "annual_value"),
        ({"annual_value": None, "caps": [{"period": "year", "percent": 5}]}, "annual_value"),
        ({"targets": [target("2 business days")]}, "targets.0.calendar"),
        ({"targets": [target("2 days", calendar=OFFICE)]}, "targets.0.within"),
        ({"targets": [target(priority="P1"), target(priority="p1")]}, "targets.1"),
        ({"credits": [PERCENT, PERCENT]}, "credits.1"),
        ({"credits": [PERCENT | {"metric": "update"}]}, "credits.0"),
        ({"credits": [{"metric": "response", "amount_per_breach": EUROS}]}, "credits"),
        ({"priorities": {"High": "P1", "HIGH": "P2"}}, "priorities"),
    ],
)
def test_incomplete_terms_can_be_proposed_but_not_confirmed(given, field):
    proposal = terms(**given)
    with pytest.raises(InvalidInput) as refusal:
        proposal.check()
    assert refusal.value.field == field


def test_incomplete_proposal_gives_no_figure():
    result = assessed(case(late("T-1")), contract(annual_value=None, credits=[PERCENT], confirmed=False))
    assert (result.rows[0].compensation_amount, result.rows[0].unit) == (0, None)
    assert codes(result) == ["incomplete_terms"]
    result = assessed(case(ticket(priority="P1")), contract(targets=[target("2 business days")]))
    assert (result.clocks[0].status, codes(result)) == ("unknown", ["incomplete_terms"])


@pytest.mark.parametrize("text", ["90m", "1.5h", "1h30m", " 1 Hour and 30 minutes", "90 business minutes"])
def test_spellings_of_a_duration(text):
    assert parse_duration(text).length == timedelta(minutes=90)


def test_example_in_the_schema_can_be_confirmed():
    example = Terms(**Terms.model_json_schema()["examples"][0]).resolved()
    example.check()
    assert date(2026, 10, 12) in example.calendars["office"].national.holidays


def test_recorded_terms_need_no_holidays_package(monkeypatch):
    recorded = terms(targets=[target(calendar=OFFICE | {"country": "US"})]).resolved()
    monkeypatch.setitem(sys.modules, "holidays", None)
    loaded = Terms.model_validate_json(recorded.model_dump_json())
    assert loaded.resolved() == recorded
    result = assessed(case(ticket(opened_at="2026-05-25T10:00Z")), Contract(contract().id, loaded))
    assert result.clocks[0].due_at == at("2026-05-26T10:00Z")


def test_changing_the_country_of_recorded_terms_replaces_its_days():
    edited = terms(calendars={"desk": OFFICE | {"country": "US"}}).resolved().model_dump()
    edited["calendars"]["desk"]["country"] = "FR"
    days = Terms(**edited).resolved().calendars["desk"].national.holidays
    assert (date(2026, 7, 14) in days, date(2026, 7, 4) in days) == (True, False)


@pytest.mark.parametrize("country", ["Atlantis", "US-ZZ", "MON"])
def test_unknown_country_is_refused(country):
    with pytest.raises(InvalidInput, match=r"calendars\.desk\.country: unknown country"):
        terms(calendars={"desk": OFFICE | {"country": country}}).resolved()


def test_term_includes_its_last_day_in_its_own_zone():
    year = terms(ends="2026-12-31", timezone="America/Chicago")
    assert year.covers(at("2027-01-01T05:59Z"))
    assert not year.covers(at("2027-01-01T06:00Z"))
    assert year.overlaps(terms(starts="2026-12-31"))
    assert not year.overlaps(terms(starts="2027-01-01"))


def test_channel_is_authorized_however_it_is_spelled():
    exclusion = Exclusion(id="channel", authorized_channels=["Acme Gold Partners"])
    assert exclusion.authorizes("ACME gold-partner")
    assert not exclusion.authorizes("Former Acme Gold Partner")
    assert Exclusion(id="misuse").authorizes("anywhere")


@pytest.mark.parametrize(
    ("day", "kind", "period"),
    [
        (date(2026, 5, 4), "quarter", "2026-04-01 to 2026-06-30"),
        (date(2028, 2, 1), "month", "2028-02-01 to 2028-02-29"),
        (date(2025, 2, 27), "year", "2024-02-29 to 2025-02-27"),
        (date(2025, 2, 28), "year", "2025-02-28 to 2026-02-27"),
    ],
)
def test_only_years_run_from_the_anniversary(day, kind, period):
    assert str(Period.around(day, kind, date(2024, 2, 29))) == period
