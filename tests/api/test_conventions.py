"""What holds for every route: tokens, idempotency, ETags, problems, paging and logs."""

import json

import pytest

from api.logs import configure_logs
from api.rest.bodies import MAX_JSON_BYTES
from tests.support.clients import Client
from tests.support.fixtures import sqlite_only

RISK = {"platform": "Yelp", "summary": "A one-star review."}


def test_token_is_needed_and_can_expire_or_be_revoked(api, clock):
    assert api.stranger.request("GET", "/cases").headers["www-authenticate"] == "Bearer"
    Client(api.http, "clt_guess").refused(401, "/cases", method="GET")
    issued = [
        api.admin.post("/tokens", {"name": "Dana", "roles": ["agent"], "expires_at": expiry})
        for expiry in ("2026-06-02T00:00:00Z", None)
    ]
    expiring, revoked = (Client(api.http, token["token"]) for token in issued)
    assert expiring.get("/me") == revoked.get("/me")

    clock.advance(days=1)
    api.admin.post(f"/principals/{issued[1]['principal_id']}/tokens/{issued[1]['id']}/revoke")
    assert "expired" in expiring.refused(401, "/me", method="GET")["detail"]
    assert "revoked" in revoked.refused(401, "/me", method="GET")["detail"]


def test_promotion_does_not_widen_an_old_token_and_demotion_narrows_it(api):
    as_agent, as_manager = api.person("Dana", "agent"), api.person("dana", "manager")
    assert (as_agent.id, as_agent.get("/me")["roles"]) == (as_manager.id, ["agent"])
    api.admin.post(f"/principals/{as_agent.id}", {"roles": ["agent"]}, "PATCH")
    as_manager.refused(403, "/cases", method="GET")


def test_no_token_carries_the_operators_role(api):
    assert (
        api.admin.refused(422, "/tokens", {"name": "Dana", "roles": ["operator"]})["errors"][0]["field"]
        == "roles.0"
    )


def test_retry_gets_the_first_answer_and_records_nothing(api):
    path = f"{api.case()}/social-media-risks"
    first = api.agent.request("POST", path, RISK, {"Idempotency-Key": '"k1"'})
    before = api.position
    retry = api.agent.request("POST", path, dict(reversed(RISK.items())), {"Idempotency-Key": "k1"})
    assert (retry.status_code, retry.json(), retry.headers["etag"]) == (
        201,
        first.json(),
        first.headers["etag"],
    )
    assert api.position == before == first.json()["position"]


def test_key_is_for_one_request_of_one_principal_for_thirty_days(api, clock):
    path, key = f"{api.case()}/social-media-risks", {"Idempotency-Key": "k1"}
    other = RISK | {"platform": "Reddit"}
    api.agent.request("POST", path, RISK, key)
    assert api.agent.request("POST", path, other, key).json()["code"] == "idempotency_key_reused"
    assert api.manager.request("POST", path, other, key).status_code == 201
    clock.advance(days=31)
    assert api.agent.request("POST", path, other, key).status_code == 201


def test_retry_of_a_new_token_does_not_show_it_again(api):
    body, key = {"name": "Dana", "roles": ["agent"]}, {"Idempotency-Key": "k1"}
    first, retry = (api.admin.request("POST", "/tokens", body, key).json() for _ in range(2))
    assert retry == first | {"token": None} != first


@pytest.mark.parametrize(
    ("if_match", "status"),
    [('"1"', 201), ("*", 201), ('"7", "1"', 201), ('"2"', 412), ('W/"1"', 412), ("x", 412)],
)
def test_if_match_is_compared_with_the_cases_version(api, if_match, status):
    case = api.case()
    assert api.agent.request("GET", case).headers["etag"] == '"1"'
    assert (
        api.agent.request("POST", f"{case}/social-media-risks", RISK, {"If-Match": if_match}).status_code
        == status
    )
    assert api.agent.get(case)["version"] == (2 if status == 201 else 1)


