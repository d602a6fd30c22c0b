"""Work for which a customer waits: clocks, commitments, answers and replies."""

from collections.abc import Iterator
from dataclasses import replace

from domain.cases.commitments import Commitments
from domain.cases.tickets import Tickets
from domain.delivery.channels import delivered_by
from domain.delivery.outgoing import DeliveryStatus
from domain.moments import instant, show_moment
from domain.names import ticket_key
from domain.notifications import BRIEFING, Notification
from domain.replies.checks import read_text
from domain.replies.events import ReplyRejected
from domain.replies.problems import DECLARABLE, WAIVABLE
from domain.replies.reply import UNSENT, WAITING, Reply, ReplyStatus
from domain.replies.review import Review
from domain.routing.passage import Passage
from domain.signals import Party
from projections.due_times import waiting_clocks
from projections.findings.demands import awaiting_reply, last_reply
from projections.findings.finding import suggestion_in
from projections.reply_standing import standing_of
from projections.work.items import CASEWORKER, MANAGERS, Audience, Item, Kind
from projections.work.situation import Situation

_AWAITED = {"response": "Give a first response on", "update": "Give an update on", "resolution": "Resolve"}
_COMMITMENTS = {
    "promise": (Kind.PROMISE, "Keep a promise to the customer, or agree a new date."),
    "customer_deadline": (Kind.PROMISE, "Meet the customer's deadline, or agree a new date."),
    "regulatory": (Kind.DEADLINE, "Meet a regulatory deadline."),
}
_UNSETTLED = {
    ReplyStatus.FAILED: "Resend, edit or withdraw a reply that could not be delivered.",
    ReplyStatus.OUTCOME_UNKNOWN: "Confirm, resend or withdraw a reply that may not have arrived.",
}


def clocks(now: Situation) -> Iterator[Item]:
    """One that is paused for an unknown time has no due time, and needs nobody."""
    for clock in waiting_clocks(now.dossier):
        if clock.due_at:
            key = ticket_key(clock.ticket_id)
            priority = f" ({clock.priority})" if clock.priority else ""
            what = f"{_AWAITED[clock.metric]} ticket {clock.ticket_id}{priority}."
            ticket = Tickets.of(now.case).latest[key]
            yield Item(Kind.CLOCK, f"{key}:{clock.metric}", CASEWORKER, what, ticket, clock.due_at, "ticket")


def commitments(now: Situation) -> Iterator[Item]:
    for one in Commitments.of(now.case).outstanding:
        terms = one.terms
        kind, what = _COMMITMENTS[terms.kind]
        if terms.optional:
            what = f"Send a summary resolution, if the customer accepts our answer ({terms.preset})."
        elif terms.preset:
            what = f"Send the final response by the regulatory deadline ({terms.preset})."
        to = replace(CASEWORKER, also=frozenset({terms.owner_id}))
        stated = next(entry for entry in reversed(now.case.history) if entry.event is terms)
        yield Item(kind, one.id, to, what, one.made, terms.due_at, "commitment", one.id, stated)


def unanswered(now: Situation) -> Iterator[Item]:
    """A message that support logged answers an ordinary one. A demand or a threat takes a reply."""
    if not now.is_complaint:
        return
    dossier = now.dossier
    answers = [instant(one.occurred_at) for one in dossier.messages if one.party is Party.SUPPORT]
    answered_at = max(filter(None, (*answers, last_reply(now.sources))), default=None)
    waiting = [
        message
        for message in dossier.customer_messages
        if (answered_at is None or instant(message.occurred_at) > answered_at)
        and not (message.is_erased or Passage.of(message).needs_no_answer)
    ]
    pressing = [] if waiting else awaiting_reply(now.sources)
    if not waiting and not pressing:
        return
    what = (
        "Call the customer, and follow up in writing."
        if now.warns("churn_threat")
        else "Answer the customer."
    )
    if any(reply.status in UNSENT for reply in now.replies):
        what += " A reply is written, and has not gone."
    if now.missed:
        what += f" Their deadline of {show_moment(now.missed)} passed with no reply on record."
    due = now.missed or now.next_due
    if due and all(one.evidence.suggested_by for one in now.demands if one.due == due):
        what += " The date was read from their words, and is not confirmed."
    since = waiting[0].received if waiting else now.case.opened
    # Only a manager sends a reply, so a briefing asks it of them.
    to = replace(CASEWORKER, label=MANAGERS.label)
    yield Item(Kind.UNANSWERED, "", to, what, since, due, suggestion=suggestion_in(pressing))


def replies(now: Situation) -> Iterator[Item]:
    for reply in now.replies:
        if step := _next_step(now, reply):
            last = reply.history[-1]
            due = last.recorded_at if step[0] is Kind.DELIVERY else now.missed or now.next_due
            quotes = last if isinstance(last.event, ReplyRejected) else reply.written[-1]
            yield Item(step[0], reply.id, *step[1:], reply.written[-1], due, "reply", reply.id, quotes)


def failed_notices(now: Situation) -> Iterator[Item]:
    for notice in now.dossier.filed:
        if not isinstance(notice, Notification) or notice.is_erased or notice.is_pending:
            continue
        status, last = notice.delivery.status, notice.history[-1]
        if status in (DeliveryStatus.FAILED, DeliveryStatus.OUTCOME_UNKNOWN):
            name = "briefing" if notice.queued.topic == BRIEFING else "notice"
            fate = "could not be delivered" if status is DeliveryStatus.FAILED else "may not have arrived"
            what = f"Tell a colleague by other means: a {name} by {notice.channel} {fate}."
            yield Item(
                Kind.DELIVERY, notice.id, MANAGERS, what, last, quotes=notice.history[0], can_be_seen=True
            )


def _next_step(now: Situation, reply: Reply) -> tuple[Kind, Audience, str] | None:
    status, writers = reply.status, frozenset(reply.writer_ids)
    authors = Audience(None, "Author", also=writers) if writers - {None} else CASEWORKER
    if status in _UNSETTLED:
        return Kind.DELIVERY, MANAGERS, _UNSETTLED[status]
    if status is ReplyStatus.APPROVED:
        return Kind.REPLY, MANAGERS, "Send the approved reply."
    if status is ReplyStatus.QUEUED and not delivered_by(reply.channel):
        return Kind.REPLY, MANAGERS, "Deliver the approved reply by hand, and confirm that it went."
    if status is ReplyStatus.REJECTED and now.is_open:
        return Kind.REPLY, authors, "Rewrite or withdraw the rejected reply."
    if status not in WAITING:
        return None
    if _cannot_pass(now, reply):
        return Kind.REPLY, authors, "Fix the drafted reply, which cannot be approved as it stands."
    return Kind.APPROVAL, replace(MANAGERS, barred=writers), "Approve or reject the drafted reply."


def _cannot_pass(now: Situation, reply: Reply) -> bool:
    ledger, content = now.dossier.ledger, reply.content
    rules, has_subject = ledger.rules.replies, content.subject is not None
    read = read_text(content.text, content.kind, rules, content.sent_subject, content.public, has_subject)
    review = Review(content, read, rules, standing_of(ledger, now.case, reply.written[0].actor.role))
    return any(problem.code not in WAIVABLE | DECLARABLE for problem in review.problems())
