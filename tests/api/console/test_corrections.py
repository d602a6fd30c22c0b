import re

import pytest

from api.demo.media import panel_photo
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

WHY = {"reason": "A slip."}


@pytest.fixture
def account(api):
    return api.account(contacts=[{"name": "Ines", "email": "innes@harbour.example"}])


@pytest.fixture
def case(api, account):
    return api.case(account)


@pytest.fixture
def agent(api):
    return Visitor(api, api.agent)


def test_message_has_no_party_until_one_is_chosen(api, case, agent):
    refused = agent.send(agent.open(case).form("/messages"), text="It broke.")
    assert "Party is needed." in refused.text
    agent.send(refused.form("/messages"), party="sales")
    assert [(m["party"], m["text"]) for m in api.agent.get(f"{case}/messages")["items"]] == [
        ("sales", "It broke.")
    ]


def test_stale_form_shows_their_version_and_then_changes_only_what_its_user_changed(api, case, agent):
    api.ticket(case, issue="Two\nlines", opened_at="2026-05-20T09:00:07Z")
    form = agent.open(f"{case}/ticket?id=T-1").form("/correct")
    Visitor(api, api.manager).do(f"{case}/ticket?id=T-1", "/correct", priority="P1", product="Oven", **WHY)
    stale = agent.send(form, priority="P3", **WHY)
    again = stale.form("/correct")
    assert (stale.status, api.agent.get(f"{case}/tickets/T-1")["priority"]) == (412, "P1")
    assert "Priority: P1" in stale.text
    assert (again.fields["priority"], again.fields["product"]) == ("P3", "Oven")
    agent.send(again)
    ticket = api.agent.get(f"{case}/tickets/T-1")
    facts = [ticket[name] for name in ("priority", "product", "issue", "opened_at")]
    assert facts == ["P3", "Oven", "Two\nlines", "2026-05-20T09:00:07Z"]


def test_logging_a_known_ticket_overwrites_nothing(api, account, case, agent):
    api.ticket(case)
    form = agent.open(f"{api.case(account)}/tickets").form("/log")
    page = agent.send(form, ticket_id="t-1", priority="P4", opened_at="2026-05-01T08:00")
    assert "is on case CL-1 already" in page.text
    assert api.agent.get(f"{case}/tickets/T-1")["priority"] == "P2"


def test_ticket_keeps_a_bare_day_and_refuses_an_answer_before_it(api, case, agent):
    api.ticket(case, "A #1/2?", opened_at="2026-05-20")
    [link] = (link for link in agent.open(f"{case}/tickets").links if "id=" in link)
    refused = agent.send(agent.open(link).form("/correct"), responded_at="2026-05-19T08:00", **WHY)
    assert "before the ticket was opened" in refused.text
    agent.send(refused.form("/correct"), responded_at="2026-05-21T08:00", response_time_h="")
    [ticket] = api.agent.get(f"{case}/tickets")["items"]
    assert (ticket["opened_at"], ticket["response_time_h"]) == ("2026-05-20", None)


@pytest.mark.parametrize(
    ("kind", "undo"),
    [("tickets", "/retract"), ("messages", "/retract"), ("evidence", "/remove"), ("commitments", "/cancel")],
)
def test_whatever_was_entered_can_be_moved_and_taken_back(api, account, case, agent, kind, undo):
    other = api.case(account)
    api.ticket(case)
    said = api.agent.post(f"{case}/messages", {"party": "customer", "text": "Hello"})["id"]
    api.agent.post(f"{case}/commitments", {"summary": "Call", "due_at": "2026-07-01"})
    file = api.agent.post(f"{case}/evidence", files={"file": ("a.txt", b"Words")})["id"]
    below = {
        "tickets": "/ticket?id=T-1",
        "messages": f"/messages/{said}",
        "evidence": f"/files/{file}/filing",
        "commitments": "/promises",
    }[kind]

    def standing(path):
        items = api.agent.get(f"{path}/{kind}")["items"]
        return sum(not one.get("retracted") and one.get("status") != "cancelled" for one in items)

    assert agent.send(agent.open(case + below).form("/move"), to="CL-99", **WHY).form("/move").fields["to"]
    agent.do(case + below, "/move", to="cl-2", **WHY)
    assert (standing(case), standing(other)) == (0, 1)
    agent.do(other + below, undo, **WHY)
    assert standing(other) == 0


def test_only_a_manager_moves_a_regulatory_deadline(api, account, case):
    api.case(account)
    path = f"{case}/commitments/{api.agent.post(f'{case}/commitments', {'preset': 'uk_fca'})['id']}/move"
    api.agent.refused(403, path, WHY | {"to": "CL-2"})
    api.manager.post(path, WHY | {"to": "CL-2"})
    assert api.agent.get("/cases/CL-2")["outstanding_commitments"][0]["preset"] == "uk_fca"


def test_corrected_contact_keeps_its_id_and_outlives_the_old_export(api, account, agent):
    [before] = api.agent.get(f"/accounts/{account}")["contacts"]
    agent.do(f"/accounts/{account}/edit", "/correct", email="ines@harbour.example")
    old = {"name": "Harbour Bakeries", "contacts": [{"name": "Ines", "email": "innes@harbour.example"}]}
    assert api.bridge.post("/accounts", old)["warnings"]
    assert api.agent.get(f"/accounts/{account}")["contacts"] == [before | {"email": "ines@harbour.example"}]
    assert api.agent.get("/accounts", email="innes@harbour.example")["items"] == []
    path = f"/accounts/{account}/contacts/{before['id']}/correct"
    api.agent.refused(422, path, {"name": None, "email": None})


