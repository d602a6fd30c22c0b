import io
import sqlite3
import zipfile
from contextlib import closing

import pytest

from application.erasure import erasing
from application.erasure.requests import ErasureRequest
from application.erasure.requests import erase as erase_as_operator
from domain.model import ERASED
from tests.support.compensation import issued, proposal
from tests.support.fixtures import sqlite_only
from tests.support.folders import Outputs
from tests.support.personal_data import (
    ACCOUNT,
    ADDRESS,
    COMPLAINT,
    CONTACT,
    NAME,
    PERSON,
    complaint_with_a_note,
    draft,
    erase,
    files_holding,
    pay_credit,
    rows_of,
    say,
    tables_holding,
    texts,
    upload,
)
from tests.support.shared import CASES, needs_shared

TRACES = ("Varnhagen", "Ilse", ADDRESS)


@pytest.fixture
def case(api):
    return complaint_with_a_note(api)


def conclusions(api, case):
    findings = api.agent.get(f"{case}/findings")["items"]
    return [(f["finding_id"], f["severity"], f["status"]) for f in findings], api.agent.get(f"{case}/sla")[
        "rows"
    ]


def assert_as_rebuilt(ledger):
    kept = rows_of(ledger, "ix_")
    ledger.rebuild()
    assert kept == rows_of(ledger, "ix_")


@needs_shared
def test_the_customer_is_gone_and_the_findings_and_credit_stay(cli, ledger, tmp_path, tmp_path_factory):
    out, traces = tmp_path_factory.mktemp("outputs"), ("zhang ming", "zhang.ming")

    def analyze(day):
        cli(
            "analyze",
            CASES / "xr500" / day,
            "--case",
            "xr",
            "--out",
            out,
            "--as-of",
            "2026-03-25T12:00+08:00",
        )
        return sorted((row["finding_id"], row["severity"]) for row in Outputs(out).findings), Outputs(
            out
        ).credit

    analyze("day1")
    before = analyze("day2")
    assert {"vault", "files"} <= set(tables_holding(ledger, *traces))
    request = "erase", "--person", "Zhang.Ming@ruijintech.com", "--reason", "Zhang Ming asked", "--json"
    (signed,) = cli(*request, "--dry-run").json["elsewhere"]
    assert signed["name"] == "sla_contract.pdf"
    receipt = cli(*request, "--also-erase", signed["id"]).json
    assert (receipt["status"], receipt["reason"]) == ("complete", "[erased] asked")
    assert tables_holding(ledger, *traces) == files_holding(tmp_path, *traces) == []
    cli("audit", "verify")
    assert_as_rebuilt(ledger)
    analyze("day1")
    assert analyze("day2") == before
    assert tables_holding(ledger, *traces) == files_holding(tmp_path, *traces) == []


@needs_shared
@sqlite_only
@pytest.mark.parametrize(
    ("whom", "traces"),
    [
        (("--person", "zhang.ming@ruijintech.com"), ["zhang"]),
        (("--account", "RuiJin Technologies Ltd"), ["zhang", "ruijin", "firmware rollback"]),
    ],
)
def test_new_evidence_after_an_erasure_counts_and_names_nobody(cli, tmp_path, tmp_path_factory, whom, traces):
    out = tmp_path_factory.mktemp("outputs")
    cli("analyze", CASES / "xr500/day1", "--case", "xr", "--out", out)
    request = "erase", *whom, "--reason", "Asked."
    listed = cli(*request, "--dry-run", "--json").json["elsewhere"]
    cli(*request, *(f"--also-erase={one['id']}" for one in listed))
    assert files_holding(tmp_path, *traces) == []
    cli("analyze", CASES / "xr500/day1", "--case", "xr", "--out", out)
    cli("analyze", CASES / "xr500/day2", "--case", "xr", "--out", out)
    assert (len(Outputs(out).types), Outputs(out).credit) == (10, [("response_time_p2", 2, 1200, "no")])
    assert files_holding(tmp_path, *traces) == []
    cli("audit", "verify")


