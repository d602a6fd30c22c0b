"""Short ways to read the work list."""

from datetime import timedelta

from tests.support.casework import id_of


def work(client, **filters):
    """Every page's items."""
    page = client.get("/work", **filters)
    return page["items"] + (work(client, **filters | {"cursor": page["next"]}) if page["next"] else [])


def kinds(client, **filters):
    return [item["kind"] for item in work(client, **filters)]


def at(clock, **delta):
    return (clock.now + timedelta(**delta)).isoformat()


def waiting_ticket(api, clock, case, ticket_id="T-1", hours_left=1):
    """Under the usual terms, which give 24 hours."""
    return api.ticket(case, ticket_id, hours=None, opened_at=at(clock, hours=hours_left - 24))


def promise(api, clock, case, hours=2, **facts):
    body = {"summary": "Call Ines back", "due_at": at(clock, hours=hours)} | facts
    return f"{case}/commitments/{api.agent.post(f'{case}/commitments', body)['id']}"


def arrive(api, text, sender="stranger@elsewhere.example"):
    body = {
        "source": "web",
        "conversation_id": "c1",
        "message_id": api.position,
        "sender": sender,
        "text": text,
    }
    return api.bridge.post("/webhooks/bridge", body)


def listed_for(api, case):
    """As the case's report words it."""
    items = work(api.auditor, case_id=id_of(case), scope="all")
    return [(item["id"], item["who"], item["what"], item["overdue"]) for item in items]


def decided_on(api, case):
    decisions = api.auditor.get(f"{case}/report")["decisions"]
    return [(one["id"], one["who"], one["what"], one["overdue"]) for one in decisions]
