from datetime import date

import pytest

from domain.sla.calendars import business_days_after, weekdays
from domain.sla.schedule import Schedule
from tests.domain.sla.given import OFFICE, assessed, at, case, clock, codes, contract, target, ticket

TIERS = (target("1h", priority="P1"), target("4h", priority="P2"))


def test_one_second_over_is_a_breach():
    assert clock(ticket(responded_at=at("10:00:00"))).status == "met"
    read = clock(ticket(responded_at=at("10:00:01")))
    assert (read.status, read.elapsed_minutes) == ("breached", 61)


def test_stated_hours_are_already_counted_time():
    stated = ticket(response_time_h="1.0167", pauses=[(at("09:00"), at("12:00"))])
    read = clock(stated, target(calendar=OFFICE))
    assert (read.elapsed_minutes, read.breached) == (61, True)


def test_response_after_as_of_has_not_happened_yet():
    read = clock(ticket(responded_at=at("12:00")), as_of="09:30")
    assert (read.status, read.elapsed_minutes, read.waiting) == ("running", 30, True)
    assert assessed(case(ticket()), contract(), as_of="08:59").clocks == ()


def test_open_pause_has_no_due_time():
    read = clock(ticket(pauses=[(at("09:30"), None)]))
    assert (read.status, read.due_at, read.elapsed_minutes, read.breached) == ("paused", None, 30, False)


@pytest.mark.parametrize("closing", [{"status": "Solved"}, {"resolved_at": at("15:00")}])
def test_ticket_first_seen_closed_with_no_response_is_unknown(closing):
    read = clock(ticket(**closing))
    assert (read.status, read.breached, read.elapsed_minutes) == ("unknown", None, None)


@pytest.mark.parametrize("metric", ["response", "resolution"])
@pytest.mark.parametrize("closing", [{"status": "Solved"}, {"resolved_at": at("12:00")}])
def test_closing_an_overdue_ticket_keeps_the_breach(closing, metric):
    read = clock(ticket().revised_by(ticket(**closing), at("12:00")), target(metric=metric))
    assert (read.status, read.elapsed_minutes, read.waiting) == ("breached", 180, False)


def test_closing_an_unanswered_ticket_in_time_is_neither_met_nor_breached():
    assert clock(ticket().revised_by(ticket(resolved_at=at("09:30")), at("12:00"))).status == "unknown"


def test_time_closed_is_not_counted_after_reopening():
    reopened = ticket(resolved_at=at("09:40")).revised_by(ticket(status="Reopened"), at("14:00"))
    resolution = target(metric="resolution")
    assert clock(reopened, resolution, as_of="12:00").status == "met"
    read = clock(reopened, resolution, as_of="14:10")
    assert (read.status, read.elapsed_minutes, read.due_at) == ("running", 50, at("14:20"))


def test_reopening_keeps_a_breach():
    reopened = ticket(resolved_at=at("11:00")).revised_by(ticket(status="open"), at("14:00"))
    assert clock(reopened, target(metric="resolution"), as_of="14:00").breached


def test_reopening_keeps_a_late_answer_given_while_closed():
    answered = ticket(resolved_at=at("09:30"), responded_at=at("12:00"))
    assert clock(answered.revised_by(ticket(status="Open"), at("13:00"))).breached


def changed(first, second, when, **facts):
    return ticket(priority=first, **facts).revised_by(ticket(priority=second, **facts), at(when))


def test_lowering_the_priority_keeps_counted_time_and_pauses():
    read = clock(changed("P1", "P2", "10:30", pauses=[(at("09:10"), at("10:10"))]), *TIERS, as_of="11:00")
    assert (read.priority, read.elapsed_minutes, read.due_at) == ("P2", 60, at("14:00"))


def test_missed_target_stays_missed_at_a_lower_priority():
    read = clock(changed("P1", "P2", "10:30"), *TIERS, as_of="11:00")
    assert (read.priority, read.status, read.due_at, read.elapsed_minutes) == (
        "P1",
        "breached",
        at("10:00"),
        120,
    )


def test_raising_the_priority_past_its_target_breaches_at_the_change():
    raised = changed("P2", "P1", "11:00")
    assert clock(raised, *TIERS, as_of="10:59").status == "running"
    read = clock(raised, *TIERS, as_of="11:00")
    assert (read.priority, read.status, read.due_at) == ("P1", "breached", at("11:00"))


@pytest.mark.parametrize("answer", [{"responded_at": at("11:00")}, {"response_time_h": 2}])
def test_priority_change_after_the_response_does_not_rejudge_it(answer):
    read = clock(changed("P2", "P1", "12:00", **answer), *TIERS)
    assert (read.priority, read.status) == ("P2", "met")


def test_each_priority_counts_on_its_own_calendar():
    targets = target("4h", priority="P1"), target("8h", priority="P2", calendar=OFFICE)
    read = clock(changed("P2", "P1", "22:00", opened_at=at("16:00")), *targets, as_of="23:00")
    assert (read.elapsed_minutes, read.due_at) == (120, at("2026-05-05T01:00Z"))


@pytest.mark.parametrize("name", ["URGENT", "1 – critical", "紧急", "p-1"])
def test_tool_names_map_to_the_contracts_priority(name):
    names = {"Urgent": "P1", "1 - Critical": "p1", "紧急": "P1"}
    assert clock(ticket(priority=name), *TIERS, priorities=names).priority == "P1"


