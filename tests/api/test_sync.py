import json
import os
from datetime import timedelta

import pytest

from api.composition import open_ledger
from api.settings import PREFIX, Settings
from application.jobs import Worker
from domain.refusals import InvalidInput
from tests.support.fixtures import sqlite_only
from tests.support.notion_server import NotionServer
from tests.support.sheets_server import Formatted, SheetsServer

HEADER = ["Ticket ID", "Date", "Issue", "Priority", "Response Time (h)", "Customer"]
HARBOUR = "Harbour Bakeries"


@pytest.fixture
def notion():
    with NotionServer() as server:
        yield server


@pytest.fixture
def sheet(tmp_path):
    with SheetsServer(tmp_path) as server:
        server.rows += [HEADER, ["T-1", "2026-05-20", "Oven loses heat", "P2", 12, HARBOUR]]
        yield server


@pytest.fixture
def more_settings(notion, sheet):
    return notion.settings | sheet.settings


def counts(result):
    return result["imported"], result["updated"], result["unchanged"], len(result["rejected"])


def findings(api, case):
    return {finding["finding_type"] for finding in api.agent.get(f"{case}/findings")["items"]}


def logged(api):
    return [item["data"] for item in api.auditor.get("/events", type="case.ticket_logged")["items"]]


def test_a_note_edited_in_notion_updates_the_findings(api, notion):
    case = api.case()
    page = notion.add({"Company": HARBOUR, "Tier": {"select": {"name": "Gold"}}, "Note": "Renewal is near."})
    assert counts(api.bridge.post("/sync/notion")) == (0, 1, 0, 0)
    assert "social_media_risk" not in findings(api, case)

    notion.edit(page, {"Note": "Renewal is near. " * 150 + "They posted an angry review on Weibo today."})
    assert counts(api.bridge.post("/sync/notion")) == (0, 1, 0, 0)
    assert "social_media_risk" in findings(api, case)
    assert (
        api.auditor.get("/events", type="account.note_recorded")["items"][-1]["actor"]["channel"] == "notion"
    )


def test_an_edited_row_updates_the_findings_and_an_unchanged_sync_adds_no_event(api, sheet, clock):
    case = api.case()
    api.ticket(case, hours=12, opened_at="2026-05-20")
    api.agent.post("/sync/sheets")
    assert "sla_breach" not in findings(api, case)

    sheet.rows[1][4] = 30
    sheet.rows.insert(1, ["T-2", "2026-05-21", "Door sticks", "P2", "", HARBOUR])
    assert counts(api.agent.post("/sync/sheets")) == (1, 1, 0, 0)
    assert "sla_breach" in findings(api, case)

    before = api.position
    clock.advance(hours=5)
    sheet.rows[1:] = sheet.rows[:0:-1]
    assert counts(api.agent.post("/sync/sheets")) == (0, 0, 2, 0)
    assert api.position == before


@sqlite_only
def test_a_correction_stands_until_the_source_has_news_even_in_a_full_sync(api, notion):
    page = notion.add({"Company": HARBOUR, "Tier": "gold"})
    api.agent.post("/sync/notion")
    account = f"/accounts/{api.agent.get('/accounts')['items'][0]['id']}"

    def tier_after_sync(**request):
        api.agent.post("/sync/notion", request)
        return api.agent.get(account)["tier"]

    api.agent.post(account, {"tier": "platinum"}, "PATCH")
    assert tier_after_sync() == "platinum"
    assert tier_after_sync(full=True) == "platinum"
    for tier in ("silver", "gold"):
        notion.edit(page, {"Tier": tier})
        assert tier_after_sync(dry_run=True) != tier
        assert tier_after_sync() == tier


@sqlite_only
def test_pages_that_disagree_about_an_account_do_not_take_turns(api, notion):
    notion.add({"Company": HARBOUR, "Tier": "gold"})
    second = notion.add({"Company": HARBOUR, "Tier": "silver"})
    api.agent.post("/sync/notion")
    before = api.position
    result = api.agent.post("/sync/notion")
    assert api.position == before
    assert notion.pages[second]["url"] in result["rejected"][0]["reason"]


@sqlite_only
def test_every_page_is_read_past_the_limit_of_one_query(api, notion):
    notion.query_limit, notion.largest_page = 7, 3
    for number in range(20):
        notion.add(
            {"Company": f"Shop {number}", "Account ID": {"unique_id": {"prefix": "A", "number": number}}}
        )
    assert counts(api.agent.post("/sync/notion")) == (20, 0, 0, 0)


