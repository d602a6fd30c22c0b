"""A person's correction of an account outlives the CRM's repeating what it corrected."""

import pytest

from tests.support.casework import WHY
from tests.support.fixtures import sqlite_only
from tests.support.imports import upload

CRM = {
    "name": "Oak Marine",
    "external_id": "C-1",
    "tier": "Gold",
    "purchase_channel": "Grey Shop (seen on the receipt)",
    "annual_value": "9000",
    "unit": "USD",
    "note": "Renews in spring",
}
ADDRESS = "al@oak.example"


@pytest.fixture
def account(api):
    return f"/accounts/{api.bridge.post('/accounts', CRM | {'contacts': [{'email': ADDRESS}]})['id']}"


@pytest.fixture(params=["alone", "import", "upload"])
def send(request, api, account):
    """Reports the account by one of the ways in, and says whether anything was set aside."""

    def warnings(row):
        if request.param == "alone":
            return api.bridge.post("/accounts", row | {"contacts": [{"email": ADDRESS}]})["warnings"]
        table = f"{','.join(row)},contact_email\n{','.join(row.values())},{ADDRESS}\n"
        if request.param == "import":
            return upload(api.bridge, "accounts", table)["warnings"]
        case = api.case(account.split("/")[-1])
        return api.agent.post(f"{case}/evidence", files={"file": ("crm.csv", table.encode())})["warnings"]

    return lambda **news: any("set aside" in warning for warning in warnings(CRM | news))


def test_a_correction_outlives_the_same_row(api, account, send):
    change = {
        "tier": "Silver",
        "purchase_channel": None,
        "unit": "EUR",
        "note": "Will not renew",
        "external_ids": [],
    }
    api.agent.post(account, change, "PATCH")
    api.agent.post(f"{account}/contacts/{api.agent.get(account)['contacts'][0]['id']}/remove", WHY)
    corrected = api.agent.get(account)
    assert send()
    assert api.agent.get(account) == corrected


@sqlite_only
def test_the_rest_of_the_row_is_taken(api, account, send):
    api.agent.post(account, {"purchase_channel": "Direct"}, "PATCH")
    assert send(tier="Platinum")
    assert api.agent.get(account).items() >= {"tier": "Platinum", "purchase_channel": "Direct"}.items()


@sqlite_only
def test_news_replaces_a_correction_and_the_crm_then_has_the_word_again(api, account):
    api.agent.post(account, {"tier": "Silver"}, "PATCH")
    for tier in ("Platinum", "Gold"):
        assert api.bridge.post("/accounts", CRM | {"tier": tier})["warnings"] == []
        assert api.agent.get(account)["tier"] == tier


@sqlite_only
def test_a_change_by_the_crm_itself_is_no_correction(api, account, send):
    api.bridge.post(account, {"tier": "Silver"}, "PATCH")
    assert not send()
    assert api.agent.get(account)["tier"] == "Gold"


@sqlite_only
def test_a_person_can_bring_a_removed_contact_back(api, account, send):
    api.agent.post(f"{account}/contacts/{api.agent.get(account)['contacts'][0]['id']}/remove", WHY)
    api.agent.post(f"{account}/contacts", {"email": ADDRESS})
    assert not send()
    assert [contact["email"] for contact in api.agent.get(account)["contacts"]] == [ADDRESS]
