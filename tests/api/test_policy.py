from pathlib import Path

from tests.support.compensation import propose, set_policy
from tests.support.fixtures import sqlite_only


def test_a_new_policy_binds_the_next_proposal_and_the_old_one_stays_readable(api):
    case, before = api.case(), api.position
    changed = set_policy(api, limits={"agent": {"USD": "100"}})
    assert "compensation.limits.agent.USD" in changed["changed"]
    assert propose(api.agent, case, 101)["limit"] == {"unit": "USD", "amount": "100.00"}
    old = api.auditor.get("/policy", known_at=before)
    assert (old["version"], old["rules"]["compensation"]["limits"]["agent"]["USD"]) == (0, "500")
    [version] = api.agent.get("/policy/versions")["items"]
    assert (version["version"], version["changed_by"]) == (1, api.admin.id)
    same = {"rules": api.admin.get("/policy")["rules"]}
    assert api.admin.post("/policy", same, method="PUT")["outcome"] == "unchanged"


@sqlite_only
def test_only_an_admin_changes_the_policy_and_never_over_a_newer_one(api):
    for client in (api.agent, api.manager, api.legal, api.auditor, api.bridge):
        client.refused(403, "/policy", {"rules": {}}, method="PUT")
    set_policy(api, window_days=10)
    set_policy(api, window_days=20)
    assert api.admin.request("PUT", "/policy", {"rules": {}}, {"If-Match": '"1"'}).status_code == 412


@sqlite_only
def test_an_export_is_commented_and_loads_back_unchanged_or_edited(api, cli):
    api.person("No", "manager")
    set_policy(api, desks={"积分": {"units": ["points"], "members": ["No"], "ceilings": {"points": "9000"}}})
    text = cli("policy", "export").out
    assert "# What a role decides alone" in text
    assert text == api.admin.request("GET", "/policy?format=yaml").text
    file, position = Path("policy.yaml"), api.position
    file.write_text(text, encoding="utf-16")
    assert "unchanged" in cli("policy", "load", file).out

    file.write_text(text.replace("USD: 500", "USD: 49.90", 1))
    assert cli("policy", "load", file, "--dry-run", "--json").json["changed"] == [
        "compensation.limits.agent.USD"
    ]
    assert api.position == position
    cli("policy", "load", file, "--reason", "A tighter quarter.")
    assert cli("policy", "export", "--json").json["compensation"]["limits"]["agent"]["USD"] == "49.90"


@sqlite_only
def test_a_bad_policy_is_refused_with_its_line_and_changes_nothing(api, cli):
    assert api.agent.id != api.manager.id
    file, position = Path("policy.yaml"), api.position
    for setting, cause in [
        ("limit: {}", "compensation.limit: is not a known setting"),
        ("limits: {agent: {USD: -5}}", "greater than 0"),
        ("limits: {agent: {USD: 1.001}}", "decimal places"),
        ("limits: {agent: {XYZ: 5}}", "unknown unit"),
        ("limits: {agent: {CNY: 5, RMB: 6}}", "CNY twice"),
        ("limits: {admin: {USD: 5}}", "'agent' or 'manager'"),
        ("desks: {loyalty: {members: [The agent]}}", "role manager"),
        ("desks: {loyalty: {members: []}}", "needs a member"),
        ("desks: {Legal: {members: [The manager]}}", "built-in queue"),
        ("desks: {a: &d {units: [USD], members: [The manager]}, b: *d}", "already goes to the desk a"),
        ("ceilings: {USD: 5]", "not valid YAML"),
    ]:
        file.write_text(f"compensation:\n  {setting}\n")
        error = cli("policy", "load", file, status=1).err
        assert "policy.yaml: line 2" in error
        assert cause in error
    for content in (b"", b"- a list", b"a: 1\n---\nb: 2", b"#" * 2_000_000):
        file.write_bytes(content)
        assert "policy.yaml: " in cli("policy", "load", file, status=1).err
    assert api.position == position
