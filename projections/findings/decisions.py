"""What has to be decided, by whom and by when. The wording holds no user's text, and admits no fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import Field

from domain.actors import Role
from domain.cases.compensations import Compensations, CompensationStatus
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.cases.review_events import FindingType
from domain.moments import Moment, instant, show_moment
from projections.dossier import Dossier
from projections.findings.contract import exclusion_name
from projections.findings.credit import CreditStanding
from projections.findings.demands import StatedDemand
from projections.findings.finding import Alert, Derived, Finding
from projections.findings.wording import counted, listed, sentence_case, spaced

MANAGER, LEGAL, OWNER = "Manager", "Legal", "Case owner"

_ON_ALERT = {
    "legal_threat": (LEGAL, "Review the threat of legal action or a regulator before we reply."),
    "credit_undermined": (
        MANAGER,
        "Keep or reverse the issued credit, which the corrected facts no longer support.",
    ),
    "unconfirmed_terms": (
        MANAGER,
        "Check the terms against the contract and confirm them. No credit can be offered before.",
    ),
    "claim_window_missed": (
        MANAGER,
        "Decide whether to honour the credit, although its claim window has closed.",
    ),
    "disputed_cause": (
        "Engineering",
        "Agree one account of the cause with product. Until then, give the customer none.",
    ),
    "no_terms": (MANAGER, "Record the contract terms that cover these tickets."),
    "probable_duplicate": (MANAGER, "Merge the probable duplicate account, or dismiss the match."),
    "rejected_rows": (OWNER, "Correct the rejected rows and take the file in again: they may hold a breach."),
}
_ON_FINDING = {
    FindingType.SOCIAL_MEDIA_RISK: (
        MANAGER,
        "Decide who answers in public. Invite private contact, and offer nothing there.",
    ),
    FindingType.SYSTEMIC_ISSUE: (
        "Product",
        "Set a date for a fix, and decide whether to tell the other customers.",
    ),
    FindingType.SALES_OVERCOMMIT: (MANAGER, "Ask sales what was promised, then honour it or withdraw it."),
}


class Decision(Derived):
    who: str = Field(examples=["Legal"])
    what: str
    due: Moment | None = Field(
        description="From the customer's deadlines, where it stands between us and an answer."
    )
    overdue: bool = False


@dataclass(frozen=True)
class Situation:
    dossier: Dossier
    findings: Sequence[Finding]
    alerts: Sequence[Alert]
    credits: Sequence[CreditStanding]
    unanswered: Sequence[StatedDemand]

    @property
    def missed(self) -> date | None:
        return min((d.due for d in self.unanswered if d.due and d.overdue), key=instant, default=None)

    @property
    def next_due(self) -> date | None:
        return min((d.due for d in self.unanswered if d.due and not d.overdue), key=instant, default=None)

    def stands(self, kind: FindingType) -> bool:
        return any(finding.finding_type is kind and finding.status.stands for finding in self.findings)

    def warns(self, kind: str) -> bool:
        return any(alert.kind == kind for alert in self.alerts)


def decisions_of(now: Situation) -> list[Decision]:
    """The customer first, then money, then the rest."""
    needed = [*_money(now), *(step for kind, step in _ON_ALERT.items() if now.warns(kind)), *_admission(now)]
    needed += (step for kind, step in _ON_FINDING.items() if now.stands(kind))
    if unread := sum(alert.kind == "unread_file" for alert in now.alerts):
        needed.append(
            (OWNER, f"Open the {counted(unread, 'unread file')}: this analysis does not draw on them.")
        )
    due = now.next_due or now.missed
    late = due is not None and now.next_due is None
    return [*_customer(now), *(Decision(who=who, what=what, due=due, overdue=late) for who, what in needed)]


def _customer(now: Situation) -> Iterator[Decision]:
    leaving = now.warns("churn_threat")
    if now.unanswered or leaving:
        what = "Call the customer, who threatens to leave" if leaving else "Answer the customer"
        if now.unanswered:
            what += ", and approve a written reply." if leaving else "."
        what += "" if what.endswith(".") else "."
        if now.missed:
            what += f" Their deadline of {show_moment(now.missed)} has passed with no reply on record."
        yield Decision(who=MANAGER, what=what, due=now.missed or now.next_due, overdue=now.missed is not None)
    waiting = [c for c in now.dossier.sla.clocks if c.waiting and c.metric == "response" and c.due_at]
    if waiting:
        due = min(clock.due_at for clock in waiting if clock.due_at)
        what = f"Give a first response on {listed(clock.ticket_id for clock in waiting)}."
        yield Decision(who=OWNER, what=what, due=due, overdue=due < now.dossier.as_of)


def _money(now: Situation) -> Iterator[tuple[str, str]]:
    dossier = now.dossier
    held = listed(credit.show(credit.provisional) for credit in now.credits if credit.provisional)
    for exclusion in dossier.sla.exclusions:
        if exclusion.state == "pending_legal":
            stake = f" It decides whether {held} is owed, so promise no credit before." if held else ""
            yield LEGAL, f"Rule on the {exclusion_name(exclusion)}.{stake}"
    limits = dossier.ledger.rules.compensation.limits_of(Role.MANAGER)
    for credit in (credit for credit in now.credits if credit.to_offer):
        what, limit = f"Offer the SLA credit of {credit.show(credit.to_offer)}.", limits.get(credit.unit)
        if limit is None or credit.to_offer > limit.amount:
            over = f"It is over the limit of {limit}" if limit else "Its unit has no limit set"
            what += f" {over}, so one person proposes it and a different manager approves it."
        yield MANAGER, what
    compensations = Compensations.of(dossier.case)
    for escalation in Escalations.of(dossier.case).open:
        who = sentence_case(spaced(escalation.to))
        if escalation.compensation_id:
            asked = compensations.get(escalation.compensation_id).award.event
            yield who, f"Approve, lower or reject: {asked.label}."
        elif not escalation.exclusion:
            raised = f"{escalation.raised.recorded_at:%Y-%m-%d}"
            yield who, f"Answer the escalation of {raised} ({spaced(escalation.topic)})."
    for approved in compensations.with_status(CompensationStatus.APPROVED):
        yield OWNER, f"Issue what was approved: {approved.award.event.label}."


def _admission(now: Situation) -> Iterator[tuple[str, str]]:
    if now.stands(FindingType.FIRMWARE_BUG_CONFIRMED) and not Legal.of(now.dossier.case).fault_confirmed:
        yield LEGAL, "Decide whether we may tell the customer the cause. Until then, no reply may name one."
