"""What managers enter where the terms call for it: a month's invoice, and a credit that no formula fits."""

from datetime import date
from typing import Any
from uuid import UUID

from domain.accounts.account import Account
from domain.actors import Stamp
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.money import Money, Number, Unit
from domain.names import code_key
from domain.refusals import NotFound, RuleBroken
from domain.sla.periods import Period
from domain.streams import Part, folds


class Figure(Event):
    amount: Number
    """It may be 0."""
    unit: Unit

    @property
    def money(self) -> Money:
        return Money.model_construct(amount=self.amount, unit=self.unit)


class InvoiceEntered(Figure, name="account.invoice_entered"):
    """The whole fee for the billing cycle around `day`. A later one for that cycle takes its place."""

    day: date
    resource: Code | None = None

    def describe(self) -> str:
        return f"Invoice of {self.money} entered for {self.day}"


class AmountEntered(Figure, name="account.amount_entered"):
    amount_id: UUID
    clause: Code
    first: date
    last: date
    reason: Personal
    breaches: dict[date, Number] | None = None
    """What was on record for its clause: by day, the number of breaches or the hours of downtime."""

    @property
    def period(self) -> Period:
        return Period(self.first, self.last)

    @property
    def subject(self) -> tuple[str, date]:
        return code_key(self.clause), self.first

    def describe(self) -> str:
        return f"Credit of {self.money} entered under clause {self.clause}, from {self.period}"

    def excerpt(self) -> str:
        return self.reason


class AmountApproved(Event, name="account.amount_approved"):
    amount_id: UUID
    case_id: UUID | None
    """The case through which it is paid. An amount of 0 has none."""

    def describe(self) -> str:
        return "Entered credit approved"


class AmountReplaced(RuleBroken):
    pass


class SecondPersonNeeded(RuleBroken):
    pass


class Figures(Part[Account]):
    def __init__(self, stream: Account) -> None:
        super().__init__(stream)
        self.invoices: list[Entry[InvoiceEntered]] = []
        self.amounts: dict[UUID, Entry[AmountEntered]] = {}
        self.approvals: dict[UUID, Entry[AmountApproved]] = {}

    @property
    def standing(self) -> list[Entry[AmountEntered]]:
        """For each clause and period, the amount approved last, and any newer one that waits."""
        found: dict[Any, list[Entry[AmountEntered]]] = {}
        for id, entry in self.amounts.items():
            earlier = found.get(entry.event.subject, [])
            kept = [one for one in earlier if one.event.amount_id in self.approvals]
            found[entry.event.subject] = [entry] if id in self.approvals else [*kept, entry]
        return [entry for entries in found.values() for entry in entries]

    def awaiting(self, amount_id: UUID, by: Stamp) -> AmountEntered | None:
        """The amount, if this person may approve it. None if it is approved already."""
        if (entry := self.amounts.get(amount_id)) is None:
            raise NotFound("This account has no entered amount with that id.")
        if entry not in self.standing:
            raise AmountReplaced("A newer amount was entered for that period. Approve that one.")
        if amount_id in self.approvals:
            return None
        hands = [{actor.principal_id, *actor.issuers} - {None} for actor in (entry.actor, by.actor)]
        if entry.actor.principal_id in hands[1] or by.actor.principal_id in hands[0]:
            raise SecondPersonNeeded("An amount is approved by a manager other than the one who entered it.")
        return entry.event

    @folds
    def _on_invoice_entered(self, entry: Entry[InvoiceEntered]) -> None:
        self.invoices.append(entry)

    @folds
    def _on_amount_entered(self, entry: Entry[AmountEntered]) -> None:
        self.amounts[entry.event.amount_id] = entry

    @folds
    def _on_amount_approved(self, entry: Entry[AmountApproved]) -> None:
        self.approvals[entry.event.amount_id] = entry
