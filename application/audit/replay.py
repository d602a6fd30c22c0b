"""A case as the ledger knew it at any point, and what changed between two."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from application.audit.decisions import (
    Assessed,
    PaymentTrail,
    ReplyTrail,
    assessments,
    payment_trails,
    reply_trails,
    stated,
)
from application.cases.lookup import dossier_of
from application.complaints.views import ComplaintView, complaint_view
from application.findings.assessing import assessment_of
from application.ledger.callers import AUDITORS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.actors import Role
from domain.cases.compensations import Compensations
from domain.moments import show_moment
from domain.policy.rules import Rules
from domain.refusals import InvalidInput
from domain.replies.reply import Reply
from domain.sla.assessment import Contract
from projections.case_report import CaseReport, report_on
from projections.complaints import Complaint, shown_status
from projections.dossier import Dossier
from projections.rewinding import rewound
from projections.timeline import TimelineItem, case_entries, timeline_items

REPLAYERS = (*AUDITORS, Role.LEGAL, Role.MANAGER)


class Change(View):
    what: str = Field(examples=["exclusion non_authorized_channel"])
    before: str | None = Field(examples=["pending_legal"])
    after: str | None = Field(examples=["no"])


class Changes(View):
    case_id: UUID
    since: int
    position: int
    changes: list[Change]
    events: list[TimelineItem] = Field(description="Those of the case's timeline that came in between.")


class Replay(CaseReport):
    policy: Rules = Field(description="As it stood then.")
    contracts: list[Contract] = Field(description="Every version of the terms that stood then.")
    payments: list[PaymentTrail]
    replies: list[ReplyTrail]
    regulated: ComplaintView = Field(description="Its deadlines, and the responses that kept them.")
    assessments: list[Assessed]


@query(*REPLAYERS)
def replay_case(ledger: Reading, reference: str, as_of: datetime | None = None) -> Replay:
    return replay_of(dossier_of(ledger, reference, as_of))


@query(*REPLAYERS)
def changes_since(
    ledger: Reading, reference: str, since: int | datetime, as_of: datetime | None = None
) -> Changes:
    """The earlier state is read as it would have been then, with its clocks at that time."""
    dossier, start = dossier_of(ledger, reference, as_of), ledger.session.log.whole_command_at(since)
    if max(start.position, since if isinstance(since, int) else 0) > ledger.position:
        raise InvalidInput(f"is later than position {ledger.position}, which it is compared with", "since")
    then = since if isinstance(since, datetime) else start.recorded_at or dossier.as_of
    earlier = rewound(dossier, start.position, then)
    before, after = _standing(earlier) if earlier else {}, _standing(dossier)
    return Changes(
        case_id=dossier.case.id,
        since=start.position,
        position=ledger.position,
        changes=[
            Change(what=name, before=before.get(name), after=after.get(name))
            for name in before | after
            if before.get(name) != after.get(name)
        ],
        events=timeline_items(ledger.db, [e for e in case_entries(dossier) if e.position > start.position]),
    )


def replay_of(dossier: Dossier) -> Replay:
    report = report_on(dossier)
    return Replay(
        **dict(report),
        policy=dossier.ledger.rules,
        contracts=dossier.contracts,
        payments=list(payment_trails(dossier, report.timeline)),
        replies=list(reply_trails(dossier)),
        regulated=complaint_view(Complaint(dossier)),
        assessments=list(assessments(dossier)),
    )


def _standing(dossier: Dossier) -> dict[str, str]:
    case = dossier.case
    facts = {"status": str(shown_status(dossier)), "account": str(case.account_id)}
    facts |= {"owner": str(case.owner_id)} if case.owner_id else {}
    facts |= {f"terms {c.id}": "confirmed" if c.confirmed else "proposed" for c in dossier.contracts}
    facts |= {
        f"policy {name}": str(value) for name, value in dossier.ledger.rules.model_dump(mode="json").items()
    }
    facts |= {
        f"compensation {c.id}": f"{c.award.event.label}, {c.status}" for c in Compensations.of(case).all
    }
    facts |= {f"reply {s.id}": str(s.status) for s in dossier.ever_filed if isinstance(s, Reply)}
    for one in Complaint(dossier).deadlines:
        standing = f"due {show_moment(one.terms.due_at)}, {one.status(dossier.as_of)}"
        facts[f"deadline {one.terms.preset or one.id}"] = standing
    return facts | stated(assessment_of(dossier, "replay"))
