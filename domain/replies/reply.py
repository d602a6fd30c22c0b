"""One reply, from draft through approval to delivery."""

from enum import StrEnum
from typing import Any
from uuid import UUID

from domain.actors import Role, Stamp
from domain.delivery.channels import delivered_by
from domain.delivery.outgoing import Attempt, Delivered, Delivery
from domain.events import Entry
from domain.refusals import Forbidden, InvalidInput, RuleBroken
from domain.replies.checks import CHECKS_VERSION, WAIVABLE
from domain.replies.events import (
    AnswerRecorded,
    Answers,
    ApprovalBasis,
    ChatAnswerRecorded,
    PhoneAnswerRecorded,
    ReplyApproved,
    ReplyBlocked,
    ReplyCancelled,
    ReplyConfirmedSent,
    ReplyDrafted,
    ReplyEdited,
    ReplyQueued,
    ReplyRejected,
    ReplyWithdrawn,
    ReplyWritten,
)
from domain.replies.review import Review
from domain.streams import Stream


class ReplyStatus(StrEnum):
    DRAFT = "draft"
    REJECTED = "rejected"
    APPROVED = "approved"
    QUEUED = "queued"
    BLOCKED = "blocked"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"
    OUTCOME_UNKNOWN = "outcome_unknown"
    WITHDRAWN = "withdrawn"
    CANCELLED = "cancelled"
    GIVEN_BY_PHONE = "given_by_phone"
    GIVEN_IN_CHAT = "given_in_chat"


WAITING = (ReplyStatus.DRAFT, ReplyStatus.BLOCKED)
"""For an approver."""
EDITABLE = (*WAITING, ReplyStatus.REJECTED, ReplyStatus.APPROVED, ReplyStatus.FAILED)
UNSENT = (*EDITABLE, ReplyStatus.QUEUED)
_GIVEN: dict[type, ReplyStatus] = {
    PhoneAnswerRecorded: ReplyStatus.GIVEN_BY_PHONE,
    ChatAnswerRecorded: ReplyStatus.GIVEN_IN_CHAT,
}


class ReplyNotApproved(RuleBroken):
    pass


class AlreadyApproved(RuleBroken):
    pass


class AlreadyQueued(RuleBroken):
    pass


class AlreadySent(RuleBroken):
    pass


class DeliveryUnsettled(RuleBroken):
    pass


class ReplyEnded(RuleBroken):
    pass


class ReplyErased(RuleBroken):
    pass


class DigestMismatch(RuleBroken):
    pass


class OwnReply(Forbidden):
    pass


class NotYourReply(Forbidden):
    pass


_REFUSALS: dict[ReplyStatus, tuple[type[RuleBroken], str]] = {
    ReplyStatus.DRAFT: (ReplyNotApproved, "is not approved. A manager must approve its exact text first."),
    ReplyStatus.REJECTED: (
        ReplyNotApproved,
        "was rejected. Save it again, changed or not, to ask for approval.",
    ),
    ReplyStatus.BLOCKED: (ReplyNotApproved, "was stopped before delivery, and needs a new approval."),
    ReplyStatus.APPROVED: (AlreadyApproved, "is approved already, and waits for a manager to send it."),
    ReplyStatus.QUEUED: (AlreadyQueued, "is queued already, and goes once. Withdraw it to stop it."),
    ReplyStatus.SENDING: (AlreadyQueued, "is being sent at this moment."),
    ReplyStatus.SENT: (AlreadySent, "was sent. Draft a new one to say more."),
    ReplyStatus.GIVEN_IN_CHAT: (AlreadySent, "was given in live chat. Draft a new one to say more."),
    ReplyStatus.GIVEN_BY_PHONE: (AlreadySent, "was given by phone. Draft a new one to say more."),
    ReplyStatus.FAILED: (DeliveryUnsettled, "could not be delivered. Resend, edit or withdraw it."),
    ReplyStatus.OUTCOME_UNKNOWN: (
        DeliveryUnsettled,
        "may have reached the customer. A manager can confirm that it did, resend it or withdraw it.",
    ),
    ReplyStatus.WITHDRAWN: (ReplyEnded, "was withdrawn. Draft a new one."),
    ReplyStatus.CANCELLED: (ReplyErased, "was cancelled, because its text or recipient was erased."),
}


