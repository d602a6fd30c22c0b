"""Replies as people read them, and the queue of those that wait for approval."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Concatenate, ParamSpec
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.cases.lookup import find_case
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, UseCase, View, command, query
from application.replies.standing import case_of, case_replies, find_reply, review_reply
from domain.actors import Role
from domain.moments import Moment
from domain.replies.events import ApprovalBasis
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.problems import WAIVABLE, Problem, ProblemCode
from domain.replies.reply import UNSENT, WAITING, Reply, ReplyStatus
from domain.replies.text import count_words
from projections.indexes.replies import replies
from projections.paging import Page, Window

P = ParamSpec("P")


class ProblemView(View):
    code: ProblemCode
    message: str
    quote: str
    waivable: bool


class ApprovalView(View):
    approver_id: UUID | None = Field(description="Null for a pre-approved template.")
    basis: ApprovalBasis
    admits_fault: bool
    waived: list[ProblemCode]
    reason: str | None
    approved_at: datetime


class DeliveryView(View):
    attempts: int
    cause: str | None = Field(description="A code for why the last attempt did not succeed.")
    retry_at: datetime | None
    sent_at: datetime | None


class ReplyView(View):
    id: UUID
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
    checklist: list[str] = Field(description="What code cannot check, so the approver does.")
    revision: int
    author_id: UUID | None
    editor_ids: list[UUID | None]
    written_at: Moment
    approval: ApprovalView | None
    delivery: DeliveryView | None


def reply_command(
    *roles: Role,
) -> Callable[[Callable[Concatenate[Transaction, P], Receipt]], UseCase[P, ReplyView]]:
    """A command that answers with the reply as it left it.

    The view is read afterwards, so that no customer's text is kept among the answers to retries.
    """

    def decorate(function: Callable[Concatenate[Transaction, P], Receipt]) -> UseCase[P, ReplyView]:
        write = command(*roles)(function)

        def run(call: Call, /, *args: P.args, **kwargs: P.kwargs) -> ReplyView:
            receipt = write(call, *args, **kwargs)
            with call.ledger.reading(call.caller, receipt.position) as ledger:
                view = reply_view(ledger, ledger.get(Reply, receipt.id))
            return view.model_copy(update={"position": receipt.position})

        return UseCase(roles, run, function)

    return decorate


@query(*READERS)
def get_reply(ledger: Reading, reference: str, reply_id: UUID) -> ReplyView:
    return reply_view(ledger, find_reply(ledger, reference, reply_id))


@query(*READERS)
def list_replies(ledger: Reading, reference: str, window: Window) -> Page[ReplyView]:
    page = window.of_items([reply.id for reply in case_replies(ledger, find_case(ledger, reference))])
    return Page(items=[reply_view(ledger, r) for r in ledger.get_many(Reply, page.items)], next=page.next)


@query(*READERS)
def reply_queue(ledger: Reading, statuses: Sequence[ReplyStatus], window: Window) -> Page[ReplyView]:
    """Over all cases, oldest first. By default those that wait for approval."""
    wanted = select(replies.c.id).where(replies.c.status.in_([s.value for s in statuses or WAITING]))
    rows, cursor = window.of_rows(ledger.db, wanted, replies.c.position)
    found = ledger.get_many(Reply, (row.id for row in rows))
    return Page(items=[reply_view(ledger, reply) for reply in found], next=cursor)


def problem_views(problems: Sequence[Problem]) -> list[ProblemView]:
    return [ProblemView(**dict(problem), waivable=problem.code in WAIVABLE) for problem in problems]


def words_in(subject: str | None, text: str) -> int:
    return count_words(f"{subject or ''} {text}")


def reply_view(ledger: Reading, reply: Reply) -> ReplyView:
    content, case, approval = reply.content, case_of(ledger, reply), reply.approval
    problems = review_reply(ledger, reply).problems if reply.status in UNSENT else content.problems
    if reply.status not in UNSENT and approval:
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
        checklist=list(KINDS[content.kind].checklist),
        revision=reply.revision,
        author_id=reply.written[0].actor.principal_id,
        editor_ids=list(dict.fromkeys(entry.actor.principal_id for entry in reply.written[1:])),
        written_at=reply.written[-1].occurred_at,
        approval=ApprovalView(
            **approval.event.model_dump(include={"basis", "admits_fault", "waived", "reason"}),
            approver_id=approval.actor.principal_id,
            approved_at=approval.recorded_at,
        )
        if approval
        else None,
        delivery=DeliveryView.model_validate(reply.delivery, from_attributes=True)
        if reply.delivery
        else None,
    )
