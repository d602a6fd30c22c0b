from uuid import UUID, uuid4

import pytest

from application.findings.marking import NewMark, add_mark, confirm_mark
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from domain.actors import Role
from domain.refusals import Forbidden
from tests.projections.findings.given import alerts, say
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import upload

WHY = {"reason": "I read the whole mail."}
QUIET = "The crates came on Monday. Our board meets in May about the kitchen."
HINT = "Our board meets in May"
THREAT = "We will cancel the contract and move to another supplier."


def marks(api, case, kind="churn_threat"):
    return [mark for mark in api.agent.get(f"{case}/marks")["items"] if mark["kind"] == kind]


def hint_in(source, **more):
    return {"source_id": source["id"], "kind": "churn_threat", "quote": HINT} | more


def test_person_adds_a_mark_and_removes_it(api):
    case = api.case()
    body = hint_in(say(api, case, "customer", QUIET))
    added = api.agent.post(f"{case}/marks", body)
    assert api.agent.post(f"{case}/marks", body)["outcome"] == "unchanged"
    assert [(m["id"], m["proposer"], m["suggested"]) for m in marks(api, case)] == [
        (added["id"], "person", False)
    ]
    assert alerts(api, case)["churn_threat"]["evidence"][0]["quote"] == HINT

    api.agent.post(f"{case}/marks/{added['id']}/remove", WHY)
    assert "churn_threat" not in alerts(api, case)


@sqlite_only
def test_proposal_is_a_suggestion_whatever_the_role_until_a_person_confirms_it(api, ledger):
    case = api.case()
    api.manager.post(f"{case}/marks", hint_in(say(api, case, "customer", QUIET), model="tiny-2"))
    assistant = Call(ledger, Caller(frozenset({Role.MANAGER}), "mcp", UUID(api.manager.id)))
    reference = case.rpartition("/")[2]
    add_mark(assistant, reference, NewMark(**hint_in(say(api, case, "customer", f"{HINT}."))))
    first, second = marks(api, case)
    assert [(m["proposer"], m["name"], m["suggested"]) for m in (first, second)] == [
        ("model", "tiny-2", True),
        ("assistant", None, True),
    ]
    with pytest.raises(Forbidden):
        confirm_mark(assistant, reference, UUID(first["id"]))
    api.agent.post(f"{case}/marks/{first['id']}/confirm")
    assert [mark["suggested"] for mark in marks(api, case)] == [False, True]


@sqlite_only
def test_rejected_proposal_records_nothing(api):
    case, other = api.case(), api.case(api.account("Orchard Mills"))
    foreign, said = say(api, other, "customer", QUIET), say(api, case, "customer", QUIET)
    for change, status, code in (
        ({"quote": "We are leaving"}, 422, "quotation_not_in_source"),
        ({"kind": "demand", "deadline": "by Friday"}, 422, "figure_not_in_quotation"),
        ({"kind": "amount", "amount": 900}, 422, "figure_not_in_quotation"),
        ({"page": 2}, 422, "quotation_not_in_source"),
        ({"kind": "social_media", "subject": "Ines Duarte"}, 422, "invalid_input"),
        ({"source_id": foreign["id"]}, 404, "not_found"),
    ):
        assert api.agent.refused(status, f"{case}/marks", hint_in(said, **change))["code"] == code
    api.agent.refused(404, f"{case}/marks/{uuid4()}/remove", WHY)
    assert api.agent.get(f"{case}/findings")["position"] == said["position"]


@sqlite_only
def test_no_reader_or_model_brings_back_what_a_person_removed(api):
    case = api.case()
    said = say(api, case, "customer", THREAT)
    api.agent.post(f"{case}/marks/{marks(api, case)[0]['id']}/remove", WHY)
    api.agent.post(f"{case}/messages/{said['id']}", WHY | {"text": f"Hello. {THREAT}"}, method="PATCH")
    again = hint_in(said, quote="cancel the contract")
    assert api.agent.post(f"{case}/marks", again | {"model": "tiny-2"})["outcome"] == "unchanged"
    assert marks(api, case) == []

    api.agent.post(f"{case}/marks", again)
    assert "churn_threat" in alerts(api, case)


@sqlite_only
def test_added_mark_lasts_as_long_as_its_words(api):
    case = api.case()
    file = upload(api, case, "call.txt", QUIET.encode())
    api.work()
    api.agent.post(f"{case}/marks", hint_in(file))
    transcript = f"{case}/evidence/{file['id']}/transcript"
    api.agent.post(transcript, {"text": f"{HINT}, she said."}, method="PUT")
    assert alerts(api, case)["churn_threat"]["evidence"][0]["source"] == "call.txt"

    api.agent.post(transcript, {"text": "Our boat leaves in May."}, method="PUT")
    assert "churn_threat" not in alerts(api, case)
