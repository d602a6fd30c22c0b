"""Promises, customers' deadlines and regulatory deadlines."""

from datetime import date, datetime, time, timedelta, tzinfo
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case, caseworker, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.commitments import (
    Commitment,
    CommitmentKind,
    CommitmentMade,
    CommitmentRevised,
    Commitments,
    CommitmentStatus,
    CommitmentTerms,
)
from domain.model import Code, Model, Prose
from domain.moments import Moment, instant, parse_zone, placed
from domain.policy.deadlines import DeadlinePreset
from domain.refusals import Forbidden, InvalidInput, RuleBroken
from projections.complaints import Complaint
from projections.dossier import Dossier
from projections.keeping import keeping
from projections.paging import Page, Window

NOT_LEGAL_ADVICE = "Presets are not legal advice. Check which rule applies to you, and its current wording."

_DEFAULT_NOTICE = timedelta(days=1)


class FinalResponseNeeded(RuleBroken):
    pass


class NewCommitment(Model):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"summary": "Send the engineer's report", "due_at": "2026-06-05T17:00:00+02:00"}]
        }
    )

    kind: CommitmentKind | None = Field(default=None, description="`promise`, or with a preset `regulatory`.")
    summary: Prose | None = Field(default=None, description="Needed unless there is a preset.")
    due_at: Moment | None = Field(default=None, description="A date means its end, in the contract's zone.")
    remind_at: Moment | None = Field(
        default=None, description="By default a day before, or halfway if that is later. Null for none."
    )
    owner_id: UUID | None = Field(default=None, description="By default, whoever owns the case.")
    preset: Code | None = Field(default=None, description="Works out a regulator's deadline.")
    received_at: Moment | None = Field(
        default=None, description="When a preset starts counting; by default the case's first contact."
    )


class CommitmentChange(Reason):
    """Only the fields that are sent change."""

    summary: Prose | None = None
    due_at: Moment | None = None
    remind_at: Moment | None = None
    owner_id: UUID | None = None


class Keeping(Model):
    kept_at: Moment | None = Field(default=None, description="Now by default.")
    note: Prose | None = Field(default=None, examples=["Report sent by mail."])


class CommitmentReceipt(Receipt):
    due_at: datetime
    remind_at: datetime | None
    notice: str | None


class CommitmentView(View):
    id: UUID
    kind: CommitmentKind
    summary: str
    due_at: datetime
    remind_at: datetime | None
    owner_id: UUID | None
    preset: str | None
    status: CommitmentStatus
    missed: bool = Field(description="A due time passed unmet, even if it was put back afterwards.")
    kept_at: datetime | None = Field(description="Null also where a register gave no date.")
    kept_by: UUID | None = Field(description="The response that kept a regulatory deadline.")
    extended_by: UUID | None = Field(description="The holding response that put it back.")
    automatic: bool = Field(description="The policy attached it.")


class PresetView(DeadlinePreset, View):
    id: str
    notice: str = NOT_LEGAL_ADVICE


@command(*CASEWORKERS)
def make_commitment(tx: Transaction, reference: str, request: NewCommitment) -> CommitmentReceipt:
    case = addressed_case(tx, reference)
    case.require_unmerged()
    zone, summary, preset_id = _zone(tx, case), request.summary, None
    counted_from, optional = None, False
    if request.preset:
        preset_id, preset = _preset(tx, request)
        stated = placed(request.received_at, parse_zone(preset.timezone))
        counted_from, optional = stated or Complaint(Dossier(tx, case)).counted_from, preset.optional
        try:
            due_at = preset.due_after(counted_from)
        except ValueError as error:
            raise InvalidInput(str(error), "preset") from None
        summary, remind_at = summary or preset.title, preset.reminder_of(due_at)
    elif request.received_at:
        raise InvalidInput("is only for a preset", "received_at")
    elif request.due_at:
        due_at = _by_the_end_of(request.due_at, zone)
        remind_at = _default_reminder(due_at, tx.now)
    else:
        raise InvalidInput("give a due time, or a preset", "due_at")
    if summary is None:
        raise InvalidInput("say what is due", "summary")
    if "remind_at" in request.model_fields_set:
        remind_at = _from_the_start_of(request.remind_at, zone) if request.remind_at else None
    made = CommitmentMade(
        commitment_id=uuid4(),
        kind=request.kind or ("regulatory" if preset_id else "promise"),
        summary=summary,
        due_at=due_at,
        remind_at=remind_at,
        owner_id=caseworker(tx, request.owner_id),
        preset=preset_id,
        counted_from=counted_from,
        optional=optional,
    )
    Commitments.of(case).make(made, tx.by)
    tx.save(case)
    return _receipt(made)


