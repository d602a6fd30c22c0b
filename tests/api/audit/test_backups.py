import shutil

import pytest

from adapters.ledger.tables import events, vault
from api.composition import open_ledger
from api.settings import Settings
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import (
    ADDRESS,
    COMPLAINT,
    NAME,
    files_holding,
    pay_credit,
    rows_of,
    say,
    tables_holding,
)
from tests.support.replies import queued
from tests.support.tampering import members, repack, unguarded


def head(cli):
    verified = cli("audit", "verify", "--json").json
    return {name: verified[name] for name in ("ledger_id", "position", "hash", "texts", "files")}


def test_a_restored_ledger_has_the_same_hashes_and_answers(api, case, ledger, cli, use, tmp_path):
    pay_credit(api, case)
    (tmp_path / "kept").write_text(cli("audit", "checkpoint").out)
    replay = ("audit", "replay", "ovens", "--as-of", "2026-06-02", "--json")
    before = head(cli), cli(*replay).json
    cli("backup", "--out", tmp_path / "backup.zip")
    home = use()
    cli("restore", tmp_path / "backup.zip")
    assert (head(cli), cli(*replay).json) == before
    cli("audit", "verify", "--checkpoint", tmp_path / "kept")
    assert files_holding(home, COMPLAINT) == ["ledger.sqlite3"]


@sqlite_only
def test_a_ledger_moves_to_postgresql_with_the_same_hashes(api, case, ledger, cli, use, postgres_url):
    api.admin.post("/erasures", {"person": ADDRESS, "reason": "Asked."})
    with ledger.store.housekeeping() as session:
        session.jobs.add_if_absent("later", "1", ledger.clock())
    cli("backup", "backup.zip")
    before, counts = head(cli), {name: len(rows) for name, rows in rows_of(ledger).items()}
    cli("move", "--to", postgres_url)
    use(postgres_url)
    assert head(cli) == before
    with open_ledger(Settings()) as moved:
        assert {name: len(rows) for name, rows in rows_of(moved).items()} == counts
        with moved.store.housekeeping() as session:
            session.jobs.add_if_absent("later", "2", moved.clock())
        with pytest.raises(Exception, match="append-only"), moved.store.engine.connect() as db:
            db.execute(events.delete())
    cli("token", "create", "newcomer", "--role", "agent")
    assert head(cli)["position"] > before["position"]


def test_a_restore_never_overwrites_a_ledger_unasked(api, case, backup, ledger, cli):
    say(api, case, "Said after the backup.")
    before = rows_of(ledger)
    assert "--force" in cli("restore", backup, status=1).err
    cli("restore", backup, "--dry-run", "--force")
    assert rows_of(ledger) == before
    cli("restore", backup, "--force")
    assert [message["text"] for message in api.agent.get(f"{case}/messages")["items"]] == [COMPLAINT]


@sqlite_only
def test_a_restore_holds_back_replies_that_may_have_been_sent(api, case, cli, tmp_path):
    reply, admin = queued(api, case), api.admin
    cli("backup", tmp_path / "backup.zip")
    assert cli("restore", tmp_path / "backup.zip", "--force", "--json").json["replies_held"] == 1
    [job] = admin.get("/jobs/failed")["items"]
    assert (job["key"], job["error"]) == (reply["id"], "restored")


@sqlite_only
def test_another_ledgers_backup_is_named_as_such(backup, cli, use):
    use()
    cli("token", "create", "someone", "--role", "agent")
    assert "another ledger" in cli("restore", backup, status=1).err


@sqlite_only
def test_a_file_that_is_no_database_is_set_aside_only_when_asked(backup, cli, use):
    home = use()
    (home / "ledger.sqlite3").write_bytes(b"wreckage" * 200)
    assert "--force" in cli("restore", backup, status=1).err
    cli("restore", backup, "--force")
    assert head(cli)["files"] == 1
    assert len(files_holding(home, "wreckage")) == 1


@pytest.mark.parametrize("whom", [{"person": ADDRESS}, {"account": "Quayside Mills"}])
def test_a_restore_repeats_later_erasures(api, case, backup, ledger, cli, tmp_path, whom):
    api.admin.post("/erasures", whom | {"reason": "Asked."})
    shutil.rmtree(tmp_path / "erasures")
    assert cli("restore", backup, "--force", "--json").json["erasures_repeated"] == 1
    say(api, case, "It is me again.", author=NAME)
    assert tables_holding(ledger, NAME, ADDRESS, COMPLAINT) == files_holding(tmp_path, NAME, ADDRESS) == []
    cli("audit", "verify")


@sqlite_only
def test_the_journal_repeats_an_erasure_when_the_database_is_lost(api, backup, cli, use, tmp_path):
    api.admin.post("/erasures", {"person": ADDRESS, "reason": "Asked."})
    home = use()
    shutil.copytree(tmp_path / "erasures", home / "erasures")
    cli("restore", backup)
    assert files_holding(home, NAME, ADDRESS, COMPLAINT) == []
    assert files_holding(home, "Oven 3") == ["ledger.sqlite3"]


@sqlite_only
def test_checkpoints_ahead_of_a_restore_are_set_aside(api, backup, cli, tmp_path):
    cli("worker", "--once")
    assert "renamed" in cli("restore", backup, "--force").err
    cli("audit", "verify")
    [later] = tmp_path.glob("checkpoints/*/*.before-restore")
    cli("audit", "verify", "--checkpoint", later, status=1)


def test_a_damaged_or_foreign_backup_is_refused_and_changes_nothing(backup, ledger, cli, tmp_path):
    cli("audit", "export", "--out", tmp_path / "bundle.zip")
    whole, contents, before = backup.read_bytes(), members(backup), rows_of(ledger)
    edited = contents | {"ledger.sqlite3": contents["ledger.sqlite3"].replace(b"Oven 3", b"Oven 4")}
    cases = {
        "is not a Caseledger backup": b"",
        "is cut short": whole[: len(whole) // 2],
        "is damaged": whole[:2000] + bytes(9) + whole[2009:],
        "ledger.sqlite3 was changed": repack(backup, edited).read_bytes(),
        "is an audit bundle, not a backup": (tmp_path / "bundle.zip").read_bytes(),
    }
    for cause, content in cases.items():
        backup.write_bytes(content)
        assert cause in cli("restore", backup, "--force", status=1).err
    assert "No such file" in cli("restore", tmp_path / "absent.zip", status=1).err
    assert rows_of(ledger) == before


@sqlite_only
def test_a_damaged_ledger_does_not_replace_a_good_backup(backup, ledger, cli):
    good = backup.read_bytes()
    with unguarded(ledger) as db:
        db.execute(vault.delete().where(vault.c.text == COMPLAINT))
    assert "does not verify" in cli("backup", backup, status=1).err
    assert backup.read_bytes() == good
