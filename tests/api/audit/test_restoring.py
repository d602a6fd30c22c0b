"""Nothing comes back: neither what was erased after a backup, nor access that was taken away."""

import shutil
from contextlib import ExitStack, contextmanager

import pytest

from api.composition import open_ledger
from api.settings import Settings
from application.principals.sessions import end_session, resume_session, start_session
from domain.refusals import Unauthenticated
from tests.support.clients import Api, Client
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import (
    ADDRESS,
    COMPLAINT,
    NAME,
    PERSON,
    consumer,
    erase,
    files_holding,
    rows_of,
    say,
    tables_holding,
)


@pytest.fixture
def away(tmp_path, tmp_path_factory):
    """Takes the journal from where the backup says it is, and gives its new place."""
    return lambda: shutil.move(tmp_path / "erasures", tmp_path_factory.mktemp("elsewhere"))


@pytest.fixture(params=["over the ledger", "into a new home"])
def restore(request, cli, use, tmp_path):
    """Restores with only one witness of what came later: the replaced ledger, or the journal."""

    def run(backup):
        if request.param == "over the ledger":
            shutil.rmtree(tmp_path / "erasures")
            return cli("restore", backup, "--force", "--json")
        use()
        return cli("restore", backup, "--json")

    return run


@contextmanager
def reopened():
    with open_ledger(Settings()) as ledger, ExitStack() as stack:
        yield Api(ledger, stack)


def roles_of(api, person):
    answer = Client(api.http, person.token).request("GET", "/me")
    return answer.json()["roles"] if answer.is_success else answer.status_code


def test_a_new_home_finds_the_journal_repeats_its_erasures_and_keeps_it(api, backup, cli, use, away):
    erase(api)
    home = use()
    assert cli("restore", backup, "--json").json["erasures_repeated"] == 1
    assert files_holding(home, NAME, ADDRESS, COMPLAINT) == []
    away()
    for path in home.glob("ledger.sqlite3*"):
        path.unlink()
    assert cli("restore", backup, "--journal", home, "--json").json["erasures_repeated"] == 1


def test_a_restore_without_the_journal_refuses_until_it_is_told(api, backup, cli, use, away, tmp_path):
    erase(api)
    journal, home = away(), use()
    refusal = cli("restore", backup, status=1).err
    assert all(part in refusal for part in (str(tmp_path / "erasures"), "--journal", "--no-later-erasures"))
    assert files_holding(home, "Oven 3") == []
    cli("restore", backup, "--journal", journal)
    assert files_holding(home, NAME, ADDRESS, COMPLAINT) == []
    home = use()
    cli("restore", backup, "--no-later-erasures")
    assert files_holding(home, COMPLAINT) == ["ledger.sqlite3"]


@sqlite_only
def test_an_empty_or_wrong_folder_is_not_taken_for_no_erasures(ledger, backup, cli, use, away, monkeypatch):
    away()
    other = use()
    cli("token", "create", "someone", "--role", "agent")
    cli("backup", other / "other.zip")
    empty = use() / "empty"
    (empty / str(ledger.store.ledger_id)).mkdir(parents=True)
    for folder in (empty, empty / "absent", other, other / "erasures", backup):
        assert "holds no journal of the ledger" in cli("restore", backup, "--journal", folder, status=1).err
        monkeypatch.setenv("CASELEDGER_ERASURE_JOURNAL_DIR", str(folder))
        assert "--no-later-erasures" in cli("restore", backup, status=1).err


def test_the_journal_of_the_home_that_only_made_the_backup_is_not_enough(
    api, case, cli, use, away, database_url
):
    cli("worker", "--once")
    backup = use(database_url) / "backup.zip"
    cli("backup", backup)
    erase(api)
    away()
    use()
    assert "it is not there" in cli("restore", backup, status=1).err


