from tests.support.casework import WHY, listed, say
from tests.support.complaints import complaint, deadlines, under
from tests.support.fixtures import sqlite_only

COMPLAINT = "This is unacceptable. The oven broke again and I want to make a formal complaint."


def sync(api, status, solved="", updated="2026-05-02"):
    rows = "Ticket ID,Account,Opened,Status,Resolved at,Updated\n"
    rows += f"T-1,Harbour,2026-05-01,{status},{solved},{updated}"
    api.bridge.post("/imports/tickets", files={"file": ("tickets.csv", rows.encode())})
    return listed(api.agent)[0]


def standing(api, case):
    status = api.agent.get(case)["status"]
    assert listed(api.agent, status=status) == [case]
    assert not listed(api.agent, status="open" if status == "closed" else "closed")
    assert api.agent.get("/cases")["items"][0]["status"] == status
    return status, len(api.auditor.get("/reports/complaints")["items"]), list(deadlines(api, case))


def test_case_follows_its_ticket_until_the_customer_complains(api):
    under(api, "uk_fca")
    case = sync(api, "open")
    assert standing(api, case) == ("open", 0, [])
    sync(api, "solved", "2026-05-03", "2026-05-03")
    assert standing(api, case) == ("closed", 0, [])
    assert api.agent.get(case)["closed_at"][:10] == "2026-05-03"
    sync(api, "open", updated="2026-05-05")
    assert standing(api, case) == ("open", 0, [])
    sync(api, "solved", "2026-05-06", "2026-05-06")
    say(api, case, "Thank you!")
    assert standing(api, case) == ("closed", 0, [])
    say(api, case, COMPLAINT, occurred_at="2026-05-20T09:00:00Z")
    assert standing(api, case) == ("open", 1, ["uk_fca"])
    assert deadlines(api, case)["uk_fca"][0] == "2026-07-15"


@sqlite_only
def test_complaint_that_is_retracted_leaves_a_mere_ticket(api):
    case = sync(api, "solved", "2026-05-02")
    message = say(api, case, COMPLAINT)
    assert standing(api, case) == ("open", 1, [])
    api.agent.post(f"{case}/messages/{message}/retract", WHY)
    assert standing(api, case) == ("closed", 0, [])


@sqlite_only
def test_person_says_that_a_ticket_is_a_complaint(api):
    under(api, "uk_fca")
    case = sync(api, "solved", "2026-05-02")
    api.agent.post(f"{case}/reopen")
    assert standing(api, case) == ("open", 0, [])
    api.agent.post(f"{case}/complaint", {"is_complaint": True}, method="PATCH")
    sync(api, "closed", "2026-05-02", "2026-05-09")
    assert standing(api, case) == ("open", 1, ["uk_fca"])
    assert complaint(api, case)["received_at"] == "2026-05-01"
