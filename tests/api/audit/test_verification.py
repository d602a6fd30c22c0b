import json
import tracemalloc
from uuid import uuid4

import pytest
from sqlalchemy import select

from adapters.ledger.tables import events, files, vault
from application.audit.ports import Notary
from application.jobs import Worker
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import ADDRESS, complaint, say
from tests.support.tampering import edit_record, position_of, rehash, unguarded


@pytest.fixture
def case(api):
    return complaint(api)


@pytest.fixture
def kept(case, cli, tmp_path):
    path = tmp_path / "kept.checkpoint"
    path.write_text(cli("audit", "checkpoint").out)
    return path


def flaws(cli, *more):
    result = cli("audit", "verify", "--json", *more, status=1).json
    assert result["first_bad_position"] == result["problems"][0]["position"]
    return [(problem["position"], problem["code"]) for problem in result["problems"]]


def test_an_untouched_ledger_verifies_with_progress(api, kept, cli):
    run = cli("audit", "verify", "--checkpoint", kept, "--json")
    head = api.auditor.get("/events", after=run.json["position"] - 1)["items"][0]
    assert (run.json["ok"], run.json["files"], run.json["hash"]) == (True, 1, head["hash"])
    assert f"Checked {head['position']} of {head['position']} events" in run.err


def test_an_edited_record_is_named(case, ledger, cli):
    with unguarded(ledger) as db:
        edit_record(db, position := position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
    assert flaws(cli) == [(position, "hash_mismatch")]
    assert f"The first bad position is {position}." in cli("audit", "verify", status=1).out


def test_a_deleted_event_is_named(case, ledger, cli):
    with unguarded(ledger) as db:
        db.execute(events.delete().where(events.c.position == (position := position_of(db, "case.opened"))))
    assert flaws(cli)[0] == (position, "event_missing")


def test_reordered_events_are_named(case, ledger, cli):
    with unguarded(ledger) as db:
        first = position_of(db, "case.opened")
        for old, new in ((first, 999), (first + 1, first), (999, first + 1)):
            db.execute(events.update().where(events.c.position == old).values(position=new))
        rehash(db)
    assert flaws(cli)[0] == (first, "misplaced")


def test_truncation_shows_only_against_a_checkpoint(kept, ledger, cli):
    with unguarded(ledger) as db:
        cut = position_of(db, "evidence.stored")
        db.execute(events.delete().where(events.c.position >= cut))
        assert flaws(cli)[0] == (cut, "event_missing")
        db.execute(vault.delete().where(vault.c.position >= cut))
        db.execute(files.delete())
    assert "Without --checkpoint" in cli("audit", "verify").out
    assert flaws(cli, "--checkpoint", kept) == [(cut, "truncated")]


def test_a_rewritten_chain_shows_only_against_a_checkpoint(api, kept, ledger, cli):
    signed = api.position
    with unguarded(ledger) as db:
        edit_record(db, position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
        rehash(db)
    cli("audit", "verify")
    assert flaws(cli, "--checkpoint", kept) == [(signed, "rewritten")]


def test_each_copied_column_is_compared(case, ledger, cli):
    changes = {"stream": uuid4(), "version": 77, "type": "case.closed", "command_id": uuid4()}
    with unguarded(ledger) as db:
        row = db.execute(select(events).where(events.c.type == "case.ticket_logged")).one()
        there = events.update().where(events.c.position == row.position)
        for column, value in (changes | {"recorded_at": row.recorded_at.replace(year=2020)}).items():
            db.execute(there.values({column: value}))
            assert flaws(cli)[0] == (row.position, "column_mismatch"), column
            db.execute(there.values({column: getattr(row, column)}))


def test_vault_texts_cannot_be_altered_added_or_dropped(case, ledger, cli):
    with unguarded(ledger) as db:
        position = position_of(db, "message.received")
        first = (vault.c.position == position) & (vault.c.slot == 0)
        db.execute(vault.update().where(first).values(text="All is well."))
        assert flaws(cli) == [(position, "text_altered")]
        db.execute(vault.update().where(first).values(slot=500))
        assert set(flaws(cli)) == {(position, "text_added"), (position, "text_missing")}
        db.execute(vault.delete().where(vault.c.slot == 500))
        assert flaws(cli) == [(position, "text_missing")]


def test_evidence_files_cannot_be_altered_added_or_dropped(case, ledger, cli):
    with unguarded(ledger) as db:
        position = position_of(db, "evidence.stored")
        db.execute(files.update().values(content=b"Nobody rang."))
        assert flaws(cli) == [(position, "file_altered")]
        db.execute(files.update().values(id=uuid4()))
        assert flaws(cli) == [(position, "file_missing"), (None, "file_added")]


def test_an_erasure_accounts_only_for_what_it_took(api, case, ledger, cli):
    with unguarded(ledger) as db:
        before = db.execute(select(vault)).mappings().all()
        api.admin.post("/erasures", {"person": ADDRESS, "reason": "Asked."})
        assert cli("audit", "verify", "--json").json["erased_files"] == 1
        said, ticket = position_of(db, "message.received"), position_of(db, "case.ticket_logged")
        db.execute(vault.insert(), dict(next(row for row in before if row["position"] == said)))
        db.execute(vault.delete().where(vault.c.position == ticket))
    assert flaws(cli) == [(ticket, "text_missing"), (said, "text_returned")]


@sqlite_only
def test_records_that_are_not_json_give_no_traceback(case, ledger, cli):
    with unguarded(ledger) as db:
        for position, record in enumerate((b"\xff\x00", b"[]", b"{}", b"[" * 5000), 2):
            db.execute(events.update().where(events.c.position == position).values(record=record))
        rehash(db)
        db.exec_driver_sql("DELETE FROM bookmarks WHERE name = 'indexes'")
    assert {(position, "unreadable_record") for position in range(2, 6)} <= set(flaws(cli))


@sqlite_only
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE events SET hash = 7, stream = x'ff', version = 'a' WHERE position = 3",
        "UPDATE vault SET position = 'x' WHERE position = 3",
        "UPDATE vault SET text = CAST(x'fffe' AS TEXT)",
        "UPDATE files SET content = 5",
        "UPDATE files SET id = 'zz'",
        "DROP TABLE vault",
        "DELETE FROM bookmarks",
    ],
)
def test_damage_of_any_type_fails_plainly(case, ledger, cli, damage):
    with unguarded(ledger) as db:
        db.exec_driver_sql(damage)
    run = cli("audit", "verify", status=1)
    assert "FAILED" in run.out or "damaged" in run.err


