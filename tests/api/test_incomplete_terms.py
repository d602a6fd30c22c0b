"""What is unknown never reads as nothing owed, and each gap has a way to settle it."""

import pytest

from tests.support.clients import TERMS
from tests.support.compensation import (
    approve,
    credit,
    decision,
    grounds,
    issue,
    issued,
    pay,
    proposal,
    propose,
    would_escalate,
)
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.uptime import UPTIME_TERMS, outage

pytestmark = sqlite_only

WHY = {"reason": "Read against the signed copy."}
CAP = {"topic": "cap", "clause": "7.4", "quote": "Rebates never pass a fortnight's charges."}
SMALL = TERMS | {"credits": [{"metric": "response", "amount_per_breach": {"amount": "20", "unit": "USD"}}]}
OTHER = {"clause": "8.2", "quote": "A slow answer earns the cost of the idle shift.", "metric": "response"}


class Customer:
    def __init__(self, api, terms, late=True):
        self.api, self.id = api, api.account(terms=terms)
        self.path, self.case = f"/accounts/{self.id}", api.case(self.id)
        api.ticket(self.case, hours=30 if late else 1)

    @property
    def versions(self):
        return self.api.agent.get(f"{self.path}/contracts")["items"]

    def version(self, index=-1):
        return f"{self.path}/contracts/{self.versions[index]['id']}"

    def standing(self, case=None):
        sla = self.api.agent.get(f"{case or self.case}/sla")
        return [total["amount"] for total in sla["totals"]], [point["code"] for point in sla["open_points"]]

    def alone(self, person, amount=20):
        return would_escalate(person, self.case, amount, basis="sla_credit")


def test_unread_credit_is_incomplete_in_every_view(api):
    unread = {"topic": "credit", "page": 2, "quote": "We rebate a twentieth of the month's charges."}
    customer = Customer(api, TERMS | {"credits": [], "unread": [unread]})
    why = "A clause about a credit (page 2) did not become a term."
    views = {
        "sla": f"{customer.case}/sla",
        "account": customer.path,
        "health": "/health",
        "month": f"{customer.path}/sla-report?month=2026-05",
        "month as text": f"{customer.path}/sla-report?month=2026-05&format=markdown",
        "month as a table": f"{customer.path}/sla-report?month=2026-05&format=csv",
        "report": f"{customer.case}/report",
        "briefing": f"{customer.case}/briefing",
    }
    for name, path in views.items():
        response = api.manager.request("GET", path)
        text = " ".join(response.text.replace("\\n", " ").replace("\\", "").split())
        assert (name, response.status_code, why in text) == (name, 200, True)
        assert not any(none in text.lower() for none in ("no credit", "nothing is owed", "credits: none")), (
            name
        )
    visitor = Visitor(api, api.manager)
    for page in (customer.case, customer.path):
        text = visitor.open(f"/console{page}").text
        assert (why in text, "Nothing is owed" in text) == (True, False)
    refusal = api.manager.refused(409, f"{customer.case}/compensations", proposal(20, basis="sla_credit"))
    assert why in refusal["detail"]


def test_incomplete_credit_needs_a_second_person_and_so_does_whoever_settled_it(api):
    customer, second = Customer(api, SMALL | {"unread": [CAP]}), api.person("Second", "manager")
    assert customer.standing() == (["20.00"], ["unread_clause"])
    assert customer.alone(api.agent) == customer.alone(api.manager) == ["incomplete"]

    settle = f"{customer.version()}/unread/{customer.versions[0]['terms']['unread'][0]['id']}/settle"
    api.agent.refused(403, settle, WHY | {"outcome": "irrelevant"})
    assert "reason" in api.manager.refused(422, settle, {"outcome": "irrelevant"})["detail"]
    assert "hold no cap" in api.manager.refused(422, settle, {"outcome": "entered"})["detail"]
    api.manager.post(settle, WHY | {"outcome": "irrelevant"})

    assert customer.standing() == (["20.00"], [])
    assert [(one["quote"], one["reason"]) for one in customer.versions[0]["settled"]] == [
        (CAP["quote"], WHY["reason"])
    ]
    assert (customer.alone(second), customer.alone(api.manager)) == ([], ["unverified_terms"])
    api.manager.refused(404, settle, WHY | {"outcome": "irrelevant"})


