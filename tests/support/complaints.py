"""Registers, and complaints under a regulator's deadlines."""

HEADER = "Complaint ID,Customer,Email,Product,Date received,Date closed,Outcome,Redress"


def under(api, *names, **rules):
    api.admin.post("/policy", {"rules": {"deadlines": {"automatic": names, **rules}}}, method="PATCH")


def load(client, *lines, header=HEADER, **flags):
    file = {"file": ("register.csv", "\n".join((header, *lines)).encode())}
    return client.post("/imports/complaints", files=file, params={"unit": "GBP"} | flags)


def counts(result):
    return result["imported"], result["updated"], result["unchanged"], len(result["rejected"])


def complaint(api, case):
    return api.agent.get(f"{case if '/' in case else f'/cases/{case}'}/complaint")


def deadlines(api, case):
    """Each preset's last day and status."""
    return {one["preset"]: (one["due_at"][:10], one["status"]) for one in complaint(api, case)["deadlines"]}


def respond(api, case, sent_at, kind="final_response"):
    body = {"kind": kind, "sent_at": sent_at, "channel": "letter", "note": "Posted first class."}
    return api.agent.post(f"{case}/responses", body)["id"]
