"""All that a manager needs to act on a case, as data. Writers turn it into Markdown and mail."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from domain.accounts.account import Account
from domain.cases.assessments import CaseAssessed
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.cases.reviews import FindingType
from domain.moments import Moment, day_of, instant
from domain.money import Money
from domain.signals import AmountKind, Party, Topics
from domain.sla.assessment import Assessment
from domain.sla.fees import annual_fee
from projections.complaints import shown_status
from projections.dossier import Dossier
from projections.findings.alerts import alerts_of, governing_contract
from projections.findings.credit import CreditStanding, credit_in_short, credit_sentence, credit_standings
from projections.findings.demands import StatedDemand, demands_of
from projections.findings.derive import findings_of
from projections.findings.finding import Alert, Citation, Derived, Finding, cited
from projections.findings.sources import Sources
from projections.findings.wording import counted, listed, spaced
from projections.rewinding import rewound
from projections.timeline import TimelineItem, timeline_items
from projections.work.decisions import Decision, decisions_of
from projections.work.situation import Situation

_SYMPTOM = re.compile("[a-z_]+")
_OF_A_PRODUCT = {
    FindingType.ENGINEERING_BLAME_SHIFT,
    FindingType.FIRMWARE_BUG_CONFIRMED,
    FindingType.HIGH_DEFECT_RATE,
    FindingType.SYSTEMIC_ISSUE,
}


class AccountFacts(Derived):
    id: UUID
    name: str
    tier: str | None
    manager: str | None
    contacts: list[str]
    nps: str | None
    renewal_date: date | None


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
    about_a_product: bool = Field(description="Whether a product or a fault of one is named anywhere.")
    complaint: str | None = Field(description="What the tickets and the customer's messages are about.")
    suggested_symptoms: list[str] = Field(description="What the reader made of the customer's messages.")
    claimed_at: Moment | None = Field(description="The first written complaint, which counts as the claim.")
    sums_named: tuple[Citation, ...] = Field(description="Losses and claims. They are no basis for a credit.")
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


def report_on(dossier: Dossier, since: int = 0, decisions: list[Decision] | None = None) -> CaseReport:
    """Deriving the decisions reads each draft's wording, so under the lock they are handed in."""
    sources, case, legal = Sources(dossier), dossier.case, Legal.of(dossier.case)
    findings, alerts, credits = findings_of(dossier), alerts_of(dossier), credit_standings(dossier)
    demands = demands_of(sources)
    return CaseReport(
        case_id=case.id,
        key=case.key,
        title=case.title,
        status=shown_status(dossier),
        position=dossier.ledger.position,
        as_of=dossier.as_of,
        account=_account(dossier.account),
        contract=_contract(dossier),
        credit_summary=credit_sentence(dossier, credits),
        credits=credits,
        decisions=decisions_of(Situation(dossier, findings, alerts)) if decisions is None else decisions,
        about_a_product=legal.fault_confirmed or _names_a_product(dossier, findings),
        complaint=_complaint(dossier),
        suggested_symptoms=[spaced(fault) for fault in _read_symptoms(dossier)],
        claimed_at=dossier.claimed_at,
        sums_named=cited(_sums_named(sources)),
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
        news=_news(sources, since, findings, alerts, credit_in_short(credits, dossier.sla.open_points)),
        timeline=timeline_items(dossier.ledger.db, list(sources.entries.values())),
    )


def _account(account: Account) -> AccountFacts:
    profile = account.profile
    return AccountFacts(
        **profile.model_dump(include={"name", "tier", "manager", "renewal_date"}),
        id=account.id,
        contacts=[contact.name for contact in account.contacts.values() if contact.name],
        nps=None if profile.nps is None else str(profile.nps),
    )


def _contract(dossier: Dossier) -> ContractFacts | None:
    if (contract := governing_contract(dossier)) is None:
        return None
    return ContractFacts(
        reference=contract.terms.reference,
        annual_value=annual_fee(contract.terms, day_of(dossier.as_of, contract.terms.zone)),
        confirmed=contract.confirmed,
        relayed=contract.relayed,
    )


def _topics(dossier: Dossier) -> list[Topics]:
    written = (message.marks.topics for message in dossier.customer_messages if message.marks)
    return [*(ticket.topics for ticket in dossier.tickets), *written]


def _names_a_product(dossier: Dossier, findings: list[Finding]) -> bool:
    return (
        bool(dossier.product_names)
        or any(_faults(dossier))
        or any(f.finding_type in _OF_A_PRODUCT for f in findings)
    )


def _faults(dossier: Dossier) -> dict[str, None]:
    return dict.fromkeys(f for topic in _topics(dossier) for f in topic.faults if not f.startswith("text:"))


def _read_symptoms(dossier: Dossier) -> list[str]:
    """A code is the customer's own word. A symptom's name is the reader's, unless a ticket has it too."""
    logged = {fault for ticket in dossier.tickets for fault in ticket.topics.faults}
    return [fault for fault in _faults(dossier) if fault not in logged and _SYMPTOM.fullmatch(fault)]


def _complaint(dossier: Dossier) -> str | None:
    guessed = _read_symptoms(dossier)
    faults = listed((spaced(fault) for fault in _faults(dossier) if fault not in guessed), 4)
    about = " on ".join(filter(None, (faults, listed(dossier.product_names, 3))))
    if not dossier.tickets:
        return f"They wrote about {about}." if about else None
    first = min((ticket.opened_at for ticket in dossier.tickets), key=instant)
    unresolved = listed(ticket.ticket_id for ticket in dossier.tickets if not ticket.is_closed)
    return (
        f"They have raised {counted(len(dossier.tickets), 'ticket')} since {first:%Y-%m-%d}"
        f"{f', reporting {about}' if faults else f', about {about}' if about else ''}. "
        + (f"Still open: {unresolved}." if unresolved else "None is open.")
    )


def _sums_named(sources: Sources) -> Iterator[Citation]:
    for said in sources.statements:
        for quoted in said.marks.amounts if said.party is Party.CUSTOMER else ():
            if quoted.kind in {AmountKind.LOSS, AmountKind.COMPENSATION}:
                yield sources.quote(said, quoted)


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


def _news(
    sources: Sources, since: int, findings: list[Finding], alerts: list[Alert], credit_now: str
) -> News:
    dossier = sources.dossier
    earlier = [entry.event for entry in dossier.case.entries(CaseAssessed) if entry.position <= since]
    before = rewound(dossier, since, earlier[-1].as_of if earlier else dossier.as_of)
    known = {finding.finding_id: finding for finding in (findings_of(before) if before else ())}
    warned = {alert.kind for alert in (alerts_of(before) if before else ())}
    credit = credit_in_short(credit_standings(before), before.sla.open_points) if before else credit_now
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
            and (was.status, was.suggested, was.grounds)
            != (finding.status, finding.suggested, finding.grounds)
        ],
        alerts=list(dict.fromkeys(alert.kind for alert in alerts if alert.kind not in warned)),
        credit_before=None if credit == credit_now else credit,
    )
