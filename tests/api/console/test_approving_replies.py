import pytest

from tests.support import compensation
from tests.support.console import Visitor
from tests.support.replies import approved, draft, path


@pytest.fixture
def case(api):
    return api.case()


def boxes(page, group):
    inputs = (attributes for tag, attributes in page.tags if tag == "input")
    return {box["name"]: box["value"] for box in inputs if box["name"].rpartition("_")[0] == group}


def test_the_approver_is_shown_what_to_declare_and_their_answers_are_recorded(api, case):
    reply, manager = (
        draft(api.agent, case, "The plan costs $20, or 200 EUR a year."),
        Visitor(api, api.manager),
    )
    page = manager.open(path(reply))
    assert list(boxes(page, "not_promised").values()) == ["$20", "200 EUR"]
    form, answers = page.form("/approve"), {"admits_fault": "false", "promises": "false"}
    assert manager.send(form, **answers, not_promised_1="$20").status == 409
    page = manager.do(
        path(reply), "/approve", **answers, **boxes(page, "not_promised"), **boxes(page, "checked")
    )
    assert "Declared to be no promise: $20; 200 EUR" in page.text
    approval = api.agent.get(path(reply))["approval"]
    assert (approval["promises"], {line["confirmed"] for line in approval["checklist"]}) == ([], {True})


def test_a_promise_that_the_approver_sees_must_be_named_and_granted(api, case):
    reply, manager = draft(api.agent, case), Visitor(api, api.manager)

    def status(**answers):
        return manager.send(
            manager.open(path(reply)).form("/approve"), admits_fault="false", **answers
        ).status

    assert status(promises="true") == status(promises="false", promised_2="money") == 422
    assert status(promises="true", promised_2="money") == 409
    compensation.propose(api.agent, case, 5)
    assert status(promises="true", promised_2="money") == 200


def test_an_approval_that_no_longer_holds_can_be_given_again(api, case):
    offer, manager = compensation.propose(api.agent, case, 50), Visitor(api, api.manager)
    reply = approved(api, case, "That makes $50.")
    api.agent.post(compensation.step(case, offer, "withdraw"))
    assert not manager.open(path(reply)).offers("/send")
    assert manager.do(path(reply), "/approve", admits_fault="false", not_promised_1="$50").offers("/send")


def test_a_form_refuses_an_amount_that_can_mean_two_things(api, case):
    offer, manager = compensation.propose(api.agent, case, 5000, "points"), Visitor(api, api.manager)
    form = manager.open(f"{case}/escalations/{offer['escalation_id']}").form("/approve")
    page = manager.send(form, amount="1.000", reason="Fair.")
    assert page.status == 422
    assert "Amount is ambiguous" in page.text
    assert manager.send(page.form("/approve"), amount="1 000").status == 200
    assert api.agent.get(f"{case}/compensations/{offer['id']}")["amount"] == "1000"
