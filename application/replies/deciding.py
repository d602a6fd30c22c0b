"""What becomes of a draft: approved, rejected or withdrawn, and then sent."""

from uuid import UUID

from pydantic import Field, StrictBool

from application.delivery.staff import is_staff
from application.ledger.callers import CASEWORKERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt
from application.replies.commands import reading_command, reply_command
from application.replies.loading import find_reply, read_content, review_reply
from application.replies.reading_ahead import Reader
from domain.actors import Role
from domain.delivery.channels import delivered_by
from domain.model import Code, Line, Model, Prose
from domain.money import Money
from domain.refusals import InvalidInput, RuleBroken
from domain.replies.declarations import Declarations
from domain.replies.events import Answers, ChecklistItem
from domain.replies.kinds import KINDS
from domain.replies.problems import ProblemCode
from domain.replies.reply import Reply
from domain.replies.wording.benefits import Benefit

MAX_DECLARED = 250


class InternalReply(RuleBroken):
    pass


class RepliesApproval(Model):
    digest: Code = Field(description="Of the reply as you read it.", examples=["9f2c41d0e7"])
    admits_fault: StrictBool = Field(
        description="Your own reading: does it admit a product fault? The checks can miss one.",
        examples=[False],
    )
    promises: tuple[Benefit, ...] | None = Field(
        default=None,
        max_length=len(Benefit),
        description="Your own reading: what does it promise? Each kind needs a grant, and `[]` says nothing. "
        "Left out, it is recorded as not answered.",
    )
    not_promised: tuple[Money | Line, ...] = Field(
        default=(),
        max_length=MAX_DECLARED,
        description="Each entry of the reply's `unexplained` that you declare to be no promise, such as a "
        "price or the customer's own request. Any spelling of a figure will do.",
    )
    checklist: tuple[Code, ...] = Field(
        default=(), max_length=20, description="The lines of the reply's `checklist` that you confirm."
    )
    waive: tuple[ProblemCode, ...] = Field(
        default=(), max_length=9, description="Of `too_long`, `banned_phrase` and `meta_commentary`."
    )
    reason: Prose | None = Field(default=None, description="Needed with `waive`.")


class RepliesRemark(Model):
    reason: Prose | None = Field(default=None, examples=["The customer has called in the meantime."])


def _read_reply(ledger: Reading, reader: Reader, reference: str, reply_id: UUID) -> None:
    read_content(ledger, reader, find_reply(ledger, reference, reply_id).content)


def _read_for_approval(
    ledger: Reading, reader: Reader, reference: str, reply_id: UUID, request: RepliesApproval
) -> None:
    _read_reply(ledger, reader, reference, reply_id)
    reader(_declarations, request)


def _read_for_resending(
    ledger: Reading, reader: Reader, reference: str, reply_id: UUID, request: Reason
) -> None:
    _read_reply(ledger, reader, reference, reply_id)


def _declarations(request: RepliesApproval) -> Declarations:
    return Declarations.of(map(str, request.not_promised))


@reading_command(Role.MANAGER, ahead=_read_for_approval)
def approve_reply(
    tx: Transaction, reader: Reader, reference: str, reply_id: UUID, request: RepliesApproval
) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    review, asked = review_reply(tx, reader, reply), KINDS[reply.content.kind].checklist
    if request.digest == reply.content.digest and not set(asked).issuperset(request.checklist):
        raise InvalidInput(f"takes only these lines: {'; '.join(asked)}", "checklist")
    answers = Answers(
        admits_fault=request.admits_fault,
        promises=request.promises,
        not_promised=reader(_declarations, request).clear(review.backing),
        checklist=tuple(ChecklistItem(item=line, confirmed=line in request.checklist) for line in asked),
        waived=request.waive,
        reason=request.reason,
    )
    reply.approve(review, request.digest, answers, tx.by)
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def reject_reply(tx: Transaction, reference: str, reply_id: UUID, request: Reason) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.reject(request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(*CASEWORKERS)
def withdraw_reply(tx: Transaction, reference: str, reply_id: UUID, request: RepliesRemark) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.withdraw(request.reason, tx.by)
    return _saved(tx, reply)


@reading_command(Role.MANAGER, ahead=_read_reply)
def send_reply(tx: Transaction, reader: Reader, reference: str, reply_id: UUID) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.send(review_reply(tx, reader, reply), tx.by)
    content, channel = reply.content, delivered_by(reply.content.channel)
    if KINDS[content.kind].internal and channel and not is_staff(tx, channel, content.to):
        raise InternalReply(f"A {content.kind} answers a colleague, and this recipient is not staff.")
    return _saved(tx, reply)


@reading_command(Role.MANAGER, ahead=_read_for_resending)
def resend_reply(tx: Transaction, reader: Reader, reference: str, reply_id: UUID, request: Reason) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.resend(review_reply(tx, reader, reply), request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def confirm_sent(tx: Transaction, reference: str, reply_id: UUID, request: RepliesRemark) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.confirm_sent(request.reason, tx.by)
    return _saved(tx, reply)


def _saved(tx: Transaction, reply: Reply) -> Receipt:
    tx.save(reply)
    return Receipt(id=reply.id)
