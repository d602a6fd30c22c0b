"""Random calls by random roles, judged only by the events that they leave in the ledger."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import uuid4

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import text

from tests.support.clients import TERMS
from tests.support.compensation import issued, pay, proposal

LIMIT, BREACH = Decimal(500), Decimal(600)
WHY = {"reason": "Because."}

PEOPLE = ["agent", "manager", "deputy"] * 5 + ["legal", "admin", "auditor"]
AMOUNTS = [200, 300, 300, 500, 501, 600, 1200]


@dataclass
class Offer:
    """A compensation, as the ledger's events tell it."""

    case: str
    proposer: str
    data: dict
    status: str
    at: datetime

    @property
    def amount(self):
        return Decimal(self.data["amount"])

    @property
    def path(self):
        return f"/cases/{self.case}/compensations/{self.data['compensation_id']}"


class AuthorityMachine(RuleBasedStateMachine):
    """Each run has an account of its own, with two cases. A subclass adds rules, and extends `judge`."""

    def __init__(self, api, clock, seen):
        super().__init__()
        self.api, self.clock, self.seen = api, clock, seen
        self.offers, self.position = {}, api.position

    @initialize()
    def open_cases(self):
        api, number = self.api, self.api.position
        self.account = api.account(f"Bakery {number}", TERMS | {"ends": "2099-12-31"})
        self.cases = [api.case(self.account), api.case(self.account)]
        self.tickets = {"T-1": self.cases[0]}
        self.opened = {"T-1": "2026-05-20T09:00:00Z"}
        api.ticket(self.cases[0])
        pay(api.bridge, self.account, amount="2000")

    def call(self, who, path, body=None, method="POST"):
        """The answer, or None for a refusal, which leaves no more than its audit record."""
        self.every_event_was_within_authority()
        before = self.position
        response = getattr(self.api, who).request(method, path, body, {"Idempotency-Key": uuid4().hex})
        assert response.status_code < 500, response.text
        if response.is_success:
            return response.json()
        self.seen[response.json()["code"]] += 1
        with self.api.ledger.store.reading() as session:
            left = session.db.scalars(
                text("SELECT type FROM events WHERE position > :before"), {"before": before}
            )
            assert set(left) <= {"audit.attempt_refused"}
        return None

    # One rule that rolls its own dice: hypothesis leaves rules out of a run, and repeats simple values.
    @rule(dice=st.randoms(use_true_random=True))
    def work_the_case(self, dice):
        for _ in range(3):
            moves = [self.propose] * 3 + [self.change_facts] * 2
            moves += [self.decide] * 4 if self.live("escalated") else []
            moves += [self.issue] * 4 if self.live("approved") else []
            moves += [self.decide, self.issue, self.end] if self.offers else []
            dice.choice(moves)(dice)

    def offer(self, dice, status):
        """Mostly one in the status that the call is meant for."""
        return dice.choice((dice.random() < 0.8 and self.live(status)) or list(self.offers.values()))

    def propose(self, dice):
        basis = dice.choice(["sla_credit", "sla_credit", "goodwill", "refund"])
        unit = "USD" if basis == "sla_credit" else dice.choice(["USD", "USD", "USD", "points", "EUR"])
        body = proposal(dice.choice(AMOUNTS), unit, basis, payment_id="INV-1" if basis == "refund" else None)
        self.call(dice.choice(PEOPLE), f"{dice.choice(self.cases)}/compensations", body)

    def decide(self, dice):
        offer, verdict = self.offer(dice, "escalated"), dice.choice(["approve", "approve", "reject"])
        body = WHY | ({"amount": dice.choice([None, None, 100, 600])} if verdict == "approve" else {})
        path = f"/cases/{offer.case}/escalations/{offer.data['escalation_id'] or uuid4()}/{verdict}"
        self.call(dice.choice(PEOPLE), path, body)

    def issue(self, dice):
        self.call(dice.choice(PEOPLE), f"{self.offer(dice, 'approved').path}/issue")

    def end(self, dice):
        step = dice.choice(["withdraw", "decline", "reverse"])
        offer = self.offer(dice, "issued" if step == "reverse" else "escalated")
        self.call(dice.choice(PEOPLE), f"{offer.path}/{step}", WHY)

    def change_facts(self, dice):
        who, other = dice.choice(["agent", "manager"]), dice.choice(self.cases)
        ticket_id, case = dice.choice(list(self.tickets.items()))
        path, new_id = f"{case}/tickets/{ticket_id}", f"T-{len(self.opened) + 1}"
        change = dice.choice(["rename", "rename", "move", "add", "meet", "miss", "wait"])
        if change == "wait":
            self.clock.advance(days=16)
        elif change in ("meet", "miss"):
            self.call(who, path, {"response_time_h": 2 if change == "meet" else 30} | WHY, "PATCH")
        elif change == "move":
            if self.call(who, f"{path}/move", {"to": other.rpartition("/")[2]} | WHY):
                self.tickets[ticket_id] = other
        else:
            self.opened[new_id] = f"2026-05-21T09:{len(self.opened):02}:00Z"
            if change == "rename" and self.call(who, f"{path}/retract", WHY):
                del self.tickets[ticket_id]
                self.opened[new_id] = self.opened[ticket_id]
            self.api.ticket(other, new_id, opened_at=self.opened[new_id])
            self.tickets[new_id] = other

    @invariant()
    def every_event_was_within_authority(self):
        if self.api.position > self.position:
            for event in self.api.auditor.get("/events", after=self.position, limit=500)["items"]:
                self.position = event["position"]
                self.seen[event["type"]] += 1
                self.judge(event)

    @invariant()
    def no_breach_is_offered_twice(self):
        self.every_event_was_within_authority()
        paid = Counter()
        for offer in self.live():
            assert offer.data["basis"] != "sla_credit" or offer.amount == sum(
                Decimal(part["amount"]) for part in offer.data["breaches"]
            )
            for part in offer.data["breaches"]:
                # A renamed ticket keeps the time at which it was opened.
                paid[self.opened[part["ticket_id"]]] += Decimal(part["amount"])
        assert max(paid.values(), default=0) <= BREACH

    def teardown(self):
        posted = Counter()
        for offer in self.live("issued"):
            posted[offer.data["unit"]] += offer.amount
        if self.offers:
            assert {unit: Decimal(total) for unit, total in issued(self.api, self.account).items()} == posted

    def live(self, *statuses):
        return [
            o for o in self.offers.values() if o.status in (statuses or ("escalated", "approved", "issued"))
        ]

    def judge(self, event):
        if not event["type"].startswith("case.compensation_"):
            return
        step, data, actor = event["type"].rpartition("_")[2], event["data"], event["actor"]
        at = datetime.fromisoformat(event["recorded_at"])
        assert actor["role"] in ("agent", "manager")
        if step == "proposed":
            offer = Offer(event["stream"], actor["principal_id"], data, data["status"], at)
            if offer.status == "approved":
                self.assert_within_limit(offer)
            self.offers[data["compensation_id"]] = offer
            return
        offer = self.offers[data["compensation_id"]]
        if step in ("approved", "rejected"):
            assert (offer.status, actor["role"]) == ("escalated", "manager")
            assert actor["principal_id"] != offer.proposer
            assert Decimal(data.get("amount", 0)) <= offer.amount
        elif step == "issued":
            assert (offer.status, Decimal(data["amount"])) == ("approved", offer.amount)
        elif step == "reversed":
            assert (offer.status, actor["role"]) == ("issued", "manager")
        else:
            assert offer.status in ("escalated", "approved")
        offer.status, offer.at, offer.data = step, at, offer.data | data

    def assert_within_limit(self, offer):
        near = [o for o in self.live() if o.case == offer.case or o.at > offer.at - timedelta(days=30)]
        assert all(one.data["unit"] != "EUR" for one in (offer, *near))
        assert sum(one.amount for one in (offer, *near)) <= LIMIT
        if offer.data["basis"] == "goodwill":
            year = [o for o in self.live() if o.at > offer.at - timedelta(days=365)]
            assert all(one.data["basis"] != "goodwill" for one in year)


def play(machine, api, clock, examples=8, steps=8):
    """Gives how often each event type and each refusal's code came up, to show that the run was not idle."""
    api.deputy = api.person("The deputy", "manager", "agent")
    for role in ("agent", "manager", "legal", "admin", "auditor", "bridge"):
        getattr(api, role)
    seen = Counter()
    # The ledger keeps each run's events, so a failure is reported as found and not shrunk.
    limits = settings(
        max_examples=examples, stateful_step_count=steps, database=None, phases=[Phase.generate]
    )
    run_state_machine_as_test(lambda: machine(api, clock, seen), settings=limits)
    return seen
