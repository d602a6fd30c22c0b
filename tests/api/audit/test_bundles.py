import hashlib
import io
import json
import random
import subprocess
import sys
from contextlib import suppress

import pytest
from cryptography.exceptions import InvalidSignature

from adapters.audit.archives import BadArchive
from adapters.audit.bundle_reader import verify_bundle
from adapters.ledger.tables import vault
from tests.support import outside_verifier
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import (
    ADDRESS,
    COMPLAINT,
    NAME,
    NOTE,
    complaint,
    draft,
    pay_credit,
    say,
    upload,
)
from tests.support.tampering import members, repack, unguarded

OTHER, THEIR_WORDS = "Tidewater Foods", "Burners cut out at the Gdynia plant"


@pytest.fixture
def case(api):
    case = complaint(api)
    api.ticket(case, "T-2", hours=1, product="OV-9", fault="E-17")
    theirs = api.case(api.account(OTHER), title="Their own trouble")
    api.ticket(theirs, "T-9", product="OV-9", fault="E-17", issue=THEIR_WORDS)
    api.ticket(api.case(api.account("Unrelated Dairy")), "U-1")
    pay_credit(api, case)
    draft(api, case)
    return case


@pytest.fixture
def export(cli, tmp_path):
    def write(*more):
        written = cli("audit", "export", "--out", tmp_path / "bundle.zip", "--json", *more).json
        return tmp_path / "bundle.zip", written["checkpoints"][0]["key"]

    return write


@pytest.fixture
def leave(monkeypatch, tmp_path):
    """From here on the command has neither the database nor the keys."""

    def go():
        monkeypatch.delenv("CASELEDGER_DATABASE_URL")
        monkeypatch.setenv("CASELEDGER_HOME", str(tmp_path / "outsider"))

    return go


def test_a_case_bundle_verifies_and_replays_with_no_database(api, case, export, leave, cli, tmp_path):
    points = ["--as-of", "2026-06-02"], ["--known-at", api.position - 6]
    live = [cli("audit", "replay", "ovens", "--json", *point).json for point in points]
    path, key = export("--case", "ovens")
    leave()
    assert cli("audit", "verify", "--bundle", path, "--key", key, "--json").json["files"] == 1
    for point, expected in zip(points, live, strict=True):
        replayed = cli("audit", "replay", "ovens", "--bundle", path, "--json", *point).json
        assert "systemic_issue" in [finding["finding_type"] for finding in replayed["findings"]]
        assert json.dumps(replayed) == json.dumps(expected).replace(OTHER, "[erased]")
    assert not (tmp_path / "outsider").exists()


def test_a_case_bundle_holds_nothing_personal_of_other_accounts(api, case, export):
    table = "Ticket ID,Date,Issue,Customer\nT-5,2026-05-21,Door sticks,Quayside Mills\n"
    table += f"T-6,2026-05-21,Fan,{OTHER}\n"
    shared = upload(api, case, "tickets.csv", table.encode())
    contents = members(export("--case", "ovens")[0])
    everything = b"".join(contents.values()).decode()
    assert [text for text in (OTHER, THEIR_WORDS, "Their own trouble", "U-1") if text in everything] == []
    assert [text for text in ("T-9", COMPLAINT, NOTE.decode(), "Door sticks") if text not in everything] == []
    assert json.loads(contents["manifest.json"])["withheld_files"] == [shared["id"]]


@pytest.mark.parametrize("more_settings", [{"FEED_ALLOWED_HOSTS": "127.0.0.1"}])
def test_no_bundle_holds_a_token_hash_a_secret_or_an_erasures_key(api, case, export, ledger):
    # No worker runs here, so nothing is sent to it.
    subscription = api.admin.post("/subscriptions", {"url": "http://127.0.0.1/hook"})
    api.admin.post("/erasures", {"person": ADDRESS, "reason": "Asked."})
    with ledger.store.engine.connect() as db:
        secrets = (
            db.exec_driver_sql("SELECT hash FROM ix_tokens UNION SELECT key FROM ix_erasure_keys")
            .scalars()
            .all()
        )
    assert len(secrets) > 3
    for more in ((), ("--case", "ovens")):
        path, key = export(*more)
        outside_verifier.verify(path, key)
        everything = b"".join(members(path).values()).decode()
        assert [secret for secret in (*secrets, subscription["secret"], NAME) if secret in everything] == []
        assert "The manager" in everything


@sqlite_only
def test_the_report_names_the_people_and_keeps_text_as_text(api, case, export):
    say(api, case, "<script>alert(1)</script>")
    report = members(export("--case", "ovens")[0])["report.html"].decode()
    assert "Proposed by The agent (agent), approved by The manager (manager)" in report
    assert "&lt;script&gt;" in report
    assert "<script" not in report


@sqlite_only
def test_the_outside_verifier_runs_without_the_project(case, export, tmp_path):
    path, key = export("--case", "ovens")
    command = [sys.executable, "-I", outside_verifier.__file__, path, key]
    assert (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        == "The bundle is intact.\n"
    )


def _in_events(old, new):
    return lambda contents: contents | {"events.jsonl": contents["events.jsonl"].replace(old, new)}


def _hide_an_event(contents):
    lines = [json.loads(line) for line in contents["events.jsonl"].splitlines()]
    at, line = next((n, one) for n, one in enumerate(lines) if "compensation_issued" in one.get("record", ""))
    lines[at] = {"position": line["position"], "digest": hashlib.sha256(line["record"].encode()).hexdigest()}
    return contents | {"events.jsonl": "\n".join(map(json.dumps, lines)).encode()}


