"""What a checkpoint does and does not vouch for, and a log that survives a bad record."""

import pytest

from adapters.ledger.tables import events
from application.audit.ports import LedgerDamaged, Notary
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import complaint
from tests.support.tampering import edit_record, position_of, unguarded


def test_no_door_signs_a_chain_that_does_not_verify(api, ledger, cli, clock):
    complaint(api)
    auditor = api.auditor
    with unguarded(ledger) as db:
        edit_record(db, position := position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
    assert f"Position {position}" in auditor.refused(409, "/audit/checkpoint", method="GET")["detail"]
    assert cli("audit", "checkpoint", status=None).out == ""
    with pytest.raises(LedgerDamaged):
        ledger.ports[Notary].keep_checkpoint(clock())


@sqlite_only
def test_checkpoint_vouches_up_to_its_position_unless_there_is_a_flaw_under_it(api, ledger, cli, clock):
    case = complaint(api)
    auditor = api.auditor
    signed = ledger.ports[Notary].keep_checkpoint(clock()).position
    api.ticket(case, "T-2")
    assert auditor.post("/audit/verify")["vouched_up_to"] == signed < api.position
    assert f"vouches only up to position {signed}." in cli("audit", "verify").out
    with unguarded(ledger) as db:
        edit_record(db, position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
    assert auditor.post("/audit/verify")["vouched_up_to"] == 0


@sqlite_only
def test_only_a_checkpoint_that_was_signed_after_a_bundle_is_newer_than_it(api, ledger, cli, clock, tmp_path):
    case = complaint(api)
    (bundle := tmp_path / "bundle.zip").write_bytes(api.auditor.request("GET", "/audit/bundle").content)
    api.ticket(case, "T-2")
    said = []
    for days in (1, -2):
        clock.advance(days=days)
        (note := tmp_path / "note.txt").write_text(ledger.ports[Notary].checkpoint(clock()).note)
        said.append(cli("audit", "verify", "--bundle", bundle, "--checkpoint", note, status=1).out)
    assert said[0].startswith("NOT COMPARED")
    assert "the checkpoint is newer than the bundle" in said[0].lower()
    assert said[1].startswith("FAILED")


def test_access_log_names_case_and_file_to_readers_and_goes_on_past_a_bad_record(api, ledger, cli):
    case = complaint(api)
    [file] = api.agent.get(f"{case}/evidence")["items"]
    for _ in range(2):
        assert api.agent.request("GET", f"{case}/evidence/{file['id']}/content").status_code == 200
    newer, older = api.auditor.get("/audit/log", order="newest")["items"]
    assert (newer["case_key"], newer["file_name"]) == ("ovens", "calls.txt")
    assert newer["position"] > older["position"]
    assert {item["file_name"] for item in api.admin.get("/audit/log")["items"]} == {None}
    with unguarded(ledger) as db:
        db.execute(events.update().where(events.c.position == older["position"]).values(record=b"{"))
    log = cli("audit", "log", "--json").json
    assert ([item["position"] for item in log["items"]], log["unreadable"]) == (
        [newer["position"]],
        [older["position"]],
    )
    assert "calls.txt, case ovens" in cli("audit", "log").out.splitlines()[0]
