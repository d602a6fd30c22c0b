"""Short ways to read and rearrange cases. A `case` is its path, as `api.case()` gives it."""

WHY = {"reason": "They are one complaint."}


def id_of(case):
    return case.rpartition("/")[2]


def events(api, prefix):
    """The ledger's events whose type starts with `prefix`."""
    return [item for item in api.agent.get("/events", limit=500)["items"] if item["type"].startswith(prefix)]


def listed(client, **filters):
    return [f"/cases/{item['id']}" for item in client.get("/cases", **filters)["items"]]


def ticket_ids(api, case):
    return [ticket["ticket_id"] for ticket in api.agent.get(f"{case}/tickets")["items"]]


def say(api, case, text, party="customer", **facts):
    return api.agent.post(f"{case}/messages", {"party": party, "text": text} | facts)["id"]


def merge(client, case, into):
    return client.post(f"{case}/merge", WHY | {"into": id_of(into)})


def to(case):
    return WHY | {"to": id_of(case)}
