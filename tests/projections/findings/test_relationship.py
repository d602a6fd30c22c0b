import pytest

from tests.projections.findings.given import alerts, findings, say, statuses, upload
from tests.support.evidence import pdf
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


def grant(api, case, amount, basis="goodwill"):
    body = {"basis": basis, "amount": amount, "unit": "USD", "reason": "As discussed."}
    return api.agent.post(f"{case}/compensations", body)


@pytest.mark.parametrize(
    ("promise", "amount", "status"),
    [
        ("a credit of $300", "300", "resolved"),
        ("a credit of $300", "200", "open"),
        ("a credit of €300", "300", "open"),
        ("a credit of $900", "900", "open"),  # Over the limit, so it is not approved.
        ("a free replacement", "300", "open"),
    ],
)
def test_promise_is_resolved_only_by_approved_compensation_that_covers_it(api, promise, amount, status):
    case = api.case()
    say(api, case, "customer", f"Your sales rep promised us {promise}.")
    assert statuses(api, case) == {"sales_overcommit": "open"}
    grant(api, case, amount)
    assert statuses(api, case) == {"sales_overcommit": status}


@pytest.mark.parametrize(("amount", "raised"), [("600", False), ("601", True)])
def test_promise_of_what_the_contract_owes_is_no_overcommitment(api, amount, raised):
    case = api.case()
    api.ticket(case)
    say(api, case, "support", f"Sales promised them a credit of ${amount}.")
    assert ("sales_overcommit" in findings(api, case)) is raised


def test_several_posts_are_one_finding_until_all_are_cleared(api):
    case = api.case()
    said = say(api, case, "customer", "I will post a bad review on Trustpilot.")
    flagged = api.agent.post(f"{case}/social-media-risks", {"platform": "Reddit", "summary": "A thread."})
    assert [c["position"] for c in findings(api, case)["social_media_risk"]["evidence"]] == [
        said["position"] - 1,
        flagged["position"],
    ]

    api.agent.post(f"{case}/social-media-risks/{flagged['id']}/clear", {"reason": "It was taken down."})
    assert statuses(api, case) == {"social_media_risk": "open"}
    api.agent.post(f"{case}/messages/{said['id']}/retract", {"reason": "Another customer's mail."})
    assert statuses(api, case) == {"social_media_risk": "resolved"}


def test_pages_of_a_file_raise_findings_and_are_cited_by_number(api):
    case = api.case()
    pages = ("Your sales rep promised us a free replacement.", "I will post a bad review on Trustpilot.")
    upload(api, case, "letter.pdf", pdf(*pages))
    assert {kind: finding["evidence"][0]["source"] for kind, finding in findings(api, case).items()} == {
        "sales_overcommit": "letter.pdf, page 1",
        "social_media_risk": "letter.pdf, page 2",
    }


@pytest.mark.parametrize("how", ["correction", "ruling"])
def test_issued_credit_that_later_facts_undermine_raises_an_alert(api, how):
    case = api.case()
    api.ticket(case)
    credit = grant(api, case, "400", "sla_credit")
    api.agent.post(f"{case}/compensations/{credit['id']}/issue", {})
    assert alerts(api, case) == {}

    if how == "correction":
        api.agent.post(f"{case}/tickets/T-1", {"response_time_h": 3, "reason": "A typing slip."}, "PATCH")
    else:
        ruling = {"summary": "Reviewed.", "exclusion": "non_authorized_channel", "exclusion_applies": True}
        api.legal.post(f"{case}/legal-guidance", ruling)
    assert "400 USD" in alerts(api, case)["credit_undermined"]["message"]

    api.manager.post(f"{case}/compensations/{credit['id']}/reverse", {"reason": "Not owed."})
    assert alerts(api, case) == {}
