"""What waits for the visitor, what is about to breach, and the inbox."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import UUID

from api.console.addresses import page, url
from api.console.pages.access import recent_notices
from api.console.visits import Screen, Visit
from api.console.wording import label
from application.cases.listing import CaseFilter, get_case, list_cases
from application.compensation.views import CompensationView, search_compensations
from application.escalations.views import EVERY, read_queue
from application.inbox.views import list_inbox
from application.replies.views import ReplyView, reply_queue
from domain.cases.case import Status
from domain.cases.compensations import CompensationStatus
from domain.delivery.channels import delivered_by
from domain.moments import instant
from domain.money import show_amount
from domain.replies.reply import WAITING, ReplyStatus
from projections.paging import Window

HORIZON = timedelta(days=3)
SHOWN = 8

_QUEUE = Window(200)
_TO_SETTLE = {
    ReplyStatus.APPROVED: "Send",
    ReplyStatus.QUEUED: "Pass on",
    ReplyStatus.FAILED: "Resend",
    ReplyStatus.OUTCOME_UNKNOWN: "Confirm",
}


@dataclass(frozen=True)
class Task:
    verb: str
    title: str
    detail: str
    case_id: UUID
    address: str
    since: date
    is_mine: bool


@page("", read_queue)
def home(visit: Visit) -> Screen:
    call, tasks = visit.call, _tasks(visit)
    soon = CaseFilter(status=Status.OPEN, due_before=visit.now + HORIZON, newest_first=True)
    due = list_cases(call, Window(1000), soon)
    dated = sorted((case.due_at, case.id) for case in due.items if case.due_at)
    ahead = [id for at, id in dated if at >= visit.now]
    passed = [id for at, id in reversed(dated) if at < visit.now]
    mine, others = [t for t in tasks if t.is_mine], [t for t in tasks if not t.is_mine]
    shown = {*ahead[:SHOWN], *passed[:SHOWN], *(task.case_id for task in (*mine[:SHOWN], *others[:SHOWN]))}
    return Screen(
        "home.html",
        mine=mine,
        others=others,
        ahead=ahead,
        passed=passed,
        is_partial=due.next is not None,
        cases={id: get_case(call, str(id)) for id in shown},
        inbox=list_inbox(call, Window(SHOWN)),
        owned=list_cases(call, Window(SHOWN), CaseFilter(status=Status.OPEN, owner="me", newest_first=True)),
        shown=SHOWN,
        access_notices=recent_notices(visit),
    )


@page("/queue", read_queue)
def queue_page(visit: Visit) -> Screen:
    tasks = _tasks(visit)
    cases = {id: get_case(visit.call, str(id)) for id in {task.case_id for task in tasks}}
    return Screen("queue.html", tasks=tasks, cases=cases, most=_QUEUE.limit)


def offer_name(offer: CompensationView) -> str:
    given = show_amount(offer.amount, offer.unit) if offer.amount and offer.unit else label(offer.remedy)
    return f"{label(offer.basis)}: {given}"


def _tasks(visit: Visit) -> list[Task]:
    tasks = (*_escalations(visit), *_offers(visit), *_replies(visit))
    return sorted(tasks, key=lambda task: instant(task.since))


def _escalations(visit: Visit) -> Iterator[Task]:
    decides = visit.may("approve_escalation") or visit.may("give_guidance")
    own = {one.id: one for one in read_queue(visit.call, _QUEUE).items} if decides else {}
    for one in (own | {one.id: one for one in read_queue(visit.call, _QUEUE, EVERY).items}).values():
        is_legal = one.queue == "legal"
        yield Task(
            "Rule" if is_legal else "Decide",
            offer_name(one.compensation) if one.compensation else label(one.topic),
            one.reason,
            one.case_id,
            url("escalation_page", case=one.case_id, escalation_id=one.id),
            one.raised_at,
            one.id in own and (is_legal or one.raised_by != visit.me),
        )


def _offers(visit: Visit) -> Iterator[Task]:
    for offer in search_compensations(visit.call, _QUEUE, status=CompensationStatus.APPROVED).items:
        address = url("case_page", "compensation", case=offer.case_id)
        is_mine = visit.may("issue") and visit.me in {offer.proposed_by, offer.approved_by}
        yield Task(
            "Issue", offer_name(offer), offer.reason, offer.case_id, address, offer.proposed_at, is_mine
        )


def _replies(visit: Visit) -> Iterator[Task]:
    # Asked apart, so that old rejected drafts cannot crowd out those that wait.
    for statuses in (WAITING, tuple(_TO_SETTLE), (ReplyStatus.REJECTED,)):
        for reply in reply_queue(visit.call, statuses, _QUEUE).items:
            if step := _next_step(visit, reply):
                address = url("reply_page", case=reply.case_id, reply_id=reply.id)
                title = f"Reply to {reply.to}"
                yield Task(step[0], title, reply.text, reply.case_id, address, reply.written_at, step[1])


def _next_step(visit: Visit, reply: ReplyView) -> tuple[str, bool] | None:
    """What is to be done, and whether by the visitor."""
    wrote = visit.me in {reply.author_id, *reply.editor_ids}
    if reply.status is ReplyStatus.REJECTED:
        return ("Rewrite", True) if wrote else None
    if reply.status is ReplyStatus.QUEUED and delivered_by(reply.channel):
        return None
    if reply.status in _TO_SETTLE:
        return _TO_SETTLE[reply.status], visit.may("send_reply")
    if any(not problem.waivable for problem in reply.problems):
        return "Fix", wrote
    return "Approve", visit.may("approve_reply") and not wrote