def test_credit_decided_alone_is_not_issued_once_it_has_become_incomplete(api):
    customer = Customer(api, SMALL)
    offer = credit(api.agent, customer.case, 20)
    api.ticket(customer.case, "T-2", priority="Showstopper")
    path = f"{customer.case}/compensations/{offer['id']}/issue"
    assert "incomplete (unmapped priority)" in api.agent.refused(409, path)["detail"]


@pytest.mark.parametrize("way", ["amendments", "corrections", "proposal"])
def test_version_that_omits_an_unread_clause_does_not_shed_it(api, way):
    customer = Customer(api, None)
    (api.agent if way == "proposal" else api.manager).post(
        f"{customer.path}/contracts", SMALL | {"unread": [CAP]}
    )
    terms = SMALL | {"warn_at_percent": 50}
    if way == "proposal":
        api.manager.post(f"{customer.path}/contracts", terms)
    else:
        since = {"effective_from": "2026-01-01"} if way == "amendments" else {}
        api.manager.post(f"{customer.version()}/{way}", WHY | {"terms": terms} | since)
    assert [clause["quote"] for clause in customer.versions[-1]["terms"]["unread"]] == [CAP["quote"]]
    assert customer.standing()[1] == ["unread_clause"]


def test_correction_enters_a_clause_for_all_its_days_and_leaves_later_amendments_in_force(api):
    customer = Customer(api, SMALL | {"unread": [CAP]})
    later = SMALL | {"warn_at_percent": 50}
    api.manager.post(
        f"{customer.version()}/amendments", WHY | {"terms": later, "effective_from": "2026-07-01"}
    )
    capped = SMALL | {"caps": [{"period": "month", "amount": {"amount": "15", "unit": "USD"}}]}
    entered = [customer.versions[0]["terms"]["unread"][0]["id"]]
    api.manager.post(f"{customer.version(0)}/corrections", WHY | {"terms": capped, "entered": entered})

    assert customer.standing() == (["15.00"], [])
    assert [(one["in_force"], len(one["terms"]["unread"])) for one in customer.versions] == [
        ([{"first": "2026-01-01", "last": "2026-06-30"}], 0),
        ([{"first": "2026-07-01", "last": "2026-12-31"}], 1),
    ]


@pytest.mark.parametrize(("verdict", "owed"), [("confirm", "600.00"), ("reject", "20.00")])
def test_revised_contract_is_proposed_as_an_amendment(api, verdict, owed):
    customer = Customer(api, SMALL)
    api.agent.post(f"{customer.path}/contracts", SMALL | {"exclusions": [], "reference": "A copy"})
    assert len(customer.versions) == 1
    for _ in range(2):
        api.agent.post(f"{customer.path}/contracts", TERMS)
    first, revised = customer.versions
    assert (revised["amends"], revised["confirmed"], revised["in_force"]) == (first["id"], False, [])
    assert customer.standing() == (["20.00"], ["amendment_proposed"])

    api.manager.post(f"{customer.version()}/{verdict}", WHY if verdict == "reject" else None)
    assert customer.standing() == ([owed], [])
    assert ("unverified_terms" in customer.alone(api.manager)) == (verdict == "reject")
    assert api.manager.refused(409, f"{customer.version()}/reject", WHY)["code"] == "terms_are_confirmed"


def test_fee_is_billings_revenue_until_a_manager_enters_the_invoice(api):
    terms = {key: value for key, value in TERMS.items() if key != "annual_value"}
    credits = [{"metric": "response", "percent_per_breach": "5"}]
    customer = Customer(api, terms | {"invoiced_in": "USD", "credits": credits})
    assert customer.standing() == (["0.00"], ["invoice_missing"])
    pay(api.bridge, customer.id, "INV-0", "5000", date="2026-04-30")
    pay(api.bridge, customer.id, "INV-1", "300")
    pay(api.bridge, customer.id, "INV-2", "100")
    assert (customer.standing(), customer.alone(api.manager)) == ((["20.00"], []), [])

    invoice = {"day": "2026-05-31", "amount": "800", "unit": "USD"}
    assert (
        "must be USD"
        in api.manager.refused(422, f"{customer.path}/invoices", invoice | {"unit": "EUR"})["detail"]
    )
    api.manager.post(f"{customer.path}/invoices", invoice)
    assert (customer.standing(), customer.alone(api.manager)) == ((["40.00"], []), ["unverified_payment"])
    assert [one["amount"] for one in api.agent.get(f"{customer.path}/invoices")["items"]] == ["800"]


