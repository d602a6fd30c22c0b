"""Why a reply has not gone, in a sentence."""

from domain.codes import spaced
from domain.delivery.causes import in_words
from domain.delivery.channels import delivered_by
from domain.delivery.outgoing import DeliveryStatus
from domain.refusals import RuleBroken
from domain.replies.events import ReplyBlocked, ReplyRejected
from domain.replies.reply import Reply, ReplyStatus

_LAPSES = {
    "checks_failed": "it no longer passed its checks",
    "fault_not_confirmed": "it admits a product fault, and legal no longer confirms one",
    "promise_not_granted": "it promises something that is no longer granted",
    "approval_lapsed": "the policy no longer allows the approval that it had",
    "reply_erased": "its text or recipient was erased",
}


def obstacle_of(reply: Reply, objection: RuleBroken | None) -> str | None:
    """`objection` is what stands against an approved text now. None for one that only waits for a manager."""
    cause = in_words(reply.delivery.cause) if reply.delivery and reply.delivery.cause else None
    match reply.status:
        case ReplyStatus.REJECTED:
            return f"It was rejected: {reply.entries(ReplyRejected)[-1].event.reason}"
        case ReplyStatus.BLOCKED:
            why = _lapse(reply.entries(ReplyBlocked)[-1].event.cause)
            return f"It was stopped before delivery, because {why}. It needs a new approval."
        case ReplyStatus.OUTCOME_UNKNOWN:
            return f"It may have reached the customer: {cause}. A manager confirms, resends or withdraws it."
        case ReplyStatus.FAILED:
            return f"It could not be sent: {cause}."
        case ReplyStatus.APPROVED | ReplyStatus.QUEUED if objection:
            return f"It cannot go as approved, because {_lapse(objection.code)}."
        case ReplyStatus.QUEUED if cause:
            return f"It has not gone yet: {cause}. It will be tried again."
        case ReplyStatus.QUEUED if delivered_by(reply.channel):
            return f"It has not gone yet. It waits for a worker that is set up to send by {reply.channel}."
        case ReplyStatus.QUEUED:
            return (
                f"Caseledger sends nothing by {reply.channel}. Pass it on, and have a manager confirm that."
            )
        case ReplyStatus.WITHDRAWN if (
            reply.delivery and reply.delivery.status is DeliveryStatus.OUTCOME_UNKNOWN
        ):
            return f"It was withdrawn, but may have reached the customer before: {cause}."
    return None


def _lapse(code: str) -> str:
    return _LAPSES.get(code) or spaced(code)