@sqlite_only
def test_a_missing_or_foreign_database_is_not_called_intact(cli, tmp_path):
    assert "no ledger at" in cli("audit", "verify", status=1).err
    (tmp_path / "ledger.sqlite3").write_bytes(b"not a database" * 100)
    assert "not a database" in cli("audit", "verify", status=1).err


@sqlite_only
def test_a_checkpoint_is_read_however_it_was_saved(kept, cli):
    note = kept.read_text()
    saved = [note.replace("\n", "\r\n").encode("utf-16"), note.strip().encode("utf-8-sig")]
    for content in (*saved, cli("audit", "checkpoint", "--json").out.encode()):
        kept.write_bytes(content)
        assert cli("audit", "verify", "--checkpoint", kept, "--json").json["checkpoints"]


@sqlite_only
def test_an_altered_checkpoint_is_refused(api, kept, cli):
    note, stated = kept.read_text(), cli("audit", "checkpoint", "--json").json
    forgeries = {
        note.replace(f"\n{api.position}\n", "\n3\n"): "altered",
        json.dumps(stated | {"position": 3}): "altered",
        "": "is not what",
        "{": "is not what",
    }
    for text, cause in forgeries.items():
        kept.write_text(text)
        assert cause in cli("audit", "verify", "--checkpoint", kept, status=1).err


@sqlite_only
def test_another_ledgers_checkpoint_fails(kept, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("CASELEDGER_DATABASE_URL", f"sqlite:///{tmp_path}/other.sqlite3")
    cli("migrate")
    assert flaws(cli, "--checkpoint", kept) == [(None, "foreign_checkpoint")]


@sqlite_only
def test_checkpoints_outlive_a_rotation_and_keys_can_be_pinned(api, kept, cli):
    rotated = api.admin.post("/audit/keys/rotate")
    old, new = rotated["previous_key"], rotated["key"]
    assert api.auditor.get("/audit/checkpoint")["key"] == new != old
    assert {key["key"]: key["current"] for key in api.auditor.get("/audit/keys")["items"]} == {
        old: False,
        new: True,
    }
    cli("audit", "verify", "--checkpoint", kept)
    cli("audit", "verify", "--checkpoint", kept, "--key", old)
    assert flaws(cli, "--checkpoint", kept, "--key", new) == [(None, "unknown_key")]


def test_scheduled_checkpoints_are_kept_and_never_sign_a_rewrite(api, case, ledger, clock, cli, tmp_path):
    worker = Worker(ledger)
    worker.schedule_recurring()
    for news in (True, False, True):
        if news:
            say(api, case, f"Any news at {clock.now}?")
        clock.advance(minutes=61)
        worker.drain(["keep_checkpoint"])
    assert len(list(tmp_path.glob("checkpoints/*/*.checkpoint"))) == 2
    with unguarded(ledger) as db:
        edit_record(db, position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
        rehash(db)
    assert flaws(cli) == [(api.position, "rewritten")]
    assert "nothing is signed" in cli("audit", "checkpoint", status=1).err


def test_auditors_verify_over_rest_and_agents_cannot(api, case, ledger):
    note = api.auditor.get("/audit/checkpoint")["note"]
    before = api.position
    assert api.auditor.post("/audit/verify", {"checkpoints": [note]})["ok"]
    assert api.position == before
    api.agent.refused(403, "/audit/verify")
    api.auditor.refused(403, "/audit/keys/rotate")
    api.auditor.refused(422, "/audit/verify", {"checkpoints": ["nonsense"]})
    with unguarded(ledger) as db:
        db.execute(
            vault.update().where(vault.c.position == (at := position_of(db, "case.opened"))).values(text="x")
        )
    assert api.auditor.post("/audit/verify")["first_bad_position"] == at


@sqlite_only
def test_memory_does_not_grow_with_the_ledger(api, ledger):
    account, notary, peaks = api.account(terms=None), ledger.ports[Notary], []
    for first, count in ((0, 20), (20, 300)):
        tickets = [
            {"ticket_id": f"T{n}", "opened_at": "2026-05-01", "issue": "x" * 500} for n in range(first, count)
        ]
        api.agent.post(f"/accounts/{account}/tickets", {"items": tickets}, method="PUT")
        notary.verify()
        tracemalloc.start()
        assert notary.verify().ok
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 100_000
