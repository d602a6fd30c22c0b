from datetime import datetime, timedelta

from tests.support.clients import Client
from tests.support.fixtures import sqlite_only


def works(api, token):
    return Client(api.http, token.strip()).request("GET", "/me").status_code == 200


def rotation(issued):
    return f"/principals/{issued['principal_id']}/tokens/{issued['id']}/rotate"


def test_both_tokens_work_during_the_overlap_and_only_the_new_one_after(api, clock):
    old = api.admin.post("/tokens", {"name": "Helpdesk", "roles": ["bridge"]})
    new = api.admin.post(rotation(old), {"overlap_seconds": 60})
    assert Client(api.http, new["token"]).get("/me") == Client(api.http, old["token"]).get("/me")
    assert api.admin.refused(409, rotation(old))["code"] == "token_already_rotated"
    clock.advance(seconds=60)
    api.ledger.rebuild()
    assert (works(api, old["token"]), works(api, new["token"])) == (False, True)


@sqlite_only
def test_rotation_keeps_the_lifetime_and_gives_the_old_token_no_more_time(api, clock):
    ends = clock.now + timedelta(hours=10)
    old = api.admin.post("/tokens", {"name": "Dana", "roles": ["agent"], "expires_at": ends.isoformat()})
    clock.advance(hours=9)
    new = api.admin.post(rotation(old))
    first, second = api.admin.get(f"/principals/{old['principal_id']}")["tokens"]
    assert (datetime.fromisoformat(first["expires_at"]), first["successor_id"]) == (ends, new["id"])
    assert abs(datetime.fromisoformat(second["expires_at"]) - ends - timedelta(hours=9)).total_seconds() < 1


@sqlite_only
def test_rotation_neither_widens_a_token_nor_brings_back_a_lost_role(api):
    old = api.admin.post("/tokens", {"name": "Dana", "roles": ["agent", "manager"]})
    api.admin.post(f"/principals/{old['principal_id']}", {"roles": ["agent", "legal"]}, "PATCH")
    new = api.admin.post(rotation(old))
    assert Client(api.http, new["token"]).get("/me")["roles"] == ["agent"]
    api.admin.post(f"/principals/{old['principal_id']}", {"roles": []}, "PATCH")
    api.admin.refused(409, rotation(new))


@sqlite_only
def test_commands_list_rotate_and_revoke_by_id_or_by_an_unambiguous_name(api, cli, clock):
    first = cli("token", "create", "Dana", "--role", "agent").out
    second = cli("token", "rotate", "dana", "--overlap", "15m").out
    third = cli("token", "rotate", "dana").out
    assert all(works(api, token) for token in (first, second, third))
    ids = [item["id"] for item in cli("token", "list", "Dana", "--json").json["items"]]
    assert [line.split()[0] for line in cli("token", "list").out.splitlines()] == ids
    assert ids[2] in cli("token", "revoke", "Dana", status=1).err
    cli("token", "revoke", ids[0])
    assert (works(api, first), works(api, second)) == (False, True)
    cli("token", "revoke", "Dana", "--all")
    assert not any(works(api, token) for token in (second, third))
    cli("token", "revoke", "Nobody", "--all", status=1)
    cli("token", "rotate", "Dana", "--overlap", "soon", status=2)