def test_a_person_goes_from_every_table_and_others_stay(api, case, ledger, tmp_path):
    say(api, case, "Mrs. Varnhagen wants a call back.", "support")
    say(api, case, "The burner valve is on order.", "engineering")
    say(api, case, "We are short of bread.", author="Ilsa Brandt")
    met = {"account_id": api.account("Other"), "title": f"Met {NAME}", "key": "ilse-varnhagen"}
    elsewhere = api.agent.post("/cases", met)["id"]
    api.agent.request("POST", f"{case}/compensations", proposal(5), {"Idempotency-Key": f"for {ADDRESS}"})
    pay_credit(api, case)
    before = conclusions(api, case)
    assert {"vault", "files", "receipts", "ix_cases", "ix_account_keys"} <= set(
        tables_holding(ledger, *TRACES)
    )
    assert erase(api, also_erase=[elsewhere])["status"] == "complete"
    assert (
        tables_holding(ledger, *TRACES, COMPLAINT, "switch vendors") == files_holding(tmp_path, *TRACES) == []
    )
    assert texts(api, case) == [ERASED, ERASED, "The burner valve is on order.", "We are short of bread."]
    assert api.auditor.post("/audit/verify")["ok"]
    assert_as_rebuilt(ledger)
    assert conclusions(api, case) == before


def test_an_account_loses_all_its_text_and_keeps_its_money(api, case, ledger):
    other = api.case(api.account("Quayside Mills Logistics"), title="Late lorry")
    say(api, other, "Our lorry was late.")
    pay_credit(api, case)
    account, before = api.agent.get(case)["account_id"], conclusions(api, case)
    erase(api, ACCOUNT)
    assert tables_holding(ledger, *TRACES, "Quayside Mills Ltd", "Oven 3", "ovens", "night shift") == []
    assert (conclusions(api, case), issued(api, account)) == (before, {"USD": "600.00"})
    assert texts(api, other) == ["Our lorry was late."]
    assert "vault" in tables_holding(ledger, "Quayside Mills Logistics")
    assert api.auditor.post("/audit/verify")["ok"]
    assert_as_rebuilt(ledger)


@sqlite_only
def test_a_namesake_and_a_colleague_of_that_name_are_left_alone(api, case):
    theirs = api.case(api.account("Elsewhere", contacts=[{"name": NAME, "email": "iv@elsewhere.example"}]))
    say(api, theirs, "Our mixer rattles.", author=NAME)
    colleague = api.person(NAME, "agent")
    erase(api)
    say(api, theirs, f"{NAME} again: it still rattles.", author=NAME)
    assert texts(api, theirs) == ["Our mixer rattles.", f"{NAME} again: it still rattles."]
    assert NAME in [principal["name"] for principal in api.admin.get("/principals")["items"]]
    assert colleague.get(case)["status"] == "open"


@sqlite_only
def test_her_words_go_where_they_are_repeated_without_her_name(api, case, ledger):
    words = "The ovens lose heat again"
    api.agent.post(f"{case}/social-media-risks", {"platform": "x", "summary": words})
    draft(api, case, f"A colleague of yours wrote: {COMPLAINT}", to="tom@quayside.example")
    say(api, case, f"{words} at our site too.", author="Tom Brandt")
    erase(api)
    with ledger.store.engine.connect() as db:
        held = {text for text in db.exec_driver_sql("SELECT text FROM vault").scalars() if words in text}
    assert held == {f"{words} at our site too."}


