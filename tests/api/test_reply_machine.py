"""Random calls by random roles never get an unapproved text queued, or delivered."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.support.authority_machine import PEOPLE, WHY, AuthorityMachine, play
from tests.support.fixtures import sqlite_only
from tests.support.replies import ADMISSION, CUSTOMER, HARMLESS, wording
from tests.support.smtp_server import SmtpServer

PROMISE, UNFILLED = "We will credit you 300 USD.", "Dear [Name], hello."

TEXTS = [HARMLESS, "I will call you on Monday.", ADMISSION, PROMISE] * 2 + [UNFILLED]
WRITERS = [*PEOPLE, *["agent"] * 8]
DECIDERS = [*PEOPLE, *["manager", "deputy"] * 5]


@dataclass
class Letter:
    """A reply, as its writers asked for it and as the ledger's events tell it."""

    path: str
    case: str
    versions: list = field(default_factory=list)
    """The digest, text and recipient of each."""
    writers: set = field(default_factory=set)
    approved: tuple | None = None
    may_go: bool = False
    last: str = ""


class ReplyMachine(AuthorityMachine):
    mail = None

    def __init__(self, api, clock, seen):
        super().__init__(api, clock, seen)
        self.letters, self.confirmed, self.read_by_approver = {}, set(), {}
        self.released = Counter()
        self.mail.mails.clear()

    @rule(seed=st.integers())
    def work_the_case(self, seed):
        # Hypothesis repeats simple values, so the ledger's position keeps the steps apart.
        dice = Random(f"{seed}:{self.position}")
        if dice.random() < 0.3:
            super().work_the_case(dice)
        self.write_to_the_customer(dice)

    def write_to_the_customer(self, dice):
        """Mostly in the proper order, so that runs get as far as delivery."""
        if not self.letters or dice.random() < 0.7:
            self.draft(dice)
        course = [
            (self.edit, 0.5),
            (self.approve, 0.9),
            (self.approve, 0.5),
            (self.edit, 0.2),
            (self.send, 0.9),
        ]
        course += [(self.hear_from_legal, 0.3), (self.deliver, 0.7), (self.send, 0.7), (self.settle, 0.3)]
        for move, chance in course:
            if self.letters and dice.random() < chance:
                move(dice)

    def letter(self, dice):
        letters = list(self.letters.values())
        return letters[-1] if dice.random() < 0.85 else dice.choice(letters)

    def draft(self, dice):
        case, text = dice.choice(self.cases), dice.choice(TEXTS)
        if reply := self.call(dice.choice(WRITERS), f"{case}/replies", wording(text)):
            versions = [(reply["digest"], text, CUSTOMER)]
            self.letters[reply["id"]] = Letter(f"{case}/replies/{reply['id']}", reply["case_id"], versions)

    def edit(self, dice):
        letter, text, to = self.letter(dice), dice.choice(TEXTS), dice.choice([CUSTOMER, "x@harbour.example"])
        if reply := self.call(dice.choice(PEOPLE), letter.path, {"text": text, "to": to}, "PATCH"):
            letter.versions.append((reply["digest"], text, to))
            # A manager who had opened it before the edit.
            self.consent("deputy", letter, letter.versions[-2])

    def approve(self, dice):
        letter = self.letter(dice)
        self.consent(dice.choice(DECIDERS), letter, letter.versions[-1])

    def consent(self, who, letter, read):
        consent = {"digest": read[0], "admits_fault": False}
        if reply := self.call(who, f"{letter.path}/approve", consent):
            self.read_by_approver[reply["id"]] = read

    def send(self, dice):
        self.call(dice.choice(DECIDERS), f"{self.letter(dice).path}/send", {})

    def settle(self, dice):
        step = dice.choice(["resend", "resend", "reject", "withdraw"])
        self.call(dice.choice(DECIDERS), f"{self.letter(dice).path}/{step}", WHY)

    def hear_from_legal(self, dice):
        guidance = {"summary": "So it is.", "fault_confirmed": dice.random() < 0.6}
        self.call("legal", f"{dice.choice(self.cases)}/legal-guidance", guidance)

    def deliver(self, dice):
        self.every_event_was_within_authority()
        if any(letter.may_go for letter in self.letters.values()) and dice.random() < 0.3:
            self.mail.drop_next()
        self.api.work()

    def judge(self, event):
        super().judge(event)
        kind, actor = event["type"], event["actor"]
        if kind == "case.legal_guidance_received":
            (self.confirmed.add if event["data"]["fault_confirmed"] else self.confirmed.discard)(
                event["stream"]
            )
        if (letter := self.letters.get(event["stream"])) is None:
            return
        if kind in ("reply.drafted", "reply.edited"):
            letter.writers.add(actor["principal_id"])
        if kind in ("reply.edited", "reply.rejected", "reply.withdrawn", "reply.blocked"):
            letter.approved, letter.may_go = None, False
        elif kind == "reply.approved":
            assert actor["role"] == "manager"
            assert actor["principal_id"] not in letter.writers
            letter.approved = self.read_by_approver[event["stream"]]
            assert letter.approved == letter.versions[-1]
        elif kind == "reply.queued":
            assert actor["role"] == "manager"
            assert letter.last == ("reply.outcome_unknown" if event["data"]["again"] else "reply.approved")
            self.assert_backed(letter)
            letter.may_go = True
        elif kind == "reply.delivery_started":
            assert letter.may_go, letter.last
            self.assert_backed(letter)
            letter.may_go = False
            self.released[letter.approved[1:]] += 1
        letter.last = kind

    def assert_backed(self, letter):
        assert letter.approved == letter.versions[-1]
        text = letter.approved[1]
        granted = [
            o for o in self.live("approved", "issued") if (o.case, o.data["unit"]) == (letter.case, "USD")
        ]
        assert text != UNFILLED
        assert text != ADMISSION or letter.case in self.confirmed
        assert text != PROMISE or sum(offer.amount for offer in granted) >= 300

    def teardown(self):
        self.api.work()
        self.every_event_was_within_authority()
        arrived = Counter((mail.get_content().strip(), *mail.recipients) for mail in self.mail.mails)
        assert arrived == self.released
        super().teardown()


@pytest.fixture
def more_settings(monkeypatch):
    with SmtpServer() as server:
        monkeypatch.setattr(ReplyMachine, "mail", server)
        yield server.settings


@sqlite_only
def test_no_unapproved_text_is_ever_queued_or_delivered(api, clock):
    unseen = {"reply.delivered", "digest_mismatch", "reply_not_approved", "checks_failed", "own_reply"}
    # A short run may miss one of these, and would then prove little. Each round rolls other dice.
    for _ in range(8):
        unseen -= play(ReplyMachine, api, clock, examples=3, steps=10).keys()
        if not unseen:
            break
    assert not unseen
