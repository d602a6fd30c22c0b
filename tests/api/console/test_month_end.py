"""Month-end on one screen."""

from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.uptime import UPTIME_TERMS, outage

pytestmark = sqlite_only

RUN = "/credits/2026-04"
LARGE = UPTIME_TERMS | {"annual_value": {"amount": "120000", "unit": "USD"}}


def test_credits_are_proposed_approved_and_issued_from_the_page(api):
    large = api.account("Large", LARGE)
    api.account("Unread", LARGE | {"unread": [{"topic": "cap", "quote": "Never more than is fair."}]})
    api.account("No terms", None)
    agent, manager = Visitor(api, api.agent), Visitor(api, api.manager)
    agent.do("/outages", "/record", started_at="2026-04-06T08:00", ended_at="2026-04-06T10:00")

    table = agent.open(RUN).section("accounts")
    assert "1,000 USD so far" in table
    assert "Not known" in table
    assert "Nothing" not in table
    assert "Approve the ticked" not in agent.do(RUN, "/propose").text

    # An incomplete account's credit is not ticked beforehand.
    assert "Unread: 1,000 USD" in manager.do(RUN, "/approve", reason="Checked.").section("waiting")
    assert "Issued1,000 USD" in manager.do(RUN, "/issue").text.replace(" 1,000", "1,000")
    assert "Large,,1000.00,USD" in manager.open(f"{RUN}/billing").html
    statement = manager.open(f"{RUN}/statements/{large}").text
    assert "10% × 120,000 USD ÷ 12 = 1,000 USD" in statement
    assert "Draft" not in statement


def test_refusal_of_one_credit_is_shown_with_its_account(api):
    api.account("Large", LARGE)
    api.bridge.post("/outages", outage())
    api.agent.post("/credit-runs/2026-04/propose")
    api.agent.post("/outages/INC-1/retract", {"reason": "A false alarm."})
    assert (
        "Large: The facts have changed" in Visitor(api, api.manager).do(RUN, "/approve", reason="Fine.").text
    )


def test_doubtful_outage_is_settled_on_its_page(api):
    api.account("Large", LARGE)
    api.bridge.post("/outages", outage(in_doubt=True, started_at="2026-04-06T10:00:30+02:00"))
    manager = Visitor(api, api.manager)
    assert "may be no downtime" in manager.open(RUN).text
    manager.do("/outages", "/correct", reason="Nobody could sign in.")
    assert "Incomplete0" in manager.open(RUN).text.replace(" ", "")
    assert api.agent.get("/outages/INC-1")["started_at"] == "2026-04-06T08:00:30Z"


def test_page_opens_on_last_month_and_refuses_what_is_no_month(api):
    agent = Visitor(api, api.agent)
    assert "Credits for May 2026" in agent.open("/credits").text
    assert "is not a month" in agent.open("/credits/2026-14", status=422).text


def test_times_are_shown_and_typed_in_the_readers_zone(api):
    visitor = Visitor(api, api.manager)
    visitor.http.cookies.set("caseledger_zone", "Europe%2FBerlin")
    page = visitor.do("/outages", "/record", outage_id="INC-1", started_at="2026-04-06T00:30")
    assert "6 Apr 2026, 00:30 CEST" in page.text
    assert api.agent.get("/outages/INC-1")["started_at"] == "2026-04-06T00:30:00+02:00"
    visitor.http.cookies.set("caseledger_zone", "America%2FSao_Paulo")
    page = visitor.open("/outages")
    assert "5 Apr 2026, 19:30 -03:00" in page.text
    assert page.form("/correct").fields["started_at"] == "2026-04-05T19:30"
    visitor.http.cookies.set("caseledger_zone", "../nowhere")
    assert "5 Apr 2026, 22:30 UTC" in visitor.open("/outages").text