@sqlite_only
def test_notion_values_mean_what_they_show(api, notion):
    notion.add(
        {
            "Company": HARBOUR,
            "Annual Contract": 1200.125,
            "NPS": {"formula": {"type": "number", "number": 3.5}},
            "Renewal date": {"date": {"start": "2026-11-03", "end": None, "time_zone": None}},
            "Account manager": {"people": [{"id": "u1", "name": "Dana Okafor"}]},
            "Tier": {"select": None},
            "Email": {"email": "ines@harbour.example"},
            "Deals": {"relation": [{"id": "d1"}]},
        }
    )
    notion.schema["Annual Contract"]["number"] = {"format": "euro"}
    [row] = api.agent.post("/sync/notion", {"dry_run": True})["rows"]
    expected = {
        "annual_value": "1200.125",
        "unit": "EUR",
        "nps": "3.5",
        "renewal_date": "2026-11-03",
        "tier": None,
    }
    assert {name: row[name] for name in expected} == expected
    assert (row["manager"], row["contacts"][0]["email"]) == ("Dana Okafor", "ines@harbour.example")


@sqlite_only
def test_a_notion_currency_is_never_taken_for_the_default(notion, cli, monkeypatch):
    def synced(shown_as):
        notion.schema["Annual Contract"]["number"] = {"format": shown_as}
        return cli("sync", "notion", "--dry-run", "--json", status=None).json

    monkeypatch.setenv(f"{PREFIX}NOTION_UNIT", "USD")
    notion.add({"Company": HARBOUR, "Annual Contract": 750_000})
    for shown_as, unit in {"rupiah": "IDR", "krona": "SEK", "riyal": "SAR", "number": "USD"}.items():
        assert [row["unit"] for row in synced(shown_as)["rows"]] == [unit]
    for unknown in ("bitcoin", "fijian_dollar"):
        [rejected] = synced(unknown)["rejected"]
        assert f"{unknown}, an unknown currency" in rejected["reason"]


@sqlite_only
def test_a_formula_beside_another_currency_must_name_its_own(notion, cli, monkeypatch):
    monkeypatch.setenv(f"{PREFIX}NOTION_UNIT", "USD")
    notion.add({"Company": HARBOUR, "Seat price": 50, "ARR": {"formula": {"type": "number", "number": 600}}})
    notion.schema["Seat price"]["number"] = {"format": "rupiah"}
    assert "which currency 'ARR' is in" in cli("sync", "notion", status=1).err


@sqlite_only
def test_a_sync_says_which_columns_it_used(api, notion, sheet, cli):
    notion.add({"Company": HARBOUR, "Mood": "calm"})
    [use] = api.agent.post("/sync/notion")["columns"]
    assert (use["fields"], use["unused"]) == ({"name": ["Company"]}, ["Mood"])
    assert "ticket_id from 'Ticket ID'" in cli("sync", "sheets").err
    sheet.rows[:] = [[*HEADER, "Desk closure stamp"], [*sheet.rows[1], "2026-05-22"]]
    assert "'resolved_at=Desk closure stamp'" in cli("sync", "sheets", status=1).err


@sqlite_only
def test_a_sheet_is_read_like_a_file_whatever_its_locale(api, sheet):
    sheet.rows[:] = [
        ["Support log"],
        [],
        HEADER,
        [
            Formatted(123, "00123"),
            Formatted(46115, "03/04/2026"),
            "=1+1",
            "P2",
            Formatted(1.5, "1,5"),
            HARBOUR,
        ],
        ["T-8", Formatted(46115.5, "03/04/2026 12:00"), "", "", Formatted(1.125, "27:00:00"), HARBOUR],
        ["T-9", "someday", "", "", "", HARBOUR],
    ]
    result = api.agent.post("/sync/sheets", {"dry_run": True})
    assert [(row["ticket_id"], row["opened_at"], row["response_time_h"]) for row in result["rows"]] == [
        ("00123", "2026-04-03", 1.5),
        ("T-8", "2026-04-03T12:00:00Z", 27),
    ]
    assert [rejection["row"] for rejection in result["rejected"]] == [6]


@sqlite_only
def test_a_row_inserted_during_the_read_mixes_no_tickets(api, sheet):
    edits = iter([None, ["T-0", "2026-05-19", "Fan rattles", "P3", Formatted(7, "007"), HARBOUR]])
    sheet.before_read = lambda: (row := next(edits, None)) and sheet.rows.insert(1, row)
    rows = api.agent.post("/sync/sheets", {"dry_run": True})["rows"]
    assert {row["ticket_id"]: row["response_time_h"] for row in rows} == {"T-0": 7, "T-1": 12}


@sqlite_only
def test_an_ambiguous_source_is_refused_with_the_choices(api, notion, sheet):
    notion.sources.append({"id": "s2", "name": "Leads"})
    sheet.tabs["Archive"] = []
    assert "'Leads'" in api.agent.refused(409, "/sync/notion")["detail"]
    assert "'Archive'" in api.agent.refused(409, "/sync/sheets")["detail"]