def test_entered_amount_is_owed_once_a_second_manager_approves_and_is_paid_once(api):
    customer = Customer(api, TERMS | {"credits": [], "other_credits": [OTHER]})
    second, amounts = api.person("Second", "manager"), f"{customer.path}/amounts"
    assert customer.standing()[1] == ["amount_to_enter"]
    body = WHY | {"clause": "8.2", "day": "2026-05-09", "amount": "700", "unit": "USD"}
    assert "which are: 8.2" in api.manager.refused(422, amounts, body | {"clause": "9"})["detail"]
    first = api.manager.post(amounts, body)["id"]
    assert customer.standing()[1] == ["amount_to_approve"]
    assert api.manager.refused(409, f"{amounts}/{first}/approve")["code"] == "second_person_needed"

    case = f"/cases/{second.post(f'{amounts}/{first}/approve')['case_id']}"
    assert (customer.standing()[1], customer.standing(case)) == ([], (["700.00"], []))
    offer = credit(api.agent, case, 700)
    assert grounds(offer) == ["over_limit"]
    approve(second, case, offer)
    issue(api.agent, case, offer)
    api.manager.post(f"{case}/reopen", WHY)
    assert (
        api.agent.refused(409, f"{case}/compensations", proposal(1, basis="sla_credit"))["code"]
        == "nothing_owed"
    )
    assert api.agent.get(f"{case}/report")["credit_summary"].endswith("has been issued.")

    stale, higher = (api.manager.post(amounts, body | {"amount": amount})["id"] for amount in ("9", "750"))
    assert second.refused(409, f"{amounts}/{stale}/approve")["code"] == "amount_replaced"
    assert f"/cases/{second.post(f'{amounts}/{higher}/approve')['case_id']}" == case
    api.agent.refused(409, f"{case}/compensations", proposal(51, basis="sla_credit"))
    assert credit(api.agent, case, 50)["breaches"][0]["key"] == offer["breaches"][0]["key"]
    assert [one["amount"] for one in api.agent.get(amounts)["items"]] == ["750"]
    assert issued(api, customer.id) == {"USD": "700.00"}


def test_amount_of_zero_settles_a_period_and_opens_no_case(api):
    customer = Customer(api, TERMS | {"other_credits": [OTHER | {"metric": None}]}, late=False)
    assert customer.standing()[1] == ["amount_to_enter"]
    body = WHY | {"clause": "8.2", "day": "2026-05-01", "amount": "0", "unit": "USD"}
    id = api.manager.post(f"{customer.path}/amounts", body)["id"]
    assert api.person("Second", "manager").post(f"{customer.path}/amounts/{id}/approve")["case_id"] is None
    assert customer.standing() == ([], [])


def test_legal_applies_a_quoted_exclusion_to_one_ticket(api):
    exclusion = {"id": "customer_fault", "quote": "Delays that you cause do not count."}
    customer = Customer(api, SMALL | {"exclusions": [exclusion]})
    api.ticket(customer.case, "T-2", opened_at="2026-05-22T09:00:00Z")
    ruling = {"summary": "They withheld the logs.", "exclusion_applies": True, "tickets": ["T-2"]}
    api.legal.post(f"{customer.case}/legal-guidance", ruling)
    breaches = api.agent.get(f"{customer.case}/sla")["breaches"]
    assert [(one["ticket_id"], one["exemption_applies"]) for one in breaches] == [
        ("T-1", "no"),
        ("T-2", "yes"),
    ]
    assert customer.standing() == (["20.00"], [])


def test_outage_that_was_paid_is_not_paid_again_under_a_corrected_billing_day(api):
    customer = Customer(api, UPTIME_TERMS)
    api.bridge.post("/outages", outage())
    report = api.agent.get(f"{customer.path}/sla-report", month="2026-04")
    assert [total["amount"] for total in report["totals"]] == ["100.00"]
    api.agent.post(f"{customer.case}/outages", {"outage_id": "INC-1"})
    credit(api.agent, customer.case, 100)
    api.manager.post(f"{customer.version()}/corrections", WHY | {"terms": UPTIME_TERMS | {"billing_day": 3}})
    refusal = api.agent.refused(409, f"{customer.case}/compensations", proposal(1, basis="sla_credit"))
    assert "A breach is paid once" in refusal["detail"]


