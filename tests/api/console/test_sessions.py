from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select

from adapters.ledger.tables import bookmarks
from api.composition import open_ledger
from api.console.cookies import SESSION
from api.console.forms import CSRF, MAX_FIELDS
from application.principals.sessions import create_link_code, resume_session
from application.principals.tokens import NewToken, create_token, revoke_token
from tests.support.console import Page, Visitor
from tests.support.fixtures import sqlite_only


def issued(api, **options):
    return create_token(api.operator, NewToken(name="Dana", roles=("agent",), **options))


def is_signed_in(visitor):
    return visitor.open("").response.url.path == "/console"


def kept(api):
    with api.ledger.store.reading() as session:
        return str(session.db.execute(select(bookmarks)).all())


def test_session_holds_no_token_and_works_on_another_node(api, settings, clock):
    secret = Visitor(api, api.agent).http.cookies[SESSION]
    assert api.agent.token not in secret
    assert secret not in kept(api)
    assert (
        api.stranger.request("GET", "/cases", headers={"Authorization": f"Bearer {secret}"}).status_code
        == 401
    )
    with open_ledger(settings, clock) as other:
        assert resume_session(other, secret, "console").name == "The agent"


def test_link_works_once_and_leads_to_an_address_without_it(api):
    link = f"/sign-in/link?code={create_link_code(api.operator, issued(api).id)}"
    first, second = Visitor(api), Visitor(api)
    assert str(first.open(link).response.url) == "http://testserver/console"
    assert "used already" in second.open(link).text
    assert is_signed_in(first)
    assert not is_signed_in(second)


@sqlite_only
def test_session_and_link_end_with_their_token(api, clock):
    token, brief = issued(api), issued(api, expires_at=clock() + timedelta(hours=1))
    revoked, expired, code = (
        Visitor(api, token),
        Visitor(api, brief),
        create_link_code(api.operator, token.id),
    )
    revoke_token(api.operator, token.principal_id, token.id)
    assert (is_signed_in(revoked), is_signed_in(expired)) == (False, True)
    clock.advance(hours=2)
    assert not is_signed_in(expired)
    assert Visitor(api).open(f"/sign-in/link?code={code}").offers("/sign-in")


@sqlite_only
def test_session_and_link_expire_and_are_forgotten(api, clock):
    visitor, code = Visitor(api, api.agent), create_link_code(api.operator, issued(api).id)
    clock.advance(hours=13)
    assert not is_signed_in(visitor)
    assert "has expired" in visitor.open(f"/sign-in/link?code={code}").text
    assert "session:" in kept(api)
    api.work()
    assert "session:" not in kept(api)
    assert "link:" not in kept(api)


@sqlite_only
def test_signing_out_ends_a_copy_of_the_cookie_too(api):
    visitor, copy = Visitor(api, api.agent), Visitor(api)
    copy.http.cookies.set(SESSION, visitor.http.cookies[SESSION])
    assert is_signed_in(copy)
    visitor.do("", "/sign-out")
    assert not is_signed_in(copy)


@sqlite_only
@pytest.mark.parametrize(
    ("address", "headers", "is_secure"),
    [
        ("https://desk.example", {}, True),
        ("http://desk.example", {"x-forwarded-proto": "https"}, True),
        ("http://127.0.0.1", {"user-agent": "Firefox/140"}, True),
        ("http://127.0.0.1", {"user-agent": "Safari/605"}, False),
        ("http://desk.example", {"user-agent": "Firefox/140"}, False),
    ],
)
def test_cookie_is_secure_wherever_that_can_work(api, address, headers, is_secure):
    visitor = Visitor(api, base_url=address, headers=headers, follow_redirects=False)
    link = f"/sign-in/link?code={create_link_code(api.operator, issued(api).id)}"
    flags = visitor.open(link, 303).response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(flags)
    assert ("Secure" in flags) is is_secure


@sqlite_only
def test_sign_in_refuses_with_the_cause_and_never_repeats_the_token(api):
    visitor = Visitor(api)
    wrong, bridge = visitor.sign_in("clt_mistyped"), visitor.sign_in(api.bridge.token)
    assert (wrong.status, bridge.status) == (401, 403)
    assert "unknown, revoked or expired" in wrong.text
    assert "clt_mistyped" not in wrong.html
    form = visitor.open("/sign-in").form("/sign-in")
    assert Visitor(api).send(form, token=api.agent.token).status == 403


@sqlite_only
def test_sign_in_returns_to_the_page_asked_for_and_to_no_other_site(api):
    visitor = Visitor(api, follow_redirects=False)
    assert visitor.http.get("/").headers["location"] == "/console"
    form = visitor.open(visitor.open("/cases?view=all", 303).response.headers["location"]).form("/sign-in")
    assert visitor.send(form, token=api.agent.token).response.headers["location"] == "/console/cases?view=all"
    for elsewhere in ("https://other.example", "//other.example", "/console/../v1", "/console\\x"):
        answer = visitor.send(
            visitor.open("/sign-in").form("/sign-in"), token=api.agent.token, next=elsewhere
        )
        assert answer.response.headers["location"] == "/console"


@sqlite_only
def test_form_needs_its_own_session_s_csrf_token_and_its_own_site(api):
    case, visitor = api.case(), Visitor(api, api.agent)
    form, foreign = (v.open(case).form("/messages") for v in (visitor, Visitor(api, api.manager)))
    form, before = replace(form, fields=form.fields | {"text": "Hello"}), api.position
    for token in ("", "é", foreign.fields[CSRF]):
        page = visitor.send(form, csrf=token)
        assert (page.status, page.offers("/messages")) == (403, False)
    assert visitor.send(form, headers={"sec-fetch-site": "cross-site"}).status == 403
    assert visitor.send(form, idempotency_key="").status == 400
    assert api.position == before


@sqlite_only
def test_draft_is_handed_back_when_the_session_has_ended(api, clock):
    case, visitor = api.case(), Visitor(api, api.agent)
    form = visitor.open(f"{case}/replies/new").form("/new")
    clock.advance(hours=13)
    page = visitor.send(form, text="An hour's careful wording")
    assert page.status == 401
    assert "An hour's careful wording" in page.text


@sqlite_only
def test_bodies_are_read_within_limits(api):
    case, visitor = api.case(), Visitor(api, api.agent)
    form = visitor.open(case).form("/messages")
    assert visitor.send(form, text="x" * 11_000_000).status == 413
    assert visitor.send(form, **{f"f{n}": "x" for n in range(MAX_FIELDS + 1)}).status == 400
    assert Page(Visitor(api).http.post("/console/sign-in", data={"token": "x" * 1_100_000})).status == 413
