"""Each kind of work appears for those who can act on it, and goes when it is done."""

import pytest

from tests.projections.findings.given import reporting
from tests.support.casework import WHY, id_of, merge, say
from tests.support.clients import TERMS
from tests.support.compensation import approve, credit, issue, propose, set_policy, step
from tests.support.fixtures import sqlite_only
from tests.support.replies import ADMISSION, consent, draft, path, queued
from tests.support.smtp_server import SmtpServer
from tests.support.uptime import UPTIME_TERMS, outage
from tests.support.work import arrive, at, kinds, promise, waiting_ticket, work

pytestmark = sqlite_only


def test_clock_stays_until_the_customer_is_answered_and_its_breach_brings_a_credit(api, clock):
    case = api.case()
    waiting_ticket(api, clock, case)
    [item] = work(api.manager)
    assert (item["summary"], item["overdue"]) == ("Give a first response on ticket T-1 (P2).", False)
    assert item["case_id"] == id_of(case)
    clock.advance(hours=2)
    assert [(one["kind"], one["overdue"]) for one in work(api.manager)] == [
        ("clock", True),
        ("credit_to_offer", False),
    ]
    api.agent.post(f"{case}/tickets/T-1", WHY | {"responded_at": at(clock)}, method="PATCH")
    assert kinds(api.manager) == ["credit_to_offer"]


def test_new_terms_move_a_clock_at_once(api, clock):
    account = api.account(terms=None)
    waiting_ticket(api, clock, api.case(account))
    assert kinds(api.manager) == ["open_point"]
    proposed = api.agent.post(f"/accounts/{account}/contracts", TERMS)
    assert (kinds(api.manager), kinds(api.agent)) == (["clock", "terms"], ["clock"])
    api.manager.post(f"/accounts/{account}/contracts/{proposed['id']}/confirm")
    assert kinds(api.manager) == ["clock"]


def test_agent_has_their_own_cases_those_with_no_owner_and_their_own_promises(api, clock):
    case, colleague = api.case(), api.person("Colleague", "agent")
    promise(api, clock, case)
    promise(api, clock, case, kind="regulatory", hours=3, owner_id=api.agent.id)
    assert kinds(api.agent) == kinds(colleague) == ["promise", "deadline"]
    api.agent.post(f"{case}/assign", {"owner_id": colleague.id})
    api.agent.post(f"{case}/close")
    assert kinds(api.agent) == ["deadline"]
    assert kinds(colleague) == kinds(api.manager) == kinds(api.agent, scope="all") == ["promise", "deadline"]
    assert kinds(api.legal) == kinds(api.auditor) == []


def test_money_goes_from_another_manager_back_to_whoever_asked(api):
    case, deputy = api.case(), api.person("Deputy", "manager")
    offer = propose(api.manager, case, 9000)
    assert (kinds(api.manager), kinds(api.agent), kinds(deputy)) == ([], [], ["approval"])
    approve(deputy, case, offer, amount="800")
    assert kinds(deputy, scope="all") == ["credit_to_issue"]
    to_issue, answer = work(api.manager)
    assert answer["summary"] == (
        "Read the answer: Goodwill of 800 USD was approved, of the 9,000 USD that you proposed. “Fair.”"
    )
    assert api.manager.refused(409, f"/work/{to_issue['id']}/seen")["code"] == "needs_an_act"
    deputy.refused(403, f"/work/{answer['id']}/seen")
    api.manager.post(f"/work/{answer['id']}/seen")
    issue(api.agent, case, offer)
    assert kinds(api.manager) == []
    api.manager.refused(404, f"/work/{answer['id']}/seen")


def test_policy_sends_an_approval_to_its_desk(api):
    propose(api.agent, api.case(), 9000)
    deputy = api.person("Deputy", "manager")
    assert kinds(api.manager) == ["approval"]
    set_policy(api, desks={"finance": {"members": [deputy.id], "units": ["USD"]}})
    assert (kinds(api.manager), kinds(deputy)) == ([], ["approval"])


def test_credit_that_is_no_longer_owed_is_undermined_whether_approved_or_issued(api):
    case = api.case()
    api.ticket(case)
    offer = credit(api.agent, case, 600)
    approve(api.manager, case, offer)

    def answered_in(hours):
        api.manager.post(f"{case}/tickets/T-1", WHY | {"response_time_h": hours}, method="PATCH")
        return [item["what"].split()[0] for item in work(api.manager)]

    assert (answered_in(1), answered_in(30)) == (["Withdraw"], ["Issue"])
    issue(api.agent, case, offer)
    api.agent.post(f"{case}/close")
    assert answered_in(1) == ["Keep"]
    api.manager.post(step(case, offer, "reverse"), WHY)
    assert kinds(api.manager) == []