@command(*CASEWORKERS)
def revise_commitment(
    tx: Transaction, reference: str, commitment_id: UUID, change: CommitmentChange
) -> CommitmentReceipt:
    case = addressed_case(tx, reference)
    known, zone = Commitments.of(case).get(commitment_id).terms, _zone(tx, case)
    terms = {name: getattr(known, name) for name in CommitmentTerms.model_fields}
    terms["summary"] = change.summary or known.summary
    if change.due_at and (due_at := _by_the_end_of(change.due_at, zone)) != known.due_at:
        _require_manager_for_regulatory(tx, known, "move")
        terms |= {"due_at": due_at, "remind_at": known.remind_at and _default_reminder(due_at, tx.now)}
        # A manager's date stands, whatever is learnt later of the receipt.
        terms["automatic"] = False
    if "remind_at" in change.model_fields_set:
        terms["remind_at"] = _from_the_start_of(change.remind_at, zone) if change.remind_at else None
    if "owner_id" in change.model_fields_set:
        terms["owner_id"] = caseworker(tx, change.owner_id)
    revised = CommitmentRevised(**terms, reason=change.reason)
    Commitments.of(case).revise(revised, tx.by)
    tx.save(case)
    return _receipt(revised)


@command(*CASEWORKERS)
def keep_commitment(tx: Transaction, reference: str, commitment_id: UUID, request: Keeping) -> Receipt:
    case = addressed_case(tx, reference)
    held = Commitments.of(case)
    if (known := held.get(commitment_id)).terms.kind != "regulatory":
        kept_at = _from_the_start_of(request.kept_at or tx.now, _zone(tx, case))
        held.keep(commitment_id, kept_at, request.note, tx.by)
    elif not known.kept:
        if (kept := keeping(Complaint(Dossier(tx, case)), known.terms)) is None:
            raise FinalResponseNeeded(
                "Only a final response keeps a regulatory deadline. Send one, or record one that was sent "
                "by other means."
            )
        held.settle(kept.model_copy(update={"note": request.note}), tx.by)
    tx.save(case)
    return Receipt(id=commitment_id)


@command(*CASEWORKERS)
def cancel_commitment(tx: Transaction, reference: str, commitment_id: UUID, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    _require_manager_for_regulatory(tx, Commitments.of(case).get(commitment_id).terms, "cancel")
    Commitments.of(case).cancel(commitment_id, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=commitment_id)


@query(*READERS)
def list_commitments(
    ledger: Reading, reference: str, window: Window, as_of: datetime | None = None
) -> Page[CommitmentView]:
    commitments = Commitments.of(find_case(ledger, reference)).all.values()
    return window.of_items([commitment_view(one, as_of or ledger.now) for one in commitments])


@query(*READERS)
def get_commitment(
    ledger: Reading, reference: str, commitment_id: UUID, as_of: datetime | None = None
) -> CommitmentView:
    return commitment_view(
        Commitments.of(find_case(ledger, reference)).get(commitment_id), as_of or ledger.now
    )


@query(*READERS, Role.ADMIN)
def list_presets(ledger: Reading, window: Window) -> Page[PresetView]:
    presets = ledger.rules.deadlines.presets
    return window.of_items([PresetView(**dict(preset), id=id) for id, preset in presets.items()])


def commitment_view(commitment: Commitment, as_of: datetime) -> CommitmentView:
    status = commitment.status(as_of)
    return CommitmentView(
        **commitment.terms.model_dump(include=set(CommitmentView.model_fields)),
        id=commitment.id,
        status=status,
        missed=commitment.ever_missed or status in ("overdue", "kept_late"),
        kept_at=commitment.kept_at,
        kept_by=commitment.kept.response_id if commitment.kept else None,
    )


def _preset(ledger: Reading, request: NewCommitment) -> tuple[str, DeadlinePreset]:
    if request.due_at:
        raise InvalidInput("give a due time or a preset, not both", "due_at")
    if request.kind not in (None, "regulatory"):
        raise InvalidInput("is regulatory for a preset", "kind")
    presets = ledger.rules.deadlines.presets
    if id := ledger.rules.deadlines.id_of(request.preset or ""):
        return id, presets[id]
    raise InvalidInput(f"is not among the policy's presets: {', '.join(presets) or 'none'}", "preset")


def _require_manager_for_regulatory(tx: Transaction, terms: CommitmentTerms, verb: str) -> None:
    if terms.kind == "regulatory" and tx.by.actor.role is not Role.MANAGER:
        raise Forbidden(f"Only a manager may {verb} a regulatory deadline.")


def _zone(tx: Transaction, case: Case) -> tzinfo:
    return Contracts.of(tx.get(Account, case.account_id)).zone_or_utc(tx.now)


def _by_the_end_of(moment: date, zone: tzinfo) -> datetime:
    return placed(
        moment if isinstance(moment, datetime) else datetime.combine(moment, time(23, 59, 59)), zone
    )


def _from_the_start_of(moment: date, zone: tzinfo) -> datetime:
    return placed(moment, zone) if isinstance(moment, datetime) else instant(moment, zone)


def _default_reminder(due_at: datetime, now: datetime) -> datetime | None:
    return due_at - min(_DEFAULT_NOTICE, (due_at - now) / 2) if due_at > now + timedelta(seconds=1) else None


def _receipt(terms: CommitmentTerms) -> CommitmentReceipt:
    return CommitmentReceipt(
        id=terms.commitment_id,
        due_at=terms.due_at,
        remind_at=terms.remind_at,
        notice=NOT_LEGAL_ADVICE if terms.preset else None,
    )
