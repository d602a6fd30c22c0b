"""Work on a case's credits and escalations: to decide, to offer, to issue, and to hear the answer."""

from collections.abc import Iterator
from dataclasses import replace

from domain.actors import Role
from domain.authority.deciders import deciding_desk
from domain.cases.compensations import Compensation, Compensations, CompensationStatus
from domain.cases.escalations import (
    LEGAL,
    QUESTION,
    SUGGESTION,
    TAKEOVER,
    Escalation,
    Escalations,
    EscalationStatus,
)
from domain.names import code_key
from domain.sla.results import TriggeredExclusion
from projections.findings.alerts import is_overpaid
from projections.findings.contract import exclusion_name
from projections.findings.questions import suggestion_behind
from projections.findings.wording import listed, sentence_case, spaced
from projections.work.items import CASEWORKER, LAWYERS, MANAGERS, Audience, Item, Kind
from projections.work.situation import Situation

_QUESTIONS = {
    QUESTION: "Answer a question.",
    TAKEOVER: "Decide whether to take over the case.",
    SUGGESTION: "Record the ruling that your message suggests. Until then nobody pays the credit alone.",
    "sla": "Decide what to do about a missed target, for which the customer still waits.",
}
# These are settled on the account or by legal, where each has an item of its own.
_SETTLED_ELSEWHERE = {
    "terms_unconfirmed", "amendment_proposed", "unread_clause", "amount_to_approve", "exclusion_pending",
    "period_open",
}  # fmt: skip


def escalations(now: Situation) -> Iterator[Item]:
    waiting = Escalations.of(now.case).open
    pending = {code_key(one.id): one for one in now.dossier.sla.exclusions if one.state == "pending_legal"}
    for one in waiting:
        kind, asked = Kind.QUESTION, _asked_for(now, one)
        if asked:
            kind, what = Kind.APPROVAL, f"Approve, lower or reject: {_name_of(asked)}."
        elif one.exclusion:
            own = TriggeredExclusion(id=one.exclusion, state="pending_legal")
            what = _ruling(now, pending.get(code_key(one.exclusion), own), one.tickets)
        else:
            what = _QUESTIONS.get(one.topic, _QUESTIONS[QUESTION])
        quotes = one.raised if one.raised.actor.principal_id else None
        item = Item(
            kind, one.id, _deciders(now, one), what, one.raised, now.due, "escalation", one.id, quotes
        )
        yield (
            item
            if asked
            else replace(item, suggestion=suggestion_behind(now.sources, one.topic, one.exclusion))
        )
    if not now.is_open and not any(credit.provisional for credit in now.credits):
        return
    for key in pending.keys() - {code_key(one.exclusion) for one in waiting if one.exclusion}:
        what, suggestion = _ruling(now, pending[key], ()), suggestion_behind(now.sources, QUESTION, key)
        yield Item(Kind.QUESTION, key, LAWYERS, what, now.case.opened, now.due, suggestion=suggestion)


def answers(now: Situation) -> Iterator[Item]:
    """Whoever has since issued what they asked for, or closed the case, has seen the answer."""
    for one in Escalations.of(now.case).all:
        asker, ended = one.raised.actor.principal_id, one.ended
        if not ended or asker in (None, ended.actor.principal_id) or ended.actor.role is Role.SYSTEM:
            continue
        asked = _asked_for(now, one)
        acts = filter(None, (now.case.closing, asked.issued if asked else None))
        if any(act.actor.principal_id == asker and act.position > ended.position for act in acts):
            continue
        if asked and one.status is EscalationStatus.APPROVED and asked.money != asked.proposed.event.money:
            outcome = f"{_name_of(asked)} was approved, of the {asked.proposed.event.money} that you proposed"
        else:
            outcome = f"{_name_of(asked) if asked else 'your question'} was {one.status}"
        to, what = Audience(None, "Asker", also=frozenset({asker})), f"Read the answer: {outcome}."
        yield Item(Kind.ANSWER, one.id, to, what, ended, None, "escalation", one.id, ended, can_be_seen=True)


