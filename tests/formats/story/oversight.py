"""Oversight, erasure, and work that is still waiting when the story ends."""

from application.audit.access_log import ATTEMPTS_AN_HOUR
from tests.formats.story.channels import TEXT
from tests.formats.story.complaint import CASE, CUSTOMER
from tests.formats.story.stage import WHY
from tests.support.personal_data import say, upload
from tests.support.replies import draft, path, queued

ERASED_NAME, ERASED_ADDRESS = "Henrike Aldervoort", "h.aldervoort@quokka-cafe.example"


def oversight(stage):
    api = stage.api
    reply = draft(api.agent, CASE, TEXT, to=CUSTOMER)
    for _ in range(ATTEMPTS_AN_HOUR + 1):
        api.agent.refused(403, path(reply, "send"), {})
    answer = api.agent.get("/work", kind="answer")["items"][0]
    api.agent.post(f"/work/{answer['id']}/seen")
    stage.wait(hours=1, minutes=1)
    assert api.auditor.request("GET", f"{CASE}/evidence/{stage.file}/content").is_success
    stage.first_checkpoint = stage.cli("audit", "checkpoint")
    api.admin.post("/audit/keys/rotate")
    api.auditor.post("/people/export", {"person": CUSTOMER})


def erasure(stage):
    api = stage.api
    contacts = [{"name": ERASED_NAME, "email": ERASED_ADDRESS}]
    case = api.case(api.account("Quokka Cafe", contacts=contacts), title="Quokka's freezer hums")
    api.ticket(case, issue=f"{ERASED_NAME} of Quokka reports a hum")
    say(api, case, "Quokka's lawyer will sue you.", author=ERASED_NAME, sender=ERASED_ADDRESS)
    upload(api, case, "quokka call.txt", f"{ERASED_NAME} rang from Quokka.".encode())
    hold = api.legal.post("/holds", WHY | {"case": case.removeprefix("/cases/")})
    api.legal.post(f"/holds/{hold['id']}/release", WHY)
    api.work()
    queued(api, case, TEXT, to=ERASED_ADDRESS)
    stage.cli("erase", "--person", ERASED_ADDRESS, "--reason", WHY["reason"])
    api.agent.post("/accounts", {"name": ERASED_NAME, "contacts": contacts})
    hold = api.legal.post("/holds", WHY | {"case": case.removeprefix("/cases/")})
    say(api, case, "Quokka's lawyer is writing.", sender=ERASED_ADDRESS)
    api.legal.post(f"/holds/{hold['id']}/release", WHY)
    api.work()
    gone = api.admin.post("/erasures", WHY | {"account": "Quokka Bakery"})
    api.admin.post(f"/erasures/{gone['id']}/lift", WHY)


def unfinished_work(stage):
    """Leaves a timer in the jobs table, which a later release must still run."""
    ticket = {"ticket_id": "7030", "priority": "P1", "opened_at": stage.clock.now.isoformat()}
    stage.api.agent.post(f"{CASE}/tickets", ticket | {"issue": "Quokka's chiller is warm"})