def _relisted(contents):
    manifest = json.loads(contents["manifest.json"])
    manifest["members"]["report.html"] = hashlib.sha256(b"All is well.").hexdigest()
    return contents | {"report.html": b"All is well.", "manifest.json": json.dumps(manifest).encode()}


ALTERATIONS = {
    "does not give its hash": _in_events(b"P2", b"P3"),
    "vault text in slot": _in_events(b"switch vendors", b"stay with you"),
    "cannot be read": _in_events(b'"position":4,', b"nonsense"),
    "the chain ends before it": lambda c: (
        c | {"events.jsonl": b"\n".join(c["events.jsonl"].splitlines()[:-1])}
    ),
    "events.jsonl was changed": _hide_an_event,
    "recorded hash": lambda c: {name: b"x" if name.startswith("evidence/") else c[name] for name in c},
    "evidence file is gone": lambda c: {name: c[name] for name in c if not name.startswith("evidence/")},
    "events.jsonl is missing": lambda c: {name: c[name] for name in c if name != "events.jsonl"},
    "report.html was changed": lambda c: c | {"report.html": b"All is well."},
    "extra.txt was added": lambda c: c | {"extra.txt": b""},
    "not the one that was signed": _relisted,
    "has no checkpoint.txt": lambda c: {name: c[name] for name in c if name != "checkpoint.txt"},
}


def test_both_verifiers_accept_a_bundle_and_reject_each_alteration(case, export, cli):
    path, key = export("--case", "ovens")
    contents = members(path)
    outside_verifier.verify(repack(path, contents), key)
    cli("audit", "verify", "--bundle", path)
    for cause, alter in ALTERATIONS.items():
        repack(path, alter(contents))
        with pytest.raises((ValueError, KeyError, InvalidSignature)):
            outside_verifier.verify(path, key)
        run = cli("audit", "verify", "--bundle", path, status=1)
        assert cause in run.out + run.err
    cli("audit", "replay", "ovens", "--bundle", repack(path, _hide_an_event(contents)), status=1)


@sqlite_only
def test_a_bundle_is_checked_against_an_earlier_checkpoint_and_a_pinned_key(api, case, export, cli, tmp_path):
    (tmp_path / "kept").write_text(cli("audit", "checkpoint").out)
    old_key = api.admin.post("/audit/keys/rotate")["previous_key"]
    path, _ = export()
    cli("audit", "verify", "--bundle", path, "--checkpoint", tmp_path / "kept")
    assert "not trusted" in cli("audit", "verify", "--bundle", path, "--key", old_key, status=1).out


@sqlite_only
def test_a_damaged_or_foreign_bundle_is_refused_with_the_cause(case, export, cli, tmp_path):
    path, _ = export()
    whole, contents = path.read_bytes(), members(path)
    cli("backup", tmp_path / "backup.zip")
    newer = json.dumps(json.loads(contents["manifest.json"]) | {"version": 2}).encode()
    cases = {
        "is not a Caseledger bundle": b"hello",
        "is cut short": whole[:-200],
        "is damaged": whole[:900] + bytes(20) + whole[920:],
        "it has no manifest.json": repack(path, {"photo.jpg": b"x"}).read_bytes(),
        "newer release": repack(path, contents | {"manifest.json": newer}).read_bytes(),
        "is a backup, not a bundle": (tmp_path / "backup.zip").read_bytes(),
    }
    for cause, content in cases.items():
        path.write_bytes(content)
        assert cause in cli("audit", "verify", "--bundle", path, status=1).err


@sqlite_only
def test_an_export_that_fails_leaves_no_file_and_overwrites_none(case, ledger, cli, tmp_path):
    out = tmp_path / "out" / "bundle.zip"
    assert "No case" in cli("audit", "export", "--case", "nope", "--out", out, status=1).err
    assert "left alone" in cli("audit", "export", "--out", tmp_path / "ledger.sqlite3", status=1).err
    with unguarded(ledger) as db:
        db.execute(vault.update().where(vault.c.text == COMPLAINT).values(text="All is well."))
    assert "does not verify" in cli("audit", "export", "--out", out, status=1).err
    assert list(out.parent.iterdir()) == []


@sqlite_only
def test_auditors_export_over_rest_and_it_is_logged(api, case, tmp_path):
    api.manager.refused(403, f"{case}/bundle", method="GET")
    for route in (f"{case}/bundle", "/audit/bundle"):
        content = api.auditor.request("GET", route).content
        assert api.auditor.post("/audit/bundle/verify", files={"file": ("b.zip", content)})["ok"]
    api.auditor.refused(422, "/audit/bundle/verify", files={"file": ("b.zip", b"hello")})
    logged = [
        (item["data"]["what"], item["actor"]["name"]) for item in api.auditor.get("/audit/log")["items"]
    ]
    assert logged == [("case", "The auditor"), ("ledger", "The auditor")]


@sqlite_only
def test_no_changed_byte_gives_a_crash_or_other_content(api, export):
    complaint(api)
    path, _ = export()
    whole, contents, dice = path.read_bytes(), members(path), random.Random(7)
    # The last bytes are the archive's directory, where the reader is easiest to mislead.
    for at in (*dice.sample(range(len(whole)), 40), *range(len(whole) - 400, len(whole), 2)):
        changed = io.BytesIO(whole[:at] + bytes([whole[at] ^ dice.randrange(1, 256)]) + whole[at + 1 :])
        with suppress(BadArchive):
            assert not verify_bundle(changed).ok or members(changed) == contents