def test_unmapped_priority_is_unknown_and_reported():
    result = assessed(case(ticket(priority="Blocker"), ticket("T-2")), contract(targets=TIERS))
    assert [read.status for read in result.clocks] == ["unknown", "unknown"]
    assert [(n.code, n.ticket_id) for n in result.notices] == [("unmapped_priority", "T-1")]


def test_mapped_priority_with_no_target_has_no_clock():
    result = assessed(case(ticket(priority="Low")), contract(targets=TIERS, priorities={"Low": "P9"}))
    assert (result.clocks, result.notices) == ((), ())


def test_target_with_no_priority_covers_the_others():
    assert clock(ticket(priority="Low"), *TIERS, target("9h")).target_minutes == 540


def test_missing_a_target_that_is_not_binding_is_only_a_notice():
    result = assessed(case(ticket()), contract(targets=[target(binding=False)]))
    assert (result.clocks[0].status, result.clocks[0].breached) == ("missed", False)
    assert (result.rows, codes(result)) == ((), ["non_binding_target_missed"])


@pytest.mark.parametrize(
    ("responded", "status"), [("2026-05-04", "met"), ("2026-05-05", "unknown"), ("2026-05-06", "breached")]
)
def test_dates_decide_only_what_holds_at_any_hour(responded, status):
    assert clock(ticket(opened_at="2026-05-04", responded_at=responded), target("24h")).status == status


def test_unanswered_ticket_with_only_a_date_is_due_as_if_opened_last_thing():
    dated, zone = ticket(opened_at="2026-05-04"), {"timezone": "Asia/Tokyo"}
    read = clock(dated, as_of="15:30", **zone)
    assert (read.status, read.breached, read.due_at) == ("running", None, at("16:00"))
    assert clock(dated, as_of="16:01", **zone).breached


@pytest.mark.parametrize(
    ("updates", "as_of", "status", "due"),
    [
        (None, "12:00", "unknown", None),
        ([], "10:00", "running", "10:30"),
        ([], "10:31", "breached", "10:30"),
        (["10:30", "11:15"], "12:00", "running", "12:15"),
        (["10:00", "11:01", "11:30"], "12:00", "breached", "11:00"),
    ],
)
@pytest.mark.parametrize("answer", [{"responded_at": at("09:30")}, {"response_time_h": "0.5"}])
def test_update_clock_restarts_at_each_update(answer, updates, as_of, status, due):
    read = clock(
        ticket(updates=updates and [*map(at, updates)], **answer), target(metric="update"), as_of=as_of
    )
    assert (read.status, read.due_at) == (status, due and at(due))


def test_update_clock_runs_from_the_response_to_the_resolution():
    update = target(metric="update")
    assert clock(ticket(updates=[]), update).breached is False
    assert clock(ticket(updates=[at("13:00")], resolved_at=at("13:30")), update).status == "met"


def test_first_update_is_a_response():
    assert clock(ticket(updates=[at("11:00"), at("09:20")])).elapsed_minutes == 20


@pytest.mark.parametrize(
    ("opened", "within", "due"),
    [
        ("2026-05-04T11:00Z", "5 business days", "2026-05-11T11:00Z"),
        ("2026-05-04T11:00Z", "1 business day", "2026-05-05T11:00Z"),
        ("2026-05-07T16:00Z", "1 business day", "2026-05-08T13:00Z"),
        ("2026-05-09T11:00Z", "2 working days", "2026-05-12T17:00Z"),
    ],
)
def test_business_days_end_at_the_same_point_of_a_later_day(opened, within, due):
    short_friday = {"hours": OFFICE["hours"] | {"fri": [["09:00", "13:00"]]}}
    assert clock(ticket(opened_at=opened), target(within, calendar=short_friday)).due_at == at(due)


def test_national_holidays_and_make_up_days_count():
    china = OFFICE | {"country": "CN", "timezone": "Asia/Shanghai"}
    # Saturday 14 February 2026 was worked, and the Spring Festival ran from the 15th to the 23rd.
    read = clock(ticket(opened_at="2026-02-13T16:00+08:00"), target("10h", calendar=china))
    assert read.due_at == at("2026-02-24T10:00+08:00")
    closed = china | {"holidays": ["2026-02-14"], "workdays": ["2026-02-16"]}
    read = clock(ticket(opened_at="2026-02-13T16:00+08:00"), target("2h", calendar=closed))
    assert read.due_at == at("2026-02-16T10:00+08:00")


def test_ticket_open_for_decades_lays_each_day_out_once(monkeypatch):
    old, office = ticket(opened_at="2007-01-01T00:00Z"), target(calendar=OFFICE)
    assert clock(old, office, starts=None, as_of="2027-01-04T00:00Z").elapsed_minutes == 1044 * 5 * 480
    monkeypatch.delattr(Schedule, "spans_on")
    assert clock(old, office, starts=None, as_of="2027-01-04T10:00Z").elapsed_minutes == 1044 * 5 * 480 + 60


def test_business_days_after_skips_weekends_and_holidays():
    assert business_days_after(date(2026, 4, 2), 2) == date(2026, 4, 6)
    assert business_days_after(date(2026, 4, 2), 2, weekdays("GB-ENG")) == date(2026, 4, 8)
