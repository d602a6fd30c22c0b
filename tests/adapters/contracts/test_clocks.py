"""A target's clock runs in the hours that the contract gives it. Where those are unclear, it is listed."""

import pytest

from adapters.contracts.extract import propose_terms
from tests.adapters.contracts.citations import listed

OPEN = "Our desk is open Monday to Friday, 9:00 to 17:00.\n\n"
TABLE = "## Support\n\n| Priority | Response |\n|-|-|\n| P1 | 1 hour |\n| P2 | 6 hours |\n\n"


def calendars(text):
    proposal = propose_terms([text])
    return {each.priority: each.calendar for each in proposal.targets}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", {"P1": None, "P2": None}),
        ("The times above are counted in desk hours only.", {"P1": "business", "P2": "business"}),
        ("These periods run solely within the staffed time.", {"P1": "business", "P2": "business"}),
        ("Times run continuously, except where working days are stated.", {"P1": None, "P2": None}),
        ("We answer within the times above, based on the priority.", {"P1": None, "P2": None}),
        ("Out-of-hours cover is for P1 only.", {"P1": None, "P2": "business"}),
        ("Times are counted in working hours. For P1 the time runs 24x7.", {"P1": None, "P2": "business"}),
        ("Times are counted in working hours. Times are measured 24x7.", {}),
        ("Timers pause outside business hours.", {"P1": "business", "P2": "business"}),
        ("Bear our office hours in mind.", {}),
        ("P1 times are reckoned 24x7.", {"P1": None}),
    ],
)
def test_the_closest_words_decide_and_a_disagreement_gives_no_target(words, expected):
    assert calendars(OPEN + TABLE + words) == expected
    assert ("6 hours" in listed(propose_terms([OPEN + TABLE + words]))) == ("P2" not in expected)


def test_a_lettered_category_is_found_under_its_letter():
    table = "| Category | Response |\n|-|-|\n| A | 1 hour |\n| B | 6 hours |\n\n"
    words = "Times are counted in working hours. For category A the time runs around the clock."
    assert calendars(OPEN + table + words) == {"A": None, "B": "business"}


@pytest.mark.parametrize(
    ("marked", "note", "expected"),
    [
        (("6 hours", "6 hours\\*"), "\\* In office hours. Others run 24x7.", {"P1": None, "P2": "business"}),
        (("Response", "Response†"), "† In office hours.", {"P1": "business", "P2": "business"}),
        (("1 hour", "1 hour¹"), "¹ Also outside office hours.", {"P2": None}),
        (("1 hour", "1 hour¹"), "² In office hours.", {"P2": None}),
        (("1 hour", "1 hour¹"), "¹ By a person.", {"P1": None, "P2": None}),
    ],
)
def test_a_footnote_speaks_only_of_the_times_that_point_to_it(marked, note, expected):
    assert calendars(TABLE.replace(*marked) + note) == expected


def test_plain_days_on_a_clock_that_stops_are_listed():
    proposal = propose_terms([OPEN + TABLE.replace("6 hours", "3 days") + "Times count in working hours."])
    assert ([each.priority for each in proposal.targets], "3 days" in listed(proposal)) == (["P1"], True)


def test_words_after_the_start_of_the_clock_still_count():
    text = OPEN + "Tickets are answered within 5 hours of receipt during these times."
    assert calendars(text) == {None: "business"}


def test_five_whole_days_a_week_get_a_calendar_of_their_own():
    text = "| Priority | Response | Cover |\n|-|-|-|\n| P1 | 1 hour | 24x7 |\n| P2 | 6 hours | 24x5 |"
    terms = propose_terms([text]).terms_file().terms
    assert [each.calendar for each in terms.targets] == [None, "weekdays"]
    assert terms.calendars["weekdays"].hours == dict.fromkeys(
        ["mon", "tue", "wed", "thu", "fri"], (("00:00", "24:00"),)
    )


@pytest.mark.parametrize(
    ("order", "expected"),
    [("response / resolution", {"response": "2h", "resolution": "9h"}), ("resolution / response", {})],
)
def test_two_times_in_a_cell_follow_the_words_above_and_never_fix_before_they_answer(order, expected):
    table = "| Priority | Gold |\n|-|-|\n| P1 | 2 hours / 9 hours |"
    proposal = propose_terms([f"## Support\n\nEach cell gives the {order} time.\n\n{table}"])
    assert {one.metric: one.within for plan in proposal.plans for one in plan.targets} == expected


def test_a_time_with_no_known_clock_does_not_shift_the_others():
    text = "P1: We ring you within 10 minutes, send status reports every 2 hours, and resolve within 9 hours."
    assert {(each.metric, each.within) for each in propose_terms([text]).targets} <= {
        ("update", "2h"),
        ("resolution", "9h"),
    }
    assert "10 minutes" in listed(propose_terms([text]))


def test_a_rows_share_of_tickets_goes_with_its_times():
    text = "| Priority | Response | Compliance | Met last year |\n|-|-|-|-|\n| P1 | 1 hour | 95% | 97% |"
    assert [each.share_percent for each in propose_terms([text]).targets] == [95]


@pytest.mark.parametrize(
    "days", ["a day that is not a Saturday or Sunday", "days other than Saturday or Sunday"]
)
def test_days_that_are_ruled_out_are_not_the_open_ones(days):
    hours = propose_terms([f"Support Hours means 8:00 to 16:00 on {days}."]).business_hours.hours
    assert list(hours) == ["mon", "tue", "wed", "thu", "fri"]


def test_hours_that_could_not_be_read_still_contradict_those_that_were():
    rival = "Business hours for Gold are 7:00 to 19:00 and 8:00 to 20:00, Monday to Friday."
    assert (
        propose_terms([f"Support is given Monday to Friday, 9:00 to 17:00.\n\n{rival}"]).business_hours
        is None
    )


def test_a_priority_may_carry_its_hours():
    table = TABLE.replace("P1", "P1 (24x7)").replace("P2", "P2 (business hours)")
    assert calendars(OPEN + table) == {"P1": None, "P2": "business"}


def test_a_lone_time_in_a_cell_of_two_sides_is_for_its_own_side():
    text = "| Priority | Call back / Fix |\n|-|-|\n| P1 | 2 hours / Next release |"
    assert propose_terms([text]).targets == ()


def test_a_column_may_be_for_the_times_in_hours():
    text = "| Priority | In hours | Out of hours |\n|-|-|-|\n| P1 | Respond: 20 min | 40 min |"
    assert calendars(OPEN + text) == {"P1": "business"}


def test_hours_that_another_section_speaks_of_stop_no_clock():
    assert calendars(f"{TABLE}## Monitoring\n\nWe watch our graphs in office hours.") == {
        "P1": None,
        "P2": None,
    }
