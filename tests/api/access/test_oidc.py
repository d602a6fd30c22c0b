import jwt
import pytest

from adapters.oidc import FRESH_SECONDS, RETRY_SECONDS, USABLE_SECONDS, ProviderUnavailable, SigningKeys
from tests.support.clients import Client
from tests.support.fixtures import sqlite_only
from tests.support.issuer import AUDIENCE, Issuer


@pytest.fixture
def issuer(clock):
    with Issuer(clock) as running:
        yield running


@pytest.fixture
def options():
    return {}


@pytest.fixture
def more_settings(issuer, options):
    return {"OIDC_ISSUER": issuer.origin, "OIDC_AUDIENCE": AUDIENCE} | options


@pytest.fixture
def dana(api):
    person = api.person("Dana", "manager")
    api.admin.post("/principals", {"name": "Dana", "identities": {"oidc": "u-1"}})
    return person


def me(api, token):
    return Client(api.http, token).request("GET", "/me")


def test_nobody_approves_their_own_proposal_with_a_second_kind_of_token(api, issuer, dana):
    case = api.case()
    asked = {"basis": "goodwill", "amount": "900000", "unit": "USD", "reason": "Lost trade"}
    approval = f"{case}/escalations/{dana.post(f'{case}/compensations', asked)['escalation_id']}/approve"
    same_person = Client(api.http, issuer.token(roles=["manager"]))
    assert same_person.get("/me") == dana.get("/me")
    same_person.refused(403, approval, {"reason": "Fine by me"})
    stranger = Client(api.http, issuer.token(sub="u-2", name="Dana", roles=["manager"]))
    assert stranger.refused(403, approval, {"reason": "Fine by me"})["code"] == "subject_not_linked"


@sqlite_only
def test_roles_come_from_the_claim_and_are_never_operator_or_system(api, issuer, dana):
    assert me(api, issuer.token(roles=["operator", "system", "Legal", 7, "x"])).json()["roles"] == ["legal"]
    assert me(api, issuer.token(roles="agent auditor")).json()["roles"] == ["agent", "auditor"]
    for roles in (["operator", "system"], None, 7):
        assert me(api, issuer.token(roles=roles)).status_code == 403
    api.admin.post(f"/principals/{dana.id}", {"roles": []}, "PATCH")
    assert me(api, issuer.token()).json()["code"] == "principal_shut_out"


@sqlite_only
@pytest.mark.parametrize(
    "options", [{"OIDC_ROLES_CLAIM": "access.cases.example.roles", "OIDC_ROLE_MAP": "Team leads=manager"}]
)
def test_a_nested_claim_is_mapped_and_only_mapped_values_count(api, issuer, dana):
    token = issuer.token(access={"cases.example": {"roles": ["Team leads", "admin"]}})
    assert me(api, token).json()["roles"] == ["manager"]


@sqlite_only
def test_a_token_that_is_wrong_in_any_way_is_refused(api, issuer, dana, clock):
    now = clock.now.timestamp()
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    wrong = {
        "another audience": [issuer.token(aud="billing")],
        "another issuer": [issuer.token(iss=issuer.origin[:-1])],
        "expired": [issuer.token(exp=now - 61)],
        "not valid yet": [issuer.token(nbf=now + 120)],
        "seconds since 1970": [issuer.token(exp=value) for value in ("soon", float("nan"), float("inf"))],
        "lacks the claim": [issuer.token(**{name: None}) for name in ("exp", "aud", "iss", "sub")],
        "subject": [issuer.token(sub=value) for value in ("", "u\0", "u" * 256)],
        "keys signed": [
            issuer.token("other", kid="first"),
            issuer.token("first", "RS256"),
            issuer.token("x"),
        ],
        "signed with one of": [jwt.encode(claims, None, "none"), jwt.encode(claims, "s" * 32, "HS256")],
        "well-formed": ["a.b.c", ".", "eyJhbGciOltdfQ.e30.", issuer.token(sub=7)],
        "at most": ["a." * 20_000],
    }
    for cause, tokens in wrong.items():
        for token in tokens:
            answer = me(api, token)
            assert (answer.status_code, cause in answer.json()["detail"]) == (401, True), (cause, answer.text)
    assert me(api, issuer.token(aud=["billing", AUDIENCE])).status_code == 200
    assert issuer.key_fetches == 1


