"""Escalations as their deciders see them: a queue for each role and desk, and the evidence as it stood."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, and_, false, func, or_, select, true

from application.cases.lookup import find_case
from application.compensation.views import CompensationView, compensation_view
from application.findings.assessing import assessment_of
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.actors import Role
from domain.authority.deciders import deciding_desk
from domain.authority.rules import CompensationRules
from domain.cases.assessments import CaseAssessed
from domain.cases.case import Case
from domain.cases.compensations import Compensations
from domain.cases.escalations import LEGAL, MANAGER, MONEY, Escalation, Escalations, EscalationStatus
from domain.refusals import InvalidInput
from projections.dossier import Dossier
from projections.indexes.compensations import escalations
from projections.paging import Page, Window

EVERY = "all"


class EscalationView(View):
    id: UUID
    case_id: UUID
    case_key: str
    account_id: UUID
    status: EscalationStatus
    to: str = Field(description="As it was addressed.")
    queue: str = Field(description="Who decides it under today's policy: `manager`, `legal` or a desk.")
    topic: str
    subject: str | None
    tickets: tuple[str, ...] = Field(description="Those that an exclusion is in question for, if not all.")
    reason: str
    compensation_id: UUID | None
    compensation: CompensationView | None
    raised_by: UUID | None = Field(description="Null if the ledger asked by itself.")
    raised_at: datetime
    position: int = Field(description="Pass it as `known_at` to any view of the case.")
    decided_by: UUID | None
    access_issued_by: UUID | None = Field(description="Whoever else handed out the decider's token.")
    decided_at: datetime | None
    decision_reason: str | None


class EscalationFile(EscalationView):
    assessment: CaseAssessed = Field(description="The findings and the calculation when it was raised.")
    calculation_changed: bool = Field(description="The SLA rows are different now.")


@query(*READERS)
def list_escalations(ledger: Reading, reference: str, window: Window) -> Page[EscalationView]:
    case = find_case(ledger, reference)
    return window.of_items([escalation_view(ledger, case, one) for one in Escalations.of(case).all])


@query(*READERS)
def get_escalation(ledger: Reading, reference: str, escalation_id: UUID) -> EscalationFile:
    case = find_case(ledger, reference)
    escalation = Escalations.of(case).get(escalation_id)
    then = _assessment_behind(ledger, case, escalation)
    changed = then.rows != Dossier(ledger, case).sla.rows
    view = escalation_view(ledger, case, escalation)
    return EscalationFile(**dict(view), assessment=then, calculation_changed=changed)


@query(*READERS)
def read_queue(
    ledger: Reading,
    window: Window,
    to: str | None = None,
    status: EscalationStatus | Literal["all"] = EscalationStatus.OPEN,
) -> Page[EscalationView]:
    """Oldest first. With no `to`, what the caller can decide; for one who decides nothing, everything."""
    index, queues = escalations.c, _queues(ledger.rules.compensation)
    if to not in (None, EVERY, *queues):
        raise InvalidInput(f"is one of {', '.join(queues)}, or {EVERY}", "to")
    names = _own_queues(ledger) if to is None else [] if to == EVERY else [to]
    listed = select(index.id, index.case_id).where(
        index.position <= ledger.position,
        or_(*(queues[name] for name in names)) if names else true(),
        true() if status == EVERY else index.status == str(status),
    )
    rows, cursor = window.of_rows(ledger.db, listed, index.position)
    cases = {case.id: case for case in ledger.get_many(Case, (row.case_id for row in rows))}
    found = ((cases[row.case_id], row.id) for row in rows)
    return Page(items=[escalation_view(ledger, c, Escalations.of(c).get(id)) for c, id in found], next=cursor)


def escalation_view(ledger: Reading, case: Case, escalation: Escalation) -> EscalationView:
    raised, ended, asked_id = escalation.raised, escalation.ended, escalation.compensation_id
    asked = compensation_view(Compensations.of(case).get(asked_id)) if asked_id else None
    desk = deciding_desk(escalation, asked.unit if asked else None, ledger.rules.compensation)
    return EscalationView(
        **raised.event.model_dump(exclude={"escalation_id"}),
        id=escalation.id,
        case_id=case.id,
        case_key=case.key,
        account_id=case.account_id,
        status=escalation.status,
        queue=LEGAL if escalation.to == LEGAL else desk or MANAGER,
        compensation=asked,
        raised_by=raised.actor.principal_id,
        raised_at=raised.recorded_at,
        position=raised.position,
        decided_by=ended.actor.principal_id if ended else None,
        access_issued_by=next(iter(ended.actor.issuers), None) if ended else None,
        decided_at=ended.recorded_at if ended else None,
        decision_reason=ended.event.reason if ended else None,
    )


def _assessment_behind(ledger: Reading, case: Case, escalation: Escalation) -> CaseAssessed:
    """As recorded with a proposal. For a question it is worked out from the ledger at that position."""
    if escalation.compensation_id:
        position = Compensations.of(case).get(escalation.compensation_id).proposed.event.assessed_at
        for entry in case.entries(CaseAssessed):
            if entry.position == position:
                return entry.event
    then = Reading(ledger.session, ledger.caller, escalation.raised.position, escalation.raised.recorded_at)
    return assessment_of(Dossier(then, then.get(Case, case.id)), "question")


def _queues(rules: CompensationRules) -> dict[str, ColumnElement[bool]]:
    """`deciding_desk`, as conditions on the index."""
    index = escalations.c
    desks = {
        name: or_(
            and_(index.topic == MONEY, func.coalesce(index.unit, "").in_(desk.units)),
            and_(index.topic != MONEY, index.addressee == name),
        )
        for name, desk in rules.desks.items()
    }
    legal = index.addressee == LEGAL
    return {MANAGER: ~or_(false(), legal, *desks.values()), LEGAL: legal} | desks


def _own_queues(ledger: Reading) -> list[str]:
    caller = ledger.caller
    own = [LEGAL] if Role.LEGAL in caller.roles else []
    if Role.MANAGER in caller.roles:
        desks = ledger.rules.compensation.desks
        own += [MANAGER, *(name for name, desk in desks.items() if caller.principal_id in desk.members)]
    return own
