"""A case's compensation, from proposal to posting."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID

from pydantic import model_validator

from domain.actors import Stamp
from domain.cases.case import Case, CaseMoved
from domain.events import Entry, Event
from domain.model import Code, Model, Personal
from domain.money import Money, Number, Unit
from domain.names import ticket_key, ungrouped
from domain.refusals import NotFound, RuleBroken
from domain.streams import Part, folds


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

    @model_validator(mode="before")
    @classmethod
    def _under_todays_key(cls, fields: Any) -> Any:
        """Ticket `1 204` once had a key of its own. What was paid under that is still paid."""
        if isinstance(fields, dict) and ungrouped(id := str(fields.get("ticket_id"))) != id:
            return fields | {"key": f"{ticket_key(id)}:{fields['key'].partition(':')[2]}"}
        return fields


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
    month: date | None = None
    """The first day of the month whose run proposed it."""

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


class CompensationStatus(StrEnum):
    ESCALATED = "escalated"
    APPROVED = "approved"
    ISSUED = "issued"
    DECLINED = "declined"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    REVERSED = "reversed"


OUTSTANDING = (CompensationStatus.ESCALATED, CompensationStatus.APPROVED)
LIVE = (*OUTSTANDING, CompensationStatus.ISSUED)


class NotApproved(RuleBroken):
    pass


class AlreadyIssued(RuleBroken):
    pass


class NotIssued(RuleBroken):
    pass


class CompensationEnded(RuleBroken):
    pass


@dataclass(eq=False)
class Compensation:
    proposed: Entry[CompensationProposed]
    status: CompensationStatus
    award: Entry[Award]
    """The latest of its proposal, approval and issue."""
    account_ids: set[UUID]
    """Every account that its case has belonged to since. It counts against the limits of each."""
    approved: Entry[Award] | None = None
    """The proposal itself, where that was within the proposer's limit."""
    issued: Entry[CompensationIssued] | None = None
    billing_reference: str | None = None
    """Set once billing has settled it. The status stays `issued`."""

    @property
    def id(self) -> UUID:
        return self.proposed.event.compensation_id

    @property
    def case_id(self) -> UUID:
        return self.proposed.originator_id

    @property
    def basis(self) -> Basis:
        return self.proposed.event.basis

    @property
    def money(self) -> Money | None:
        """As approved, which may be less than was proposed. None for a non-cash remedy."""
        return self.award.event.money

    @property
    def remedy(self) -> str | None:
        return self.proposed.event.remedy

    @property
    def breaches(self) -> tuple[BreachPayment, ...]:
        return self.award.event.breaches

    @property
    def escalation_id(self) -> UUID | None:
        return self.proposed.event.escalation_id

    @property
    def proposer_id(self) -> UUID | None:
        return self.proposed.actor.principal_id

    @property
    def approver_id(self) -> UUID | None:
        return self.approved.actor.principal_id if self.approved else None

    @property
    def decided_alone_by(self) -> UUID | None:
        return self.proposer_id if self.approved is self.proposed else None

    @property
    def is_live(self) -> bool:
        """Waiting, approved or issued."""
        return self.status in LIVE

    @property
    def counted_at(self) -> datetime:
        """Rolling limits count from the latest step, so that holding an offer back gains nothing."""
        return self.award.recorded_at

    @property
    def terms(self) -> dict[str, Any]:
        """The fields that one `Award` hands on to the next."""
        return {name: getattr(self.award.event, name) for name in Award.model_fields if name != "assessed_at"}

    def require_outstanding(self) -> None:
        if self.status is CompensationStatus.ISSUED:
            raise AlreadyIssued(
                "This was issued already, and issuing is final. Only a manager can reverse it."
            )
        if self.status not in OUTSTANDING:
            raise CompensationEnded(
                f"This compensation was {self.status}. Propose a new one if it is needed."
            )

    def require_approved(self) -> None:
        self.require_outstanding()
        if self.status is CompensationStatus.ESCALATED:
            raise NotApproved("This is escalated, and not yet approved. Wait for the decision.")

    def require_issued(self) -> None:
        if self.status is not CompensationStatus.ISSUED:
            raise NotIssued(f"This compensation is {self.status}. Only an issued one is settled or reversed.")


