"""Every page, over the example that `serve --demo` loads."""

import io
import re
import zipfile
from collections import Counter
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import uuid4

import pytest

from api.app import create_app
from api.composition import open_ledger
from api.console.addresses import ADDRESSES
from api.console.pages import audit
from api.demo.loading import load_demo
from api.settings import Settings
from tests.support.clients import TERMS, Api, Clock
from tests.support.console import FOR_PROGRAMS, Page, Visitor
from tests.support.fixtures import sqlite_only


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    settings = Settings({"CASELEDGER_HOME": str(tmp_path_factory.mktemp("demo"))})
    with open_ledger(settings, Clock()) as ledger, ExitStack() as stack:
        api = Api(ledger, stack, create_app(ledger))
        links = re.findall(
            r"(\w+) +http://testserver(\S+code=\S+)", load_demo(api.operator, "http://testserver")
        )
        visitors = {role: Visitor(api) for role, _ in links}
        for role, link in links:
            visitors[role].open(link)
        yield SimpleNamespace(api=api, **visitors)


def pattern_of(link):
    return re.sub(r"[0-9a-f-]{36}|(?<=at=)\d+|(?<=\?id=).*|(?<=\?measure=).*", "*", link.partition("#")[0])


def test_every_link_leads_to_a_page_that_keeps_the_rules(demo):
    reached, admin = set(), Visitor(demo.api, demo.api.admin)
    for visitor in (demo.manager, demo.agent, demo.legal, demo.auditor, admin):
        ahead, seen = (
            [
                "/console/cases/northgate",
                "/console/",
                "/console/queue",
                "/console/search?q=oven",
                "/console/sign-in",
            ],
            set(),
        )
        if visitor is admin:
            ahead = ["/console/"]
        while ahead:
            response = visitor.http.get(link := ahead.pop(0))
            assert response.status_code == 200, link
            reached |= {response.url.path, link.partition("?")[0]}
            if response.headers["content-type"].startswith("text/html"):
                page = Page(response)
                keeps_the_rules(page)
                assert visitor is not demo.agent or FOR_PROGRAMS.findall(page.text) == [], link
                new = {pattern_of(link): link for link in page.links if link.startswith("/")}
                ahead += (link for pattern, link in new.items() if pattern not in seen)
                seen |= new.keys()
    pages = {name: re.sub(r"\{.*?\}", "[^/]+", a.path) for name, a in ADDRESSES.items() if a.method == "GET"}
    unreached = {name for name, path in pages.items() if not any(re.fullmatch(path, one) for one in reached)}
    assert unreached == {"follow_link", "download_contract", "begin_sign_in", "finish_sign_in"}


def keeps_the_rules(page):
    policy = page.response.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert "None" not in re.findall(r'="(\w+)"', page.html)
    ids = Counter(attributes["id"] for _, attributes in page.tags if "id" in attributes)
    assert max(ids.values()) == 1
    assert [tag for tag, _ in page.tags].count("h1") == 1
    for tag, attributes in page.tags:
        assert tag != "style"
        assert not [name for name in attributes if name == "style" or name.startswith("on")]
        assert tag != "script" or "src" in attributes
        assert re.match(r"/console|#", attributes.get("src") or attributes.get("href") or "#")
        assert tag != "svg" or {"aria-label", "aria-labelledby"} & attributes.keys()
    for form in page.forms:
        assert form.method == "get" or (form.fields["csrf"] and form.fields["idempotency_key"])


def test_home_shows_each_role_what_waits_for_it(demo):
    def verbs(visitor):
        return set(re.findall(r"\b(Approve|Issue|Fix|Rule)\b", visitor.open("/queue").section("work")))

    found = [verbs(visitor) for visitor in (demo.manager, demo.agent, demo.legal, demo.auditor)]
    assert found == [{"Approve", "Issue"}, {"Issue", "Fix"}, {"Rule"}, set()]
    home = demo.manager.open("")
    assert re.findall(r"response on ticket (\d+)", home.section("due")) == ["5264", "5266"]
    assert "王浩然" in home.section("inbox")


def test_case_shows_quotations_clocks_arithmetic_and_media(demo):
    page = demo.manager.open("/cases/northgate")
    assert "<mark>If this happens once more, we will not renew the contract.</mark>" in page.html
    assert 'aria-label="Breached: 16 h of 12 h"' in page.html
    assert "1 × 0.5% × 180,000 USD = 900 USD" in page.section("credit")
    assert {tag for tag, attributes in page.tags if "/media" in attributes.get("src", "")} == {"img", "audio"}
    assert '<bdi lang="zh">隧道炉温度失控' in demo.manager.open("/cases/jinhe").html


def test_replay_shows_the_step_at_which_the_credit_became_owed(demo):
    events = demo.api.auditor.get("/cases/harbour/timeline", limit=500)["items"]
    [ruling] = (event["position"] for event in events if event["type"] == "case.legal_guidance_received")
    page = demo.auditor.open(f"/cases/harbour/replay?at={ruling}")
    assert "1,260 EUR provisional → 1,260 EUR owed and not yet offered" in page.section("credit")
    assert "The chain is intact" in page.section("chain")
    assert page.section("findings").startswith("Findings 10 High Exclusion clause Resolved Changed")
    first = demo.auditor.open("/cases/harbour/replay?at=0")
    assert "step 1 of" in first.text
    assert "SLA breach" not in first.section("findings")


