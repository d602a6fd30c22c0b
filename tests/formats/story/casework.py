"""Corrections, deadlines, and duplicates."""

from datetime import timedelta

from tests.formats.story.complaint import CASE, KEY
from tests.formats.story.stage import WHY
from tests.support.personal_data import say, upload

RULING = {"exclusion": "non_authorized_channel", "exclusion_applies": False, "summary": "As for Quokka."}


def corrections(stage):
    api, agent = stage.api, stage.api.agent
    stage.side = side = api.case(stage.account_id, title="Quokka's invoice", key="quokka-invoice")
    agent.post(side, {"title": "Quokka's door seal"}, method="PATCH")
    agent.post(f"{side}/assign", {"owner_id": agent.id})
    agent.post(f"{side}/tags", {"tags": ["billing", "ask Quokka"]})
    agent.post(f"{side}/tags/ask quokka", method="DELETE")
    agent.post(f"{side}/fields", {"fields": {"site": "Quokka north"}}, method="PATCH")
    agent.post(f"{side}/links", {"case": KEY})
    agent.post(f"{side}/links/{KEY}", method="DELETE")

    api.legal.post(f"{side}/legal-guidance", RULING)
    api.ticket(side, "7010", hours=2, issue="Quokka's seal leaks", resolution="Told Quokka")
    agent.post(f"{side}/tickets/7010", WHY | {"response_time_h": 3}, method="PATCH")
    agent.post(f"{side}/tickets/7010/move", WHY | {"to": KEY})
    times = {"started_at": "2026-05-03T01:00:00+02:00", "ended_at": "2026-05-03T02:00:00+02:00"}
    agent.post(f"{side}/outages", times | {"outage_id": "INC-3", "note": "Quokka saw it first."})
    agent.post(f"{side}/outages/INC-3/retract", WHY)
    agent.post(
        "/outages", times | {"outage_id": "INC-4", "component": "api", "note": "Quokka's page was down."}
    )
    agent.post(f"{side}/outages", {"outage_id": "INC-4"})
    agent.post("/outages/INC-4", WHY | {"excluded": True}, method="PATCH")
    agent.post("/outages/INC-4/retract", WHY)

    said = {
        "subject": "Quokka",
        "author": "Per Quokka",
        "sender": "per@quokka.example",
        "source_id": "quokka-1",
    }
    message = say(api, side, "Quokka has paid twice.", **said)["id"]
    agent.post(f"{side}/messages/{message}", WHY | {"text": "Quokka has paid once."}, method="PATCH")
    agent.post(f"{side}/messages/{message}/move", WHY | {"to": KEY})
    agent.post(f"{CASE}/messages/{message}/retract", WHY)
    stage.file = upload(api, side, "quokka notes.txt", b"Quokka's driver saw frost on the coil.")["id"]
    api.work()
    transcript = {"text": "Quokka's driver saw ice on the coil."}
    agent.post(f"{side}/evidence/{stage.file}/transcript", transcript, method="PUT")
    said = say(api, side, "Quokka wants 40 EUR back by Friday.")["id"]
    agent.post(f"/accounts/{stage.account_id}", {"note": "Quokka rang twice."}, method="PATCH")
    for source_id, marked in (
        (said, {"kind": "demand", "quote": "Quokka wants 40 EUR back by Friday", "deadline": "by Friday"}),
        (said, {"kind": "amount", "quote": "Quokka wants 40 EUR", "amount": 40, "unit": "EUR"}),
        (stage.file, {"kind": "recurrence", "quote": "Quokka's driver saw ice", "model": "small-1"}),
        (stage.account_id, {"kind": "complaint", "quote": "Quokka rang twice."}),
    ):
        mark = agent.post(f"{side}/marks", marked | {"source_id": source_id})["id"]
        agent.post(f"{side}/marks/{mark}/remove", WHY)
    agent.post(f"{side}/evidence/{stage.file}/move", WHY | {"to": KEY})
    agent.post(f"{side}/close", WHY | {"outcome": "upheld", "root_cause": "Quokka was billed twice"})
    agent.post(f"{side}/reopen", WHY)


def deadlines(stage):
    agent, side, now = stage.api.agent, stage.side, stage.clock.now
    for ticket_id, priority in (("7020", "Urgent"), ("7021", "P3")):
        ticket = {"ticket_id": ticket_id, "priority": priority, "opened_at": now.isoformat()}
        agent.post(f"{CASE}/tickets", ticket | {"issue": "Quokka's alarm is silent"})

    def promise(hours):
        times = {"due_at": now + timedelta(hours=hours), "remind_at": now + timedelta(hours=2)}
        body = {"summary": "Call Quokka back"} | {name: at.isoformat() for name, at in times.items()}
        return f"{side}/commitments/{agent.post(f'{side}/commitments', body)['id']}"

    late, dropped = promise(4), promise(30)
    agent.post(dropped, WHY | {"summary": "Visit Quokka"}, method="PATCH")
    agent.post(f"{dropped}/cancel", WHY)
    agent.post(f"{side}/commitments", {"kind": "regulatory", "preset": "uk_fca"})
    stage.wait(hours=3, minutes=30)
    stage.wait(hours=1)
    agent.post(f"{late}/keep", {"note": "Reached Quokka at last."})


def duplicates(stage):
    api = stage.api
    twin, stranger = (api.account(name, terms=None) for name in ("Quokka Dairy North", "Quokka Diary"))
    api.manager.post(f"/accounts/{stranger}/duplicates/{stage.account_id}/dismiss", WHY)
    again = api.case(twin, title="Quokka writes again")
    api.manager.post(f"/accounts/{twin}/merge", WHY | {"into": stage.account_id})
    api.legal.post(f"{again}/legal-guidance", RULING)
    api.manager.post(f"{again}/merge", WHY | {"into": "quokka-invoice"})
