"""Replies as people read them, and the queue of those that wait for approval."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.cases.lookup import find_case
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Receipt, View, query
from application.replies.loading import case_of, case_replies, find_reply, review_reply
from application.replies.obstacles import obstacle_of
from application.replies.reading_ahead import Reader
from domain.moments import Moment
from domain.replies.events import Answers, ApprovalBasis
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.problems import DECLARABLE, WAIVABLE, Problem, ProblemCode
from domain.replies.reply import UNSENT, WAITING, Reply, ReplyStatus
from domain.replies.wording.benefits import Benefit
from domain.text import count_words
from projections.indexes.outgoing import replies
from projections.paging import Page, Window


class ProblemView(View):
    code: ProblemCode
    message: str
    quote: str
    waivable: bool
    declarable: bool = Field(description="The approver can settle it with `not_promised`.")


class ChecklistItemView(View):
    item: str
    confirmed: bool


class ApprovalView(View):
    approver_id: UUID | None = Field(description="Null for a pre-approved template.")
    access_issued_by: UUID | None = Field(description="Whoever else handed out the approver's token.")
    basis: ApprovalBasis
    admits_fault: bool
    promises: list[Benefit] | None = Field(description="As the approver read it. Null if they did not say.")
    not_promised: list[str]
    checklist: list[ChecklistItemView]
    waived: list[ProblemCode]
    reason: str | None
    approved_at: datetime


class DeliveryView(View):
    attempts: int
    cause: str | None = Field(description="A code for why the last attempt did not succeed.")
    retry_at: datetime | None
    sent_at: datetime | None


class ReplyView(Receipt):
    position: int = Field(description="Of its latest event; in the answer to a write, the ledger's.")
    version: int
    case_id: UUID
    case_key: str
    status: ReplyStatus
    kind: ReplyKind
    channel: str
    to: str
    subject: str | None
    text: str
    public: bool
    answers: UUID | None
    digest: str = Field(description="Names this exact text, subject, channel and recipient for approval.")
    words: int
    problems: list[ProblemView] = Field(description="As the case stands now, for a reply that has not gone.")
    unexplained: list[str] = Field(description="What an approval must list in `not_promised`.")
    checklist: list[str] = Field(description="What code cannot check, so the approver does.")
    revision: int
    author_id: UUID | None
    editor_ids: list[UUID | None]
    written_by: UUID | None = Field(description="Who wrote the present revision.")
    written_at: Moment
    approval: ApprovalView | None
    approval_holds: bool = Field(description="False if it has none, or if the case has changed against it.")
    delivery: DeliveryView | None
    obstacle: str | None = Field(description="Why it has not gone, unless it only waits for a manager.")


@query(*READERS)
def get_reply(ledger: Reading, reference: str, reply_id: UUID) -> ReplyView:
    return reply_view(ledger, Reader(), find_reply(ledger, reference, reply_id))


@query(*READERS)
def list_replies(ledger: Reading, reference: str, window: Window) -> Page[ReplyView]:
    page = window.of_items([reply.id for reply in case_replies(ledger, find_case(ledger, reference))])
    return Page(
        items=[reply_view(ledger, Reader(), r) for r in ledger.get_many(Reply, page.items)], next=page.next
    )


@query(*READERS)
def reply_queue(ledger: Reading, statuses: Sequence[ReplyStatus], window: Window) -> Page[ReplyView]:
    """Over all cases, oldest first. By default those that wait for approval."""
    wanted = select(replies.c.id).where(replies.c.status.in_([s.value for s in statuses or WAITING]))
    rows, cursor = window.of_rows(ledger.db, wanted, replies.c.position)
    found = ledger.get_many(Reply, (row.id for row in rows))
    return Page(items=[reply_view(ledger, Reader(), reply) for reply in found], next=cursor)


def problem_views(problems: Sequence[Problem]) -> list[ProblemView]:
    return [
        ProblemView(**dict(problem), waivable=problem.code in WAIVABLE, declarable=problem.code in DECLARABLE)
        for problem in problems
    ]


def words_in(subject: str | None, text: str) -> int:
    return count_words(f"{subject or ''} {text}")


def reply_view(ledger: Reading, reader: Reader, reply: Reply) -> ReplyView:
    content, case, approval = reply.content, case_of(ledger, reply), reply.approval
    problems, unexplained, objection = content.problems, [], None
    if reply.status in UNSENT:
        review = review_reply(ledger, reader, reply)
        problems, unexplained = review.problems(reply.declared), review.backing.unexplained
        objection = reply.objection(review) if approval else None
    elif approval:
        problems = tuple(problem for problem in problems if problem.code in approval.event.waived)
    return ReplyView(
        **content.model_dump(include={"kind", "channel", "to", "text", "public", "answers"}),
        id=reply.id,
        position=reply.history[-1].position,
        version=reply.version,
        case_id=case.id,
        case_key=case.key,
        status=reply.status,
        subject=content.sent_subject,
        digest=content.digest,
        words=words_in(content.subject, content.text),
        problems=problem_views(problems),
        unexplained=unexplained,
        checklist=list(KINDS[content.kind].checklist),
        revision=reply.revision,
        author_id=reply.written[0].actor.principal_id,
        editor_ids=list(dict.fromkeys(entry.actor.principal_id for entry in reply.written[1:])),
        written_by=reply.written[-1].actor.principal_id,
        written_at=reply.written[-1].occurred_at,
        approval=ApprovalView(
            **approval.event.model_dump(include={"basis", *Answers.model_fields}),
            approver_id=approval.actor.principal_id,
            access_issued_by=next(iter(approval.actor.issuers), None),
            approved_at=approval.recorded_at,
        )
        if approval
        else None,
        approval_holds=approval is not None and objection is None,
        obstacle=obstacle_of(reply, objection),
        delivery=DeliveryView.model_validate(reply.delivery, from_attributes=True)
        if reply.delivery
        else None,
    )
