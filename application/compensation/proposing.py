"""A proposal is approved at once, or escalated. Either way it posts nothing."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case, find_case
from application.compensation.authority import Authority, record_basis
from application.compensation.views import CompensationReceipt, DryRun, offer_fields, receipt_for
from application.ledger.callers import CASEWORKERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import command, query
from domain.actors import Role
from domain.authority.decision import grounds_for, incomplete
from domain.authority.rules import exact_money
from domain.cases.case import Case
from domain.cases.compensations import (
    Award,
    Basis,
    Compensation,
    CompensationProposed,
    Compensations,
    CompensationStatus,
)
from domain.cases.escalations import MANAGER, MONEY, EscalationRaised, Escalations
from domain.model import Code, Model, Prose
from domain.money import Money, Number, Unit
from domain.names import as_id
from domain.refusals import InvalidInput
from domain.sla.results import OpenPoint

MAX_NAMED_BREACHES = 1000

# A remedy's name stays in the event for ever and is said to the customer, so it is never a sentence.
_REMEDY = re.compile(r"[^\W\d_]{1,20}(_[^\W\d_]{1,20}){0,3}")


class Proposal(Model):
    """Give an amount and a unit, or else a remedy."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"basis": "goodwill", "amount": "50", "unit": "USD", "reason": "A lost night shift."}
            ]
        }
    )

    basis: Basis
    amount: Annotated[Number, Field(gt=0)] | None = None
    unit: Unit | None = None
    reason: Prose
    remedy: Code | None = Field(
        default=None, description="Something other than money, such as `replacement`."
    )
    breaches: tuple[Code, ...] = Field(
        default=(),
        max_length=MAX_NAMED_BREACHES,
        description="For an SLA credit: ticket ids or breach keys. By default the unpaid ones, oldest first.",
    )
    payment_id: Code | None = Field(
        default=None, description="For a refund: the payment's id here, or its transaction id."
    )

    def checked(self) -> tuple[Money | None, str | None]:
        """Its amount or its remedy."""
        if self.breaches and self.basis is not Basis.SLA_CREDIT:
            raise InvalidInput("only an sla_credit pays breaches", "breaches")
        if self.payment_id and self.basis is not Basis.REFUND:
            raise InvalidInput("only a refund names a payment", "payment_id")
        if self.remedy is None:
            if self.amount is None or self.unit is None:
                raise InvalidInput("is needed, unless a remedy is named", "unit" if self.amount else "amount")
            return exact_money(self.amount, self.unit), None
        if self.amount is not None or self.unit is not None or self.basis is not Basis.GOODWILL:
            raise InvalidInput("is goodwill with no amount; propose any money apart from it", "remedy")
        remedy = "_".join(self.remedy.casefold().replace("-", " ").split())
        if not _REMEDY.fullmatch(remedy):
            raise InvalidInput(
                "is up to four words, such as replacement; put details in the reason", "remedy"
            )
        return None, remedy


@command(*CASEWORKERS, area="compensation")
def propose(tx: Transaction, reference: str, request: Proposal) -> CompensationReceipt:
    case = addressed_case(tx, reference)
    case.require_open()
    return receipt_for(propose_on(tx, case, request))


def propose_on(
    tx: Transaction,
    case: Case,
    request: Proposal,
    month: date | None = None,
    open_points: Sequence[OpenPoint] = (),
) -> Compensation:
    """A month's run also gives the open points of the account's other cases."""
    authority = Authority(tx, case)
    proposal = _judged(authority, request, tx.by.actor.role, tx.by.actor.principal_id, open_points)
    escalation_id = uuid4() if proposal.grounds else None
    behind_it = {
        "assessed_at": record_basis(tx, authority, "proposal"),
        "escalation_id": escalation_id,
        "month": month,
    }
    compensation = Compensations.of(case).propose(proposal.model_copy(update=behind_it), tx.by)
    if escalation_id:
        raised = EscalationRaised(
            escalation_id=escalation_id,
            to=tx.rules.compensation.desk_for(proposal.unit) or MANAGER,
            topic=MONEY,
            reason=request.reason,
            compensation_id=compensation.id,
        )
        Escalations.of(case).ask(raised, tx.by)
    tx.save(case)
    return compensation


@query(*CASEWORKERS)
def try_proposal(ledger: Reading, reference: str, request: Proposal) -> DryRun:
    caller = ledger.caller
    role = caller.acting_as(CASEWORKERS)
    case = find_case(ledger, reference)
    case.require_open()
    proposal = _judged(Authority(ledger, case), request, role, caller.principal_id)
    status = CompensationStatus(proposal.status)
    return DryRun(**offer_fields(status, proposal, proposal), position=ledger.position)


def _judged(
    authority: Authority,
    request: Proposal,
    role: Role,
    proposer_id: UUID | None,
    open_points: Sequence[OpenPoint] = (),
) -> CompensationProposed:
    money, remedy = request.checked()
    is_credit = request.basis is Basis.SLA_CREDIT
    award = Award(
        compensation_id=uuid4(),
        basis=request.basis,
        amount=money.amount if money else None,
        unit=money.unit if money else None,
        remedy=remedy,
        breaches=authority.owed.allocate(money, request.breaches) if money and is_credit else (),
    )
    payment = None
    if named := request.payment_id:
        payment = authority.payment(named) or authority.payment(as_id(named))
    grounds = tuple(grounds_for(authority, award, payment, role, proposer_id))
    if open_points and not authority.owed.open_points:
        grounds += (incomplete(open_points),)
    return CompensationProposed(
        **dict(award),
        account_id=authority.case.account_id,
        reason=request.reason,
        status="escalated" if grounds else "approved",
        payment_id=payment.id if payment else None,
        limit=authority.rules.limits_of(role).get(money.unit) if money else None,
        grounds=grounds,
    )