@sqlite_only
def test_erasures_in_a_home_that_was_restored_into_are_neither_missed_nor_presumed(backup, cli, use):
    first = use()
    cli("restore", backup)
    use()
    cli("restore", backup)
    use(home=first)
    with reopened() as there:
        there.admin.post("/erasures", PERSON)
    home = use()
    assert str(first / "erasures") in cli("restore", backup, status=1).err
    cli("restore", backup, "--journal", first)
    assert files_holding(home, NAME, ADDRESS, COMPLAINT) == []


@sqlite_only
def test_a_damaged_journal_stops_a_restore(api, backup, cli, use, tmp_path):
    api.admin.post("/holds", {"case": "ovens", "reason": "A claim."})
    [record] = tmp_path.glob("erasures/*/*.record")
    record.write_bytes(record.read_bytes()[:-9])
    use()
    assert f"{record}: is damaged" in cli("restore", backup, status=1).err


def test_a_restore_revives_no_token_person_role_or_session(api, ledger, cli, restore, tmp_path):
    revoked, rotated, gone, kept = (api.person(name, "agent") for name in ("Ana", "Bo", "Cy", "Di"))
    demoted, admin = api.person("Ed", "agent", "manager"), api.admin
    session = start_session(ledger, kept.token)
    cli("backup", tmp_path / "backup.zip")
    cli("token", "revoke", "Ana", "--all")
    [token] = admin.get(f"/principals/{rotated.id}")["tokens"]
    cli("token", "rotate", token["id"])
    admin.post(f"/principals/{gone.id}", {"roles": []}, "PATCH")
    admin.post(f"/principals/{demoted.id}", {"roles": ["agent", "auditor"]}, "PATCH")
    end_session(ledger, session)
    before = [roles_of(api, person) for person in (revoked, gone, demoted, kept)]

    assert len(restore(tmp_path / "backup.zip").json["tokens_revoked"]) == 2
    with reopened() as after:
        assert [roles_of(after, person) for person in (revoked, gone, demoted, kept)] == before
        assert [roles_of(after, person) for person in (revoked, rotated, demoted)] == [401, 401, ["agent"]]
        assert Client(after.http, admin.token).get(f"/principals/{demoted.id}")["roles"] == ["agent"]
        after.ledger.clock = ledger.clock
        with pytest.raises(Unauthenticated):
            resume_session(after.ledger, session, "console")
    cli("audit", "verify")


@sqlite_only
def test_a_role_that_was_given_back_before_the_backup_stays(api, cli, restore, tmp_path):
    person = api.person("Ed", "agent", "manager")
    for roles in (["agent"], ["agent", "manager"]):
        cli("token", "link", "Ed", "--subject", "ed")
        api.admin.post(f"/principals/{person.id}", {"roles": roles}, "PATCH")
    cli("backup", tmp_path / "backup.zip")
    told = restore(tmp_path / "backup.zip").json
    assert told["roles_withdrawn"] == told["identities_unlinked"] == []


@sqlite_only
@pytest.mark.parametrize("more_settings", [{"FEED_ALLOWED_HOSTS": "127.0.0.1"}])
def test_a_restore_revives_no_replaced_login_or_deleted_subscription(api, cli, restore, tmp_path):
    person, admin = api.person("Ed", "agent"), api.admin
    cli("token", "link", "Ed", "--subject", "stolen")
    feed = admin.post("/subscriptions", {"url": "http://127.0.0.1:9/hook"})["id"]
    cli("backup", tmp_path / "backup.zip")
    cli("token", "link", "Ed", "--subject", "fresh")
    admin.post(f"/subscriptions/{feed}", method="DELETE")
    assert restore(tmp_path / "backup.zip").json["identities_unlinked"] == [person.id]
    with reopened() as after:
        assert "stolen" not in str(rows_of(after.ledger, "ix_identities"))
        assert Client(after.http, admin.token).get("/subscriptions")["items"] == []


