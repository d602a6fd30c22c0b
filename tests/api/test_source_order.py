"""A correction outlives the reports that it corrected, and a report the older ones."""

import random
from decimal import Decimal

import pytest

from tests.support.casework import WHY, ticket_ids, to
from tests.support.clients import TERMS
from tests.support.compensation import pay
from tests.support.fixtures import sqlite_only
from tests.support.imports import counts, upload

PRICED = {
    "timezone": "UTC",
    "targets": [
        {"clause": "4", "metric": "response", "within": "24h"},
        {"clause": "5", "metric": "resolution", "within": "72h"},
    ],
    "credits": [
        {"clause": "7", "metric": metric, "amount_per_breach": {"amount": "800", "unit": "USD"}}
        for metric in ("response", "resolution")
    ],
}
OPEN = {"ticket_id": "T-1", "opened_at": "2026-05-20T09:00:00Z", "response_time_h": 1, "status": "open"}
SOLVED = OPEN | {"status": "solved", "resolved_at": "2026-05-21T09:00:00Z"}
LATE = SOLVED | {"response_time_h": 30}
OUTAGE = {"outage_id": "INC-1", "started_at": "2026-05-04T06:00:00Z"}
BOOKS = "transaction_id,account,type,amount,unit,date\nINV-1,Harbour Bakeries,revenue,{},USD,2026-05-04\n"


@pytest.fixture
def account(api):
    return api.account(terms=PRICED)


@pytest.fixture
def case(api, account):
    return api.case(account, key="ovens")


@pytest.fixture(params=["alone", "batch", "import", "upload"])
def send(request, api, account, case):
    """Reports a ticket by one of the ways in, and gives the warnings."""

    def send(ticket):
        if request.param == "alone":
            return api.bridge.post(f"{case}/tickets", ticket)["warnings"]
        if request.param == "batch":
            batch = {"items": [ticket | {"case": "ovens"}]}
            return api.bridge.post(f"/accounts/{account}/tickets", batch, "PUT")["items"][0]["warnings"]
        if request.param == "import":
            return upload(api.bridge, "tickets", table(ticket | {"case": "ovens"}), account=account)[
                "warnings"
            ]
        # Other bytes each time, or the file would not be read at all.
        content = table(ticket | {"batch": api.position}).encode()
        return api.agent.post(f"{case}/evidence", files={"file": ("tickets.csv", content)})["warnings"]

    return send


def table(ticket):
    return f"{','.join(ticket)}\n{','.join(map(str, ticket.values()))}\n"


def at(ticket, moment):
    return ticket | {"updated_at": f"2026-{moment}:00:00Z"}


def owed(api, case):
    return sum(Decimal(row["compensation_amount"]) for row in api.agent.get(f"{case}/sla")["rows"])


def known(api, case):
    return api.agent.get(f"{case}/tickets/T-1")


def is_set_aside(warnings):
    return any("was set aside" in warning for warning in warnings)


def correct(api, case, **facts):
    api.agent.post(f"{case}/tickets/T-1", facts | WHY, "PATCH")


def test_a_correction_outlives_the_same_report(api, case, send):
    assert not is_set_aside(send(LATE))
    assert owed(api, case) == 800
    correct(api, case, response_time_h=2)
    assert is_set_aside(send(LATE))
    assert owed(api, case) == 0


@sqlite_only
def test_a_newer_report_adds_its_news_and_leaves_the_correction(api, clock, case, send):
    send(at(OPEN | {"response_time_h": 30}, "05-21T16"))
    correct(api, case, response_time_h=2)
    assert is_set_aside(send(at(OPEN | {"response_time_h": 31}, "05-22T09")))
    clock.advance(days=2)
    assert is_set_aside(send(at(LATE, "06-02T09")))
    assert (known(api, case)["status"], owed(api, case)) == ("solved", 0)
    assert not is_set_aside(send(at(LATE | {"response_time_h": 40}, "06-02T10")))
    assert owed(api, case) == 800


@sqlite_only
def test_a_ticket_that_a_correction_closed_is_not_reopened_by_the_same_report(api, case, send):
    send(OPEN)
    correct(api, case, resolved_at=SOLVED["resolved_at"])
    assert is_set_aside(send(OPEN))
    assert owed(api, case) == 0


@sqlite_only
def test_a_pause_that_was_corrected_away_stays_away(api, case):
    wrong, later = ["2026-05-20T10:00:00Z", "2026-05-20T11:00:00Z"], ["2026-05-20T12:00:00Z", None]
    api.bridge.post(f"{case}/tickets", OPEN | {"pauses": [wrong]})
    correct(api, case, pauses=[])
    assert api.bridge.post(f"{case}/tickets", OPEN | {"pauses": [wrong, later]})["set_aside"]
    assert known(api, case)["pauses"] == [later]