def test_breach_on_one_case_uses_up_the_cap_of_another(api):
    capped = {"clause": "7", "metric": "response", "percent_per_breach": "1", "cap_percent_per_year": "1"}
    account = api.account(terms=TERMS | {"credits": [capped]})
    later, earlier = api.case(account), api.case(account)
    api.ticket(later)
    assert [item["case_id"] for item in work(api.manager)] == [id_of(later)]
    api.ticket(earlier, "T-0", opened_at="2026-05-01T09:00:00Z")
    assert [item["case_id"] for item in work(api.manager)] == [id_of(earlier)]
    api.manager.post(f"{earlier}/tickets/T-0/retract", WHY)
    assert [item["case_id"] for item in work(api.manager)] == [id_of(later)]


def test_reply_goes_to_its_writer_or_another_manager_as_the_case_stands(api):
    case, deputy = api.case(), api.person("Deputy", "manager")
    reply = draft(api.manager, case, ADMISSION)
    assert (kinds(api.manager), kinds(deputy)) == (["reply"], [])
    api.legal.post(f"{case}/legal-guidance", {"summary": "It is ours.", "fault_confirmed": True})
    assert (kinds(api.manager), kinds(deputy)) == ([], ["approval"])
    deputy.post(path(reply, "reject"), {"reason": "Name the day."})
    assert [item["quote"] for item in work(api.manager)] == ["Name the day."]


def test_draft_follows_its_case_into_a_merge(api):
    account = api.account()
    case, survivor = api.case(account), api.case(account)
    reply = draft(api.agent, case)
    assert kinds(api.manager) == ["approval"]
    merge(api.manager, case, survivor)
    assert [item["case_id"] for item in work(api.manager)] == [id_of(survivor)]
    api.manager.post(path(reply, "approve"), consent(reply))
    assert [item["what"] for item in work(api.manager)] == ["Send the approved reply."]


class TestWithMail:
    @pytest.fixture
    def smtp(self):
        with SmtpServer() as server:
            yield server

    @pytest.fixture
    def more_settings(self, smtp):
        return smtp.settings

    def test_doubtful_delivery_waits_for_a_manager(self, api, smtp):
        reply = queued(api, api.case())
        assert kinds(api.manager) == []
        smtp.drop_next()
        api.work()
        assert (kinds(api.manager), kinds(api.agent)) == (["delivery"], [])
        api.manager.post(path(reply, "withdraw"), WHY)
        assert kinds(api.manager) == []


def test_customer_waits_until_answered_and_thanks_need_no_answer(api, clock):
    case = api.case()
    say(api, case, "Which day will the part arrive?")
    assert kinds(api.agent) == ["unanswered"]
    api.agent.post(f"{case}/phone-answers", {"to": "Ines", "text": "It comes on Friday."})
    say(api, case, "Thank you!")
    assert kinds(api.agent) == []


def test_legal_threat_is_first_until_legal_has_spoken_and_returns_with_a_new_one(api, clock):
    case = api.case()
    waiting_ticket(api, clock, case)
    say(api, case, "Our lawyer will sue you.")
    alert = work(api.agent)[0]
    assert (alert["kind"], alert["can_be_seen"], kinds(api.legal)) == ("alert", False, ["alert"])
    api.agent.refused(403, f"/work/{alert['id']}/seen")
    api.legal.post(f"{case}/legal-guidance", {"summary": "Answer calmly."})
    assert kinds(api.manager, kind="alert") == []
    say(api, case, "We will take legal action against you.")
    api.manager.post(f"/work/{work(api.manager)[0]['id']}/seen")
    assert kinds(api.legal) == []


def test_unread_clause_and_entered_amount_wait_on_an_account_with_no_case(api):
    words = "We pay back any spoiled milk."
    unread, other = [{"topic": "credit", "quote": words}], [{"clause": "8", "quote": "As agreed."}]
    account = api.account(terms=TERMS | {"unread": unread, "other_credits": other})
    figure = {"clause": "8", "day": "2026-05-01", "amount": "240", "unit": "USD"}
    api.manager.post(f"/accounts/{account}/amounts", WHY | figure)
    assert kinds(api.person("Deputy", "manager")) == ["approval", "terms"]
    assert [(one["kind"], one["case_id"], one["account_id"]) for one in work(api.manager)] == [
        ("terms", None, account)
    ]


def test_inbox_message_and_doubtful_outage_wait_until_settled(api):
    api.account(terms=UPTIME_TERMS)
    api.bridge.post("/outages", outage(in_doubt=True))
    api.bridge.post("/outages", outage("INC-2"))
    arrive(api, "My oven is cold.")
    doubt, message = work(api.agent)
    assert (doubt["kind"], message["quote"]) == ("outage", "stranger@elsewhere.example: My oven is cold.")
    api.agent.post("/outages/INC-1", WHY | {"in_doubt": False}, method="PATCH")
    api.agent.post(f"/inbox/{message['target_id']}/dismiss", {})
    assert kinds(api.agent) == []


def test_other_customers_reports_make_a_fault_systemic(api):
    first = reporting(api, "Harbour Bakeries")
    assert kinds(api.manager) == []
    reporting(api, "Orchard Mills")
    reporting(api, "Summit Dairies")
    assert [item["who"] for item in work(api.manager, case_id=id_of(first))] == ["Product"]
