"""An admin acts as nobody else."""

import pytest

from application.ledger.use_cases import Call
from application.principals.sessions import create_link_code
from application.principals.tokens import authenticate
from domain.refusals import Forbidden
from tests.support import compensation
from tests.support.clients import Client
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.replies import known_as
from tests.support.smtp_server import SmtpServer

DANA = {"name": "Dana", "roles": ["manager"]}


@pytest.fixture
def mail():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def more_settings(mail):
    return mail.settings


@pytest.fixture
def dana(api):
    return api.person("Dana", "manager")


@pytest.fixture
def deputy(api):
    return api.person("Deputy", "admin")


def holder(api, issued):
    return Client(api.http, issued["token"], issued["principal_id"])


def ways_in(api, person):
    path = f"/principals/{person.id}"
    token = api.admin.get(path)["tokens"][0]["id"]
    return [
        ("/tokens", DANA | {"name": "DANA"}, "POST"),
        (f"{path}/tokens/{token}/rotate", {}, "POST"),
        ("/principals", {"name": "Dana", "identities": {"oidc": "u-1"}}, "POST"),
        *((path, {"identities": {service: "u@2"}}, "PATCH") for service in ("slack", "telegram", "email")),
    ]


def test_every_way_into_a_persons_name_needs_a_second_admin(api, dana, deputy):
    for request in ways_in(api, dana):
        before = api.admin.get(f"/principals/{dana.id}")
        for _ in range(2):
            assert api.admin.refused(403, *request)["code"] == "needs_second_admin"
        waiting = api.admin.get(f"/principals/{dana.id}")
        assert (waiting["tokens"], waiting["identities"]) == (before["tokens"], before["identities"])
        assert len(waiting["requests"]) == 1
        deputy.post(*request)
        assert dana.get("/me")["requests"] == []


def test_the_person_can_agree_instead_and_alone_gets_the_token(api, dana, deputy, clock):
    for request in ways_in(api, dana)[:3]:
        api.admin.refused(403, *request)
        [asked] = dana.get("/me")["requests"]
        confirm = f"/me/requests/{asked['position']}/confirm"
        api.admin.refused(404, confirm)
        if (issued := dana.post(confirm))["token"]:
            assert holder(api, issued).get("/me")["name"] == "Dana"
        dana.refused(404, confirm)
    principal = api.admin.get(f"/principals/{dana.id}")
    assert [token["issued_by"] for token in principal["tokens"]] == [None] * 3
    assert principal["identities"] == {"oidc": "u-1"}


@sqlite_only
def test_a_request_is_answered_only_by_the_same_request_in_time(api, dana, deputy, clock):
    api.admin.refused(403, "/tokens", DANA)
    deputy.refused(403, "/tokens", DANA | {"roles": ["legal"]})
    assert api.admin.get(f"/principals/{dana.id}")["roles"] == ["manager"]
    clock.advance(days=4)
    deputy.refused(403, "/tokens", DANA)


def test_an_admin_cannot_clear_the_way_or_be_their_own_second(api, dana, deputy, clock):
    path = f"/principals/{dana.id}"
    api.admin.post(f"{path}/tokens/{api.admin.get(path)['tokens'][0]['id']}/revoke")
    puppet = holder(api, api.admin.post("/tokens", {"name": "Puppet", "roles": ["admin"]}))
    api.admin.post(f"/principals/{deputy.id}", {"roles": []}, "PATCH")
    for admin in (api.admin, puppet, api.admin):
        admin.refused(403, "/tokens", DANA)
    assert api.admin.refused(409, "/tokens", DANA | {"name": "Dana\u200b."})["code"] == "name_too_alike"
    own = f"/principals/{api.admin.id}", {"roles": ["admin", "manager"]}, "PATCH"
    assert puppet.refused(403, *own)["code"] == "own_role"


@pytest.mark.parametrize("role", ["agent", "manager", "legal", "auditor", "bridge"])
@sqlite_only
def test_an_admin_gives_themselves_no_case_role(api, role):
    own = {"name": "the ADMIN", "roles": ["admin", role]}
    for request in (
        ("/tokens", own),
        ("/principals", own),
        (f"/principals/{api.admin.id}", {"roles": own["roles"]}, "PATCH"),
    ):
        assert api.admin.refused(403, *request)["code"] == "own_role"
    api.person("Deputy", "admin").post("/principals", own)
    assert holder(api, api.admin.post("/tokens", own)).get("/me")["roles"] == sorted(own["roles"])


def test_an_only_admins_tokens_are_announced_and_shown_on_each_decision(api, dana, mail):
    lee, case = api.person("Lee", "manager"), api.case()
    known_as(api, dana, email="dana@ovens.example")
    known_as(api, api.auditor, email="audit@ovens.example")
    as_dana, as_lee = (holder(api, api.admin.post("/tokens", DANA | {"name": n})) for n in ("Dana", "Lee"))
    api.work()
    told = sorted(address for one in mail.mails for address in one.recipients)
    assert told == ["audit@ovens.example", "audit@ovens.example", "dana@ovens.example"]
    notice = "The admin issued a token (manager) in the name of Lee."
    assert [one["summary"] for one in lee.get("/me")["notices"]] == [notice]
    assert notice in Visitor(api, api.auditor).open("/access").text

    offer = compensation.propose(as_dana, case, 1_000_000)
    compensation.approve(as_lee, case, offer)
    compensation.issue(lee, case, offer)
    steps = [
        (item["actor"]["name"], item["actor"].get("issued_by_name"))
        for item in api.auditor.get(f"{case}/timeline")["items"]
        if item["type"]
        in {"case.compensation_proposed", "case.escalation_approved", "case.compensation_issued"}
    ]
    assert steps == [("Dana", "The admin"), ("Lee", "The admin"), ("Lee", None)]
    assert "with access issued by The admin" in Visitor(api, lee).open(f"{case}/timeline").text


@sqlite_only
def test_a_console_session_carries_its_tokens_issuer(api):
    newcomer, case = holder(api, api.admin.post("/tokens", DANA)), api.case()
    account = api.agent.get(case)["account_id"]
    Visitor(api, newcomer).do(f"/accounts/{account}", "/cases", title="Door seal")
    [*_, opened] = (e for e in api.auditor.get("/cases/CL-2/timeline")["items"] if e["type"] == "case.opened")
    assert opened["actor"]["issued_by"] == api.admin.id


@sqlite_only
def test_a_person_agrees_in_the_console(api, dana, deputy):
    api.admin.refused(403, "/tokens", DANA)
    visitor = Visitor(api, dana)
    assert "1 notice" in visitor.open("").text
    assert "clt_" in visitor.do("/access", "/confirm").text


@sqlite_only
def test_an_admin_makes_no_sign_in_link(api, dana):
    [token] = api.admin.get(f"/principals/{dana.id}")["tokens"]
    with pytest.raises(Forbidden):
        create_link_code(Call(api.ledger, authenticate(api.ledger, api.admin.token, "rest")), token["id"])
