"""Advice that follows only from a reading says so, until a person confirms the mark."""

import json

import pytest

from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.work import work

pytestmark = sqlite_only

TEXT = "Our board meets in May. The annex opens soon, on a budget of 800 USD. Square it by Friday."


@pytest.fixture
def case(api):
    return api.case()


@pytest.fixture
def suggest(api, case):
    said = api.agent.post(f"{case}/messages", {"party": "customer", "text": TEXT})["id"]
    for read in api.agent.get(f"{case}/marks")["items"]:
        if read["kind"] != "amount":
            api.agent.post(f"{case}/marks/{read['id']}/remove", {"reason": "Misread."})
    return lambda kind, quote, **more: api.agent.post(
        f"{case}/marks", {"source_id": said, "kind": kind, "quote": quote, "model": "tiny-2", **more}
    )


def confirm_all(api, case):
    for mark in api.agent.get(f"{case}/marks")["items"]:
        api.agent.post(f"{case}/marks/{mark['id']}/confirm")


def test_health_says_which_actions_and_figures_are_only_read(api, case, suggest):
    suggest("legal_threat", "board meets")
    suggest("complaint", "in May")
    suggest("expansion_intent", "The annex opens soon")
    (health,) = api.manager.get("/health")["accounts"]
    doubted = [one.split()[:2] for one in health["next_actions"] if one.endswith("rests on a suggestion.")]
    assert doubted == [["Hold", "a"], ["Brief", "legal"], ["Scope", "the"]]
    assert "1 complaining message (suggested): -0.5" in health["reasons"]["satisfaction"]
    assert any(
        one.startswith('The expansion budget is 800 USD (suggested): "') for one in health["key_findings"]
    )
    assert "Harbour Bakeries (suggested)800 USD" in Visitor(api, api.manager).open("/accounts").text

    confirm_all(api, case)
    assert "suggest" not in json.dumps(api.manager.get("/health"))
    assert "(suggested)" not in Visitor(api, api.manager).open("/accounts").text


def test_an_answer_that_only_a_reading_calls_for_or_dates_says_so(api, clock, case, suggest):
    suggest("demand", "it by Friday", subject="refund", deadline="by Friday")
    (waiting,) = work(api.manager, kind="unanswered")
    assert (waiting["suggested"], "is not confirmed" in waiting["what"]) == (False, True)

    clock.advance(minutes=5)
    api.agent.post(f"{case}/messages", {"party": "support", "text": "Noted, thank you."})
    (pressed,) = work(api.manager, kind="unanswered")
    assert (pressed["suggested"], pressed["quote"]) == (True, "it by Friday")

    confirm_all(api, case)
    (established,) = work(api.manager, kind="unanswered")
    assert (established["suggested"], established["what"]) == (False, "Answer the customer.")


def test_health_says_that_a_demand_is_only_read(api, case, suggest):
    def advice():
        (health,) = api.manager.get("/health")["accounts"]
        return [one.partition(":")[0] for one in health["next_actions"] if "Square it" in one]

    suggest("demand", "Square it", subject="fix")
    assert advice() == ["Make sure that this has an answer (suggested)"]
    confirm_all(api, case)
    assert advice() == ["Make sure that this has an answer"]