@sqlite_only
def test_her_attachments_and_packed_files_that_name_her_go(api, case):
    mail = (
        f"From: {ADDRESS}\nSubject: Photo\nContent-Type: multipart/mixed; boundary=b\n\n"
        "--b\n\nSee this.\n--b\n"
        "Content-Disposition: attachment; filename=door.txt\n\nThe door at my flat.\n--b--\n"
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("list.bin", f"visitors: {NAME.upper()} " * 9)
    for name, content in {
        "m.eml": mail.encode(),
        "list.zip": packed.getvalue(),
        "photo.jpg": b"\xff\xd8\xff\xe0\0",
    }.items():
        photo = upload(api, case, name, content)
    preview = api.admin.post("/erasures/preview", PERSON)
    assert [file["name"] for file in preview["files_erased"]] == [
        "calls.txt",
        "m.eml",
        "door.txt",
        "list.zip",
    ]
    assert preview["files_to_review"] == [{"id": photo["id"], "name": "photo.jpg"}]
    assert erase(api, files=[photo["id"]])["files"] == 5
    api.agent.refused(404, f"{case}/evidence/{photo['id']}/content", method="GET")


@sqlite_only
def test_a_preview_changes_nothing_and_agrees_with_the_receipt(api, case, ledger, cli):
    before = rows_of(ledger)
    preview = cli("erase", "--person", ADDRESS, "--reason", "x", "--dry-run", "--json").json
    assert (rows_of(ledger), preview["names"]) == (before, [NAME])
    receipt = erase(api)
    assert (receipt["texts"], receipt["files"]) == (preview["texts"], preview["files"])
    assert erase(api) == receipt == api.auditor.get(f"/erasures/{receipt['id']}")


@sqlite_only
def test_bad_requests_erase_nothing(api, case, cli):
    assert "Nothing is held" in cli("erase", "--person", "who@else.example", "--reason", "x", status=1).err
    assert "No account" in cli("erase", "--account", "Nobody", "--reason", "x", status=1).err
    assert "not a mail address" in cli("erase", "--person", "ilse@", "--reason", "x", status=1).err
    cli("erase", "--person", ADDRESS, "--reason", " ", status=2)
    cli("erase", "--reason", "x", status=2)
    api.admin.refused(422, "/erasures", {"reason": "x"})
    api.manager.refused(403, "/erasures", PERSON)
    assert (texts(api, case), api.auditor.get("/erasures")["items"]) == ([COMPLAINT], [])


def test_a_queued_reply_to_her_is_cancelled(api, case, ledger):
    reply = draft(api, case)
    path = f"{case}/replies/{reply['id']}"
    api.manager.post(f"{path}/approve", {"digest": reply["digest"], "admits_fault": False})
    api.manager.post(f"{path}/send", {})
    assert tables_holding(ledger, reply["id"]).count("jobs") == 1
    assert erase(api)["cancelled_jobs"] == 1
    assert "jobs" not in tables_holding(ledger, reply["id"])
    assert (api.agent.get(path)["status"], api.agent.get(path)["text"]) == ("cancelled", ERASED)


@sqlite_only
def test_a_retry_never_runs_twice_after_its_answer_was_erased(api, case):
    def propose():
        return api.agent.request("POST", f"{case}/compensations", proposal(5), {"Idempotency-Key": "k"})

    assert propose().is_success
    erase(api, ACCOUNT)
    assert propose().status_code == 422
    assert len(api.agent.get(f"{case}/compensations")["items"]) == 1


def test_syncs_bring_no_person_back_and_double_nothing(api, case, ledger):
    erase(api)
    row = {"name": "Quayside Mills", "contacts": [CONTACT], "note": f"{NAME} is considering other vendors."}
    before = api.position
    api.agent.post("/accounts", row)
    assert api.position == before
    say(api, case, COMPLAINT, author=NAME)
    say(api, case, "It is me again.", author=NAME)
    upload(
        api,
        case,
        "new.csv",
        f"Ticket ID,Date,Issue\nT-7,2026-05-22,{NAME} burnt\nT-8,2026-05-22,Fan\n".encode(),
    )
    api.work()
    assert tables_holding(ledger, *TRACES, "me again") == []
    assert [ticket["issue"] for ticket in api.agent.get(f"{case}/tickets")["items"]][1:] == [ERASED, "Fan"]
    assert api.auditor.post("/audit/verify")["ok"]


@sqlite_only
def test_a_chat_user_is_erased_by_id_and_a_redelivery_is_recognised(api, case, ledger):
    said = {"source": "whatsapp", "conversation_id": "c1", "message_id": "1", "sender": "4930555019"}
    said |= {"text": "My flat smells of gas.", "occurred_at": "2026-05-30T09:00:00Z"}
    api.bridge.post("/webhooks/bridge", said)
    erase(api, {"person": "4930555019", "reason": "Asked."})
    assert_as_rebuilt(ledger)
    api.bridge.post("/webhooks/bridge", said)
    api.bridge.post("/webhooks/bridge", said | {"message_id": "2"})
    assert tables_holding(ledger, "4930555019", "smells") == []
    assert len(api.auditor.get("/events", type="message.received")["items"]) == 3


def test_importing_an_erased_account_again_doubles_nothing(api, case, ledger):
    account = api.agent.get(case)["account_id"]
    erase(api, ACCOUNT)
    before = api.position
    assert api.agent.post("/accounts", {"name": "Quayside Mills Ltd", "contacts": [CONTACT]})["id"] == account
    assert api.ticket(case, issue="Oven 3 drops to 90 degrees")["outcome"] == "unchanged"
    assert api.position == before
    new = {"ticket_id": "T-2", "opened_at": "2026-05-22", "issue": "Oven 4 too"}
    api.bridge.post(f"/accounts/{account}/tickets", {"items": [new]}, method="PUT")
    assert tables_holding(ledger, *TRACES, "Quayside", "Oven 3", "Oven 4") == []
    assert api.agent.get("/cases/ovens")["id"] == api.agent.get(case)["id"]


@sqlite_only
def test_an_account_that_only_bears_an_erased_name_is_someone_else(api, case):
    erase(api)
    opened = api.agent.post("/accounts", {"name": NAME})
    assert ("erased" in opened, api.agent.get(f"/accounts/{opened['id']}")["name"]) == (False, NAME)


@sqlite_only
def test_someone_who_comes_back_can_be_let_in_again(api, case, cli):
    cli("erasure", "lift", erase(api)["id"], "--reason", "A new contract.")
    say(api, case, "Hello again.", author=NAME, sender=ADDRESS)
    assert texts(api, case) == [ERASED, "Hello again."]
    assert erase(api)["texts"]
    assert texts(api, case) == [ERASED, ERASED]


@sqlite_only
def test_it_is_pending_while_a_reader_holds_the_log(api, case, clock, tmp_path):
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite3")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM vault").fetchone()
        receipt = erase(api)
        assert receipt["status"] == "pending"
        assert api.admin.refused(409, f"/erasures/{receipt['id']}/lift", {"reason": "x"})
    assert files_holding(tmp_path, *TRACES)
    clock.advance(minutes=1)
    api.work()
    assert api.admin.get(f"/erasures/{receipt['id']}")["status"] == "complete"
    assert files_holding(tmp_path, *TRACES) == []


def test_the_worker_finishes_an_erasure_that_was_interrupted(api, case, ledger, clock, monkeypatch):
    def one_then_die(streams):
        yield streams[:1]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(erasing, "in_batches", one_then_die)
        with pytest.raises(KeyboardInterrupt):
            erase_as_operator(api.operator, ErasureRequest(**PERSON))
    assert api.auditor.post("/audit/verify")["ok"]
    assert tables_holding(ledger, *TRACES)
    clock.advance(minutes=11)
    api.work()
    assert [receipt["status"] for receipt in api.admin.get("/erasures")["items"]] == ["complete"]
    assert tables_holding(ledger, *TRACES) == []
