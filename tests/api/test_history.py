"""What a support tool asks first: who is this, what happened before, and what may I grant?"""

from tests.support.compensation import pay, proposal


def left(history):
    return {room["unit"]: room["left"] for room in history["may_grant"]["alone"]}


def test_the_history_says_what_is_left_and_a_proposal_agrees(api):
    account = api.account()
    case = api.case(account)
    api.ticket(case, hours=2)
    pay(api.bridge, account, amount="2000")
    api.agent.post(f"{case}/compensations", proposal(120, basis="refund", payment_id="INV-1"))

    history = api.agent.get(f"/accounts/{account}/history")
    assert [(one["title"], one["tickets"]) for one in history["cases"]] == [("Ovens lose heat", 1)]
    assert [one["amount"] for one in history["compensations"]] == ["120.00"]
    assert [one["amount"] for one in history["payments"]] == ["2000"]
    assert left(history)["USD"] == "380.00"
    for amount, status in [(380, "approved"), (381, "escalated")]:
        assert api.agent.post(f"{case}/compensations?dry_run=true", proposal(amount))["status"] == status


def test_the_history_warns_that_more_goodwill_goes_to_a_manager(api):
    account = api.account()
    api.agent.post(f"{api.case(account)}/compensations", proposal(50))
    assert len(api.agent.get(f"/accounts/{account}/history")["may_grant"]["goodwill_escalates"]) == 1
    assert api.auditor.get(f"/accounts/{account}/history")["may_grant"]["alone"] == []


def test_me_gives_the_callers_limits(api):
    assert {"amount": "500", "unit": "points"} in api.agent.get("/me")["limits"]
    assert api.auditor.get("/me")["limits"] == []


def test_a_ticket_is_found_by_its_id_in_every_account_that_has_one(api):
    cases = [api.case(api.account(name)) for name in ("Harbour Bakeries", "Quay Mills")]
    for case in cases:
        api.ticket(case, "T-1")
    api.ticket(cases[0], "T-2")
    assert [f"/cases/{one['case_id']}" for one in api.agent.get("/tickets/T-1")["items"]] == cases
    assert len(api.agent.get("/tickets/T-2")["items"]) == 1
    assert api.agent.get("/tickets/T-3")["items"] == []


def test_an_account_is_found_by_its_external_id_and_not_by_a_name_like_it(api):
    account = api.account(external_id="C-7")
    api.account("C-7")
    assert [one["id"] for one in api.agent.get("/accounts", external_id="C-7")["items"]] == [account]


def test_an_answer_in_live_chat_is_recorded_with_its_problems(api):
    case = api.case()
    answer = api.agent.post(f"{case}/chat-answers", {"to": "Ines", "text": "I have refunded you 80 USD."})
    assert (answer["status"], answer["channel"]) == ("given_in_chat", "live_chat")
    assert "unapproved_amount" in [problem["code"] for problem in answer["problems"]]
    api.manager.refused(409, f"{case}/replies/{answer['id']}/send", {})
