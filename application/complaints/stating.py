"""Saying that a case is a complaint, what is known of it, and what was sent by other means."""

from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, command
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.complaints import (
    ComplaintRecord,
    ResponseKind,
    ResponseRecorded,
    is_before,
    require_after_receipt,
)
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment, placed
from domain.refusals import Forbidden, InvalidInput
from projections.complaints import Complaint
from projections.dossier import Dossier


class ComplaintChange(Model):
    """Only the fields that are sent change. Null takes a statement back."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"is_complaint": True, "vulnerable": True}]})

    is_complaint: bool | None = None
    received_at: Moment | None = None
    forwarded_at: Moment | None = Field(
        default=None, description="When a regulator passed it on. Deadlines then count from that day."
    )
    product: Code | None = None
    vulnerable: bool | None = None
    referred: bool | None = Field(
        default=None, description="To the ombudsman. A date or reference implies it."
    )
    referred_at: Moment | None = None
    referral_reference: Line | None = None
    reason: Prose | None = None


class SentResponse(Model):
    kind: ResponseKind = "final_response"
    sent_at: Moment
    channel: Code = Field(examples=["letter"])
    note: Prose = Field(
        description="What it said, or where its copy is.",
        examples=["Not upheld. The letter is in the archive."],
    )


@command(*CASEWORKERS, area="deadline")
def change_complaint(tx: Transaction, reference: str, change: ComplaintChange) -> Receipt:
    case = addressed_case(tx, reference)
    case.require_unmerged()
    complaint = Complaint(Dossier(tx, case))
    facts = {name: getattr(change, name) for name in change.model_fields_set - {"reason"}}
    facts |= {
        name: placed(fact, complaint.zone) for name, fact in facts.items() if isinstance(fact, datetime)
    }
    if change.referred_at or change.referral_reference:
        if change.referred is False:
            raise InvalidInput("is false, so leave out the referral's date and reference", "referred")
        facts["referred"] = True
    elif "referred" in facts and not change.referred:
        facts |= {"referred_at": None, "referral_reference": None}
    if facts.get("referred") and not complaint.is_complaint:
        facts.setdefault("is_complaint", True)
    received_at = facts.get("received_at") or complaint.received_at
    for name in ("forwarded_at", "referred_at"):
        require_after_receipt(facts.get(name), received_at, name)
    later = (complaint.closed_at, *(one.sent_at for one in complaint.responses))
    if facts.get("received_at") and any(at and is_before(at, received_at) for at in later):
        raise InvalidInput("is after the complaint was answered or closed", "received_at")
    state_particulars(tx, case, facts, change.reason)
    tx.save(case)
    return Receipt(id=case.id)


@command(Role.MANAGER, area="deadline")
def deny_complaint(tx: Transaction, reference: str, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    case.require_unmerged()
    state_particulars(tx, case, {"is_complaint": False}, request.reason)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS, area="deadline")
def record_response(tx: Transaction, reference: str, request: SentResponse) -> Receipt:
    case = addressed_case(tx, reference)
    case.require_unmerged()
    complaint = Complaint(Dossier(tx, case))
    sent_at = placed(request.sent_at, complaint.zone)
    require_after_receipt(sent_at, complaint.received_at, "sent_at")
    response = ResponseRecorded(**dict(request) | {"sent_at": sent_at}, response_id=uuid4())
    ComplaintRecord.of(case).respond(response, tx.by)
    tx.save(case)
    return Receipt(id=response.response_id)


@command(Role.MANAGER, area="deadline")
def retract_response(tx: Transaction, reference: str, response_id: UUID, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    family = (case, *tx.get_many(Case, case.absorbed))
    holder = next((one for one in family if response_id in ComplaintRecord.of(one).responses), case)
    ComplaintRecord.of(holder).retract(response_id, request.reason, tx.by)
    tx.save(holder)
    return Receipt(id=response_id)


def state_particulars(tx: Transaction, case: Case, facts: dict[str, Any], reason: str | None = None) -> None:
    """What would put a deadline back, or take a complaint out of the register, is a manager's to say."""
    is_new = case.opened.stamp.command_id == tx.by.command_id
    if is_new or tx.by.actor.role in (Role.MANAGER, Role.OPERATOR):
        ComplaintRecord.of(case).state(facts, reason, tx.by)
        return
    before = Complaint(Dossier(tx, case))
    was_one, start = before.is_complaint, before.counted_from
    after = Complaint(Dossier(tx, case))
    after.stated = after.stated.model_copy(update=facts)
    if was_one and facts.get("is_complaint", True) is not True:
        raise Forbidden("Only a manager may say that a complaint is none.")
    if before.deadlines and is_before(start, after.counted_from):
        raise Forbidden(
            "Only a manager may give a later date of receipt, since it moves a regulatory deadline."
        )
    ComplaintRecord.of(case).state(facts, reason, tx.by)
