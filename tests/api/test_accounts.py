import pytest

from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only


def test_another_spelling_is_the_same_account(api):
    first = api.agent.post("/accounts", {"name": "Harbour Bakeries Ltd", "tier": "gold"})
    again = api.bridge.request("POST", "/accounts", {"name": "HARBOUR BAKERY", "nps": 4})
    assert (again.status_code, again.json()["id"], again.json()["outcome"]) == (200, first["id"], "updated")
    account = api.agent.get(f"/accounts/{first['id']}")
    assert (account["name"], account["tier"], account["nps"]) == ("Harbour Bakeries Ltd", "gold", "4")


def test_external_id_wins_over_the_name(api):
    first = api.account("Harbour Bakeries", terms=None, external_id="C-1")
    assert api.account("Porto Bread", terms=None, external_id="c-1") == first
    assert api.account("Porto Bread", terms=None) == first
    namesake = api.account("Harbour Bakeries", terms=None, external_id="C-2")
    assert api.agent.get(f"/accounts/{namesake}")["probable_duplicate_of"] == [first]
    assert "external id" in api.agent.refused(422, "/accounts", {"name": "Harbour Bakeries"})["detail"]


def test_looser_match_stays_apart_and_is_flagged_until_a_manager_says_otherwise(api):
    first, second = api.account("Harbour Bakeries"), api.account("Harbour Bakeries North")
    assert api.agent.get(f"/accounts/{second}")["probable_duplicate_of"] == [first]
    dismiss = f"/accounts/{second}/duplicates/{first}/dismiss"
    api.agent.refused(403, dismiss, {"reason": "A franchise."})
    api.manager.post(dismiss, {"reason": "A franchise."})
    assert api.agent.get(f"/accounts/{second}")["probable_duplicate_of"] == []


def test_change_sets_only_what_is_sent_and_cannot_take_anothers_name(api):
    account = f"/accounts/{api.account(tier='gold', manager='Dana')}"
    api.account("Quayside Mills")
    api.agent.post(account, {"tier": None, "purchase_channel": "Direct (per Ines)"}, "PATCH")
    changed = api.agent.get(account)
    assert (changed["tier"], changed["manager"]) == (None, "Dana")
    assert (changed["purchase_channel"], changed["channel_remark"]) == ("Direct", "per Ines")
    assert api.agent.refused(409, account, {"aliases": ["quayside mill"]}, "PATCH")["code"] == "name_taken"


def test_contact_is_completed_not_doubled(api):
    account = f"/accounts/{api.account(contacts=[{'name': 'Ines Duarte'}])}"
    contact = api.agent.post(f"{account}/contacts", {"name": "ines duarte", "email": "ines@harbour.example"})
    assert api.agent.get(account)["contacts"] == [
        {
            "id": contact["id"],
            "name": "Ines Duarte",
            "email": "ines@harbour.example",
            "phone": None,
            "postcode": None,
        }
    ]
    api.agent.post(f"{account}/contacts/{contact['id']}/remove", {"reason": "She left."})
    assert api.agent.get(account)["contacts"] == []


def test_changed_note_that_tells_of_a_post_flags_each_open_case_once(api):
    account = api.account(note="Renewal is due in May.")
    open_case, closed_case = api.case(account), api.case(account)
    api.agent.post(f"{closed_case}/close")
    note = "Renewal is due in May. The customer posted an angry review on Trustpilot."
    for text in (note, f"{note} Called on Monday."):
        api.bridge.post(f"/accounts/{account}", {"note": text}, "PATCH")
    assert [risk["platform"] for risk in api.agent.get(f"{open_case}/social-media-risks")["items"]] == [
        "Trustpilot"
    ]
    assert api.agent.get(f"{closed_case}/social-media-risks")["items"] == []


def test_agents_terms_wait_for_a_manager(api):
    contracts = f"/accounts/{api.account(terms=None)}/contracts"
    proposed = api.agent.post(contracts, TERMS)
    api.agent.refused(403, f"{contracts}/{proposed['id']}/confirm")
    confirmed = api.manager.post(contracts, TERMS)
    assert (proposed["confirmed"], confirmed["confirmed"], confirmed["id"]) == (False, True, proposed["id"])


def test_terms_may_follow_but_not_overlap(api):
    contracts = f"/accounts/{api.account()}/contracts"
    assert (
        api.manager.refused(422, contracts, TERMS | {"starts": "2026-06-01"})["code"] == "overlapping_terms"
    )
    api.manager.post(contracts, TERMS | {"starts": "2027-01-01", "ends": "2027-12-31"})
    assert len(api.agent.get(contracts)["items"]) == 2


def test_amendment_leaves_earlier_tickets_their_terms(api, clock):
    account = api.account()
    case, contracts = api.case(account), f"/accounts/{account}/contracts"
    [first] = api.agent.get(contracts)["items"]
    laxer = TERMS | {"targets": [TERMS["targets"][0] | {"within": "48h"}]}
    api.manager.post(f"{contracts}/{first['id']}/amendments", {"terms": laxer, "reason": "Renegotiated."})
    clock.advance(days=9)
    api.ticket(case, "before", opened_at="2026-05-31T09:00:00Z")
    api.ticket(case, "after", opened_at="2026-06-01T09:00:00Z")
    assert [breach["ticket_id"] for breach in api.agent.get(f"{case}/sla")["breaches"]] == ["before"]


def test_product_keeps_the_rate_that_an_update_leaves_out(api):
    first = api.agent.post(
        "/products", {"name": "PV-40", "defect_rate_percent": 6, "industry_average_percent": 2}
    )
    assert api.agent.post("/products", {"name": "pv 40", "defect_rate_percent": "3"})["id"] == first["id"]
    [product] = api.agent.get("/products")["items"]
    assert (product["name"], product["defect_rate_percent"], product["industry_average_percent"]) == (
        "PV-40",
        "3",
        "2",
    )


def test_same_row_twice_changes_nothing(api):
    row = {"name": "Oak", "aliases": ["Oak Ltd", "Roble", "ROBLE"]}
    assert [api.agent.post("/accounts", row)["outcome"] for _ in range(2)] == ["created", "unchanged"]


@sqlite_only
@pytest.mark.parametrize(
    ("written", "channel", "remark"),
    [
        ("Direct - Noted at signing", "Direct", "Noted at signing"),
        ("Direct, per sales", "Direct", "per sales"),
        ("直营，签约时记录", "直营", "签约时记录"),
        ("Smith, Jones & Co", "Smith, Jones & Co", None),
        ("Direct - Grey Imports", "Direct - Grey Imports", None),
        ("TBD", None, None),
    ],
)
def test_remark_is_set_apart_from_the_channel(api, written, channel, remark):
    account = api.agent.get(f"/accounts/{api.account(terms=None, purchase_channel=written)}")
    assert (account["purchase_channel"], account["channel_remark"]) == (channel, remark)
