"""All that a manager needs to act on a case, as data. Writers turn it into Markdown and mail."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from domain.accounts.account import Account
from domain.accounts.events import Profile
from domain.cases.assessment_events import CaseAssessed
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.moments import Moment
from domain.money import Money
from domain.sla.assessment import Assessment
from projections.dossier import Dossier
from projections.findings.alerts import alerts_of, governing_contract
from projections.findings.credit import CreditStanding, credit_sentence, credit_standings
from projections.findings.decisions import Decision, Situation, decisions_of
from projections.findings.demands import StatedDemand, demands_of
from projections.findings.derive import findings_of
from projections.findings.finding import Alert, Derived, Finding
from projections.findings.sources import Sources
from projections.rewinding import rewound
from projections.timeline import TimelineItem, timeline_items


class AccountFacts(Derived):
    id: UUID
    name: str
    tier: str | None
    manager: str | None
    nps: str | None
    renewal_date: Moment | None


class ContractFacts(Derived):
    reference: str | None
    annual_value: Money | None
    confirmed: bool
    relayed: bool


class Guidance(Derived):
    position: int
    occurred_at: Moment
    ruling: str
    summary: str
    relayed: bool


class OpenItem(Derived):
    """A compensation, an open escalation or an outstanding commitment."""

    kind: Literal["compensation", "escalation", "commitment"]
    label: str
    status: str
    note: str
    due: Moment | None = None


class News(Derived):
    since: int = Field(description="The position after which things count as new. Zero when all is new.")
    events: int
    raised: list[UUID] = Field(description="Findings that were not there.")
    changed: list[UUID] = Field(description="Findings whose status or grounds changed.")
    alerts: list[str] = Field(description="Kinds of alert that were not there.")
    credit_before: str | None = Field(description="Where the credit stood, if that was different.")


class CaseReport(Derived):
    case_id: UUID
    key: str
    title: str
    status: str
    position: int = Field(description="What the ledger knew.")
    as_of: datetime = Field(description="When the clocks were read.")
    account: AccountFacts
    contract: ContractFacts | None
    credit_summary: str
    credits: list[CreditStanding]
    decisions: list[Decision]
    demands: list[StatedDemand]
    findings: list[Finding]
    alerts: list[Alert]
    sla: Assessment
    guidance: list[Guidance]
    fault_confirmed: bool = Field(description="By legal. Without it, no reply may admit a product fault.")
    items: list[OpenItem]
    counts: dict[str, int] = Field(examples=[{"tickets": 6, "messages": 5, "files": 10}])
    news: News
    timeline: list[TimelineItem]


def report_on(dossier: Dossier, since: int = 0) -> CaseReport:
    sources, case, legal = Sources(dossier), dossier.case, Legal.of(dossier.case)
    findings, alerts, credits = findings_of(dossier), alerts_of(dossier), credit_standings(dossier)
    demands, summary = demands_of(sources), credit_sentence(dossier, credits)
    return CaseReport(
        case_id=case.id,
        key=case.key,
        title=case.title,
        status=case.status,
        position=dossier.ledger.position,
        as_of=dossier.as_of,
        account=_account(dossier.account),
        contract=_contract(dossier),
        credit_summary=summary,
        credits=credits,
        decisions=decisions_of(Situation(dossier, findings, alerts, credits, _unanswered(sources, demands))),
        demands=demands,
        findings=findings,
        alerts=alerts,
        sla=dossier.sla,
        guidance=[
            Guidance(
                position=entry.position,
                occurred_at=entry.occurred_at,
                ruling=entry.event.describe(),
                summary=entry.event.summary,
                relayed=entry.event.relayed,
            )
            for entry in legal.guidance
        ],
        fault_confirmed=legal.fault_confirmed,
        items=list(_items(dossier)),
        counts={
            "tickets": len(dossier.tickets),
            "messages": len(dossier.messages),
            "files": len(dossier.evidence),
        },
        news=_news(sources, since, findings, alerts, summary),
        timeline=timeline_items(dossier.ledger.db, list(sources.entries.values())),
    )


def _account(account: Account) -> AccountFacts:
    profile: Profile = account.profile
    return AccountFacts(
        **profile.model_dump(include={"name", "tier", "manager", "renewal_date"}),
        id=account.id,
        nps=None if profile.nps is None else str(profile.nps),
    )


def _contract(dossier: Dossier) -> ContractFacts | None:
    if (contract := governing_contract(dossier)) is None:
        return None
    return ContractFacts(
        reference=contract.terms.reference,
        annual_value=contract.terms.annual_value,
        confirmed=contract.confirmed,
        relayed=contract.relayed,
    )


def _unanswered(sources: Sources, demands: list[StatedDemand]) -> list[StatedDemand]:
    return demands


def _items(dossier: Dossier) -> Iterator[OpenItem]:
    case = dossier.case
    for one in Compensations.of(case).all:
        yield OpenItem(
            kind="compensation",
            label=one.award.event.label,
            status=one.status,
            note=one.proposed.event.reason,
        )
    for escalation in Escalations.of(case).open:
        raised = escalation.raised.event
        yield OpenItem(
            kind="escalation", label=raised.describe(), status=escalation.status, note=raised.reason
        )
    for commitment in Commitments.of(case).outstanding:
        terms, status = commitment.terms, commitment.status(dossier.as_of)
        yield OpenItem(
            kind="commitment", label=terms.label, status=status, note=terms.summary, due=terms.due_at
        )


def _news(sources: Sources, since: int, findings: list[Finding], alerts: list[Alert], summary: str) -> News:
    dossier = sources.dossier
    earlier = [entry.event for entry in dossier.case.entries(CaseAssessed) if entry.position <= since]
    before = rewound(dossier, since, earlier[-1].as_of if earlier else dossier.as_of)
    known = {finding.finding_id: finding for finding in (findings_of(before) if before else ())}
    warned = {alert.kind for alert in (alerts_of(before) if before else ())}
    credit = credit_sentence(before, credit_standings(before)) if before else summary
    return News(
        since=since if before else 0,
        events=sum(
            e.position > since and not isinstance(e.event, CaseAssessed) for e in sources.entries.values()
        ),
        raised=[finding.finding_id for finding in findings if finding.finding_id not in known],
        changed=[
            finding.finding_id
            for finding in findings
            if (was := known.get(finding.finding_id))
            and (was.status, was.grounds) != (finding.status, finding.grounds)
        ],
        alerts=list(dict.fromkeys(alert.kind for alert in alerts if alert.kind not in warned)),
        credit_before=None if credit == summary else credit,
    )
