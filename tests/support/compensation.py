"""Short ways to propose, decide and issue. A `case` is its path, as `api.case()` gives it."""


def proposal(amount, unit="USD", basis="goodwill", **more):
    return {"basis": basis, "amount": str(amount), "unit": unit, "reason": "A lost night shift."} | more


def propose(client, case, amount, unit="USD", basis="goodwill", **more):
    return client.post(f"{case}/compensations", proposal(amount, unit, basis, **more))


def would_escalate(client, case, amount, unit="USD", basis="goodwill", **more):
    """The grounds that a dry run gives."""
    return grounds(client.post(f"{case}/compensations?dry_run=true", proposal(amount, unit, basis, **more)))


def credit(client, case, amount, **more):
    return propose(client, case, amount, basis="sla_credit", **more)


def refused_credit(client, case, amount, **more):
    """The refusal's code."""
    return client.refused(409, f"{case}/compensations", proposal(amount, basis="sla_credit", **more))["code"]


def step(case, offer, name):
    return f"{case}/compensations/{offer['id']}/{name}"


def decision(case, offer, name="approve"):
    return f"{case}/escalations/{offer['escalation_id']}/{name}"


def approve(manager, case, offer, **more):
    return manager.post(decision(case, offer), {"reason": "Fair."} | more)


def issue(client, case, offer):
    return client.post(step(case, offer, "issue"))


def grounds(offer):
    return [ground["code"] for ground in offer["grounds"]]


def issued(api, account_id):
    totals = api.agent.get(f"/accounts/{account_id}/compensation")["issued"]
    return {total["unit"]: total["amount"] for total in totals}


def set_policy(api, **compensation):
    return api.admin.post("/policy", {"rules": {"compensation": compensation}}, method="PUT")


def pay(client, account_id, transaction_id="INV-1", amount="900", **more):
    entry = {"transaction_id": transaction_id, "type": "revenue", "amount": amount, "unit": "USD"}
    return client.post(f"/accounts/{account_id}/transactions", entry | {"date": "2026-05-04"} | more)