@sqlite_only
def test_cognitos_access_token_names_its_client_and_keycloaks_needs_a_mapper(api, issuer, dana):
    def status(**claims):
        return me(api, issuer.token(**{"aud": None} | claims)).status_code

    assert status(token_use="access", client_id=AUDIENCE) == 200
    assert status(token_use="access", client_id="another") == status(client_id=AUDIENCE) == 401
    assert status(aud="another", token_use="access", client_id=AUDIENCE) == 401
    assert status(aud="account", azp=AUDIENCE) == 401
    assert status(aud=["account", AUDIENCE], azp=AUDIENCE) == 200


def test_each_family_of_asymmetric_keys_works(api, issuer, dana):
    issuer.published = {name: name for name in ("RS256", "PS256", "ES256", "EdDSA")}
    assert {me(api, issuer.token(name, name)).json()["id"] for name in issuer.published} == {dana.id}


@pytest.mark.parametrize("options", [{"OIDC_REGISTER": "true"}])
def test_a_newcomer_is_registered_once_unless_a_principal_looks_the_same(api, issuer):
    lee = api.person("Lee", "agent")
    api.admin.post(f"/principals/{lee.id}", {"identities": {"email": "lee@example.com"}}, "PATCH")
    first = me(api, issuer.token(name="Noor")).json()
    position = api.position
    assert me(api, issuer.token(name="Noor Aziz")).json() == first
    for claims in (
        {"name": "LEE"},
        {"name": "L", "email": "Lee@example.com"},
        {"sub": "[erased]"},
        {"roles": []},
    ):
        assert me(api, issuer.token(**{"sub": "u-2"} | claims)).status_code == 403
    assert api.position == position
    assert api.person("Noor", "manager").id == first["id"]


@sqlite_only
def test_an_unreachable_provider_is_503_and_our_own_tokens_still_work(api, issuer, dana):
    issuer.answer_next({}, 500)
    assert me(api, issuer.token()).status_code == 503
    assert me(api, dana.token).status_code == 200


def test_keys_are_fetched_again_when_unknown_or_old_but_at_a_bounded_rate(issuer):
    time = [0]
    keys = SigningKeys(issuer.origin, f"{issuer.origin}/keys", lambda: time[0])
    assert keys.named("first")
    issuer.published["second"] = "ES256"
    assert not any(keys.named("second") for _ in range(50))
    time[0] += RETRY_SECONDS
    assert keys.named("second")
    del issuer.published["first"]
    time[0] += FRESH_SECONDS
    assert not keys.named("first")
    assert len(issuer.requests) == 3

    for _ in range(2):
        issuer.answer_next(b"<html>")
    time[0] += FRESH_SECONDS
    assert keys.named("second")
    time[0] += USABLE_SECONDS
    with pytest.raises(ProviderUnavailable):
        keys.named("second")


def test_discovery_is_not_believed_if_it_names_another_issuer_or_redirects(issuer):
    issuer.answer_next({"issuer": f"{issuer.origin}/other", "jwks_uri": f"{issuer.origin}/keys"})
    issuer.answer_next({}, 302, {"Location": f"{issuer.origin}/keys"})
    for _ in range(2):
        with pytest.raises(ProviderUnavailable):
            SigningKeys(issuer.origin, None).named("first")
    assert issuer.key_fetches == 0


@sqlite_only
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OIDC_AUDIENCE", ""),
        ("OIDC_ISSUER", "ftp://localhost"),
        ("OIDC_ROLE_MAP", "a=operator"),
        ("OIDC_REGISTER", "2"),
    ],
)
def test_a_faulty_setting_is_named_at_the_start(cli, monkeypatch, name, value):
    monkeypatch.setenv(f"CASELEDGER_{name}", value)
    assert name in cli("token", "list", status=1).err


@sqlite_only
def test_the_command_links_a_subject_to_one_principal(api, cli, issuer):
    assert "needs a role" in cli("token", "link", "Noor", "--subject", "u-1", status=1).err
    cli("token", "link", "Noor", "--subject", "u-1", "--role", "agent")
    assert me(api, issuer.token()).json()["name"] == "Noor"
    assert (
        "Another principal"
        in cli("token", "link", "Lee", "--subject", "u-1", "--role", "agent", status=1).err
    )
