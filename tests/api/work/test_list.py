"""Order, paging, filters, cost, and keeping up."""

import json
from contextlib import ExitStack
from datetime import datetime

import pytest
from sqlalchemy import select

from adapters.ledger.tables import events, vault
from api.composition import open_ledger
from application.jobs import Worker
from application.ledger import work_tables
from application.ledger.reading import Reading
from projections.indexes.work import work as stored
from tests.formats.dump import load_tables
from tests.formats.record import LEDGERS
from tests.support.casework import WHY, id_of, listed, say
from tests.support.clients import Api, Client
from tests.support.compensation import propose
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.imports import upload
from tests.support.statements import statements_of
from tests.support.tampering import unguarded
from tests.support.work import arrive, at, kinds, promise, waiting_ticket, work


def import_waiting(api, clock, numbers):
    rows = (f"T-{n},Harbour Bakeries,P2,{at(clock, minutes=-n)},open,\n" for n in numbers)
    upload(api.agent, "tickets", "ticket_id,account,priority,opened_at,status,responded_at\n" + "".join(rows))


def test_list_is_most_urgent_first_and_pages_and_filters_with_true_counts(api, clock):
    case, elsewhere = api.case(), api.case(other := api.account("Orchard Mills"))
    propose(api.agent, case, 900)
    promise(api, clock, elsewhere, hours=24 * 400)
    waiting_ticket(api, clock, case, hours_left=5)
    promise(api, clock, case, hours=2)
    clock.advance(hours=3)

    assert kinds(api.manager, limit=1) == kinds(api.manager) == ["promise", "clock", "promise", "approval"]
    assert api.manager.get("/work", limit=1)["counts"] == {
        "total": 4,
        "overdue": 1,
        "about_to_breach": 1,
        "kinds": {"clock": 1, "promise": 2, "approval": 1},
    }
    assert kinds(api.manager, kind=["clock", "approval"]) == ["clock", "approval"]
    assert kinds(api.manager, case_id="CL-2") == kinds(api.manager, account_id=other) == ["promise"]
    assert kinds(api.manager, due_before=at(clock, days=1)) == ["promise", "clock"]
    assert api.manager.request("GET", "/work", params={"kind": "clok"}).status_code == 422
    assert api.manager.request("GET", "/work", params={"case_id": "CL-9"}).status_code == 404


def test_settling_an_item_between_pages_skips_no_other(api, clock):
    case = api.case()
    first, *_ = [promise(api, clock, case, hours=n, summary=f"Call {n}") for n in (1, 2, 3)]
    page = api.agent.get("/work", limit=1)
    api.agent.post(f"{first}/keep", {})
    assert [item["quote"] for item in work(api.agent, cursor=page["next"])] == ["Call 2", "Call 3"]


def test_cases_sort_by_due_time_and_those_with_none_come_last(api, clock):
    account = api.account()
    idle, later, sooner = (api.case(account) for _ in range(3))
    promise(api, clock, later, hours=24 * 900)
    waiting_ticket(api, clock, sooner)

    assert listed(api.agent, order="due") == [sooner, later, idle]
    cursor = api.agent.get("/cases", order="due", limit=1)["next"]
    assert listed(api.agent, order="due", cursor=cursor) == [later, idle]
    assert api.agent.request("GET", "/cases", params={"cursor": cursor}).status_code == 422
    links = Visitor(api, api.agent).open("/cases").links
    assert [link.removeprefix("/console") for link in links if "/cases/" in link] == [sooner, later, idle]


def test_first_page_costs_the_same_at_ten_times_the_cases(api, clock, ledger, monkeypatch):
    case, statements, streams = api.case(), statements_of(ledger), set()
    for load in (Reading.find, Reading.get_many):

        def counting(self, *arguments, load=load):
            found = load(self, *arguments)
            streams.update(self._loaded)
            return found

        monkeypatch.setattr(Reading, load.__name__, counting)

    def cost(path, **params):
        statements.clear()
        streams.clear()
        assert len(api.agent.get(path, limit=5, **params)["items"]) == 5
        return len(statements), len(streams)

    def costs(numbers):
        import_waiting(api, clock, numbers)
        assert api.agent.get("/work")["counts"]["total"] == numbers[-1] + 1
        at_rest = cost("/work"), cost("/cases", order="due")
        api.agent.post(case, {"title": f"Ovens {numbers[0]}"}, method="PATCH")
        clock.advance(hours=1)
        return *at_rest, cost("/work")

    few = costs(range(20))
    assert costs(range(20, 200)) == few
    assert all(0 < asked < 40 and loaded < 5 for asked, loaded in few), few


