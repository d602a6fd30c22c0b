"""Finding a customer, and refusing a filter that does not exist."""

import pytest

from tests.support.casework import listed
from tests.support.imports import upload
from tests.support.seeded import operations

CRM = """Company,Contact,Email,Mobile,Postal code
Pearl Foods,Zoë Quill,zoe@pearl.example,+44 7700 900123,SW1A 1AA
Anna Berg,Anna Berg,,(212) 555-0100,SW1A 1AA
青松科技,李娜,li@qingsong.example,138 0013 8000,100-000
"""


@pytest.fixture
def ids(api):
    upload(api.agent, "accounts", CRM)
    return [account["id"] for account in api.agent.get("/accounts")["items"]]


def test_accounts_are_found_by_address_phone_postcode_or_part_of_a_name(api, ids):
    expected = [
        ({"email": " ZOE+x@Pearl.example"}, [0]),
        ({"email": "nobody@pearl.example"}, []),
        ({"email": ""}, []),
        ({"phone": "07700900123"}, [0]),
        ({"phone": "0044 7700 900 123"}, [0]),
        ({"phone": "+33 7700 900123"}, []),
        ({"phone": "+1 212 555 0100"}, [1]),
        ({"phone": "+86 13800138000"}, [2]),
        ({"phone": "15800138000"}, []),
        ({"postcode": "sw1a1aa"}, [0, 1]),
        ({"postcode": "sw1a 1aa", "q": "berg"}, [1]),
        ({"q": "EARL"}, [0]),
        ({"q": "quill zoe"}, [0]),
        ({"q": "annaberg"}, [1]),
        ({"q": "松科"}, [2]),
        ({"q": "zoe@pearl.example"}, [0]),
        ({"q": "%\x00"}, []),
    ]
    for filters, places in expected:
        found = [account["id"] for account in api.agent.get("/accounts", **filters)["items"]]
        assert found == [ids[place] for place in places], filters


def test_search_finds_accounts_and_cases_by_their_customer_until_they_are_erased(api, ids, cli):
    _, case = api.case(ids[0]), api.case(ids[1])
    for q in ("anna berg", "2125550100"):
        hits = api.agent.get("/search", q=q)["items"]
        assert [(hit["kind"], hit["cases"][0]["key"]) for hit in hits] == [
            ("case", "CL-2"),
            ("account", "CL-2"),
        ]
        assert listed(api.agent, q=q) == [case]
    first = api.agent.get("/search", q="berg", limit=1)
    last = api.agent.get("/search", q="berg", limit=1, cursor=first["next"])
    assert ([hit["id"] for hit in last["items"]], last["next"]) == ([ids[1]], None)
    assert listed(api.agent, q="ear") == []
    api.agent.post(f"{case}/close")
    cli("erase", "--account", ids[1], "--reason", "She asked.")
    for q in ("berg", "2125550100", "erased"):
        assert api.agent.get("/search", q=q)["items"] == api.agent.get("/accounts", q=q)["items"] == []


def test_every_route_refuses_a_query_parameter_that_it_lacks(api):
    everyone = api.person("Everyone", "agent", "manager", "legal", "auditor", "admin", "bridge")
    start = api.position
    for operation in operations():
        response = operation.ask(everyone, params={"emial": "x", "dry_run": "true"}, json={})
        assert (response.status_code, response.json().get("code")) == (422, "unknown_parameter"), operation.id
    assert api.position == start


def test_a_remembered_read_refuses_one_too_and_names_those_that_it_takes(api):
    case = api.case()
    api.agent.get(case)
    problem = api.agent.refused(422, f"{case}?knownat=1", method="GET")
    assert problem["errors"][0]["field"] == "knownat"
    assert "known_at" in problem["detail"]
