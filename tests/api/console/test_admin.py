import re

import pytest

from api.console.policy_form import SECTIONS
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def admin(api):
    return Visitor(api, api.admin)


def token_on(page):
    return next(iter(re.findall(r"clt_[\w-]{40,}", page.html)), None)


def test_admin_lands_on_people_and_reads_no_case(api, admin):
    assert admin.open("").response.url.path == "/console/people"
    admin.open(api.case(), 403)
    for path in ("/people", "/policy", "/privacy/export"):
        Visitor(api, api.manager).open(path, 403)


def test_adding_a_namesake_hands_out_no_token_in_their_name(api, admin):
    page = admin.send(
        admin.open("/people").form("/add"), name=api.manager and "the Manager", role_agent="true"
    )
    assert (page.status, token_on(page), page.form("/add").fields["role_agent"]) == (422, None, "true")


def test_second_token_waits_for_a_second_admin_and_no_admin_takes_a_case_role(api, admin):
    second, person = Visitor(api, api.person("Second", "admin")), f"/people/{api.manager.id}"
    asked = admin.do(person, "/tokens", role_manager="true", days="30")
    assert (token_on(asked), asked.offers("/agree")) == (None, False)
    assert "asks for a token" in asked.section("requests")
    token = token_on(second.do(person, "/agree"))
    assert "The manager" in Visitor(api).sign_in(token).text
    assert admin.send(admin.open(f"/people/{api.admin.id}").form("/roles"), role_manager="true").status == 403


def test_addresses_change_and_a_leaked_token_is_replaced(api, admin):
    person = f"/people/{api.agent.id}"
    admin.do(person, "/identities", email="Tomas@example.com")
    assert api.admin.get(f"/principals/{api.agent.id}")["identities"] == {"email": "tomas@example.com"}
    assert token_on(admin.do(person, "/rotate", overlap_seconds="0"))
    assert api.agent.request("GET", "/me").status_code == 401


def test_no_section_of_the_policy_changes_when_it_is_saved_as_it_stands(api, admin):
    for section in SECTIONS:
        assert "nothing to do" in admin.do(f"/policy?view={section}", "/save").text
    assert api.admin.get("/policy")["version"] == 0


def test_policy_tables_gain_and_lose_lines_and_entries(api, admin):
    def rules():
        return api.admin.get("/policy")["rules"]

    desk = {"+.name": "loyalty", "+.members": api.manager and "The manager", "+.units": "points"}
    typed = {f"compensation.desks.{name}": text for name, text in desk.items()}
    admin.do("/policy", "/save", **typed, **{"compensation.limits.agent": "rmb = 1,200.50\r\nEUR=250"})
    limits = rules()["compensation"]["limits"]["agent"]
    assert {unit: float(amount) for unit, amount in limits.items()} == {"CNY": 1200.5, "EUR": 250}
    assert admin.open("/policy").form("/save").fields["compensation.desks.loyalty.members"] == "The manager"
    admin.do("/policy", "/save", **{"compensation.desks.loyalty.remove": "true"})
    assert rules()["compensation"]["desks"] == {}
    admin.do("/policy?view=replies", "/save", **{"replies.word_limits": "apology = none"})
    assert rules()["replies"]["word_limits"] == {"apology": None}


def test_refused_or_stale_policy_keeps_what_was_typed_and_overwrites_nothing(api, admin):
    form = admin.open("/policy").form("/save")
    refused = admin.send(form, **{"compensation.window_days": "9999"})
    assert (refused.status, refused.form("/save").fields["compensation.window_days"]) == (422, "9999")
    admin.do("/policy", "/save", **{"compensation.budget_days": "7"})
    stale = admin.send(form, **{"compensation.window_days": "60"})
    assert stale.status == 412
    admin.send(stale.form("/save"))
    saved = api.admin.get("/policy")["rules"]["compensation"]
    assert (saved["window_days"], saved["budget_days"]) == (60, 7)


def test_erasure_takes_only_whom_its_preview_showed(api, admin):
    for name in ("Ann Reed", "Bo Lund"):
        api.account(name, None, contacts=[{"name": name, "email": f"{name[0]}@example.org"}])
    other = api.case()
    api.agent.post(f"{other}/messages", {"party": "customer", "text": "Ann Reed told me of you."})
    erase = {"intent": "erase", "sure": "true"}
    page = admin.do("/privacy/erasures", "/erase", person="A@example.org", reason="Asked.", **erase)
    assert "Message of Harbour Bakeries, on case CL-1" in page.section("preview")
    assert "told me" not in page.text
    assert "nothing was erased" in admin.send(page.form("/erase"), person="B@example.org", **erase).text
    assert admin.send(page.form("/erase"), intent="erase").status == 422
    assert api.admin.get("/erasures")["items"] == []
    [mention] = (at["value"] for _, at in page.tags if at.get("name") == "mention_1")
    admin.send(page.form("/erase"), mention_1=mention, **erase)
    assert {one["name"] for one in api.agent.get("/accounts")["items"]} >= {"Bo Lund", "[erased]"}
    assert "Ann Reed" not in api.agent.get(f"{other}/messages")["items"][0]["text"]
    assert "is stored" in admin.do("/privacy/erasures", "/lift", reason="Back.").section("receipts")