class Reply(Stream, kind="reply"):
    def __init__(self) -> None:
        self.case_id: UUID
        self.written: list[Entry[ReplyWritten]] = []
        self.status = ReplyStatus.DRAFT
        self.approval: Entry[ReplyApproved] | None = None
        """Of the present text. An edit clears it."""
        self.delivery: Delivery | None = None
        self.external_ids: list[str] = []

    @property
    def content(self) -> ReplyWritten:
        return self.written[-1].event

    @property
    def channel(self) -> str:
        return self.content.channel

    @property
    def is_under_way(self) -> bool:
        return self.status in (ReplyStatus.QUEUED, ReplyStatus.SENDING)

    @property
    def revision(self) -> int:
        return len(self.written)

    @property
    def declared(self) -> tuple[str, ...]:
        """What the approver of the present text declared to be no promise."""
        return self.approval.event.not_promised if self.approval else ()

    @property
    def writer_ids(self) -> set[UUID | None]:
        """The author, and whoever edited it."""
        return {entry.actor.principal_id for entry in self.written}

    def edit(self, review: Review, by: Stamp) -> None:
        self._require(*EDITABLE)
        is_changed = review.content.digest != self.content.digest
        if is_changed or self.status is ReplyStatus.REJECTED:
            edited = ReplyEdited(
                **dict(review.content),
                problems=review.problems(),
                checks_version=CHECKS_VERSION,
                voids_approval=self.approval is not None,
                unchanged=not is_changed,
            )
            self.record(edited, by)

    def approve(self, review: Review, digest: str, answers: Answers, by: Stamp) -> None:
        if not WAIVABLE.issuperset(answers.waived):
            raise InvalidInput(f"only {', '.join(sorted(WAIVABLE))} can be waived", "waive")
        if answers.waived and not answers.reason:
            raise InvalidInput("a waiver needs a reason", "reason")
        is_own = by.actor.principal_id in self.writer_ids
        if is_own and (answers.admits_fault or answers.promises or not review.allows_self_approval):
            raise OwnReply(
                "You wrote or edited this reply, so another manager must approve it. The policy's "
                "self_approval lifts this only for a reply with no figure, no promise and no admission."
            )
        if self.status is not ReplyStatus.APPROVED or self.objection(review) is None:
            self._require(*WAITING)
        self._require_intact()
        if digest != self.content.digest:
            raise DigestMismatch("The reply is not the text that this approval names. Read it again first.")
        review.require_passing(answers)
        waived = tuple(problem.code for problem in review.problems(answers.not_promised))
        basis: ApprovalBasis = "self_approval" if is_own else "second_person"
        self._approved(basis, answers.model_copy(update={"waived": waived}), by)

    def preapprove(self, review: Review, by: Stamp) -> None:
        if review.allows_preapproval and not review.problems() and not self.content.is_erased:
            self._approved("preapproved_template", Answers(admits_fault=False), by)

    def reject(self, reason: str, by: Stamp) -> None:
        self._require(*WAITING, ReplyStatus.APPROVED)
        self.record(ReplyRejected(reason=reason), by)

    def withdraw(self, reason: str | None, by: Stamp) -> None:
        is_manager = by.actor.role is Role.MANAGER
        if not is_manager and by.actor.principal_id not in self.writer_ids:
            raise NotYourReply("Only a manager, or someone who wrote this reply, can withdraw it.")
        self._require(*UNSENT, *([ReplyStatus.OUTCOME_UNKNOWN] if is_manager else []))
        self.record(ReplyWithdrawn(reason=reason), by)

    def cancel_if_erased(self, by: Stamp) -> None:
        if self.content.is_erased and self.status in (*UNSENT, ReplyStatus.OUTCOME_UNKNOWN):
            self.record(ReplyCancelled(), by)

    def send(self, review: Review, by: Stamp) -> None:
        self._require(ReplyStatus.APPROVED)
        self._queue(review, None, by)

    def resend(self, review: Review, reason: str, by: Stamp) -> None:
        self._require(ReplyStatus.FAILED, ReplyStatus.OUTCOME_UNKNOWN)
        self._queue(review, reason, by)

    def confirm_sent(self, reason: str | None, by: Stamp) -> None:
        """For a send in doubt, and for a channel on which a person carries the text over."""
        by_hand = () if delivered_by(self.content.channel) else (ReplyStatus.QUEUED,)
        self._require(ReplyStatus.OUTCOME_UNKNOWN, *by_hand)
        self.record(ReplyConfirmedSent(reason=reason), by)

    def block(self, review: Review, objection: RuleBroken, by: Stamp) -> None:
        found = review.problems(self.declared)
        self.record(ReplyBlocked(cause=objection.code, problems=found, checks_version=CHECKS_VERSION), by)

    def objection(self, review: Review) -> RuleBroken | None:
        """Why it may not go out now, if there is a reason."""
        try:
            self._require_intact()
            if self.approval is None:
                raise ReplyNotApproved("This reply is not approved.")
            review.require_upheld(self.approval.event)
        except RuleBroken as refusal:
            return refusal
        return None

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case ReplyWritten():
                self.written.append(entry)
                self.approval = self.delivery = None
                self.status = _GIVEN.get(type(event), ReplyStatus.DRAFT)
                if isinstance(event, ReplyDrafted | AnswerRecorded):
                    self.case_id = event.case_id
            case ReplyApproved():
                self.status, self.approval = ReplyStatus.APPROVED, entry
            case ReplyRejected():
                self.status, self.approval = ReplyStatus.REJECTED, None
            case ReplyBlocked():
                self.status, self.approval, self.delivery = ReplyStatus.BLOCKED, None, None
            case ReplyQueued():
                self.status, self.delivery = ReplyStatus.QUEUED, Delivery()
            case ReplyWithdrawn():
                self.status = ReplyStatus.WITHDRAWN
            case ReplyCancelled():
                self.status = ReplyStatus.CANCELLED
            case ReplyConfirmedSent() if self.delivery:
                self.status, self.delivery.sent_at = ReplyStatus.SENT, entry.recorded_at
            case Attempt():
                self._attempted(entry)

    def _attempted(self, entry: Entry[Attempt]) -> None:
        self.delivery = self.delivery or Delivery()
        self.delivery.apply(entry)
        self.status = ReplyStatus(self.delivery.status)
        if isinstance(entry.event, Delivered) and entry.event.external_id:
            self.external_ids.append(entry.event.external_id)

    def _approved(self, basis: ApprovalBasis, answers: Answers, by: Stamp) -> None:
        approved = ReplyApproved(
            **dict(answers),
            revision=self.revision,
            digest=self.content.digest,
            basis=basis,
            checks_version=CHECKS_VERSION,
        )
        self.record(approved, by)

    def _queue(self, review: Review, reason: str | None, by: Stamp) -> None:
        if objection := self.objection(review):
            raise objection
        again, channel = reason is not None, self.content.channel
        self.record(ReplyQueued(revision=self.revision, channel=channel, again=again, reason=reason), by)

    def _require(self, *statuses: ReplyStatus) -> None:
        if self.status not in statuses:
            refusal, words = _REFUSALS[self.status]
            raise refusal(f"This reply {words}")

    def _require_intact(self) -> None:
        if self.content.is_erased:
            raise ReplyErased("This reply's text or recipient was erased, so it cannot go out.")
