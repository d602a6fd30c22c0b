"""Against a real OpenAI-compatible server. docs/development.md says how to start one."""

import os

import pytest

from tests.support.fixtures import sqlite_only

URL = os.environ.get("CASELEDGER_TEST_LLM_URL")
SAID = "The oven is cold again. Send an engineer by Friday, or we will cancel the contract."
CONTRACT = (
    "Agreement\n\nThe Provider will respond to P2 tickets within 24 hours. The fee is EUR 900 per month."
)

pytestmark = [
    sqlite_only,
    pytest.mark.skipif(not URL, reason="CASELEDGER_TEST_LLM_URL names no model server"),
]


@pytest.fixture
def more_settings():
    name = os.environ.get("CASELEDGER_TEST_LLM_MODEL", "local")
    return {"LLM_URL": URL, "LLM_MODEL": name, "LLM_TIMEOUT": 900}


def test_it_answers_in_our_shapes_and_whatever_is_kept_is_quoted(api):
    account = api.account(terms=None)
    case = api.case(account)
    api.agent.post(f"{case}/messages", {"party": "customer", "text": SAID})
    upload = {"file": ("msa.txt", CONTRACT.encode())}
    version = api.agent.post(f"/accounts/{account}/contracts/upload", files=upload)["id"]
    api.work()

    events = api.auditor.get("/events", limit=500)["items"]
    asked = [event["data"] for event in events if event["type"].endswith(".model_asked")]
    assert [one["outcome"] for one in asked] == ["read", "read"]
    assert sum(one["accepted"] + one["rejected"] for one in asked)
    assert all(mark["quote"] in SAID for mark in api.agent.get(f"{case}/marks")["items"])
    suggested = api.agent.get(f"/accounts/{account}/contracts/{version}/suggestions")["items"]
    assert all(one["quote"] in CONTRACT for one in suggested)