def test_merged_account_keeps_open_clauses_and_entered_amounts(api):
    customer = Customer(api, SMALL | {"unread": [CAP], "other_credits": [OTHER]})
    body = WHY | {"clause": "8.2", "day": "2026-05-09", "amount": "70", "unit": "USD"}
    id = api.manager.post(f"{customer.path}/amounts", body)["id"]
    case_id = api.person("Second", "manager").post(f"{customer.path}/amounts/{id}/approve")["case_id"]
    api.manager.post(f"{customer.version()}/corrections", WHY | {"terms": SMALL | {"other_credits": [OTHER]}})
    survivor = api.account("Quay Mills", terms=None)
    api.manager.post(f"{customer.path}/merge", WHY | {"into": survivor})
    assert customer.standing(f"/cases/{case_id}") == (["70.00"], ["unread_clause"])
    assert [one["id"] for one in api.agent.get(f"/accounts/{survivor}/amounts")["items"]] == [id]


def test_merged_account_lists_the_invoices_that_count_for_it(api):
    terms = {key: value for key, value in SMALL.items() if key != "annual_value"}
    customer, survivor = Customer(api, terms | {"invoiced_in": "USD"}), api.account("Quay Mills", terms=None)
    api.manager.post(f"{customer.path}/invoices", {"day": "2026-05-31", "amount": "800", "unit": "USD"})
    api.manager.post(f"{customer.path}/merge", WHY | {"into": survivor})
    assert [one["amount"] for one in api.agent.get(f"/accounts/{survivor}/invoices")["items"]] == ["800"]


def test_terms_can_be_amended_during_a_renewal(api):
    renewing = TERMS | {"ends": "2026-03-31", "renews_every_months": 12, "uplift_percent": 5}
    customer = Customer(api, renewing)
    assert customer.standing() == (["630.00"], [])
    assert api.agent.get(f"{customer.path}/health")["renewal_date"] == "2027-03-31"
    amendment = {"terms": renewing | {"uplift_percent": 10}, "effective_from": "2026-05-01"}
    api.manager.post(f"{customer.version()}/amendments", WHY | amendment)
    assert customer.standing() == (["660.00"], [])
    assert customer.versions[-1]["in_force"] == [{"first": "2026-05-01", "last": None}]


@pytest.mark.parametrize(("unread", "is_worded"), [([], True), ([CAP], False)])
def test_final_response_words_no_refusal_while_the_credit_is_incomplete(api, unread, is_worded):
    customer = Customer(api, SMALL | {"unread": unread}, late=False)
    api.manager.post(decision(customer.case, propose(api.agent, customer.case, 5000), "reject"), WHY)
    draft = {"kind": "final_response", "to": "ines@harbour.example"}
    id = api.agent.post(f"{customer.case}/replies/from-template", draft)["id"]
    assert (
        "not to grant compensation" in api.agent.request("GET", f"{customer.case}/replies/{id}").text
    ) is is_worded


def test_uploaded_revision_is_proposed_with_its_quotations_and_document(api):
    customer = Customer(api, SMALL)
    text = (
        "Service Level Agreement\n\n4.1 We will respond to P2 tickets within 12 hours.\n\n"
        "5.1 The service will be available 99.9% of the time in each calendar month.\n"
    )
    api.agent.post(f"{customer.case}/evidence", files={"file": ("agreement.txt", text.encode())})
    api.work()
    first, revised = customer.versions
    assert (revised["amends"], revised["effective_from"]) == (first["id"], "2026-06-01")
    assert revised["evidence_id"]
    assert any(one["term"] == "targets.0" and "12 hours" in one["quote"] for one in revised["quotations"])


def test_a_file_that_is_uploaded_as_a_contract_need_not_look_like_one(api):
    contracts = f"/accounts/{api.account(terms=None)}/contracts"
    letter = ("letter.txt", b"Dear Ines,\n\nThe Service will be available 99.5% of each month.\n")
    version = api.agent.post(f"{contracts}/upload", files={"file": letter})["id"]
    assert api.agent.get(f"{contracts}/{version}")["terms"]["uptime"]["percent"] == "99.5"
    menu = {"file": ("menu.txt", b"Soup of the day\n\nLeek and potato, with bread.\n")}
    assert "no service levels" in api.agent.refused(422, f"{contracts}/upload", files=menu)["detail"]
