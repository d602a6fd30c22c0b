"""Customers whose names, ids, words and files collide. Every text of theirs carries a marker of their own."""

import io
import json
import re
import zipfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.personal_data import rows_of, say, upload

WHY = {"reason": "As asked."}
# The account's name, and its contact's.
NAMES = [("Next Ltd", "Li Wei"), ("Li Wei", "Li Wei"), ("Li Wei", "Li Wei"), ("高峰", "高峰")]
COMMON_WORDS = "Next time, says Li Wei, the oven fails at 高峰期"
VIEWS = ("", "/messages", "/tickets", "/evidence", "/timeline", "/findings", "/report", "/replay")

_MARKER = re.compile(r"zq(\d)x\d+y")
anyone = st.integers(0, len(NAMES) - 1)
an_id = st.sampled_from("12")


@dataclass
class Customer:
    number: int
    name: str
    contact: str
    address: str
    account: str = ""
    cases: list = field(default_factory=list)
    markers: set = field(default_factory=set)
    """Those that the ledger must still hold."""
    is_erased: bool = False
    holds: list = field(default_factory=list)

    @property
    def is_person(self):
        return self.name == self.contact


class CustomersMachine(RuleBasedStateMachine):
    def __init__(self, open_api, seen: Counter):
        super().__init__()
        self.stack, self.seen, self.count = ExitStack(), seen, 0
        self.api = open_api(self.stack)
        self.all = [Customer(n, *names, f"c{n}@mail{n}.example") for n, names in enumerate(NAMES)]

    def marked(self, customer, lasting=True):
        self.count += 1
        marker = f"zq{customer.number}x{self.count}y"
        if lasting and (customer.holds or not customer.is_erased):
            customer.markers.add(marker)
        return f"{COMMON_WORDS} {marker}"

    def load(self, kind, *rows, **query):
        file = {"file": (f"{kind}.csv", "\n".join(rows).encode())}
        result = self.api.agent.post(f"/imports/{kind}", files=file, params=query)
        assert result["rejected"] == []

    def open_account(self, name, contact, address, note):
        self.load("accounts", "Name,Contact,Email,Notes", f'{name},{contact},{address},"{note}"')
        (account,) = self.api.agent.get("/accounts", email=address)["items"]
        return account["id"]

    @property
    def any_hold(self):
        return any(customer.holds for customer in self.all)

    @initialize()
    def meet(self):
        for one in self.all:
            one.account = self.open_account(one.name, one.contact, one.address, self.marked(one))
            one.cases.append(self.api.case(one.account, title=self.marked(one)))
        assert len({one.account for one in self.all}) == len(self.all)

    @rule(who=anyone, id=an_id, door=st.sampled_from(["post", "upload", "import"]))
    def write(self, who, id, door):
        one = self.all[who]
        text = self.marked(one, lasting=door != "import" or not one.is_erased)
        table = ["Message ID,Date,Party,Author,Text", f'{id},2026-05-20,customer,{one.contact},"{text}"']
        if door == "post":
            answer = say(self.api, one.cases[-1], text, source_id=id, author=one.contact)
            assert ("erased" in answer) == (one.is_erased and not one.holds)
        elif door == "upload":
            upload(self.api, one.cases[-1], "chat.csv", "\n".join(table).encode())
        else:
            self.load("messages", *table, account=one.account)

    @rule(who=anyone)
    def upload_the_same_file(self, who):
        one = self.all[who]
        upload(self.api, one.cases[-1], f"{self.marked(one, lasting=False)}.txt", COMMON_WORDS.encode())

    @rule(pair=st.lists(anyone, min_size=2, max_size=2, unique=True), is_uploaded=st.booleans())
    def bring_tickets(self, pair, is_uploaded):
        customers, id = [self.all[who] for who in pair], f"T-{self.count}"
        rows = ["Ticket ID,Account,Date,Issue,Status"] + [
            f'{id},{one.address},2026-05-20,"{self.marked(one, not one.is_erased)}",'
            f'"Open: {self.marked(one, not one.is_erased)}"'
            for one in customers
        ]
        if is_uploaded:
            upload(self.api, customers[0].cases[-1], "export.csv", "\n".join(rows).encode())
        else:
            self.load("tickets", *rows)

    @rule(who=anyone)
    def merge_a_duplicate(self, who):
        one = self.all[who]
        if one.is_erased:
            return
        twin = self.open_account(one.name, one.contact, f"{self.count}{one.address}", self.marked(one))
        one.cases.append(self.api.case(twin, title=self.marked(one)))
        if twin != one.account:
            self.api.manager.post(f"/accounts/{twin}/merge", WHY | {"into": one.account})
            self.seen["merged"] += 1

    @rule(pair=st.lists(anyone, min_size=2, max_size=2, unique=True))
    def misfile_and_move(self, pair):
        one, other = (self.all[who] for who in pair)
        if one.is_erased or other.is_erased:
            return
        message = say(self.api, other.cases[-1], self.marked(one))["id"]
        to = one.cases[-1].rpartition("/")[2]
        self.api.manager.post(f"{other.cases[-1]}/messages/{message}/move", WHY | {"to": to})
        self.seen["moved"] += 1

    @rule(who=anyone)
    def hold(self, who):
        one = self.all[who]
        one.holds.append(self.api.legal.post("/holds", WHY | {"account": one.account})["id"])

    @precondition(lambda self: self.any_hold)
    @rule()
    def release(self):
        one = next(customer for customer in self.all if customer.holds)
        self.api.legal.post(f"/holds/{one.holds.pop()}/release", WHY)
        if one.is_erased and not one.holds:
            one.markers.clear()

    @rule(who=anyone, by_address=st.booleans())
    def erase(self, who, by_address):
        one = self.all[who]
        if one.is_erased:
            return
        whom = {"person": one.address} if by_address and one.is_person else {"account": one.account}
        answer = self.api.admin.request(
            "POST", "/erasures", WHY | whom, {"Idempotency-Key": f"e{self.count}"}
        )
        self.count += 1
        if answer.is_success:
            assert not one.holds
            one.is_erased, one.markers = True, set()
        else:
            # Another customer's hold may cover an export that both are in.
            assert (answer.json()["code"], self.any_hold) == ("under_legal_hold", True)
        self.seen["erased" if answer.is_success else "refused"] += 1

    @invariant()
    def only_the_erased_lose_anything(self):
        self.api.work()
        tables = rows_of(self.api.ledger, "vault") | rows_of(self.api.ledger, "files")
        kept = {marker[0] for marker in _MARKER.finditer(str(tables["vault"]))}
        assert {marker for one in self.all for marker in one.markers} - kept == set()
        gone = {one.number for one in self.all if one.is_erased and not one.holds}
        assert owners_in(tables["vault"] if self.any_hold else tables) & gone == set()

    def teardown(self):
        with self.stack:
            for one in self.all:
                shown = [self.api.manager.get(f"{case}{view}") for case in one.cases for view in VIEWS]
                shown += [self.bundle(case) for case in one.cases[-1:]]
                shown.append(self.api.auditor.post("/people/export", {"person": one.address}))
                assert owners_in(shown) <= {one.number}
                if one.is_person and not one.is_erased:
                    assert [marker for marker in one.markers if marker not in shown[-1]["document"]] == []
            if not self.any_hold:
                assert owners_in(rows_of(self.api.ledger)) == {
                    one.number for one in self.all if not one.is_erased
                }
            assert self.api.auditor.post("/audit/verify")["ok"]

    def bundle(self, case):
        with zipfile.ZipFile(
            io.BytesIO(self.api.auditor.request("GET", f"{case}/bundle").content)
        ) as archive:
            return [archive.read(name).decode() for name in archive.namelist()]


def owners_in(shown):
    return {int(number) for number in _MARKER.findall(json.dumps(shown))}