def test_commands_do_nothing_for_the_list_and_the_worker_spares_the_reader(api, clock, ledger, monkeypatch):
    monkeypatch.setattr(work_tables, "STREAMS_AT_ONCE", 2)
    monkeypatch.setattr(work_tables, "EVENTS_AT_ONCE", 3)
    case, statements = api.case(), statements_of(ledger)
    waiting_ticket(api, clock, case, "T-99")
    import_waiting(api, clock, range(9))
    assert statements
    assert not [one for one in statements if "ix_work" in one]
    api.work()
    Worker(ledger).schedule_recurring()
    api.work()
    statements.clear()
    assert kinds(api.agent) == ["clock"] * 10
    assert all(one.startswith("SELECT") for one in statements)


def test_rows_derived_before_another_node_wrote_are_not_kept(api, clock, ledger, monkeypatch):
    kept, derive = promise(api, clock, api.case()), work_tables.derive_rows

    def overtaken(*arguments):
        rows = derive(*arguments)
        monkeypatch.setattr(work_tables, "derive_rows", derive)
        monkeypatch.setattr(work_tables, "_one_at_a_time", work_tables.Lock())
        api.agent.post(f"{kept}/keep", {})
        work_tables.catch_up(ledger)
        return rows

    monkeypatch.setattr(work_tables, "derive_rows", overtaken)
    work_tables.catch_up(ledger)
    assert kinds(api.agent) == []


@sqlite_only
def test_damaged_record_is_an_item_and_hides_no_other_case(api, clock, ledger):
    account = api.account()
    damaged, whole = api.case(account), api.case(account)
    promise(api, clock, damaged)
    position = api.position
    promise(api, clock, whole)
    with unguarded(ledger) as db:
        db.execute(events.update().where(events.c.position == position).values(record=b"{"))
    ledger.store._memory.clear()
    found = [(item["kind"], item["case_id"]) for item in work(api.agent)]
    assert found == [("alert", id_of(damaged)), ("promise", id_of(whole))]


@sqlite_only
def test_list_starts_again_when_the_ledger_has_lost_its_tail(api, clock, ledger):
    case = api.case()
    position = api.position
    promise(api, clock, case)
    assert kinds(api.agent) == ["promise"]
    with unguarded(ledger) as db:
        db.execute(vault.delete().where(vault.c.position > position))
        db.execute(events.delete().where(events.c.position > position))
    assert kinds(api.agent) == []


@sqlite_only
def test_list_keeps_no_personal_text_and_shows_none_after_an_erasure(api, clock, ledger):
    case = api.case(api.account(contacts=[{"name": "Ines Varga", "email": "ines@harbour.example"}]))
    promise(api, clock, case, summary="Call Ines Varga back")
    say(api, case, "Ines Varga here: where is my part?", sender="ines@harbour.example")
    assert "Ines Varga" in str(work(api.agent))
    with ledger.store.reading() as session:
        assert "Ines" not in str(session.db.execute(select(stored)).all())
    api.admin.post("/erasures", WHY | {"person": "ines@harbour.example"})
    assert kinds(api.agent) == ["promise"]
    assert "Ines" not in str(work(api.agent))


@sqlite_only
@pytest.mark.parametrize("role", ["agent", "manager"])
def test_home_counts_all_and_the_queue_reaches_all(api, clock, role):
    case = api.case()
    import_waiting(api, clock, range(60))
    arrive(api, "My oven is cold.")
    visitor = Visitor(api, getattr(api, role))
    home = visitor.open("")
    assert "Waiting for you61" in home.text
    assert "About to breach60" in home.text
    assert "Nothing waits" not in home.text
    first = visitor.open("/queue?view=due")
    second = visitor.open(next(link for link in first.links if "cursor=" in link))
    assert [page.section("work").count("first response") for page in (first, second)] == [50, 10]
    assert id_of(case) not in home.text


@sqlite_only
def test_answer_is_marked_as_seen_on_home(api):
    case = api.case()
    asked = api.agent.post(f"{case}/escalations", {"reason": "May I send a technician?"})
    api.manager.post(f"{case}/escalations/{asked['id']}/approve", {"reason": "Yes, on Friday."})
    visitor = Visitor(api, api.agent)
    assert "Yes, on Friday." in visitor.open("").section("waiting")
    assert "Nothing waits for you" in visitor.do("", "/seen").text


@sqlite_only
@pytest.mark.parametrize("released", sorted(LEDGERS.iterdir()), ids=lambda folder: folder.name)
def test_ledger_of_an_earlier_release_has_its_list(released, settings, clock):
    said = json.loads((released / "answers.json").read_bytes())
    clock.now = datetime.fromisoformat(said["now"])
    load_tables(released / "tables", settings.database_url)
    with open_ledger(settings, clock) as ledger, ExitStack() as stack:
        auditor = Client(Api(ledger, stack).http, said["auditor_token"])
        summaries = [item["summary"] for item in work(auditor, scope="all")]
    assert summaries
    assert not [summary for summary in summaries if "could not be worked out" in summary]
