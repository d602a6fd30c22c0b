"""Retitling, assigning, closing and reopening."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from application.cases.lookup import addressed_case, caseworker
from application.ledger.callers import CASEWORKERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from application.replies.loading import outstanding_replies
from domain.cases.case import Case, CaseClosed, CaseReopened
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.complaints import require_after_receipt, require_past
from domain.cases.escalations import Escalations
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment, placed, show_moment
from domain.refusals import RuleBroken
from domain.replies.reply import ReplyStatus
from projections.complaints import Complaint, follows_solved_ticket
from projections.dossier import Dossier


class EscalationStillOpen(RuleBroken):
    pass


class CompensationOutstanding(RuleBroken):
    pass


class ReplyOutstanding(RuleBroken):
    pass


class CaseChange(Model):
    title: Line = Field(examples=["Ovens lose heat"])


class Assignment(Model):
    owner_id: UUID | None = Field(description="A principal, or null for nobody.")


def _no_sentence(outcome: str) -> str:
    if len(outcome.split()) > 3 or len(outcome) > 40 or "@" in outcome or "://" in outcome:
        raise ValueError(
            "is a label of up to three words, such as `partly upheld`; tell the rest in `reason`"
        )
    return outcome


class Closing(Model):
    outcome: Annotated[Code, AfterValidator(_no_sentence)] | None = Field(
        default=None, description="A label of up to three words, which erasure leaves.", examples=["upheld"]
    )
    root_cause: Line | None = Field(default=None, examples=["firmware"])
    reason: Prose | None = None
    closed_at: Moment | None = Field(
        default=None, description="If it was earlier than now. The ledger keeps both times.", examples=[None]
    )


class WarnedReceipt(Receipt):
    warnings: tuple[str, ...]


class Reopening(Model):
    reason: Prose | None = Field(default=None, examples=["The fault came back."])


@command(*CASEWORKERS)
def change_case(tx: Transaction, reference: str, change: CaseChange) -> Receipt:
    case = addressed_case(tx, reference)
    case.retitle(change.title, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def assign_case(tx: Transaction, reference: str, request: Assignment) -> Receipt:
    case = addressed_case(tx, reference)
    case.assign(caseworker(tx, request.owner_id), tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def close_case(tx: Transaction, reference: str, request: Closing) -> WarnedReceipt:
    case = addressed_case(tx, reference)
    case.require_open()
    require_nothing_outstanding(tx, case)
    closed_at = request.closed_at
    if closed_at:
        complaint = Complaint(Dossier(tx, case))
        closed_at = placed(closed_at, complaint.zone)
        require_past(closed_at, tx.now, "closed_at")
        require_after_receipt(closed_at, complaint.received_at, "closed_at")
    case.close(CaseClosed(**dict(request) | {"closed_at": closed_at}), tx.by)
    tx.save(case)
    warnings = (
        f"{one.terms.label} {one.id}, due {show_moment(one.terms.due_at)}, is still outstanding, "
        "and its reminders go on."
        + (" Closing is no final response: record one, if it went." if one.terms.kind == "regulatory" else "")
        for one in Commitments.of(case).outstanding
    )
    return WarnedReceipt(id=case.id, warnings=tuple(warnings))


@command(*CASEWORKERS)
def reopen_case(tx: Transaction, reference: str, request: Reopening) -> Receipt:
    case = addressed_case(tx, reference)
    if follows_solved_ticket(Dossier(tx, case)):
        case.record(CaseReopened(reason=request.reason), tx.by)
    else:
        case.reopen(request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


def require_nothing_outstanding(ledger: Reading, case: Case, *, merging: bool = False) -> None:
    # A question on an exclusion follows its tickets, and legal answers it on the surviving case.
    if escalations := [one for one in Escalations.of(case).open if not (merging and one.exclusion)]:
        raise EscalationStillOpen(
            f"Escalation {escalations[0].id} on case {case.key} is open. Have it decided first."
        )
    if compensations := Compensations.of(case).outstanding:
        raise CompensationOutstanding(
            f"Compensation {compensations[0].id} on case {case.key} is approved and not issued. "
            "Issue, decline or withdraw it first."
        )
    if replies := outstanding_replies(ledger, case):
        state = (
            "may have reached the customer. A manager must confirm, resend or withdraw it first."
            if replies[0].status is ReplyStatus.OUTCOME_UNKNOWN
            else "is approved and not sent. Send or withdraw it first."
        )
        raise ReplyOutstanding(f"Reply {replies[0].id} on case {case.key} {state}")
