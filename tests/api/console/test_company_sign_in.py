"""The code flow with PKCE, against Canaille: a real OpenID Connect provider, on loopback."""

from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx
import pytest
from pytest_iam import iam_configuration, iam_server, iam_server_port

from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

__all__ = ["iam_configuration", "iam_server", "iam_server_port"]

pytestmark = [sqlite_only, pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")]

CALLBACK = "http://localhost/console/sign-in/callback"


@pytest.fixture
def client(iam_server):
    client = iam_server.models.Client(
        client_id=uuid4().hex,
        client_secret=uuid4().hex,
        client_name="Caseledger",
        redirect_uris=[CALLBACK],
        grant_types=["authorization_code"],
        response_types=["code"],
        token_endpoint_auth_method="client_secret_basic",
        scope=["openid", "profile", "email", "groups"],
    )
    iam_server.backend.save(client)
    client.audience = [client]
    iam_server.backend.save(client)
    return client


@pytest.fixture
def more_settings(iam_server, client, clock):
    clock.now = datetime.now(UTC)
    return {
        "OIDC_ISSUER": httpx.get(f"{iam_server.url}.well-known/openid-configuration").json()["issuer"],
        "OIDC_CLIENT_ID": client.client_id,
        "OIDC_CLIENT_SECRET": client.client_secret,
        "OIDC_SCOPES": "openid profile email groups",
        "OIDC_ROLES_CLAIM": "groups",
        "OIDC_ROLE_MAP": f"leads-{client.client_id}=manager",
    }


@pytest.fixture
def user(iam_server, client):
    user = iam_server.random_user()
    iam_server.random_group(display_name=f"leads-{client.client_id}", members=[user])
    iam_server.backend.reload(user)
    iam_server.login(user)
    iam_server.consent(user, client)
    return user


@pytest.fixture
def linked(api, user):
    person = api.person("Dana Okafor", "agent")
    change(api, person, identities={"oidc": user.user_name})
    return person


def change(api, person, **facts):
    api.admin.post(f"/principals/{person.id}", facts, method="PATCH")


def at_the_provider(visitor, wanted="", **tampered):
    """Gives the query that the provider sends the browser back with."""
    link = next(link for link in visitor.open(f"/sign-in?next={wanted}").links if "/company" in link)
    address = httpx.URL(visitor.http.get(link, follow_redirects=False).headers["location"])
    assert address.params["code_challenge_method"] == "S256"
    back = httpx.get(address.copy_merge_params(tampered)).headers["location"]
    assert back.startswith(CALLBACK)
    return urlsplit(back).query


def browser(api):
    return Visitor(api, base_url="http://localhost")


def test_linked_person_signs_in_with_the_providers_roles_until_an_admin_shuts_them_out(api, linked):
    visitor = browser(api)
    page = visitor.open(f"/sign-in/callback?{at_the_provider(visitor, '/console/accounts')}")
    assert page.response.url.path == "/console/accounts"
    assert "Dana Okafor manager" in page.text
    change(api, linked, roles=[])
    assert visitor.open("/accounts").response.url.path == "/console/sign-in"


def test_answer_counts_once_and_only_in_the_browser_that_asked(api, linked):
    mine, theirs = browser(api), browser(api)
    answer = at_the_provider(mine, "https://elsewhere.example/")
    assert "not begun in this browser" in theirs.open(f"/sign-in/callback?{answer}", status=403).text
    assert mine.open(f"/sign-in/callback?{answer}").response.url.path == "/console"
    mine.open(f"/sign-in/callback?{answer}", status=403)


def test_code_of_another_browser_is_refused(api, linked):
    # One code only, as this provider's memory store picks any of a client's open codes.
    code, theirs = parse_qs(at_the_provider(browser(api)))["code"][0], browser(api)
    begun = theirs.http.get("/console/sign-in/company", follow_redirects=False).headers["location"]
    stolen = f"/sign-in/callback?state={httpx.URL(begun).params['state']}&code={code}"
    assert "provider refused" in theirs.open(stolen, status=403).text


def test_token_for_another_nonce_is_refused(api, linked):
    visitor = browser(api)
    answer = at_the_provider(visitor, nonce="another")
    assert "answers another sign-in" in visitor.open(f"/sign-in/callback?{answer}", status=403).text


def test_unlinked_person_and_a_refusal_at_the_provider_are_told_why(api, user):
    visitor = browser(api)
    assert "Ask an admin" in visitor.open(f"/sign-in/callback?{at_the_provider(visitor)}", status=403).text
    assert "did not sign you in" in visitor.open("/sign-in/callback?error=access_denied", status=403).text
