"""What becomes of a draft: approved, rejected or withdrawn, and then sent."""

from uuid import UUID

from pydantic import Field, StrictBool

from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt
from application.notifications.staff import is_staff
from application.replies.standing import find_reply, review_reply
from application.replies.views import reply_command
from domain.actors import Role
from domain.delivery.channels import delivered_by
from domain.model import Code, Model, Prose
from domain.refusals import RuleBroken
from domain.replies.kinds import KINDS
from domain.replies.problems import ProblemCode
from domain.replies.reply import Reply


class InternalReply(RuleBroken):
    pass


class Approval(Model):
    digest: Code = Field(description="Of the reply as you read it.", examples=["9f2c41d0e7"])
    admits_fault: StrictBool = Field(
        description="Your own reading: does it admit a product fault? The checks can miss one.",
        examples=[False],
    )
    waive: tuple[ProblemCode, ...] = Field(
        default=(), max_length=9, description="Of `too_long`, `banned_phrase` and `meta_commentary`."
    )
    reason: Prose | None = Field(default=None, description="Needed with `waive`.")


class Remark(Model):
    reason: Prose | None = Field(default=None, examples=["The customer has called in the meantime."])


@reply_command(Role.MANAGER)
def approve_reply(tx: Transaction, reference: str, reply_id: UUID, request: Approval) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    review = review_reply(tx, reply)
    reply.approve(review, request.digest, request.admits_fault, request.waive, request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def reject_reply(tx: Transaction, reference: str, reply_id: UUID, request: Reason) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.reject(request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(*CASEWORKERS)
def withdraw_reply(tx: Transaction, reference: str, reply_id: UUID, request: Remark) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.withdraw(request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def send_reply(tx: Transaction, reference: str, reply_id: UUID) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.send(review_reply(tx, reply), tx.by)
    content, channel = reply.content, delivered_by(reply.content.channel)
    if KINDS[content.kind].internal and channel and not is_staff(tx, channel, content.to):
        raise InternalReply(f"A {content.kind} answers a colleague, and this recipient is not staff.")
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def resend_reply(tx: Transaction, reference: str, reply_id: UUID, request: Reason) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.resend(review_reply(tx, reply), request.reason, tx.by)
    return _saved(tx, reply)


@reply_command(Role.MANAGER)
def confirm_sent(tx: Transaction, reference: str, reply_id: UUID, request: Remark) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    reply.confirm_sent(request.reason, tx.by)
    return _saved(tx, reply)


def _saved(tx: Transaction, reply: Reply) -> Receipt:
    tx.save(reply)
    return Receipt(id=reply.id)