def granted(now: Situation) -> Iterator[Item]:
    for one in Compensations.of(now.case).with_status(CompensationStatus.APPROVED, CompensationStatus.ISSUED):
        name, is_issued = _name_of(one), one.status is CompensationStatus.ISSUED
        tickets = [paid.ticket_id for paid in one.breaches if is_overpaid(now.dossier, paid)]
        why = f"the facts now on record owe less for {listed(tickets)}, or leave it unsettled"
        theirs = replace(CASEWORKER, also=frozenset({one.proposer_id}))
        item = Item(Kind.CREDIT_TO_ISSUE, one.id, theirs, "", one.award, now.due, "compensation", one.id)
        if tickets and is_issued:
            what, key = f"Keep or reverse the issued {name}: {why}.", f"{one.id}:{','.join(tickets)}"
            yield replace(
                item, kind=Kind.UNDERMINED_CREDIT, key=key, to=MANAGERS, what=what, can_be_seen=True
            )
        elif tickets:
            yield replace(item, kind=Kind.UNDERMINED_CREDIT, what=f"Withdraw the approved {name}: {why}.")
        elif not is_issued:
            yield replace(item, what=f"Issue what was approved: {name}.")


def owed(now: Situation) -> Iterator[Item]:
    for credit in (credit for credit in now.credits if credit.to_offer):
        limit = now.dossier.ledger.rules.compensation.limits_of(Role.MANAGER).get(credit.unit)
        what = f"Offer the SLA credit of {credit.show(credit.to_offer)}."
        if limit is None or credit.to_offer > limit.amount:
            over = f"It is over the limit of {limit}" if limit else f"Nobody decides alone in {credit.unit}"
            what += f" {over}, so a manager other than its proposer must approve it."
        yield Item(
            Kind.CREDIT_TO_OFFER, credit.unit, MANAGERS, what, now.case.opened, now.due, "compensation"
        )


def open_points(now: Situation) -> Iterator[Item]:
    """A case with no ticket or outage earns no credit, so it needs no terms."""
    dossier, opened = now.dossier, now.case.opened
    if not now.is_open or not (dossier.tickets or dossier.facts.outages):
        return
    for point in dossier.sla.open_points:
        if point.code in _SETTLED_ELSEWHERE:
            continue
        what = f"Settle an open point of the credit. {point.message}"
        if point.code == "outage_in_doubt":
            # Its message may name a case by its key, which is personal text.
            what = f"Settle the doubt about outage {point.ticket_id}, on which the credit rests."
        elif not dossier.contracts:
            if not now.is_complaint:
                continue
            what = "Record the contract terms that cover these tickets, if there are any."
        to = CASEWORKER if point.code == "unknown_clock" else MANAGERS
        yield Item(Kind.OPEN_POINT, what, to, what, opened, now.due, can_be_seen=not dossier.contracts)
    if late := [one.ticket_id or "" for one in dossier.sla.notices if one.code == "claim_window_missed"]:
        what = "Decide whether to honour the credit, though its claim window closed."
        yield Item(Kind.OPEN_POINT, ",".join(late), MANAGERS, what, opened, now.due, can_be_seen=True)


def _asked_for(now: Situation, escalation: Escalation) -> Compensation | None:
    id = escalation.compensation_id
    return Compensations.of(now.case).get(id) if id else None


def _name_of(compensation: Compensation) -> str:
    award = compensation.award.event
    return award.label if award.money else f"Remedy ({spaced(award.remedy or '')})"


def _deciders(now: Situation, escalation: Escalation) -> Audience:
    if escalation.to == LEGAL:
        return LAWYERS
    asked = _asked_for(now, escalation)
    unit = asked.proposed.event.unit if asked else None
    desk = deciding_desk(escalation, unit, now.dossier.ledger.rules.compensation)
    label = sentence_case(spaced(desk)) if desk else MANAGERS.label
    return Audience("manager", label, desk, barred=frozenset({escalation.raised.actor.principal_id}))


def _ruling(now: Situation, exclusion: TriggeredExclusion, tickets: tuple[str, ...]) -> str:
    held = listed(credit.show(credit.provisional) for credit in now.credits if credit.provisional)
    stake = f" It decides whether {held} is owed, so promise no credit before." if held else ""
    scope = f" for {named}" if (named := listed(tickets or exclusion.tickets)) else ""
    return f"Rule on the {exclusion_name(exclusion)}{scope}.{stake}"
