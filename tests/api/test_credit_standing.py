"""What is owed is told apart from what was offered and paid."""

import pytest

from tests.support.casework import WHY
from tests.support.compensation import approve, credit, issue, step
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


@pytest.fixture
def case(api):
    path = api.case(api.account(purchase_channel="Direct"))
    api.ticket(path)
    return path


def granted(api, case, amount):
    offer = credit(api.agent, case, amount)
    if offer["status"] == "escalated":
        approve(api.manager, case, offer)
    return offer


def end(api, case, offer, how):
    api.agent.post(step(case, offer, how), {})


def standing(api, case):
    report = api.agent.get(f"{case}/report")
    [figures] = report["credits"]
    parts = {name: float(figure) for name, figure in figures.items() if name != "unit" and float(figure)}
    return parts, report["credit_summary"]


def test_declined_credit_is_not_asked_for_again_until_it_is_offered_again(api, case):
    end(api, case, granted(api, case, 600), "decline")
    parts, summary = standing(api, case)
    assert parts == {"amount": 600, "declined": 600}
    assert summary.endswith("It was offered and declined.")
    assert "Offer the SLA credit" not in str(api.agent.get(f"{case}/report")["decisions"])
    again = granted(api, case, 400)
    assert standing(api, case)[0] == {"amount": 600, "declined": 200, "proposed": 400}
    end(api, case, again, "withdraw")
    assert standing(api, case)[0] == {"amount": 600, "declined": 600}


def test_the_same_part_declined_twice_counts_once_and_two_parts_add_up(api, case):
    for _ in range(2):
        end(api, case, granted(api, case, 100), "decline")
    assert standing(api, case)[0] == {"amount": 600, "declined": 100, "to_offer": 500}
    for offer in [granted(api, case, 100), granted(api, case, 500)]:
        end(api, case, offer, "decline")
    assert standing(api, case)[0] == {"amount": 600, "declined": 600}


def test_credit_that_was_issued_for_a_retracted_ticket_is_still_shown_as_issued(api, case):
    issue(api.agent, case, granted(api, case, 600))
    api.manager.post(f"{case}/tickets/T-1/retract", WHY)
    parts, summary = standing(api, case)
    assert parts == {"issued": 600, "overpaid": 600}
    assert summary.endswith("We have issued 600 USD, none of which is owed on the facts now on record.")


def test_reversed_credit_is_owed_again_but_was_offered(api, case):
    issue(api.agent, case, offer := granted(api, case, 600))
    api.manager.post(step(case, offer, "reverse"), WHY)
    parts, summary = standing(api, case)
    assert parts == {"amount": 600, "to_offer": 600, "taken_back": True}
    assert summary.endswith("our offer was withdrawn or reversed.")


def test_overpayment_on_one_breach_does_not_hide_what_another_is_owed(api, case):
    issue(api.agent, case, granted(api, case, 600))
    api.ticket(case, hours=2)
    api.ticket(case, "T-2")
    parts, summary = standing(api, case)
    assert parts == {"amount": 600, "to_offer": 600, "issued": 600, "overpaid": 600}
    assert "have not yet offered it. We have issued 600 USD" in summary


def test_report_of_a_case_with_no_contract_or_product_leads_with_neither(api):
    case = api.case(api.account("Ann Lee", terms=None), title="A rude call")
    api.agent.post(f"{case}/messages", {"party": "customer", "text": "I will post this on Twitter."})
    assert api.agent.get(f"{case}/report")["findings"]
    report = api.agent.request("GET", f"{case}/report", params={"format": "markdown"}).text
    opening = report.split("\n## ")[1]
    assert "Ann Lee" in opening
    assert [word for word in ("SLA", "credit", "product") if word in opening] == []