@sqlite_only
def test_a_failure_names_its_cure_and_stores_nothing(api, notion, sheet):
    notion.token, sheet.shared = "ntn_other", False
    agent, before = api.agent, api.position
    assert "NOTION_TOKEN" in agent.refused(409, "/sync/notion")["detail"]
    assert sheet.service_account in agent.refused(409, "/sync/sheets")["detail"]
    sheet.key_file.write_text(
        json.dumps(json.loads(sheet.key_file.read_text()) | {"client_email": "a@b.example"})
    )
    assert "refused the key" in agent.refused(409, "/sync/sheets")["detail"]
    sheet.key_file.write_text("[]")
    assert "JSON key" in agent.refused(409, "/sync/sheets")["detail"]
    notion.answer_next(b"<html>")
    agent.refused(503, "/sync/notion")
    assert api.position == before
    assert [s["last_run"]["error"] for s in agent.get("/sync")["items"]] == [
        "source_unavailable",
        "source_refused",
    ]
    api.auditor.refused(403, "/sync/notion")


@sqlite_only
def test_a_short_rate_limit_is_waited_out(api, notion, sheet):
    notion.add({"Company": HARBOUR})
    notion.fail_next(529, "service_overload", {"Retry-After": "0"})
    sheet.pass_next()
    sheet.answer_next({}, 429, {"Retry-After": "0"})
    assert [api.agent.post(f"/sync/{source}")["imported"] for source in ("notion", "sheets")] == [1, 1]


def test_the_schedule_keeps_its_interval_and_honours_retry_after(api, notion, sheet, clock):
    def work_after(**delta):
        clock.advance(**delta)
        return Worker(api.ledger).drain(["sync_notion", "sync_sheets"])

    Worker(api.ledger).schedule_recurring()
    notion.fail_next(429, "rate_limited", {"Retry-After": str(timedelta(hours=1).seconds)})
    assert work_after() == 2
    sheet.rows.append(["T-2", "2026-05-21", "Door sticks", "P2", 3, HARBOUR])
    assert work_after(minutes=4) == 0
    assert work_after(minutes=2) == 1
    assert [ticket["ticket_id"] for ticket in logged(api)] == ["T-1", "T-2"]
    assert len(notion.requests) == 1
    assert work_after(hours=1) == 2


@sqlite_only
def test_the_command_line_syncs_with_a_mapping_and_a_link(cli, sheet, monkeypatch):
    sheet.tabs["Bob's"] = [["Kennung", "Eingang, am", "Issue"], ["K-1", "04/03/2026", "Oven loses heat"]]
    settings = {
        "SPREADSHEET": f"https://sheets.example/spreadsheets/d/{sheet.spreadsheet_id}/edit#gid=100",
        "MAP": "ticket_id=Kennung, opened_at=Eingang, am",
        "DATE_ORDER": "dmy",
        "ACCOUNT": HARBOUR,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"{PREFIX}SHEETS_{name}", value)
    assert cli("sync", "sheets", "--dry-run", "--json").json["rows"][0]["opened_at"] == "2026-03-04"
    assert cli("sync", "sheets").out == "1 imported, 0 updated, 0 unchanged, 0 rejected.\n"
    assert "1 imported" in cli("sync", "status").out


@sqlite_only
@pytest.mark.parametrize("more_settings", [{}])
def test_a_sync_is_off_until_configured(api):
    assert api.agent.refused(409, "/sync/notion")["code"] == "sync_not_configured"
    Worker(api.ledger).schedule_recurring()
    assert Worker(api.ledger).drain(["sync_notion", "sync_sheets"]) == 0


@sqlite_only
@pytest.mark.parametrize(
    ("name", "value"),
    [("NOTION_DATABASE", "crm"), ("NOTION_TOKEN", ""), ("SHEETS_MAP", "Date"), ("SHEETS_CREDENTIALS", "{}")],
)
def test_a_faulty_setting_is_named_at_the_start(settings, name, value):
    faulty = {**os.environ, PREFIX + name: value}
    with pytest.raises(InvalidInput, match=f"^{PREFIX}{name}"), open_ledger(Settings(faulty)):
        pass


@sqlite_only
def test_a_retry_gets_the_first_answer_and_reads_nothing(api, sheet):
    def request(body):
        return api.agent.request("POST", "/sync/sheets", body, {"Idempotency-Key": "k"})

    first, asked = request({}).json(), len(sheet.requests)
    assert (first["imported"], request({}).json(), request({"full": True}).status_code) == (1, first, 422)
    assert len(sheet.requests) == asked
