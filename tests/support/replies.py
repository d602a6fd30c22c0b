"""Short ways to take a reply from draft to the outbox. A `case` is its path, as `api.case()` gives it."""

CUSTOMER = "ines@harbour.example"
HARMLESS = "We are still testing the oven, and I will write again on Friday."
ADMISSION = "The reboots are caused by a bug in our firmware."


def wording(text=HARMLESS, **more):
    return {"kind": "general", "channel": "email", "to": CUSTOMER, "text": text} | more


def draft(client, case, text=HARMLESS, **more):
    return client.post(f"{case}/replies", wording(text, **more))


def path(reply, step=None):
    return f"/cases/{reply['case_id']}/replies/{reply['id']}" + (f"/{step}" if step else "")


def consent(reply, **more):
    return {"digest": reply["digest"], "admits_fault": False} | more


def approved(api, case, text=HARMLESS, **more):
    reply = draft(api.agent, case, text, **more)
    return api.manager.post(path(reply, "approve"), consent(reply))


def queued(api, case, text=HARMLESS, **more):
    return api.manager.post(path(approved(api, case, text, **more), "send"), {})


def codes(reply):
    return [problem["code"] for problem in reply["problems"]]


def set_rules(api, **rules):
    api.admin.post("/policy", {"rules": rules}, method="PUT")


def known_as(api, client, **identities):
    api.admin.post(f"/principals/{client.id}", {"identities": identities}, method="PATCH")


def events_of(api, case, prefix):
    items = api.manager.get(f"{case}/timeline", limit=500)["items"]
    return [item for item in items if item["type"].startswith(prefix)]
