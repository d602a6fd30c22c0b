"""What has to be decided, by whom and by when. The wording holds no user's text, and admits no fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import Field

from domain.actors import Role
from domain.cases.case import Status
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations, CompensationStatus
from domain.cases.escalations import SUGGESTION, Escalations
from domain.cases.legal import Legal
from domain.cases.reviews import FindingType
from domain.moments import Moment, instant, show_moment
from domain.replies.reply import WAITING, Reply, ReplyStatus
from domain.signals import DemandKind
from projections.dossier import Dossier
from projections.findings.alerts import INCOMPLETE
from projections.findings.contract import exclusion_name
from projections.findings.credit import CreditStanding
from projections.findings.demands import StatedDemand, has_passed
from projections.findings.finding import Alert, Derived, Finding
from projections.findings.wording import counted, listed, sentence_case, spaced

MANAGER, LEGAL, OWNER, ENGINEERING = "Manager", "Legal", "Case owner", "Engineering"

Step = tuple[str, str]
"""Who, and what."""

_ON_ALERT: dict[str, Step] = {
    "legal_threat": (LEGAL, "Review the threat of legal action or a regulator before we reply."),
    "credit_undermined": (MANAGER, "Keep or reverse the issued credit, which the facts no longer support."),
    "unconfirmed_terms": (MANAGER, "Check the terms against the contract, and confirm them."),
    INCOMPLETE: (MANAGER, "Settle the credit's open points. Until then nobody pays it alone."),
    "claim_window_missed": (MANAGER, "Decide whether to honour the credit, though its claim window closed."),
    "no_terms": (MANAGER, "Record the contract terms that cover these tickets, if there are any."),
    "probable_duplicate": (MANAGER, "Merge the probable duplicate account, or dismiss the match."),
    "rejected_rows": (OWNER, "Correct the rejected rows and take the file in again: they may hold a breach."),
}
_ON_FINDING: dict[FindingType, Step] = {
    FindingType.SOCIAL_MEDIA_RISK: (
        MANAGER,
        "Choose who handles the public post. Invite private contact, and offer nothing in public.",
    ),
    FindingType.SYSTEMIC_ISSUE: ("Product", "Decide whether to warn the other customers of this product."),
    FindingType.SALES_OVERCOMMIT: (MANAGER, "Ask sales what was promised, then honour it or withdraw it."),
}
_FROM_ENGINEERING = {
    DemandKind.FIX: "a date for a lasting fix",
    DemandKind.EXPLANATION: "a root cause analysis",
}


class Decision(Derived):
    who: str = Field(examples=["Legal"])
    what: str
    due: Moment | None = Field(description="Its own deadline, else the customer's next one.")
    overdue: bool = False


@dataclass(frozen=True)
class Situation:
    dossier: Dossier
    findings: Sequence[Finding]
    alerts: Sequence[Alert]
    credits: Sequence[CreditStanding]
    demands: Sequence[StatedDemand]
    awaits_reply: bool

    @property
    def missed(self) -> date | None:
        return min((d.due for d in self.demands if d.due and d.overdue), key=instant, default=None)

    @property
    def next_due(self) -> date | None:
        # A reply meets a demand for an answer, but no other.
        unmet = (d.due for d in self.demands if d.due and not (d.replied and d.kind is DemandKind.ANSWER))
        return min(
            (due for due in unmet if not has_passed(due, self.dossier.as_of)), key=instant, default=None
        )

    def standing(self, kind: FindingType) -> Finding | None:
        return next((f for f in self.findings if f.finding_type is kind and f.status.stands), None)

    def warns(self, kind: str) -> bool:
        return any(alert.kind == kind for alert in self.alerts)


def decisions_of(now: Situation) -> list[Decision]:
    """The customer first, then money, then the rest. A closed case keeps only its questions of money."""
    if now.dossier.case.status is Status.CLOSED:
        undermined = [_ON_ALERT["credit_undermined"]] if now.warns("credit_undermined") else []
        return [Decision(who=who, what=what, due=None) for who, what in (*_money(now), *undermined)]
    steps = [*_money(now), *(step for kind, step in _ON_ALERT.items() if now.warns(kind)), *_cause(now)]
    steps += (step for kind, step in _ON_FINDING.items() if now.standing(kind))
    due, overdue = now.next_due or now.missed, now.next_due is None and now.missed is not None
    decisions = [
        *_customer(now),
        *(Decision(who=who, what=what, due=due, overdue=overdue) for who, what in steps),
    ]
    if unread := sum(alert.kind == "unread_file" for alert in now.alerts):
        what = f"Look at the {counted(unread, 'unread file')}, which this analysis leaves out."
        decisions.append(Decision(who=OWNER, what=what, due=due, overdue=overdue))
    return decisions


def _customer(now: Situation) -> Iterator[Decision]:
    dossier = now.dossier
    replies = {stream.status for stream in dossier.filed if isinstance(stream, Reply)}
    what = None
    if ReplyStatus.APPROVED in replies:
        what = "Send the approved reply."
    elif not replies.isdisjoint(WAITING):
        what = "Approve or reject the drafted reply."
    elif now.awaits_reply:
        leaving = now.warns("churn_threat")
        what = "Call the customer, and follow up in writing." if leaving else "Answer the customer."
    if what:
        what += (
            f" Their deadline of {show_moment(now.missed)} passed with no reply on record."
            if now.missed
            else ""
        )
        yield Decision(who=MANAGER, what=what, due=now.missed or now.next_due, overdue=now.missed is not None)
    waiting = {c.ticket_id: c.due_at for c in dossier.sla.clocks if c.waiting and c.metric == "response"}
    if due := min(filter(None, waiting.values()), default=None):
        what = f"Give a first response on {listed(waiting)}."
        yield Decision(who=OWNER, what=what, due=due, overdue=due < dossier.as_of)
    for commitment in Commitments.of(dossier.case).outstanding:
        if commitment.status(dossier.as_of) == "overdue":
            terms = commitment.terms
            what = f"{terms.label} of {show_moment(terms.due_at)} is overdue: keep it, or agree a new date."
            yield Decision(who=OWNER, what=what, due=terms.due_at, overdue=True)


def _money(now: Situation) -> Iterator[Step]:
    dossier = now.dossier
    held = listed(credit.show(credit.provisional) for credit in now.credits if credit.provisional)
    for exclusion in dossier.sla.exclusions:
        if exclusion.state == "pending_legal":
            stake = f" It decides whether {held} is owed, so promise no credit before." if held else ""
            scope = f" for {listed(exclusion.tickets)}" if exclusion.tickets else ""
            yield LEGAL, f"Rule on the {exclusion_name(exclusion)}{scope}.{stake}"
    limits = dossier.ledger.rules.compensation.limits_of(Role.MANAGER)
    for credit in (credit for credit in now.credits if credit.to_offer):
        what, limit = f"Offer the SLA credit of {credit.show(credit.to_offer)}.", limits.get(credit.unit)
        if limit is None or credit.to_offer > limit.amount:
            over = f"It is over the limit of {limit}" if limit else f"Nobody decides alone in {credit.unit}"
            what += f" {over}, so a manager other than its proposer must approve it."
        yield MANAGER, what
    compensations = Compensations.of(dossier.case)
    for escalation in Escalations.of(dossier.case).open:
        who = sentence_case(spaced(escalation.to))
        if escalation.compensation_id:
            asked = compensations.get(escalation.compensation_id).award.event
            yield who, f"Approve, lower or reject: {asked.label}."
        elif escalation.topic == SUGGESTION:
            yield (
                who,
                "Record the ruling that your message suggests. Until then nobody pays the credit alone.",
            )
        elif not escalation.exclusion:
            raised = f"{escalation.raised.recorded_at:%Y-%m-%d}"
            yield who, f"Answer the escalation of {raised} ({spaced(escalation.topic)})."
    for approved in compensations.with_status(CompensationStatus.APPROVED):
        yield OWNER, f"Issue what was approved: {approved.award.event.label}."


def _cause(now: Situation) -> Iterator[Step]:
    if (bug := now.standing(FindingType.FIRMWARE_BUG_CONFIRMED)) is not None:
        ruling = Legal.of(now.dossier.case).fault_ruling
        said_at = max((instant(c.occurred_at) for c in bug.evidence if c.occurred_at), default=None)
        is_stale = (
            ruling and not ruling.event.fault_confirmed and said_at and instant(ruling.occurred_at) < said_at
        )
        if ruling is None or is_stale:
            why = (
                "Its last guidance came before the technical finding."
                if ruling
                else "No reply may name it before."
            )
            yield LEGAL, f"Decide whether we may tell the customer the cause. {why}"
    asked = listed(
        need for kind, need in _FROM_ENGINEERING.items() if any(d.kind is kind for d in now.demands)
    )
    steps = ["agree one account of the cause with product"] if now.warns("disputed_cause") else []
    steps += [f"give the case owner {asked}"] if asked else []
    if steps:
        yield ENGINEERING, f"{sentence_case(', then '.join(steps))}."
