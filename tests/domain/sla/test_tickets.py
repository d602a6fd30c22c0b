from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.refusals import InvalidInput
from domain.sla.tickets import PriorityChange, Ticket
from tests.domain.sla.given import at, ticket

NOW = at("18:00")


@pytest.mark.parametrize(
    "status",
    ["CLOSED", "Closed - No Reply", "Won't Fix", "auto-closed", "Resuelto", "已关闭", "已解决，待评价"],
)
def test_closed_status_words(status):
    assert ticket(status=status).is_closed


@pytest.mark.parametrize(
    "status",
    [
        "Open",
        "Unresolved",
        "not resolved",
        "Pending close",
        "Sin resolver",
        "No resuelto",
        "未解决",
        "解决中",
        "?",
    ],
)
def test_other_status_words_leave_a_ticket_open(status):
    assert not ticket(status=status).is_closed


def test_every_time_without_a_zone_is_placed_and_dates_stay_dates():
    naive = ticket(
        resolved_at="2026-05-06",
        pauses=[("2026-05-04T12:00", None)],
        priority_changes=[{"at": "2026-12-04T12:00", "previous": "P3"}],
    )
    placed = naive.placed_in(ZoneInfo("Europe/Berlin"))
    assert (naive.lacks_zone, placed.lacks_zone) == (True, False)
    assert (placed.resolved_at, placed.pauses) == (date(2026, 5, 6), ((at("10:00"), None),))
    assert placed.priority_changes[0].at == at("2026-12-04T11:00Z")
    assert placed.model_fields_set == naive.model_fields_set


@pytest.mark.parametrize(
    ("facts", "field"),
    [
        ({"responded_at": at("08:59")}, "responded_at"),
        ({"resolved_at": "2026-05-03"}, "resolved_at"),
        ({"updates": [at("08:00")]}, "updates"),
        ({"pauses": [(at("10:00"), None), (at("12:00"), at("11:00"))]}, "pauses.1"),
        ({"response_time_h": "1e9"}, "response_time_h"),
        ({"updates": [at("10:00")] * 5001}, "updates"),
    ],
)
def test_impossible_times_name_their_field(facts, field):
    with pytest.raises(InvalidInput) as refusal:
        ticket(**facts).check(UTC)
    assert refusal.value.field == field


def test_date_is_compared_as_a_day_in_the_given_zone():
    evening = ticket(opened_at="2026-05-05T02:00Z", responded_at="2026-05-04")
    evening.check(ZoneInfo("America/Denver"))
    with pytest.raises(InvalidInput, match="before the ticket was opened"):
        evening.check(UTC)


@pytest.mark.parametrize(
    "report",
    [
        {},
        {"priority": "p 2", "status": "OPEN", "issue": "no  POWER"},
        {"responded_at": "2026-05-04"},
        {"responded_at": "2026-05-04T12:15+02:00"},
        {"pauses": [(at("11:00"), None)], "updates": []},
        {"updates": [at("13:00")]},
    ],
)
def test_report_with_nothing_new_changes_nothing(report):
    known = ticket(
        priority="P2",
        status="Open",
        issue="No power",
        responded_at=at("10:15:42"),
        pauses=[(at("11:00"), at("12:00"))],
        updates=[at("13:00:09")],
    )
    assert known.revised_by(ticket("t1", **report), NOW) == known


def test_date_in_the_reports_zone_does_not_replace_a_time_on_that_day():
    known = ticket(opened_at="2026-05-05T02:00Z")
    assert known.revised_by(ticket(opened_at="2026-05-04"), NOW, zone=ZoneInfo("America/Denver")) == known


def test_more_precise_time_replaces_a_date():
    assert ticket(opened_at="2026-05-04").revised_by(ticket(), NOW).opened_at == at("09:00")


def test_later_report_ends_a_pause_and_keeps_earlier_ones():
    known = ticket(pauses=[(at("09:10"), at("09:20")), (at("11:00"), None)])
    revised = known.revised_by(ticket(pauses=[(at("11:00"), at("12:00"))]), NOW)
    assert revised.pauses == ((at("09:10"), at("09:20")), (at("11:00"), at("12:00")))


def test_priority_change_is_recorded_but_a_first_priority_is_not():
    first = ticket().revised_by(ticket(priority="P2"), NOW)
    assert first.priority_changes == ()
    assert first.revised_by(ticket(priority="P1"), NOW).priority_changes == (
        PriorityChange(at=NOW, previous="P2"),
    )


def test_reopening_moves_the_resolution_even_if_the_helpdesk_repeats_it():
    report = ticket(status="Open", resolved_at=at("10:00"))
    reopened = ticket(status="Solved", resolved_at=at("10:00")).revised_by(report, NOW)
    assert (reopened.is_closed, reopened.reopenings) == (False, ((at("10:00"), NOW),))
    assert reopened.revised_by(report, at("19:00")) == reopened


def test_correction_replaces_and_leaves_no_history():
    known = ticket(priority="P1", responded_at=at("10:00"), status="Closed", issue="Fan")
    fixed = known.revised_by(ticket(priority="P3", responded_at=None, status="Open"), NOW, correction=True)
    assert fixed == ticket(priority="P3", status="Open", issue="Fan")


def test_fields_of_a_subclass_are_left_alone():
    class Imported(Ticket):
        account: str

    row = Imported(ticket_id="T-1", opened_at=at("09:00"), account="Acme")
    assert ticket().revised_by(row, NOW) == ticket()


moments = st.none() | st.sampled_from([date(2026, 5, 4), at("10:00"), at("10:00:30"), at("11:00")])
reports = st.builds(
    ticket,
    priority=st.sampled_from([None, "P1", "p1", "P2"]),
    status=st.sampled_from([None, "Open", "Closed", "Solved", "Triage"]),
    responded_at=moments,
    resolved_at=moments,
    updates=st.none() | st.lists(moments.filter(bool), max_size=2),
    pauses=st.lists(st.tuples(st.sampled_from([at("09:10"), at("09:30")]), moments), max_size=1),
)


@given(st.lists(reports, min_size=2, max_size=5))
def test_repeating_the_last_report_changes_nothing(history):
    known = history[0]
    for hour, report in enumerate(history):
        known = known.revised_by(report, NOW + timedelta(hours=hour))
        known.check(UTC)
        assert known.revised_by(report, NOW + timedelta(days=1)) == known
    assert history[0].revised_by(history[0], NOW) == history[0]
