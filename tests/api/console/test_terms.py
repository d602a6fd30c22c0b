"""A manager reads terms beside their quotations, and enters and corrects them in forms."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from api.console import fields, terms_form
from domain.sla.example import EXAMPLE
from domain.sla.terms import Terms
from tests.support import published
from tests.support.clients import TERMS
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.shared import needs_shared
from tests.support.uptime import UPTIME_TERMS, outage

pytestmark = sqlite_only

CONTRACT = """# Service Level Agreement

## 1. Fees
The Customer pays a monthly fee of 2,000 EUR.

## 2. Availability
The Supplier shall make the Service available 99.9% of the time in each calendar month.

## 3. Service credits
If monthly availability is below 99.9%, the Customer receives a service credit of 10% of the monthly fee.

## 4. Harvest season
In the weeks of the grape harvest the service credit is doubled at the discretion of the board.
"""


@pytest.fixture
def manager(api):
    return Visitor(api, api.manager)


def versions(api, account):
    return api.agent.get(f"/accounts/{account}/contracts")["items"]


def editing(api, manager, account):
    return manager.open(f"/accounts/{account}/contracts/{versions(api, account)[-1]['id']}/edit")


def month(api, name="2026-04"):
    (account,) = api.agent.get(f"/credit-runs/{name}")["accounts"]
    return account["status"], sum(Decimal(one["amount"]) for one in account["owed"])


@needs_shared
@pytest.mark.parametrize("name", published.TERMS)
def test_published_terms_typed_on_the_screen_give_their_credit(api, manager, name):
    scenario, account = published.scenario_of(name), api.account(terms=None)
    fee = {"monthly_fee": {"amount": scenario["monthly_fee"], "unit": scenario["unit"]}}
    form = manager.type_terms(manager.open(f"/accounts/{account}/contracts/new"), fee | published.TERMS[name])
    assert "The terms are confirmed." in manager.send(form, intent="confirm").text
    for one in scenario.get("outages", ()):
        end = datetime.fromisoformat(one["started_at"]) + timedelta(minutes=one.pop("minutes"))
        api.bridge.post("/outages", one | {"ended_at": end.isoformat()})
    if tickets := scenario.get("tickets"):
        api.bridge.post(f"/accounts/{account}/tickets", {"items": tickets}, method="PUT")
    first = (scenario.get("outages") or tickets)[0]
    assert month(api, (first.get("started_at") or first["opened_at"])[:7]) == (
        "judged",
        Decimal(scenario["credit"]),
    )


@pytest.mark.parametrize("given", [EXAMPLE, TERMS, UPTIME_TERMS, *published.TERMS.values()])
def test_form_that_is_sent_untouched_gives_the_same_terms(given, database_url):
    terms = Terms.model_validate({"annual_value": {"amount": "1234567.50", "unit": "EUR"}} | given).resolved()
    assert terms_form.terms_in(fields.values_of(terms), terms) == terms


def test_uploaded_contract_shows_each_term_with_its_quotation_and_stays_incomplete_until_settled(
    api, manager
):
    account = api.account(terms=None)
    api.bridge.post("/outages", outage())
    form = manager.open(f"/accounts/{account}").form("/upload")
    page = manager.send(form, files={"file": ("sla.md", CONTRACT.encode())})
    assert "Monthly fee 2,000 EUR The Customer pays a monthly fee of 2,000 EUR." in page.section("terms")
    assert "grape harvest" in page.section("unread")
    assert "<mark>" in page.html.split('id="document"')[1]
    assert manager.open(next(link for link in page.links if "/files/" in link)).html == CONTRACT

    page = manager.send(page.form("/confirm"))
    assert "In force with no start, with no end." in page.text
    assert month(api) == ("incomplete", 200)
    assert "The account is incomplete" in manager.open(f"/accounts/{account}").section("terms")
    clause = next(form for form in page.forms if "/clauses/" in form.action)
    assert "Reason is needed" in manager.send(clause, outcome="irrelevant").text
    assert (
        "Ruled irrelevant by The manager" in manager.send(clause, outcome="irrelevant", reason="Void.").text
    )
    assert month(api) == ("judged", 200)


def test_correction_changes_every_day_and_an_amendment_only_the_later_ones(api, manager):
    account = api.account(terms=UPTIME_TERMS)
    api.bridge.post("/outages", outage())
    form = editing(api, manager, account).form("/revise")
    manager.send(form, intent="correct", reason="A slip.", annual_value="24 000")
    assert month(api) == ("judged", 200)

    form = editing(api, manager, account).form("/revise")
    form.fields |= {"credits.0.tiers.0.percent": "50", "reason": "Renegotiated."}
    assert "Effective from is needed" in manager.send(form, intent="amend").text
    manager.send(form, intent="amend", effective_from="2026-05-01")
    assert month(api) == ("judged", 200)
    shown = manager.open(f"/accounts/{account}").section("terms")
    assert "In force from 1 May 2026 to 31 Dec 2026." in shown
    assert "In force from 1 Jan 2026 to 30 Apr 2026." in shown


def test_refused_form_names_the_row_keeps_what_was_typed_and_records_nothing(api, manager):
    account = api.account(terms=UPTIME_TERMS)
    form, position = editing(api, manager, account).form("/revise"), api.position
    typed = {
        "credits.0.tiers.0.remove": "true",
        "credits.0.tiers.1.percent": "250",
        "reference": "<b>MSA</b>",
    }
    page = manager.send(form, intent="correct", reason="A slip.", **typed)
    assert page.status == 422
    assert "Credit 1, tier 2, percent" in page.text
    assert typed.items() <= page.form("/revise").fields.items()
    assert "is ambiguous" in manager.send(form, intent="correct", reason="A slip.", annual_value="1.000").text
    assert api.position == position


def test_stale_form_does_not_overwrite_a_colleagues_correction(api, manager):
    account = api.account(terms=UPTIME_TERMS)
    mine, theirs = (editing(api, manager, account).form("/revise") for _ in range(2))
    manager.send(theirs, intent="correct", reason="Theirs.", annual_value="24000")
    assert manager.send(mine, intent="correct", reason="Mine.", annual_value="6000").status in (404, 412)
    assert [one["terms"]["annual_value"]["amount"] for one in versions(api, account)] == ["24000.00"]


def test_calendar_and_priorities_are_typed_as_lines(api, manager):
    account = api.account(terms=None)
    target = {"metric": "response", "priority": "P1", "within": "4 business hours", "calendar": "office"}
    typed = {"targets": [target], "calendars": [{"key": "office", "hours.mon": "9-12, 13:00 to 17:30"}]}
    form = manager.type_terms(manager.open(f"/accounts/{account}/contracts/new"), typed)
    manager.send(form, intent="confirm", priorities="Urgent = P1\r\nCritical=P1")
    terms = versions(api, account)[0]["terms"]
    assert terms["calendars"]["office"]["hours"] == {"mon": [["09:00", "12:00"], ["13:00", "17:30"]]}
    assert terms["priorities"] == {"Urgent": "P1", "Critical": "P1"}


def test_proposal_is_rejected_and_confirmed_terms_are_withdrawn(api, manager):
    account = api.account(terms=None)
    proposed = api.agent.post(f"/accounts/{account}/contracts", TERMS)["id"]
    assert not Visitor(api, api.agent).open(f"/accounts/{account}/contracts/{proposed}").offers("/confirm")
    manager.do(f"/accounts/{account}/contracts/{proposed}", "/reject", reason="A draft.")
    confirmed = api.manager.post(f"/accounts/{account}/contracts", UPTIME_TERMS)["id"]
    manager.do(f"/accounts/{account}/contracts/{confirmed}", "/withdraw", reason="Another customer's.")
    assert versions(api, account) == []


def test_invoice_and_an_amount_with_no_formula_are_entered_and_a_second_person_approves(api, manager):
    other = {"clause": "9", "quote": "A fair share of the loss is credited."}
    account = api.account(
        terms=UPTIME_TERMS | {"annual_value": None, "invoiced_in": "USD", "other_credits": [other]}
    )
    api.bridge.post("/outages", outage())
    here = f"/accounts/{account}"
    manager.do(here, "/invoices", day="2026-04-01", amount="3000")
    assert not manager.do(here, "/amounts", day="2026-04-10", amount="40", reason="2 × 20").offers("/approve")
    assert month(api) == ("incomplete", 300)
    Visitor(api, api.person("Second", "manager")).do(here, "/approve")
    assert month(api) == ("judged", 340)
    assert len(api.agent.post("/credit-runs/2026-04/propose")["items"]) == 2
