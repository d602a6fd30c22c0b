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


def test_loading_part_of_a_policy_keeps_the_rest_at_any_depth(api, cli):
    def load(text, *flags):
        Path("policy.yaml").write_text(text)
        return cli("policy", "load", "policy.yaml", "--json", *flags).json["changed"]

    dana = api.person("Dana", "manager")
    load("retention: {keep_days: 90}\ncompensation: {desks: {loyalty: {units: [points], members: [Dana]}}}")
    api.admin.post(f"/principals/{dana.id}", {"roles": ["agent"]}, "PATCH")
    for text, setting in [
        ("compensation: {limits: {agent: {rmb: 100}}}", "compensation.limits.agent.CNY"),
        ("compensation: {limits: {agent: {usd: null}}}", "compensation.limits.agent.USD"),
        ("compensation: {desks: {loyalty: {units: [EUR]}}}", "compensation.desks.loyalty.units"),
        ("deadlines: {presets: {uk_fca: {days: 40}}}", "deadlines.presets.uk_fca.days"),
        ("compensation: {desks: {loyalty: ~}}", "compensation.desks.loyalty"),
        ("replies: {word_limits: {general: null}}", "replies.word_limits.general"),
        ("retention: {keep_days: null}", "retention.keep_days"),
    ]:
        assert load(text, "--dry-run") == load(text) == [setting]
    assert load("{}") == []
    assert len(load("{}", "--replace", "--dry-run")) == len(load("{}", "--replace")) == 4


@sqlite_only
def test_patch_changes_a_part_and_put_replaces_the_whole(api):
    set_policy(api, window_days=10)
    part = {"rules": {"findings": {"systemic_days": 30}}}
    api.manager.refused(403, "/policy", part, "PATCH")
    api.admin.refused(422, "/policy", {"rules": {"findings": {"systemic": None}}}, "PATCH")
    assert api.admin.post("/policy", part, "PATCH")["changed"] == ["findings.systemic_days"]
    assert api.admin.post("/policy", part, "PUT")["changed"] == ["compensation.window_days"]