def test_a_retraction_outlives_the_same_report_until_a_person_logs_the_ticket_again(api, case, send):
    send(LATE)
    api.agent.post(f"{case}/tickets/T-1/retract", WHY)
    assert is_set_aside(send(LATE))
    assert (ticket_ids(api, case), len(api.agent.get("/cases")["items"])) == ([], 1)
    assert api.agent.post(f"{case}/tickets", LATE)["outcome"] == "created"


@sqlite_only
@pytest.mark.parametrize("change", ["ticket moved", "case moved", "accounts merged"])
def test_an_import_undoes_no_move_and_a_merge_no_retraction(api, account, case, change):
    other = api.account("Quayside Mills", terms=None)
    api.bridge.post(f"{case}/tickets", LATE)
    if change == "ticket moved":
        api.manager.post(f"{case}/tickets/T-1/move", to(api.case(other)))
    elif change == "case moved":
        api.manager.post(f"{case}/move", WHY | {"account_id": other})
    else:
        api.agent.post(f"{case}/tickets/T-1/retract", WHY)
        api.manager.post(f"/accounts/{account}/merge", WHY | {"into": other})
    for _ in range(2):
        result = upload(api.bridge, "tickets", table(LATE), account=account)
        assert counts(result) == (0, 0, 1, [])
        assert is_set_aside(result["warnings"])
        api.ledger.rebuild()


@sqlite_only
def test_a_correction_follows_its_ticket_to_another_case(api, account, case):
    api.bridge.post(f"{case}/tickets", LATE)
    correct(api, case, response_time_h=2)
    api.agent.post(f"{case}/tickets/T-1/move", to(other := api.case(account)))
    upload(api.bridge, "tickets", table(LATE), account=account)
    assert owed(api, other) == 0


@sqlite_only
def test_reading_a_file_again_undoes_no_correction(api, case):
    file = api.agent.post(f"{case}/evidence", files={"file": ("tickets.csv", table(LATE).encode())})
    correct(api, case, response_time_h=2)
    api.agent.post(f"{case}/evidence/{file['id']}/read")
    api.work()
    assert is_set_aside(api.agent.get(f"{case}/evidence/{file['id']}")["warnings"])
    assert owed(api, case) == 0


@pytest.mark.parametrize("solved", [at(SOLVED, "05-21T09"), SOLVED], ids=["dated", "undated"])
def test_a_late_open_does_not_reopen_a_solved_ticket(api, case, send, solved):
    send(solved)
    assert is_set_aside(send(at(OPEN, "05-20T10")))
    assert (known(api, case)["status"], owed(api, case)) == ("solved", 0)


@sqlite_only
@pytest.mark.parametrize("late", [OPEN, at(OPEN, "05-21T09")], ids=["undated", "same instant"])
def test_an_open_that_cannot_be_placed_does_not_reopen_a_dated_closing(api, case, send, late):
    send(at(SOLVED, "05-21T09"))
    assert is_set_aside(send(late))
    assert (known(api, case)["status"], owed(api, case)) == ("solved", 0)


@sqlite_only
def test_an_undated_report_still_solves_a_dated_ticket(api, case, send):
    send(at(OPEN, "05-20T10"))
    assert not is_set_aside(send(SOLVED))
    assert known(api, case)["status"] == "solved"


@sqlite_only
def test_a_newer_open_reopens_from_its_own_time(api, case, send):
    send(at(OPEN, "05-20T10"))
    send(at(SOLVED, "05-21T09"))
    assert not is_set_aside(send(at(OPEN, "05-22T09")))
    assert known(api, case)["reopenings"] == [["2026-05-21T09:00:00Z", "2026-05-22T09:00:00Z"]]


@sqlite_only
def test_yesterdays_export_with_no_dates_does_not_reopen_todays(api, account, case):
    for ticket in (OPEN, OPEN | {"status": "pending"}, OPEN, SOLVED):
        assert (
            upload(api.bridge, "tickets", table(ticket | {"case": "ovens"}), account=account)["unchanged"]
            == 0
        )
    assert is_set_aside(upload(api.bridge, "tickets", table(OPEN), account=account)["warnings"])
    assert owed(api, case) == 0


@sqlite_only
def test_a_date_in_the_future_does_not_lock_the_helpdesk_out(api, clock, case):
    api.agent.post(f"{case}/tickets", OPEN | {"updated_at": "2099-01-01T00:00:00Z"})
    clock.advance(days=1)
    assert not api.bridge.post(f"{case}/tickets", at(SOLVED, "06-02T08"))["set_aside"]
    assert known(api, case)["status"] == "solved"


