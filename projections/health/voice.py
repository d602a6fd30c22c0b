"""What an account has said lately, or what staff have said of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from uuid import UUID

from domain.accounts.account import Account
from domain.events import Entry, Event
from domain.evidence import Evidence
from domain.links import Links
from domain.marks import Marked, MarkedText
from domain.messages import Message
from domain.model import ERASED
from domain.moments import day_of
from domain.money import Money, round_to_unit
from domain.signals import AmountKind, CueKind, Demand, Marks, Party, QuotedAmount, SignalKind
from projections.indexes.links import ever_linked_to
from projections.view import LedgerView

_SIGNAL_OF: dict[str, str] = {
    "sarcasm_detected": SignalKind.SARCASM,
    "social_media_risk": SignalKind.SOCIAL_MEDIA,
    "sales_overcommit": SignalKind.SALES_PROMISE,
}


@dataclass(frozen=True)
class Remark:
    marks: Marks
    day: date
    source: str
    is_customers: bool
    text: MarkedText
    off: Collection[str] = ()
    """The kinds of signal that the policy has turned off."""

    def confirmed(self, kind: SignalKind | CueKind) -> list[str]:
        if self.marks is self.text.read or kind in self.off:
            return []
        return [m.marked.quote for m in self.text.standing if m.marked.kind is kind and not m.suggested]

    def quotes(self, kind: SignalKind) -> list[str]:
        return [signal.quote for signal in self.marks.signals if signal.kind is kind and kind not in self.off]

    @property
    def complains(self) -> bool:
        cued = any(cue.kind is CueKind.COMPLAINT for cue in self.marks.cues)
        return self.is_customers and (cued or bool(self.quotes(SignalKind.SARCASM)))

    @property
    def budgets(self) -> list[QuotedAmount]:
        """Only beside a wish to expand, and never a loss, a claim or the contract's value."""
        if not (wishes := self.quotes(SignalKind.EXPANSION_INTENT)):
            return []
        amounts = [amount for amount in self.marks.amounts if amount.amount > 0]
        return [amount for amount in amounts if amount.kind is AmountKind.BUDGET] or [
            amount
            for amount in amounts
            if amount.kind is AmountKind.OTHER
            and amount.quote != ERASED
            and any(amount.quote in wish for wish in wishes)
        ]


@dataclass(frozen=True)
class Voice:
    remarks: list[Remark]
    """The newest first."""

    def latest(self, kind: SignalKind) -> tuple[Remark, str] | None:
        """With its fullest quotation, since a subject line may be marked too. A person's word comes first."""
        for quotes in (Remark.confirmed, Remark.quotes):
            for remark in self.remarks:
                if found := quotes(remark, kind):
                    return remark, max(found, key=len)
        return None

    def is_confirmed(self, kind: SignalKind) -> bool:
        return any(remark.confirmed(kind) for remark in self.remarks)

    def is_suggested(self, marked: Marked) -> bool:
        return all(m.suggested for remark in self.remarks for m in remark.text.standing if m.marked == marked)

    @property
    def complaints_are_confirmed(self) -> bool:
        return all(
            remark.confirmed(CueKind.COMPLAINT) or remark.confirmed(SignalKind.SARCASM)
            for remark in self.remarks
            if remark.complains
        )

    def budget(self, default_unit: str | None) -> tuple[Money, QuotedAmount] | None:
        """The newest that was named. A sum would count a budget twice when a later mail revises it."""
        for remark in self.remarks:
            for quoted in sorted(remark.budgets, key=lambda budget: -budget.amount):
                if unit := quoted.unit or default_unit:
                    return Money.model_construct(amount=round_to_unit(quoted.amount, unit), unit=unit), quoted
        return None

    @property
    def loss(self) -> QuotedAmount | None:
        amounts = (amount for r in self.remarks if r.is_customers for amount in r.marks.amounts)
        return next((amount for amount in amounts if amount.kind is AmountKind.LOSS), None)

    @property
    def demands(self) -> tuple[Demand, ...]:
        """Those of the newest message that makes any."""
        return next((r.marks.demands for r in self.remarks if r.is_customers and r.marks.demands), ())


def voice_of(
    ledger: LedgerView, account: Account, family: Collection[UUID], first: date, last: date
) -> Voice:
    """`family` is the account with those merged into it. The CRM note is current, however old it is."""
    remarks = sorted(_remarks(ledger, family, first, last), key=lambda found: found[:2], reverse=True)
    found = [remark for _, _, remark in remarks]
    for text in account.texts:
        found += _remark(text, day_of(account.notes[-1].recorded_at), "the CRM note", False)
    off = {_SIGNAL_OF.get(kind, kind) for kind in ledger.rules.findings.turned_off}
    return Voice([replace(remark, off=off) for remark in found])


def _remark(text: MarkedText, day: date, source: str, is_customers: bool) -> list[Remark]:
    return [Remark(text.marks, day, source, is_customers, text)] if text.marks else []


def _remarks(
    ledger: LedgerView, family: Collection[UUID], first: date, last: date
) -> Iterator[tuple[date, int, Remark]]:
    def counts(stream: Message | Evidence, entry: Entry[Event]) -> bool:
        day, is_dated = day_of(entry.occurred_at), entry.occurred_at != entry.recorded_at
        return first <= day and (day <= last or not is_dated) and any(id in Links.of(stream) for id in family)

    def linked(kind: type[Message | Evidence]) -> Iterator[UUID]:
        return (id for one in family for id in ever_linked_to(ledger.db, one, ledger.position, kind))

    for message in ledger.get_many(Message, linked(Message)):
        stands = not message.retracted and not message.received.event.automatic
        if message.marks and stands and counts(message, message.received):
            day = day_of(message.occurred_at)
            source = f"{message.party}'s message of {day}"
            for remark in _remark(message.texts[0], day, f"the {source}", message.party is Party.CUSTOMER):
                yield day, message.received.position, remark
    for evidence in ledger.get_many(Evidence, linked(Evidence)):
        # Of files, only a call is someone speaking now. A document may be anyone's, and years old.
        if (reading := evidence.reading) and reading.event.kind == "audio" and counts(evidence, reading):
            day = day_of(reading.occurred_at)
            for text in evidence.texts:
                for remark in _remark(text, day, f"the call {evidence.name}", False):
                    yield day, reading.position, remark
