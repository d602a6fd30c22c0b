from enum import StrEnum
from typing import Literal
from uuid import UUID

from domain.events import Event
from domain.model import Code, Model, Personal
from domain.money import Money, Number, Unit


class Basis(StrEnum):
    SLA_CREDIT = "sla_credit"
    GOODWILL = "goodwill"
    REFUND = "refund"

    @property
    def label(self) -> str:
        return "SLA credit" if self is Basis.SLA_CREDIT else self.value.capitalize()


class BreachPayment(Model):
    """The part of an SLA credit that pays one breach."""

    key: str
    ticket_id: str
    metric: str
    amount: Number


class Ground(Model):
    """Why a proposal needs someone else's decision. The message holds only codes, dates and amounts."""

    code: Code
    message: str


class CompensationEvent(Event):
    compensation_id: UUID


class Award(CompensationEvent):
    """The base of the events that say what is given: an amount, or else a remedy such as a replacement."""

    basis: Basis
    amount: Number | None = None
    unit: Unit | None = None
    remedy: Code | None = None
    breaches: tuple[BreachPayment, ...] = ()
    assessed_at: int | None = None
    """The position of the assessment behind this decision."""

    @property
    def money(self) -> Money | None:
        if self.amount is None or self.unit is None:
            return None
        return Money.model_construct(amount=self.amount, unit=self.unit)

    @property
    def label(self) -> str:
        return f"{self.basis.label} of {self.money}" if self.money else f"Remedy ({self.remedy})"


class CompensationProposed(Award, name="case.compensation_proposed"):
    account_id: UUID
    reason: Personal
    status: Literal["approved", "escalated"]
    payment_id: UUID | None = None
    """The revenue entry that a refund pays back."""
    limit: Money | None = None
    """What the proposer could decide alone in this unit."""
    grounds: tuple[Ground, ...] = ()
    escalation_id: UUID | None = None

    def describe(self) -> str:
        outcome = "escalated" if self.status == "escalated" else "approved within the proposer's limit"
        return f"{self.label} proposed and {outcome}"

    def excerpt(self) -> str:
        return self.reason


class CompensationApproved(Award, name="case.compensation_approved"):
    """After an escalation. The amount may be less than was proposed."""

    def describe(self) -> str:
        return f"{self.label} approved"


class CompensationIssued(Award, name="case.compensation_issued"):
    """The only event that posts to an account. Billing subscribes to it."""

    account_id: UUID
    payment_id: UUID | None = None

    def describe(self) -> str:
        return f"{self.label} issued"


class CompensationReversed(Award, name="case.compensation_reversed"):
    account_id: UUID
    reason: Personal

    def describe(self) -> str:
        return f"{self.label} reversed"

    def excerpt(self) -> str:
        return self.reason


class CompensationSettled(CompensationEvent, name="case.compensation_settled"):
    billing_reference: Code

    def describe(self) -> str:
        return f"Compensation settled by billing ({self.billing_reference})"


class CompensationDropped(CompensationEvent):
    """The base of the events that end a compensation with nothing posted."""

    reason: Personal | None = None

    def excerpt(self) -> str | None:
        return self.reason


class CompensationRejected(CompensationDropped, name="case.compensation_rejected"):
    def describe(self) -> str:
        return "Compensation rejected"


class CompensationDeclined(CompensationDropped, name="case.compensation_declined"):
    def describe(self) -> str:
        return "Compensation declined by the customer"


class CompensationWithdrawn(CompensationDropped, name="case.compensation_withdrawn"):
    def describe(self) -> str:
        return "Compensation withdrawn"