def test_auditor_exports_and_verifies_against_a_checkpoint(demo, monkeypatch):
    bundle = demo.auditor.do("/cases/tidewater/replay", "/bundle").response
    assert zipfile.ZipFile(io.BytesIO(bundle.content)).testzip() is None
    note = demo.auditor.do("/audit", "/checkpoint").html.replace("\n", "\r\n")
    monkeypatch.setattr(audit, "VERIFIED_UNASKED", 10)
    assert "only when you ask" in demo.auditor.open("/audit").section("chain")
    assert re.search(r"intact.*signed checkpoint", demo.auditor.do("/audit", "/verify", checkpoint=note).text)
    refused = demo.auditor.send(demo.auditor.open("/audit").form("/verify"), checkpoint="Not one")
    assert (refused.status, refused.form("/verify").fields["checkpoint"]) == (422, "Not one")


def test_transaction_with_no_account_is_listed_until_a_manager_files_it(demo):
    page = demo.manager.open("/accounts")
    assert "BANK-7731" in page.section("unfiled")
    assert "Northgate Hotels, 180,000 USD, renews 14 Aug 2026" in page.section("renewals")
    assert demo.manager.send(page.form("/file"), reason="No idea.").status == 422
    account_id = next(link for link in page.links if "/accounts/*" in pattern_of(link))[-36:]
    assert (
        "BANK-7731" not in demo.manager.do("/accounts", "/file", account_id=account_id, reason="Theirs.").text
    )


def test_wrong_address_gets_a_page_that_says_why(demo):
    assert "no page at this address" in demo.agent.open("/nowhere", 404).text
    assert demo.agent.open("/cases/jinhe/compensations").response.url.path == "/console/cases/jinhe"
    assert "No case has" in demo.agent.open("/cases/CL-404", 404).text
    assert "Cursor is a whole number" in demo.agent.open("/cases?cursor=²", 422).text
    assert "give 1 to 50 words" in demo.agent.open("/search?q=...").text
    assert [path for path in demo.api.http.get("/openapi.json").json()["paths"] if "console" in path] == []


def test_loading_the_example_again_adds_only_tokens(demo):
    assert len({one["finding_type"] for one in demo.api.agent.get("/cases/harbour/findings")["items"]}) == 10
    before = demo.api.position
    demo.api.ledger.clock.advance(minutes=5)
    load_demo(demo.api.operator, "http://testserver")
    added = demo.api.agent.get("/events", after=before)["items"]
    assert [event["type"] for event in added] == ["principal.token_issued"] * 4


def test_pages_of_an_empty_ledger_and_a_bare_case_open(api):
    visitor = Visitor(api, api.person("Both", "manager", "auditor"))
    for path in ("", "/cases", "/inbox", "/accounts", "/audit", "/queue", "/credits", "/outages"):
        keeps_the_rules(visitor.open(path))
    account = f"/accounts/{api.account(terms=None)}"
    case = visitor.do(account, "/cases", title="A first case").response.url.path
    for path in (case, f"{case}/replay", f"{case}/replies/new", account, "/accounts"):
        keeps_the_rules(visitor.open(path))
    terms = f"{account}/contracts/{api.agent.post(f'{account}/contracts', TERMS)['id']}"
    keeps_the_rules(visitor.do(terms, "/confirm"))
    assert "Confirmed" in visitor.open(account).section("terms")


@sqlite_only
def test_markup_stays_text_wherever_people_write(api):
    evil = "\"'><x-evil>"
    account = api.account(evil, renewal_date="2026-09-01", note=evil, manager=evil, tier=evil)
    case, writer = api.case(account, title=evil, key=evil), api.person(evil, "manager")
    api.ticket(case, evil, issue=evil)
    writer.post(f"{case}/messages", {"party": "customer", "author": evil, "text": f"Fix {evil} by Friday."})
    reply = writer.post(f"{case}/replies", {"kind": "general", "channel": evil, "to": evil, "text": evil})
    asked = writer.post(f"{case}/escalations", {"reason": evil})
    visitor = Visitor(api, writer)
    visitor.do(case, "/files", files={"file": (evil, b"Some words")})
    below = ("", "/replay", "/timeline", f"/escalations/{asked['id']}", f"/replies/{reply['id']}/edit")
    for path in (
        "",
        "/cases",
        "/search?q=evil",
        "/accounts",
        f"/accounts/{account}",
        *(case + b for b in below),
    ):
        page = visitor.open(path)
        assert evil in page.text
        assert "<x-" not in page.html, path


def test_sentence_with_two_demands_is_one_next_action(demo):
    [jinhe] = (one for one in demo.api.agent.get("/health")["accounts"] if one["name"].startswith("锦禾"))
    assert demo.agent.open(f"/accounts/{jinhe['id']}").text.count("请在三天内") == 1


def test_a_crash_is_a_page_that_gives_nothing_away(demo, monkeypatch):
    monkeypatch.setattr("api.console.pages.terms.get_contract", lambda *_: {}["Priya"])
    page = demo.manager.open(f"/accounts/{uuid4()}/contracts/{uuid4()}", status=500)
    assert "Something went wrong on our side" in page.text
    assert "Priya" not in page.html
