from tests.support.custody import (
    ADDRESS,
    COMPLAINT,
    NAME,
    complaint_with_a_note,
    say,
)
from tests.support.fixtures import sqlite_only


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
