import json
import zipfile

from tests.support.fixtures import sqlite_only
from tests.support.personal_data import ADDRESS, COMPLAINT, NAME, complaint_with_a_note, consumer, say, upload


@sqlite_only
def test_what_is_held_about_a_person_can_be_exported(api, cli):
    case = complaint_with_a_note(api)
    say(api, case, f"{NAME} wants a call.", "support")
    say(api, case, "The valve is on order.", "engineering")
    export = cli("erasure", "export", "--person", ADDRESS).json
    theirs = {text["text"]: text["theirs"] for text in export["texts"]}
    assert (theirs[COMPLAINT], theirs[ADDRESS], theirs[f"{NAME} wants a call."]) == (True, True, False)
    assert "The valve is on order." not in theirs
    assert [file["name"] for file in export["files"]] == ["calls.txt"]
    assert [item["data"]["what"] for item in api.auditor.get("/audit/log")["items"]] == ["person"]
    api.agent.refused(403, "/people/export", {"person": ADDRESS})


def test_a_consumers_export_is_whole_readable_and_hers_alone(api, cli, tmp_path):
    own = consumer(api, ADDRESS, "The kettle scalded my wrist")
    other = consumer(api, "tom@elsewhere.example", f"{NAME} lent me a toaster that smokes", name="Tom Brandt")
    upload(api, own, "../wrist.txt", b"A blister.")
    upload(api, other, "all.csv", f"Ticket ID,Account,Date,Issue\nT-8,{NAME},2026-05-20,Lid loose".encode())
    export = api.admin.post("/people/export", {"person": ADDRESS})
    for expected in ("Ticket T-1 (P2) logged (case CL-1)", "Issue: The kettle scalded my wrist", "Lid loose"):
        assert expected in export["document"]
    assert [word for word in ("toaster", "Brandt", "all.csv") if word in json.dumps(export)] == []
    cli("erasure", "export", "--person", ADDRESS, "--out", "hers.zip")
    with zipfile.ZipFile(tmp_path / "hers.zip") as archive:
        *_, file = archive.namelist()
        assert (archive.read("your-data.txt").decode(), archive.read(file)) == (
            export["document"],
            b"A blister.",
        )
        assert file.count("/") == 1


def test_an_export_gives_nobody_legals_advice(api):
    case = consumer(api, ADDRESS, "The kettle scalded my wrist")
    api.agent.post(f"{case}/escalations", {"to": "legal", "reason": "Privileged: are we liable?"})
    api.legal.post(f"{case}/legal-guidance", {"summary": f"Privileged: {NAME} would win."})
    say(api, case, "Privileged: settle with her.", "legal")
    export = api.admin.post("/people/export", {"person": ADDRESS, "also": ["Privileged"]})
    assert "Privileged:" not in json.dumps(export)
    assert export["withheld"] == {"legal advice and internal notices": 2}