class Compensations(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.by_id: dict[UUID, Compensation] = {}

    @property
    def all(self) -> list[Compensation]:
        return list(self.by_id.values())

    @property
    def outstanding(self) -> list[Compensation]:
        """Waiting for a decision, or approved and not yet issued."""
        return self.with_status(*OUTSTANDING)

    def with_status(self, *statuses: CompensationStatus) -> list[Compensation]:
        return [compensation for compensation in self.by_id.values() if compensation.status in statuses]

    def get(self, compensation_id: UUID) -> Compensation:
        if compensation := self.by_id.get(compensation_id):
            return compensation
        raise NotFound("This case has no compensation with that id.")

    def propose(self, proposal: CompensationProposed, by: Stamp) -> Compensation:
        # The contract owes its credit, whether or not the case has been closed.
        (self.stream.require_unmerged if proposal.month else self.stream.require_open)()
        self.stream.record(proposal, by)
        return self.by_id[proposal.compensation_id]

    def approve(self, approval: CompensationApproved, by: Stamp) -> None:
        self.get(approval.compensation_id).require_outstanding()
        self.stream.record(approval, by)

    def issue(self, compensation_id: UUID, assessed_at: int | None, by: Stamp) -> None:
        compensation = self.get(compensation_id)
        compensation.require_approved()
        issued = CompensationIssued(
            **compensation.terms,
            assessed_at=assessed_at,
            account_id=self.stream.account_id,
            payment_id=compensation.proposed.event.payment_id,
        )
        self.stream.record(issued, by)

    def drop(self, ending: CompensationDropped, by: Stamp) -> None:
        self.get(ending.compensation_id).require_outstanding()
        self.stream.record(ending, by)

    def settle(self, compensation_id: UUID, billing_reference: str, by: Stamp) -> None:
        """Another reference corrects the first."""
        compensation = self.get(compensation_id)
        compensation.require_issued()
        if compensation.billing_reference != billing_reference:
            settled = CompensationSettled(
                compensation_id=compensation_id, billing_reference=billing_reference
            )
            self.stream.record(settled, by)

    def reverse(self, compensation_id: UUID, reason: str, by: Stamp) -> None:
        compensation = self.get(compensation_id)
        compensation.require_issued()
        account_id = self.stream.account_id
        self.stream.record(
            CompensationReversed(**compensation.terms, account_id=account_id, reason=reason), by
        )

    @folds
    def _on_compensation_proposed(self, entry: Entry[CompensationProposed]) -> None:
        event = entry.event
        approved = entry if event.status == "approved" else None
        status = CompensationStatus(event.status)
        self.by_id[event.compensation_id] = Compensation(entry, status, entry, {event.account_id}, approved)

    @folds
    def _on_compensation_event(self, entry: Entry[CompensationEvent]) -> None:
        _advance(self.by_id[entry.event.compensation_id], entry)

    @folds
    def _on_case_moved(self, entry: Entry[CaseMoved]) -> None:
        for compensation in self.by_id.values():
            compensation.account_ids.add(entry.event.account_id)


def _advance(compensation: Compensation, entry: Entry[Any]) -> None:
    match event := entry.event:
        case CompensationApproved():
            compensation.status = CompensationStatus.APPROVED
            compensation.approved = compensation.award = entry
        case CompensationIssued():
            compensation.status = CompensationStatus.ISSUED
            compensation.issued = compensation.award = entry
        case CompensationSettled():
            compensation.billing_reference = event.billing_reference
        case CompensationRejected():
            compensation.status = CompensationStatus.REJECTED
        case CompensationDeclined():
            compensation.status = CompensationStatus.DECLINED
        case CompensationWithdrawn():
            compensation.status = CompensationStatus.WITHDRAWN
        case CompensationReversed():
            compensation.status = CompensationStatus.REVERSED
