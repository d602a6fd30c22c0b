"""What must hold after any fault. Each check compares what clients were told with what the ledger has."""

from collections import Counter
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

from tests.faults.fleet import wait_until
from tests.faults.load import LIMIT, TARGET, Load

EVENT_OF = {
    "account": "account.opened",
    "case": "case.opened",
    "proposal": "case.compensation_proposed",
    "issue": "case.compensation_issued",
    "risk": "case.social_media_risk_flagged",
    "ticket": "case.ticket_logged",
}


@contextmanager
def under_load(fleet):
    """Runs the block amid commands. Then service has to return by itself, with every promise kept."""
    with Load(fleet) as load:
        load.flows()
        yield load
        load.flows()
    assert load.acknowledged("issue"), "nothing was paid, so no limit was put to the test"
    broken = broken_promises(load)
    assert not broken, broken
    if fleet.workers:
        await_background_work(load)
    print(f"{len(load.receipts)} commands acknowledged; retries: {dict(Counter(load.retried))}")


def broken_promises(load):
    client, events = load.fleet.client, events_of(load)
    found = {"a sound command gets one answer, and no error but 503": load.surprises}
    lost, twice = [], []
    for kind, name in EVENT_OF.items():
        receipts = load.acknowledged(kind)
        told = Counter(events.get(receipt["position"], {}).get("command_id") for receipt in receipts.values())
        recorded = Counter(event["command_id"] for event in events.values() if event["type"] == name)
        lost += [f"{kind} {command}" for command in told - recorded]
        twice += [f"{kind} {command}" for command in recorded - told]
    found["no acknowledged command is lost"], found["none is applied twice"] = lost, twice

    found["no limit is exceeded"] = over = []
    for account in load.acknowledged("account").values():
        balance = client.get(f"/accounts/{account['id']}/compensation")
        if sum(Decimal(total["amount"]) for total in balance["issued"] + balance["approved"]) > LIMIT:
            over.append(balance)

    verdict = client.post("/audit/verify", {"checkpoints": [load.checkpoint["note"]]})
    found["the chain verifies"] = [] if verdict["ok"] else [verdict]
    return {promise: breaches for promise, breaches in found.items() if breaches}


def await_background_work(load):
    """Workers record each breach exactly once, and tell billing of each payment at least once."""

    def breached():
        breaches = (event for event in events_of(load).values() if event["type"] == "case.sla_breached")
        return sorted(event["data"]["ticket_id"] for event in breaches)

    # A ticket that a fault held up until it was overdue is history, and gets no timer.
    tickets = sorted(
        event["data"]["ticket_id"]
        for event in events_of(load).values()
        if event["type"] == "case.ticket_logged"
        and datetime.fromisoformat(event["data"]["opened_at"]) + TARGET
        >= datetime.fromisoformat(event["recorded_at"])
    )
    wait_until(lambda: set(breached()) >= set(tickets), "every breach is recorded", pause=0.5)
    assert breached() == tickets
    issued = {receipt["id"] for receipt in load.acknowledged("issue").values()}
    wait_until(
        lambda: issued <= {event["data"]["compensation_id"] for event in load.fleet.billing.accepted},
        "billing has heard of every payment",
    )


def events_of(load):
    events, after = {}, load.checkpoint["position"]
    while page := load.fleet.client.get("/events", after=after, limit=500)["items"]:
        events |= {event["position"]: event for event in page}
        after = page[-1]["position"]
    return events
