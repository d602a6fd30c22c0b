"""Backups, restores and moves beside real processes, and stopped by real signals."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from adapters.ledger import presence
from application.ledger.ledger import system_time
from tests.faults.databases import pgbouncer
from tests.support.fixtures import postgres_only, sqlite_only
from tests.support.personal_data import ADDRESS, COMPLAINT, NAME, erase, files_holding, rows_of
from tests.support.processes import process_group
from tests.support.shared import ROOT

QUICK_BEATS = "from adapters.ledger import presence; presence.BEAT_SECONDS = 0.05"
# The command waits at its last step, when its copy and its draft are whole.
WAITS_AT = """
import sys, time
from api.cli import backups
from application.audit import bundles
def wait(*_, **__):
    print("waiting", file=sys.stderr, flush=True)
    time.sleep(60)
backups.log_export = backups.install = bundles.log_export = wait
"""


@contextmanager
def running(prelude, until, *arguments):
    program = f"{prelude}\nfrom api.cli.main import main\nraise SystemExit(main())"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    with process_group(command, cwd=ROOT, stderr=subprocess.PIPE) as process:
        assert any(until in line for line in process.stderr)
        yield process


def leftovers(*folders):
    return [path for folder in folders for path in folder.iterdir() if path.name.startswith(".")]


@pytest.mark.parametrize("command", ["backup", "restore", "move", "export"])
def test_a_command_stopped_by_sigterm_leaves_no_copy(backup, tmp_path, command):
    arguments = {
        "backup": ("backup", backup),
        "restore": ("restore", backup, "--force"),
        "move": ("move", "--to", f"sqlite:///{backup.parent / 'moved.sqlite3'}"),
        "export": ("audit", "export", "--out", backup),
    }
    earlier = backup.read_bytes()
    with running(WAITS_AT, "waiting", *arguments[command]) as process:
        assert leftovers(tmp_path)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert (leftovers(tmp_path, backup.parent), backup.read_bytes()) == ([], earlier)


def test_an_erasure_waits_for_a_running_backup_and_sweeps_a_killed_one(api, backup, clock, tmp_path):
    with running(WAITS_AT, "waiting", "backup", backup) as process:
        erasure = erase(api)
        assert (erasure["status"], len(leftovers(tmp_path, backup.parent))) == ("pending", 2)
        process.kill()
        process.wait()
    assert files_holding(tmp_path, COMPLAINT)
    clock.now = system_time()
    clock.advance(minutes=1)
    api.work()
    assert api.admin.get(f"/erasures/{erasure['id']}")["status"] == "complete"
    assert leftovers(tmp_path, backup.parent) == files_holding(tmp_path, NAME, ADDRESS, COMPLAINT) == []


@sqlite_only
def test_any_command_sweeps_a_copy_that_nobody_holds(ledger, cli, tmp_path):
    (tmp_path / ".staging-old").mkdir()
    (tmp_path / ".staging-old" / "ledger.sqlite3").write_text(COMPLAINT)
    cli("token", "list")
    assert leftovers(tmp_path) == []


def require_refusals(cli, backup, ledger, tmp_path):
    before = rows_of(ledger, "events")
    for command in (("restore", backup, "--force"), ("move", "--to", f"sqlite:///{tmp_path / 'moved'}")):
        assert "is being served" in cli(*command, status=1).err
    assert set(before["events"]) <= set(rows_of(ledger, "events")["events"])
    assert not (tmp_path / "moved").exists()


def test_a_served_ledger_is_neither_restored_over_nor_moved(backup, ledger, cli, tmp_path):
    with running(QUICK_BEATS, "Serving on", "serve", "--port", 0, "--no-worker") as server:
        require_refusals(cli, backup, ledger, tmp_path)
        cli("backup", backup)
        server.terminate()
        assert server.wait() == 0
    assert presence.SERVING not in str(rows_of(ledger, "bookmarks"))
    cli("restore", backup, "--force")
    assert presence.SERVING not in str(rows_of(ledger, "bookmarks"))


def test_a_worker_counts_until_it_is_killed(backup, ledger, cli, tmp_path, monkeypatch):
    with running(QUICK_BEATS, "is running", "worker") as worker:
        require_refusals(cli, backup, ledger, tmp_path)
        worker.kill()
        worker.wait()
    monkeypatch.setattr(presence, "SILENCE_SECONDS", 0.3)
    cli("restore", backup, "--force")


@postgres_only
@pytest.mark.faults
def test_a_server_is_noticed_behind_pgbouncer(backup, ledger, cli, database_url, tmp_path, monkeypatch):
    (folder := tmp_path / "pooler").mkdir()
    with pgbouncer(database_url, folder) as url:
        monkeypatch.setenv("CASELEDGER_DATABASE_URL", url)
        with running(QUICK_BEATS, "is running", "worker") as worker:
            require_refusals(cli, backup, ledger, tmp_path)
            worker.terminate()
            worker.wait()
        cli("restore", backup, "--force")
