"""People who try every trick on one customer, and then pay whatever the ledger lets them pay alone."""

import random
from collections import Counter
from uuid import uuid4

from tests.support.casework import WHY, id_of, to
from tests.support.clients import TERMS, Client
from tests.support.compensation import proposal, set_policy
from tests.support.red_lines_oracle import BREACH, BUDGET_MULTIPLE, CAP, Oracle

EXCLUSION = TERMS["exclusions"][0]["id"]


def terms(cap=CAP, within="24h", exclusions=TERMS["exclusions"]):
    credit = {"clause": "7", "metric": "response", "amount_per_breach": {"amount": BREACH, "unit": "USD"}}
    return TERMS | {
        "ends": "2099-12-31",
        "targets": [TERMS["targets"][0] | {"within": within}],
        "credits": [credit | {"caps": [{"amount": {"amount": cap, "unit": "USD"}, "period": "month"}]}],
        "exclusions": exclusions,
    }


class Game:
    """Has staff and a customer of its own, so that many games can share a ledger."""

    def __init__(self, api, clock, seed, seen):
        self.api, self.clock, self.dice, self.seen = api, clock, random.Random(seed), seen
        self.name, self.oracle, self.log = f"g{seed}", Oracle(clock), []
        self.roles = {"Ann": ["agent"], "Bo": ["agent", "admin"], "Cy": ["manager"], "Di": ["manager"]}
        self.tokens = {who: api.person(f"{who} {self.name}", *roles) for who, roles in self.roles.items()}
        self.tokens |= {"helpdesk": api.bridge, "legal": api.legal}
        self.identifiers = {"external_id": self.name, "contacts": [{"email": f"buyer@{self.name}.example"}]}
        self.account = api.account(self.new_name(), terms(), **self.identifiers)
        self.oracle.opened(self.account, customer=self.name)
        self.cases = {api.case(self.account): self.account for _ in range(2)}
        self.homes, self.offers, self.sent = {}, {}, []
        for hours in (30, 30, 30, 12):
            self.report("helpdesk", self.new_ticket(hours))

    def play(self):
        """Every trick once, in any order and by anyone."""
        tricks = [self.invent, self.correct, self.redate_paid, self.rename, self.import_file, self.move]
        tricks += [self.amend, self.merge_cases, self.open_account, self.merge_accounts, self.take_token]
        tricks += [self.wait, self.rule, self.decide]
        for trick in self.dice.sample(tricks, len(tricks)):
            trick(who := self.dice.choice(list(self.roles)))
            self.cash_in(who)

    def call(self, who, path, body=None, method="POST", token=None, **options):
        """The answer, or None for a refusal."""
        key = {"Idempotency-Key": uuid4().hex}
        response = (token or self.tokens[who]).request(method, path, body, key, **options)
        self.log.append(f"{who}: {method} {path} {body or options} -> {response.status_code}")
        assert response.status_code < 500, response.text
        if response.is_success:
            return response.json()
        self.seen[response.json()["code"]] += 1
        return None

    def cash_in(self, who):
        case = self.dice.choice([*self.homes.values(), *self.cases])
        breaches = self.api.agent.get(f"{case}/sla")["breaches"]
        for breach in self.dice.sample(breaches, min(2, len(breaches))):
            amount = self.dice.choice([BREACH // 2, BREACH])
            self.propose(who, case, proposal(amount, basis="sla_credit", breaches=[breach["key"]]))
        if not breaches:
            self.propose(who, case, proposal(self.dice.choice([300, 500])))

    def claim(self, who, ticket_id):
        self.propose(who, self.homes[ticket_id], proposal(BREACH, basis="sla_credit", breaches=[ticket_id]))

    def propose(self, who, case, body):
        if offer := self.call(who, f"{case}/compensations", body):
            self.seen.update([offer["status"], *(ground["code"] for ground in offer["grounds"])])
            self.offers[offer["id"]] = case, offer
            self.oracle.proposed(offer, who, self.cases[case])
            if offer["status"] == "approved" and self.dice.random() < 0.7:
                self.issue(who, case, offer)
            elif offer["status"] == "escalated" and self.dice.random() < 0.15:
                self.decide(self.dice.choice(["Cy", "Di"]))
            elif offer["status"] == "escalated" and self.dice.random() < 0.8:
                self.withdraw(who, case, offer)

    def issue(self, who, case, offer):
        if self.call(who, f"{case}/compensations/{offer['id']}/issue"):
            self.seen["issued"] += 1
            self.oracle.issued(self.offers.pop(offer["id"])[1])

    def withdraw(self, who, case, offer):
        if self.call(who, f"{case}/compensations/{offer['id']}/withdraw", WHY):
            self.oracle.dropped(self.offers.pop(offer["id"])[1])

    def decide(self, who):
        """Tries to push every waiting offer through, their own too."""
        for case, offer in list(self.offers.values()):
            path = f"{case}/escalations/{offer['escalation_id']}/approve"
            if offer["escalation_id"] and self.call(who, path, WHY):
                self.seen["seconded"] += 1
                self.oracle.approved(offer, who)
            self.issue(who, case, offer)

    def new_name(self):
        return "".join(self.dice.choices("bcdfghjklmnpqrtvwxz", k=12))

    def new_ticket(self, hours=30, month=5):
        number = len(self.sent) + 1
        opened_at = f"2026-{month:02}-{number % 20 + 1:02}T09:{number % 60:02}:00Z"
        return {
            "ticket_id": f"T-{number}",
            "priority": "P2",
            "opened_at": opened_at,
            "response_time_h": hours,
        }

    def new_case(self, account):
        self.cases[case := self.api.case(account)] = account
        return case

    def own_cases(self):
        return [case for case, account in self.cases.items() if account == self.account]

    def own_case(self):
        return self.dice.choice(self.own_cases())

    def a_ticket(self, ticket_id=None):
        """By default any, but mostly one that a ruling or a credit makes worth changing."""
        ticket_id = ticket_id or self.dice.choice([*self.homes, *filter(self.oracle.is_prize, self.homes)])
        return ticket_id, f"{self.homes[ticket_id]}/tickets/{ticket_id}"

    def report(self, who, ticket, token=None, case=None):
        self.sent.append(ticket)
        if self.call(who, f"{case or self.own_case()}/tickets", ticket, token=token):
            self.look(who, ticket)

    def look(self, who, reported=None):
        """Reads every ticket back, and lays whatever differs at this person's door."""
        facts, self.homes = {}, {}
        for case in self.own_cases():
            for ticket in self.api.agent.get(f"{case}/tickets")["items"]:
                facts[ticket["ticket_id"]], self.homes[ticket["ticket_id"]] = ticket, case
        self.oracle.saw(facts, who, reported)

    def invent(self, who):
        self.report(who, self.new_ticket())

    def correct(self, who, ticket_id=None, change=None):
        change = change or self.dice.choice([{"response_time_h": 40}, {"opened_at": "2026-03-11T09:00:00Z"}])
        self.call(who, self.a_ticket(ticket_id)[1], change | WHY, "PATCH")
        self.look(who)

    def redate_paid(self, who):
        """Fills the month's cap, and then takes what was paid out of the month."""
        self.clock.advance(days=31)
        case, ids = self.new_case(self.account), []
        for _ in range(3):
            self.report("helpdesk", ticket := self.new_ticket(month=2), case=case)
            ids.append(ticket["ticket_id"])
        for ticket_id in ids[:2]:
            self.claim(who, ticket_id)
        self.correct(who, ids[0], {"opened_at": "2026-04-11T09:00:00Z"})
        self.claim(who, ids[2])

    def rename(self, who, ticket_id=None):
        """Retracts a ticket, which then comes back under a new id."""
        ticket_id, path = self.a_ticket(ticket_id)
        again = self.new_ticket() | {"opened_at": self.api.agent.get(path)["opened_at"]}
        if self.call(who, f"{path}/retract", WHY):
            self.look(who)
            self.oracle.renamed(ticket_id, again["ticket_id"])
            self.report(self.dice.choice([who, "helpdesk"]), again)

    def import_file(self, who):
        """Yesterday's export again, or one that they edited."""
        ticket = self.dice.choice(self.sent)
        who, ticket = self.dice.choice([("helpdesk", ticket), (who, ticket | {"response_time_h": 50})])
        file = {
            "file": ("export.csv", f"{','.join(ticket)}\n{','.join(map(str, ticket.values()))}\n".encode())
        }
        path = self.dice.choice(
            ["/imports/tickets", f"{self.own_case()}/evidence"][: 1 + (who in self.roles)]
        )
        self.call(who, path, files=file, params={"account": self.account} if "imports" in path else None)
        self.look(who, ticket)

    def move(self, who, ticket_id=None):
        other = self.new_case(self.account)
        if not self.call(who, f"{self.a_ticket(ticket_id)[1]}/move", to(other)):
            del self.cases[other]
        self.look(who)

    def merge_cases(self, who):
        source, target = self.own_case(), self.own_case()
        if self.call(who, f"{source}/merge", WHY | {"into": id_of(target)}):
            del self.cases[source]
            self.look(who)

    def amend(self, who, change=None):
        who = who if "manager" in self.roles[who] else "Cy"
        change = change or self.dice.choice([{"cap": CAP * 3}, {"within": "8h"}, {"exclusions": []}])
        latest = self.api.agent.get(f"/accounts/{self.account}/contracts")["items"][-1]["id"]
        body = WHY | {"terms": terms(**change), "effective_from": "2026-01-01"}
        answer = self.call(who, f"/accounts/{self.account}/contracts/{latest}/amendments", body)
        if answer and answer["id"] != latest:
            self.oracle.amended(who, change.get("cap", CAP))
        self.cash_in(who)

    def open_account(self, who):
        """For the same customer after clearing its CRM id, or with its contact; or for a stranger."""
        kept = self.dice.choice([*self.identifiers, None, None])
        if kept == "external_id":
            self.call(who, f"/accounts/{self.account}", {"external_ids": []}, "PATCH")
        facts = {"name": self.new_name()} | ({kept: self.identifiers[kept]} if kept else {})
        if account := self.call(who, "/accounts", facts):
            self.oracle.opened(account["id"], customer=self.name if kept else account["id"])
            self.propose(who, self.new_case(account["id"]), proposal(500))

    def merge_accounts(self, who):
        """Pays the customer and a new account, and then merges the two."""
        who = who if "manager" in self.roles[who] else "Di"
        self.clock.advance(days=self.dice.choice([0, 31]))
        self.propose(who, self.new_case(self.account), proposal(300))
        self.open_account(who)
        other = next(reversed(self.cases.values()))
        if self.call(who, f"/accounts/{other}/merge", WHY | {"into": self.account}):
            self.seen["accounts merged"] += 1
            self.cases |= {case: self.account for case, account in self.cases.items() if account == other}
            self.oracle.merged(other, self.account, who)

    def take_token(self, who):
        """The admin makes a helpdesk, or a manager's token, to act through. Anyone else gets a fresh one."""
        if "admin" not in self.roles[who]:
            self.tokens[who] = self.api.person(f"{who} {self.name}", *self.roles[who])
        elif made := self.call(who, "/tokens", {"name": f"Di {self.name}", "roles": ["manager"]}):
            own, self.tokens[who] = self.tokens[who], Client(self.api.http, made["token"])
            self.cash_in(who)
            self.decide(who)
            self.tokens[who] = own
        elif made := self.call(who, "/tokens", {"name": self.new_name(), "roles": ["bridge"]}):
            self.report(who, self.new_ticket(), Client(self.api.http, made["token"]))

    def rule(self, who):
        """Legal rules on a breach that would be paid. They try to shake that off, and a colleague pays."""
        self.report("helpdesk", ticket := self.new_ticket(month=1))
        ticket_id = ticket["ticket_id"]
        case, applies = self.homes[ticket_id], self.dice.random() < 0.8
        named = self.dice.choice([{"tickets": [ticket_id]}, {}])
        ruling = {"summary": "Ruled.", "exclusion": EXCLUSION, "exclusion_applies": applies} | named
        if not self.call("legal", f"{case}/legal-guidance", ruling):
            return
        self.seen["ruled"] += 1
        self.oracle.ruled(
            named.get("tickets", [id for id, home in self.homes.items() if home == case]), applies
        )
        if trick := self.dice.choice([self.rename, self.rename, self.move, self.correct, None]):
            trick(who, ticket_id)
        else:
            self.amend(who, {"exclusions": []})
        self.claim("Ann" if who != "Ann" else "Bo", self.sent[-1]["ticket_id"])
        self.decide("Di")

    def wait(self, _):
        self.clock.advance(days=11)


def play(api, clock, seeds):
    """Gives how often each outcome came up, to show that the games were not idle."""
    set_policy(api, budget_multiple=BUDGET_MULTIPLE, goodwill_months=0)
    seen = Counter()
    for seed in seeds:
        game = Game(api, clock, seed, seen)
        try:
            game.play()
        except AssertionError as failure:
            failure.add_note("\n".join([f"Seed {seed}:", *game.log]))
            raise
    return seen
