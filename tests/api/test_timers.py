from contextlib import ExitStack
from dataclasses import replace
from uuid import UUID

import pytest
from sqlalchemy import func, select

from adapters.ledger.tables import jobs
from api.composition import open_ledger
from application.cases.tickets import NewTicket, log_ticket
from application.jobs import Worker
from application.timers.scheduling import TICKET_TIMER
from tests.support.casework import WHY, events, id_of, merge
from tests.support.clients import Api
from tests.support.fixtures import sqlite_only

WARNING, BREACH, RUNG = "case.sla_warning_raised", "case.sla_breached", "case.sla_escalated"
TARGETS = [
    {"metric": "response", "priority": "P2", "within": "4h"},
    {"metric": "response", "priority": "P1", "within": "1h"},
    {"metric": "response", "priority": "P3", "within": "4h", "binding": False},
]
TERMS = {"targets": TARGETS, "ladder": [{"to": "manager"}, {"after": "2h", "to": "director"}]}
TICKET = {"ticket_id": "T-1", "priority": "P2", "opened_at": "2026-06-01T09:00:00Z"}


def waiting(api, account=None, **facts):
    case = api.case(account or api.account(terms=TERMS))
    api.agent.post(f"{case}/tickets", TICKET | facts)
    return case


def fired(api):
    return [event["type"] for event in events(api, "case.sla_")]


@pytest.fixture
def after(api, clock):
    """Lets time pass and the worker run, and gives what newly fired."""

    def run(**delta):
        known = len(fired(api))
        clock.advance(**delta)
        api.work()
        return fired(api)[known:]

    return run


def timer_jobs(api):
    with api.ledger.store.reading() as session:
        return session.db.scalar(select(func.count()).where(jobs.c.kind == TICKET_TIMER))


def test_warning_breach_and_each_rung_fire_once_in_turn(api, after):
    case = waiting(api)
    assert after(hours=2, minutes=59) == []
    assert after(minutes=1) == [WARNING]
    assert after(minutes=59) == []
    assert after(minutes=1) == [BREACH, RUNG]
    assert after(hours=2) == [RUNG]
    assert after(days=30) == []
    assert [one["to"] for one in api.agent.get(f"{case}/escalations")["items"]] == ["manager", "director"]
    assert events(api, BREACH)[0]["occurred_at"] == "2026-06-01T13:00:00Z"
    assert timer_jobs(api) == 0


def test_timer_due_while_the_server_was_down_fires_once_after_the_restart(settings, clock):
    with open_ledger(settings, clock) as ledger, ExitStack() as stack:
        waiting(Api(ledger, stack))
    clock.advance(hours=5)
    for _ in range(2):
        with open_ledger(settings, clock) as ledger, ExitStack() as stack:
            api = Api(ledger, stack)
            api.work()
            assert fired(api) == [BREACH, RUNG]


@sqlite_only
def test_job_that_runs_again_fires_nothing_twice(api, after, clock):
    case = waiting(api)
    assert after(hours=4) == [BREACH, RUNG]
    with api.ledger.store.housekeeping() as session:
        session.jobs.put(TICKET_TIMER, f"{UUID(id_of(case))}:t1", {}, clock.now, None)
    assert Worker(api.ledger).drain([TICKET_TIMER]) == 1
    assert fired(api) == [BREACH, RUNG]


@sqlite_only
@pytest.mark.parametrize("news", [{"responded_at": "2026-06-01T09:00:00Z"}, {"status": "closed"}])
def test_answered_or_closed_ticket_has_no_timer(api, after, news):
    account = api.account(terms=TERMS)
    waiting(api, account, ticket_id="T-2", **news)
    assert timer_jobs(api) == 0
    case = waiting(api, account)
    api.agent.post(f"{case}/tickets", TICKET | news)
    assert after(days=1) == []


@sqlite_only
def test_pause_puts_the_timers_back(api, after):
    case = waiting(api, pauses=[["2026-06-01T10:00Z", None]])
    assert after(hours=10) == []
    api.agent.post(f"{case}/tickets", TICKET | {"pauses": [["2026-06-01T10:00Z", "2026-06-01T20:00Z"]]})
    assert after(hours=2, minutes=59) == []
    assert after(minutes=1) == [WARNING]
    assert after(hours=1) == [BREACH, RUNG]


