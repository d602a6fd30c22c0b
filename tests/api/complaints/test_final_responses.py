import pytest

from domain.replies.completeness import outcomes_stated
from tests.support.complaints import complaint, deadlines, load, under
from tests.support.fixtures import sqlite_only
from tests.support.replies import CUSTOMER, codes, consent, draft, path
from tests.support.smtp_server import SmtpServer

OUTCOME = "We have decided to uphold your complaint."
REDRESS = "Your goodwill credit of $40 is approved."
RIGHT = "You may refer it to the Financial Ombudsman Service."
LIMIT = "You must do so within 6 months."


@pytest.fixture
def mail():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def more_settings(mail):
    return mail.settings


def from_template(api, case, kind="final_response", language="en", **values):
    body = {"kind": kind, "to": CUSTOMER, "language": language, "values": values}
    return api.agent.post(f"{case}/replies/from-template", body)


def granted(api):
    case = api.case(api.account(terms=None))
    api.agent.post(
        f"{case}/compensations", {"basis": "goodwill", "amount": 40, "unit": "USD", "reason": "Delay"}
    )
    return case


def test_final_response_keeps_the_deadline_only_once_it_is_delivered(api, mail):
    under(api, "uk_fca")
    case = granted(api)
    reply = from_template(api, case, outcome="partly upheld", finding="the parcel came late")
    api.manager.post(path(reply, "approve"), consent(reply))
    api.manager.post(path(reply, "send"), {})
    assert deadlines(api, case)["uk_fca"][1] == "open"
    api.work()
    assert (deadlines(api, case)["uk_fca"][1], len(mail.mails)) == ("kept", 1)
    assert complaint(api, case)["deadlines"][0]["kept_by"] == reply["id"]
    for words in ("partly uphold", "40 USD", "Financial Ombudsman Service", "within six months"):
        assert words in reply["text"]


@sqlite_only
def test_final_response_that_lacks_a_part_cannot_be_approved(api):
    case = granted(api)
    assert codes(draft(api.agent, case, "That is all.", kind="final_response")) == []
    under(api, "uk_fca")
    parts = {OUTCOME: "the outcome", REDRESS: "40 USD", RIGHT: "right to go to", LIMIT: "time limit"}
    for missing, words in parts.items():
        reply = draft(
            api.agent, case, " ".join(one for one in parts if one != missing), kind="final_response"
        )
        assert words in api.manager.refused(409, path(reply, "approve"), consent(reply))["detail"]
    waiver = consent(reply, waive=["incomplete_final_response"], reason="In a hurry.")
    api.manager.refused(422, path(reply, "approve"), waiver)
    assert codes(draft(api.agent, case, " ".join(parts), kind="final_response")) == []
    other = " ".join(parts).replace(LIMIT, "You have been with us for 6 months.")
    assert codes(draft(api.agent, case, other, kind="final_response")) == ["incomplete_final_response"]
    api.agent.post(
        f"{case}/compensations/{api.agent.get(f'{case}/compensations')['items'][0]['id']}/issue", {}
    )
    api.agent.post(f"{case}/close", {"outcome": "not upheld"})
    assert codes(draft(api.agent, case, " ".join(parts), kind="final_response")) == [
        "incomplete_final_response"
    ]


@sqlite_only
def test_templates_are_complete_for_each_regulator_and_language(api):
    account = api.account(terms=None)
    for preset in ("uk_fca_payments", "asic_rg271", "us_cfpb"):
        api.agent.post(f"{(case := api.case(account))}/commitments", {"preset": preset})
        assert "placeholder" in codes(from_template(api, case, finding="the fee was due"))
        for language, finding in (("en", "the fee was due"), ("zh", "收费无误")):
            assert (
                codes(
                    from_template(api, case, "final_response", language, outcome="rejected", finding=finding)
                )
                == []
            )
            assert codes(from_template(api, case, "summary_resolution", language)) == []
    holding = from_template(api, case, "holding", action="waiting for the bank", next_update="Friday")
    assert (codes(holding), "2026-07-31" in holding["text"]) == ([], True)


@sqlite_only
def test_template_takes_the_outcome_and_redress_of_an_imported_complaint(api):
    under(api, "uk_fca")
    load(api.manager, "C-1,Ada Byrne,,Loan,2026-01-05,2026-02-02,Upheld,75")
    reply = from_template(api, "/cases/C-1", finding="the fee was not due")
    assert (codes(reply), "75 GBP" in reply["text"], "We uphold" in reply["text"]) == ([], True, True)


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("Your complaint has been upheld.", {"upheld"}),
        ("I'm afraid we won't be upholding it.", {"not_upheld"}),
        ("We are unable to uphold this.", {"not_upheld"}),
        ("Outcome: rejected", {"not_upheld"}),
        ("Your complaint is upheld in part.", {"partly_upheld"}),
        ("We uphold the fee point. We do not uphold the rest.", {"upheld", "not_upheld", "partly_upheld"}),
        ("Your card was declined, and we looked into it.", set()),
        ("We have not yet decided whether to uphold your complaint.", set()),
        ("If we uphold your complaint, we will write. It may be upheld in part.", set()),
        ("We considered whether the fee was due and we uphold your complaint.", {"upheld"}),
        ("We could not uphold your complaint.", {"not_upheld"}),
        ("我们尚未决定您的投诉是否成立。如果投诉成立，我们会通知您。", set()),
    ],
)
def test_outcome_is_read_with_its_negation(text, outcomes):
    assert outcomes_stated(text) == outcomes
