"""For each payment and reply: who proposed and approved it, and on what."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from pydantic import Field

from application.findings.assessing import assessment_of
from application.ledger.use_cases import View
from domain.cases.assessments import CaseAssessed
from domain.cases.compensations import BreachPayment, Compensation, Compensations
from domain.cases.legal import Legal
from domain.events import Entry
from domain.money import Money, plain
from domain.replies.events import ChecklistItem
from domain.replies.reply import Reply
from domain.replies.wording.benefits import Benefit
from domain.sla.results import Row
from projections.dossier import Dossier
from projections.rewinding import rewound
from projections.timeline import ActorView, TimelineItem, timeline_items


class Assessed(View):
    """What the rules said when someone acted on it."""

    position: int
    recorded_at: datetime
    recorded: CaseAssessed
    derived: CaseAssessed | None = Field(
        description="What today's code says of the same facts, if that differs."
    )
    differences: list[str]


class PaymentTrail(View):
    id: UUID
    label: str
    status: str
    amount: Money | None
    proposer: ActorView
    approver: ActorView | None = Field(description="The proposer, where it was within their limit.")
    issuer: ActorView | None
    grounds: list[str] = Field(description="Why it needed someone else's decision.")
    assessed_at: int | None = Field(description="The position of the assessment behind its last step.")
    calculation: list[Row] = Field(description="The SLA rows that it pays, as they were recorded.")
    breaches: list[BreachPayment]
    evidence: list[TimelineItem] = Field(description="What the findings of that assessment rested on.")
    steps: list[TimelineItem]


class ReplyTrail(View):
    id: UUID
    kind: str
    status: str
    to: str
    text: str
    author: ActorView
    approver: ActorView | None
    admits_fault: bool | None
    promises: list[Benefit] | None = Field(description="As the approver read it. Null if they did not say.")
    not_promised: list[str] = Field(description="What the approver declared to be no promise.")
    checklist: list[ChecklistItem]
    evidence: list[TimelineItem] = Field(
        description="The legal guidance and compensation on record when it was approved."
    )
    steps: list[TimelineItem]


def assessments(dossier: Dossier) -> Iterator[Assessed]:
    for entry in dossier.case.entries(CaseAssessed):
        recorded = entry.event
        then = rewound(dossier, recorded.assessed_position, recorded.as_of)
        derived = assessment_of(then, recorded.purpose) if then else recorded
        differences = list(_differences(recorded, derived))
        yield Assessed(
            position=entry.position,
            recorded_at=entry.recorded_at,
            recorded=recorded,
            derived=derived if differences else None,
            differences=differences,
        )


def payment_trails(dossier: Dossier, timeline: Sequence[TimelineItem]) -> Iterator[PaymentTrail]:
    items = {item.position: item for item in timeline}
    for one in Compensations.of(dossier.case).all:
        assessed_at = one.award.event.assessed_at or one.proposed.event.assessed_at
        assessed = next(
            (e.event for e in dossier.case.entries(CaseAssessed) if e.position == assessed_at), None
        )
        paid = {breach.key for breach in one.breaches}
        cited = (
            {position for finding in assessed.findings for position in finding.positions}
            if assessed
            else set()
        )
        cited |= {b.contract_position for b in assessed.breaches if b.key in paid} if assessed else set()
        steps = timeline_items(dossier.ledger.db, [e for e in dossier.case.history if _concerns(e, one)])
        actors = {step.position: step.actor for step in steps}
        yield PaymentTrail(
            id=one.id,
            label=one.award.event.label,
            status=one.status,
            amount=one.money,
            proposer=actors[one.proposed.position],
            approver=actors[one.approved.position] if one.approved else None,
            issuer=actors[one.issued.position] if one.issued else None,
            grounds=[ground.message for ground in one.proposed.event.grounds],
            assessed_at=assessed_at,
            calculation=[row for row in assessed.rows if paid.intersection(row.breach_keys)]
            if assessed
            else [],
            breaches=list(one.breaches),
            evidence=[items[position] for position in sorted(cited) if position in items],
            steps=steps,
        )


def reply_trails(dossier: Dossier) -> Iterator[ReplyTrail]:
    db, case = dossier.ledger.db, dossier.case
    backing = [
        *Legal.of(case).guidance,
        *(one.approved for one in Compensations.of(case).all if one.approved),
    ]
    for reply in (stream for stream in dossier.ever_filed if isinstance(stream, Reply)):
        steps = timeline_items(db, reply.history)
        actors, approval = {step.position: step.actor for step in steps}, reply.approval
        decided_at = (approval or reply.written[-1]).position
        known = sorted((entry for entry in backing if entry.position < decided_at), key=lambda e: e.position)
        yield ReplyTrail(
            id=reply.id,
            kind=reply.content.kind,
            status=reply.status,
            to=reply.content.to,
            text=reply.content.text,
            author=steps[0].actor,
            approver=actors[approval.position] if approval else None,
            admits_fault=approval.event.admits_fault if approval else None,
            promises=None
            if not approval or approval.event.promises is None
            else list(approval.event.promises),
            not_promised=list(reply.declared),
            checklist=list(approval.event.checklist) if approval else [],
            evidence=timeline_items(db, known),
            steps=steps,
        )


def stated(assessed: CaseAssessed, tells_suggested: bool = True) -> dict[str, str]:
    """Each conclusion under a name that stays the same when its value changes."""
    found = {
        f"finding {f.finding_type} ({f.finding_id})": f"{f.severity}, {f.status}"
        + (", suggested" if f.suggested and tells_suggested else "")
        for f in assessed.findings
    }
    for row in assessed.rows:
        name = f"SLA row {row.breach_type} (clause {row.sla_clause})"
        value = f"{row.breach_count} for {_amount(row.compensation_amount, row.unit)}"
        value += f", exemption {row.exemption_applies}"
        found[name] = f"{found[name]}; {value}" if name in found else value
    found |= {f"breach {breach.key}": _amount(breach.amount, breach.unit) for breach in assessed.breaches}
    return found | {f"exclusion {exclusion.id}": exclusion.state for exclusion in assessed.exclusions}


def _differences(recorded: CaseAssessed, derived: CaseAssessed) -> Iterator[str]:
    then, now = stated(recorded), stated(derived, all(f.suggested is not None for f in recorded.findings))
    for name in then | now:
        if then.get(name) != now.get(name):
            yield f"{name}: recorded {then.get(name, 'absent')}; derived today {now.get(name, 'absent')}"


def _amount(amount: Decimal, unit: str | None) -> str:
    return f"{plain(amount)} {unit}" if unit else plain(amount)


def _concerns(entry: Entry[Any], compensation: Compensation) -> bool:
    return getattr(entry.event, "compensation_id", None) == compensation.id