@sqlite_only
@pytest.mark.parametrize(
    "heading", ["Updated", "Last Modified Date", "sys_updated_on", "更新时间", "Modified"]
)
def test_the_time_of_change_is_read_under_its_usual_headings_in_the_contracts_zone(api, heading):
    account = api.account(terms=TERMS | {"timezone": "Europe/Madrid"})
    rows = table(OPEN | {heading: "2026-05-21 10:00", "case": "ovens"})
    upload(api.bridge, "tickets", rows, account=account)
    assert known(api, "/cases/ovens")["updated_at"] == "2026-05-21T10:00:00+02:00"


@sqlite_only
def test_an_unreadable_time_of_change_is_named_and_the_row_kept(api, account):
    result = upload(api.bridge, "tickets", table(OPEN | {"updated_at": "soon"}), account=account)
    assert result["imported"] == 1
    assert "row 2: updated_at" in result["warnings"][0]


@sqlite_only
def test_dated_reports_leave_the_same_ticket_in_any_order(api, case):
    bare = {"opened_at": OPEN["opened_at"]}
    reports = [
        at(bare | {"status": "new", "priority": "P2"}, "05-20T09"),
        at(bare | {"status": "open", "responded_at": "2026-05-20T10:00:00Z"}, "05-20T10"),
        at(bare | {"status": "pending"}, "05-20T12"),
        at(bare | {"status": "solved", "resolved_at": "2026-05-21T09:00:00Z"}, "05-21T09"),
        at(bare | {"status": "closed"}, "05-25T09"),
    ]
    dice, states = random.Random(7), []
    for number in range(12):
        for report in dice.sample(reports * 2, 10):
            api.bridge.post(f"{case}/tickets", report | {"ticket_id": number})
        ticket = api.agent.get(f"{case}/tickets/{number}")
        states.append(
            [ticket[name] for name in ("status", "priority", "responded_at", "resolved_at", "reopenings")]
        )
    assert states == [["closed", "P2", "2026-05-20T10:00:00Z", "2026-05-21T09:00:00Z", []]] * 12


def test_an_outages_correction_end_and_retraction_outlive_the_monitors_repeats(api, case):
    def report(**facts):
        return api.bridge.post(f"{case}/outages", OUTAGE | facts)["set_aside"]

    def end():
        return api.agent.get(f"{case}/outages/INC-1")["ended_at"]

    assert not report(ended_at="2026-05-04T16:00:00Z")
    assert report(ended_at=None)
    assert end() == "2026-05-04T16:00:00Z"
    api.agent.post(f"{case}/outages/INC-1", {"ended_at": "2026-05-04T07:00:00Z"}, "PATCH")
    assert report(ended_at="2026-05-04T16:00:00Z")
    assert end() == "2026-05-04T07:00:00Z"
    assert api.bridge.post(f"{case}/outages/INC-1", {"ended_at": "2026-05-04T16:00:00Z"}, "PATCH")[
        "set_aside"
    ]
    assert end() == "2026-05-04T07:00:00Z"
    api.agent.post(f"{case}/outages/INC-1/retract", WHY)
    assert report()
    assert api.agent.get(f"{case}/outages")["items"] == []
    assert api.agent.post(f"{case}/outages", OUTAGE)["outcome"] == "created"


def amounts(api):
    return [entry["amount"] for entry in api.agent.get("/transactions")["items"]]


def test_an_agents_import_cannot_change_billings_payment(api, account):
    pay(api.bridge, account)
    result = upload(api.agent, "transactions", BOOKS.format(9000))
    assert counts(result) == (0, 0, 1, [])
    assert "an agent's import cannot change" in result["warnings"][0]
    assert amounts(api) == ["900"]
    assert upload(api.manager, "transactions", BOOKS.format(950))["updated"] == 1


@sqlite_only
def test_an_old_file_undoes_neither_billings_revision_nor_a_correction(api, account):
    upload(api.bridge, "transactions", BOOKS.format(900))
    entry = pay(api.bridge, account, amount="950")
    assert is_set_aside(upload(api.bridge, "transactions", BOOKS.format(900))["warnings"])
    assert pay(api.bridge, account, amount="900")["outcome"] == "updated"
    api.manager.post(f"/transactions/{entry['id']}", {"amount": "920"} | WHY, "PATCH")
    assert pay(api.bridge, account, amount="950")["set_aside"]
    assert amounts(api) == ["920"]


@sqlite_only
def test_a_payment_that_was_taken_from_an_account_is_not_filed_there_again(api, account):
    entry = pay(api.bridge, account)
    api.manager.post(f"/transactions/{entry['id']}", {"account_id": None} | WHY, "PATCH")
    upload(api.bridge, "transactions", BOOKS.format(900))
    assert api.agent.get(f"/accounts/{account}/transactions")["items"] == []