def test_profile_changes_and_a_refusal_names_the_other_account(api, account, agent):
    api.account("Oak Marine Ltd", None)
    form = agent.open(f"/accounts/{account}/edit").form("/profile")
    refused = agent.send(form, name="Oak Marine Ltd", annual_value="12,500.50", unit="eur", aliases="HB\r\n")
    assert "Account Oak Marine Ltd is already known" in refused.text
    assert not re.search(r"[0-9a-f]{8}-", refused.text)
    agent.send(refused.form("/profile"), name="Harbour Bakeries")
    now = api.agent.get(f"/accounts/{account}")
    assert (now["annual_value"], now["unit"], now["aliases"]) == ("12500.50", "EUR", ["HB"])


def test_accounts_merge_and_a_case_moves_only_to_an_account_that_was_chosen(api, account, case):
    other, manager = api.account("Oak Marine", None), Visitor(api, api.manager)
    for path, ending in [(f"{case}/edit", "/account"), (f"/accounts/{other}/edit", "/merge")]:
        target = other if ending == "/account" else account
        asked = manager.send(
            manager.open(path).form(ending), find="oak" if target == other else "harb", **WHY
        )
        offered = [at["value"] for _, at in asked.tags if at.get("name") == "account_id"]
        assert (asked.status, offered) == (422, [target])
        manager.send(asked.form(ending), account_id=target)
        assert api.agent.get(case)["account_id"] == target


def test_filed_transaction_is_corrected_unfiled_and_retracted(api, account):
    manager = Visitor(api, api.manager)
    entry = {"type": "revenue", "amount": "900", "unit": "USD", "date": "2026-05-04"}
    manager.do(f"/accounts/{account}/transactions", "/enter", **entry)
    [id] = (one["id"] for one in api.manager.get("/transactions")["items"])
    stale = manager.open(f"/bookings/{id}").form("/move")
    manager.do(f"/bookings/{id}", "/correct", amount="950", **WHY)
    assert manager.send(stale, intent="unfile", **WHY).status == 412
    manager.do(f"/bookings/{id}", "/move", intent="unfile", **WHY)
    manager.do(f"/bookings/{id}", "/retract", **WHY)
    now = api.manager.get(f"/transactions/{id}")
    assert (float(now["amount"]), now["account_id"], now["retracted"]) == (950, None, True)


def test_outage_on_a_case_is_corrected_moved_and_retracted(api, account, case, agent):
    other = api.case(account)
    api.agent.post(f"{case}/outages", {"outage_id": "INC 7", "started_at": "2026-05-04T06:00:30Z"})
    agent.do(f"{case}/outages", "/correct", ended_at="2026-05-04T08:00", excluded="true")
    agent.do(f"{case}/outages", "/move", to="CL-2", **WHY)
    [outage] = api.agent.get(f"{other}/outages")["items"]
    facts = [outage[name] for name in ("started_at", "ended_at", "excluded")]
    assert facts == ["2026-05-04T06:00:30Z", "2026-05-04T08:00:00Z", True]
    agent.do(f"{other}/outages", "/retract", **WHY)
    assert api.agent.get(f"{other}/outages")["items"] == []


def test_regulators_deadline_is_set_from_its_rule(case, agent):
    page = agent.do(f"{case}/promises", "/deadline", preset="uk_fca", received_at="2026-05-01")
    assert "due 26 Jun 2026" in page.text


def test_stale_transcript_overwrites_nothing(api, case, agent):
    agent.do(case, "/files", files={"file": ("panel.png", panel_photo())})
    form = agent.open(case).form("/transcript")
    Visitor(api, api.manager).do(case, "/transcript", text="Error H-17")
    assert agent.send(form, text="Error H-11").status == 412
    assert api.agent.get(f"{case}/evidence")["items"][0]["pages"] == ["Error H-17"]


def test_erasure_takes_what_a_contact_said_before_its_correction(api, account, agent):
    before = api.position
    agent.do(f"/accounts/{account}/edit", "/correct", name="Ines Duarte", email="ines@harbour.example")
    assert "innes@" in str(api.agent.get(f"/accounts/{account}", known_at=before))
    api.admin.post("/erasures", {"person": "ines@harbour.example", "reason": "Asked."})
    assert "innes@" not in str(api.agent.get(f"/accounts/{account}", known_at=before))
    [contact] = api.agent.get(f"/accounts/{account}")["contacts"]
    api.agent.refused(422, f"/accounts/{account}/contacts/{contact['id']}/correct", {"name": "Bo"})


def test_markup_stays_text_in_these_forms(api):
    evil = "\"'><x-evil>"
    account = api.account(evil, note=evil, contacts=[{"name": evil, "email": evil}])
    case, writer = api.case(account, title=evil), Visitor(api, api.person(evil, "manager", "admin"))
    api.case(account, title=evil, key=evil)
    api.ticket(case, issue=evil, priority=evil)
    api.agent.post(f"{case}/commitments", {"summary": evil, "due_at": "2026-07-01"})
    paths = [f"{case}/{below}" for below in ("edit", "tickets", "ticket?id=T-1", "promises")]
    pages = [writer.open(path) for path in (*paths, f"/accounts/{account}/edit", "/people")]
    for page in (*pages, writer.do("/new-case", "/open", name=evil, intent="look")):
        assert "<x-" not in page.html
        assert page.text.count(evil) > 1