def test_later_holds_are_placed_again_and_one_that_cannot_be_is_named(api, case, backup, restore):
    placed = api.legal.post("/holds", {"case": "ovens", "reason": "A claim."})["id"]
    lapsed = api.legal.post("/holds", {"case": "ovens", "reason": "A slip."})["id"]
    api.legal.post(f"/holds/{lapsed}/release", {"reason": "A slip."})
    newer = api.account("Newer Ltd")
    api.legal.post("/holds", {"account": newer, "reason": "Another claim."})
    run = restore(backup)
    assert (run.json["holds_placed"], run.json["held_but_missing"]) == ([placed], [newer])
    assert f"{newer} was under a legal hold" in run.err
    with reopened() as after:
        assert after.admin.refused(409, "/erasures", PERSON)["code"] == "under_legal_hold"


def test_a_moved_ledger_takes_no_more_writes_and_says_where_it_went(api, case, ledger, cli, tmp_path):
    url = f"sqlite:///{tmp_path / 'new' / 'ledger.sqlite3'}"
    cli("move", "--to", url)
    before = rows_of(ledger)
    ticket = {"ticket_id": "T-2", "priority": "P2", "opened_at": "2026-05-20T09:00:00Z"}
    for path, body in (("tickets", ticket), ("messages", {"party": "customer", "text": "Hello?"})):
        problem = api.agent.refused(503, f"{case}/{path}", body)
        assert (problem["code"], url in problem["detail"]) == ("ledger_moved", True)
    commands = [("token", "create", "Ana", "--role", "agent"), ("worker", "--once"), ("serve", "--port", 0)]
    for command in (*commands, ("backup",), ("move", "--to", url, "--force")):
        assert f"was moved to {url}, and takes no more writes" in cli(*command, status=1).err
    assert url in cli("token", "list").err
    cli("audit", "verify")
    assert rows_of(ledger) == before


@sqlite_only
def test_an_empty_ledger_that_was_moved_takes_no_writes_and_shows_no_password(ledger, cli, postgres_url):
    cli("move", "--to", f"{postgres_url}{'&' if '?' in postgres_url else '?'}sslpassword=hunter2")
    refusal = cli("token", "create", "Ana", "--role", "agent", status=1).err
    assert "moved to postgresql://" in refusal
    assert "hunter2" not in refusal


@pytest.mark.parametrize("way", ["back", "undo"])
def test_a_ledger_returns_without_what_was_erased_meanwhile(api, case, cli, use, database_url, tmp_path, way):
    url = f"sqlite:///{tmp_path / 'new' / 'ledger.sqlite3'}"
    assert "has not been moved" in cli("move", "--undo", status=1).err
    cli("move", "--to", url)
    use(url, tmp_path)
    cli("erase", "--person", ADDRESS, "--reason", "Asked.")
    if way == "back":
        assert "already holds this ledger" in cli("move", "--to", database_url, status=1).err
        cli("move", "--to", database_url, "--force")
    use(database_url, tmp_path)
    if way == "undo":
        cli("move", "--undo")
    say(api, case, "We are back.", party="support")
    assert COMPLAINT not in str(rows_of(api.ledger))


def test_a_repeated_erasure_heeds_what_was_moved_after_the_backup(api, cli, restore, tmp_path_factory):
    hers, his = consumer(api, ADDRESS, "Sparks"), consumer(api, "bo@post.example", "Late", "Bo Ek")
    message = say(api, hers, "Bo's wheelchair tipped.")
    api.ticket(his, "T-9", issue="Her hand was scalded")
    cli("backup", backup := tmp_path_factory.mktemp("backups") / "backup.zip")
    for path, to in ((f"{hers}/messages/{message['id']}", his), (f"{his}/tickets/T-9", hers)):
        api.manager.post(f"{path}/move", {"to": to.rpartition("/")[2], "reason": "Misfiled."})
    erase(api)
    restore(backup)
    with reopened() as restored:
        assert tables_holding(restored.ledger, "scalded", "Sparks") == []
        assert "vault" in tables_holding(restored.ledger, "wheelchair")