def test_pages_give_each_item_once(api):
    account = api.account()
    cases = [api.case(account) for _ in range(5)]
    seen, cursor = [], {}
    for expected in (2, 2, 1):
        page = api.agent.get("/cases", limit=2, **cursor)
        assert len(page["items"]) == expected
        seen += [f"/cases/{item['id']}" for item in page["items"]]
        cursor = {"cursor": page["next"]}
    assert (seen, page["next"]) == (cases, None)


@sqlite_only
@pytest.mark.parametrize(
    ("query", "field"), [("limit=501", "limit"), ("cursor=x", "cursor"), ("known_at=soon", "known_at")]
)
def test_bad_parameter_is_named(api, query, field):
    problem = api.agent.refused(422, f"{api.case()}/timeline?{query}", method="GET")
    assert problem["errors"][0]["field"] == field


@sqlite_only
@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"opened_at": "2026-05-20"}', "ticket_id"),
        ('{"ticket_id": "1", "opened_at": "last week"}', "opened_at"),
        ('{"ticket_id": "1", "opened_at": "2026-05-20", "priorty": "P1"}', "priorty"),
        ('{"ticket_id": "1", "opened_at": "2026-05-20", "response_time_h": NaN}', "response_time_h"),
        ('{"ticket_id": "1", "opened_at": "2026-05-20", "response_time_h": 1e999}', "response_time_h"),
        ('{"ticket_id": ', "body"),
        ("[]", "body"),
        ("", "body"),
        pytest.param("[" * 40 + "]" * 40, "body", id="nested"),
        pytest.param("[" * 100_000, "body", id="endlessly nested"),
        pytest.param("1" * 100_000, "body", id="endless number"),
        (b"\xff\xfe\xfd", "body"),
    ],
)
def test_malformed_body_is_a_problem_that_names_the_field(api, body, field):
    case = api.case()
    before = api.position
    response = api.agent.request("POST", f"{case}/tickets", content=body)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["errors"][0]["field"] == field
    assert api.position == before


@sqlite_only
def test_oversized_body_is_refused_with_or_without_a_length(api):
    chunks = [b" " * MAX_JSON_BYTES, b"{}"]
    for content in (b"".join(chunks), iter(chunks)):
        assert api.agent.refused(413, "/accounts", content=content)["code"] == "too_large"


@sqlite_only
def test_form_is_not_taken_for_json_and_unknown_paths_are_problems(api):
    api.agent.refused(415, "/accounts", data={"name": "Harbour"})
    assert api.agent.refused(404, "/nothing")["code"] == "not_found"
    assert api.agent.refused(405, "/me")["code"] == "method_not_allowed"


def test_nul_and_lone_surrogates_are_replaced(api):
    created = api.agent.request("POST", "/accounts", content=rb'{"name": "A\u0000B\ud800"}').json()
    assert api.agent.get(f"/accounts/{created['id']}")["name"] == "A\ufffdB\ufffd"
    assert len(api.agent.get("/accounts", name="A\x00B")["items"]) == 1
    api.agent.refused(404, "/cases/a%00b", method="GET")


@sqlite_only
def test_log_has_the_request_id_and_nothing_that_a_user_wrote(api, settings, capsys, monkeypatch):
    api.case(key="ines-duarte")
    configure_logs(settings)
    capsys.readouterr()
    api.agent.request("GET", "/cases/ines-duarte?note=ines-duarte", headers={"X-Request-ID": "trace-1"})
    monkeypatch.setattr("application.cases.views.dossier_of", lambda _, reference: int(reference))
    crash = api.agent.request("GET", "/cases/ines-duarte/timeline")

    logged = capsys.readouterr().err
    read, failure, _ = map(json.loads, logged.splitlines())
    assert (read["request_id"], read["route"], read["status"]) == ("trace-1", "/v1/cases/{case_id}", 422)
    assert (crash.status_code, failure["error"]) == (500, "ValueError")
    assert failure["request_id"] == crash.headers["x-request-id"]
    assert "ines-" not in logged + crash.text
    assert api.agent.token not in logged


@sqlite_only
@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/docs", "/openapi.json"])
def test_open_routes_need_no_token(api, path):
    assert api.http.get(path).status_code == 200