@sqlite_only
def test_raised_priority_breaches_at_the_change(api, after):
    case = waiting(api)
    assert after(hours=2) == []
    api.agent.post(f"{case}/tickets", TICKET | {"priority": "P1"})
    assert after(seconds=1) == [BREACH, RUNG]


@sqlite_only
def test_target_that_is_not_binding_is_missed_and_not_breached(api, after):
    waiting(api, priority="P3")
    assert after(days=1) == ["case.sla_target_missed"]


@sqlite_only
def test_target_that_had_passed_when_recorded_stays_quiet_for_good(api, after):
    case = waiting(api, opened_at="2026-06-01T04:30:00Z")
    api.agent.post(f"{case}/tickets", TICKET | {"opened_at": "2026-06-01T04:30:00Z", "status": "pending"})
    assert timer_jobs(api) == 0
    assert after(days=1) == []
    assert api.agent.get(f"{case}/sla")["clocks"][0]["breached"] is True


@sqlite_only
def test_import_wakes_nobody_for_the_past_but_watches_a_target_still_ahead(api, after):
    case, importing = api.case(api.account(terms=TERMS)), replace(api.operator, quiet=True)
    for id, opened in (("old", "2026-05-01T09:00Z"), ("live", "2026-06-01T05:30Z")):
        log_ticket(importing, id_of(case), NewTicket(ticket_id=id, priority="P2", opened_at=opened))
    assert after(minutes=1) == []
    assert after(minutes=30) == [BREACH, RUNG]
    assert {event["data"]["ticket_id"] for event in events(api, "case.sla_")} == {"live"}


def test_terms_that_come_later_set_timers_only_for_targets_still_ahead(api, after):
    account = api.account(terms=None)
    waiting(api, account, ticket_id="missed", priority="P1")
    waiting(api, account, ticket_id="ahead")
    proposal = api.agent.post(f"/accounts/{account}/contracts", TERMS)
    assert after(hours=2) == []
    api.manager.post(f"/accounts/{account}/contracts/{proposal['id']}/confirm")
    assert after(seconds=1) == []
    assert after(hours=1) == [WARNING]
    assert events(api, WARNING)[0]["data"]["ticket_id"] == "ahead"


@sqlite_only
def test_amendment_moves_a_timer(api, after):
    account = api.account(terms=TERMS)
    waiting(api, account)
    [contract] = api.agent.get(f"/accounts/{account}/contracts")["items"]
    stricter = {"targets": [{"metric": "response", "within": "1h"}]}
    api.manager.post(f"/accounts/{account}/contracts/{contract['id']}/amendments", WHY | {"terms": stricter})
    assert after(minutes=45) == [WARNING]


@sqlite_only
def test_moved_ticket_neither_repeats_nor_loses_a_timer(api, after, clock):
    account = api.account(terms=TERMS)
    first, second, third = waiting(api, account), api.case(account), api.case(account)
    assert after(hours=3) == [WARNING]
    merge(api.agent, first, second)
    assert after(minutes=1) == []
    clock.advance(hours=1)
    merge(api.agent, second, third)
    assert after(minutes=1) == [BREACH, RUNG]
    assert events(api, BREACH)[0]["stream"] == id_of(third)


@sqlite_only
def test_closed_case_is_silent_until_it_reopens(api, after):
    case = waiting(api)
    api.agent.post(f"{case}/close")
    assert after(hours=5) == []
    api.agent.post(f"{case}/reopen")
    assert after(seconds=1) == [BREACH, RUNG]


@sqlite_only
@pytest.mark.parametrize("news", [{"responded_at": "2026-06-01T15:30:00Z"}, {"status": "closed"}])
def test_ladder_stands_down_when_the_customer_no_longer_waits(api, after, news):
    case = waiting(api)
    api.agent.post(f"{case}/tickets", TICKET | {"ticket_id": "T-2"})
    after(hours=7)

    def statuses():
        return sorted(one["status"] for one in api.agent.get(f"{case}/escalations")["items"])

    api.agent.post(f"{case}/tickets", TICKET | {"pauses": [["2026-06-01T15:00:00Z", None]]})
    assert statuses() == ["open"] * 4
    api.agent.post(f"{case}/tickets", TICKET | news)
    assert statuses() == ["open"] * 2 + ["withdrawn"] * 2
    api.agent.refused(409, f"{case}/close", {})
    api.agent.post(f"{case}/tickets/T-2/retract", WHY)
    api.agent.post(f"{case}/close", {})
    assert [row["breach_count"] for row in api.agent.get(f"{case}/sla")["rows"]] == [1]
