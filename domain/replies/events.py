import hashlib
import json
from typing import Literal
from uuid import UUID

from domain.codes import spaced
from domain.delivery.outgoing import (
    Delivered,
    DeliveryDeferred,
    DeliveryFailed,
    DeliveryStarted,
    OutcomeUnknown,
)
from domain.events import Event
from domain.links import Linking
from domain.model import ERASED, Code, Model, Personal
from domain.replies.kinds import ReplyKind
from domain.replies.problems import Problem, ProblemCode
from domain.replies.wording.benefits import Benefit

ApprovalBasis = Literal["second_person", "self_approval", "preapproved_template"]


class Content(Model):
    """Everything that an approval covers."""

    kind: ReplyKind
    channel: Code
    to: Personal
    subject: Personal | None = None
    """The author's own."""
    default_subject: Personal | None = None
    """For a mail whose author gave none."""
    text: Personal
    public: bool = False
    answers: UUID | None = None
    """The customer's message, under which the reply is threaded."""

    @property
    def sent_subject(self) -> str | None:
        return self.subject or self.default_subject

    @property
    def digest(self) -> str:
        covered = [self.text, self.sent_subject, self.channel, self.to, self.kind, self.public, self.answers]
        return hashlib.sha256(json.dumps(covered, default=str).encode()).hexdigest()

    @property
    def is_erased(self) -> bool:
        return ERASED in (self.to, self.text, self.sent_subject)


class Checked(Event):
    """The base of the events that carry what the checks found."""

    problems: tuple[Problem, ...] = ()
    checks_version: Code

    @property
    def _findings(self) -> str:
        return f", with problems: {', '.join(spaced(p.code) for p in self.problems)}" if self.problems else ""


class ReplyWritten(Content, Checked):
    """The base of the events that carry a whole text."""

    def excerpt(self) -> str:
        return self.text


class ReplyDrafted(ReplyWritten, Linking, name="reply.drafted"):
    case_id: UUID
    template_language: Code | None = None

    def describe(self) -> str:
        origin = " from its template" if self.template_language else ""
        return f"Reply ({spaced(self.kind)}) drafted{origin}{self._findings}"


class ReplyEdited(ReplyWritten, name="reply.edited"):
    voids_approval: bool = False
    unchanged: bool = False
    """It had been rejected, and is put forward again as it was."""

    def describe(self) -> str:
        if self.unchanged:
            return f"Reply resubmitted unchanged{self._findings}"
        return f"Reply edited{', which voids its approval' if self.voids_approval else ''}{self._findings}"


class AnswerRecorded(ReplyWritten, Linking):
    """The base of the events for what the customer has been told already."""

    case_id: UUID


class ChatAnswerRecorded(AnswerRecorded, name="reply.chat_answer_recorded"):
    def describe(self) -> str:
        return f"Answer given in live chat, recorded after the fact{self._findings}"


class PhoneAnswerRecorded(AnswerRecorded, name="reply.phone_answer_recorded"):
    def describe(self) -> str:
        return f"Answer given by phone, recorded after the fact{self._findings}"


class ChecklistItem(Model):
    item: Code
    confirmed: bool


class Answers(Model):
    """What an approver said of a text."""

    admits_fault: bool
    promises: tuple[Benefit, ...] | None = None
    """What it promises, as they read it. None if they did not say."""
    not_promised: tuple[Personal, ...] = ()
    """The figures and passages that nothing backed, and that they declared to be no promise."""
    checklist: tuple[ChecklistItem, ...] = ()
    waived: tuple[ProblemCode, ...] = ()
    reason: Personal | None = None


class ReplyApproved(Answers, Event, name="reply.approved"):
    revision: int
    digest: Personal
    basis: ApprovalBasis = "second_person"
    checks_version: Code

    def describe(self) -> str:
        how = {
            "self_approval": " by its own author, as the policy allows",
            "preapproved_template": " as a template that the policy pre-approves",
        }.get(self.basis, "")
        waived = f", waiving {', '.join(map(spaced, self.waived))}" if self.waived else ""
        said = [f"Reply approved{how}{waived}"]
        if self.admits_fault:
            said.append("it admits a product fault")
        if self.promises is not None:
            said.append(f"it promises {', '.join(map(spaced, self.promises)) or 'nothing'}")
        if self.not_promised:
            said.append(f"figures or passages declared to be no promise: {len(self.not_promised)}")
        return "; ".join(said)

    def excerpt(self) -> str | None:
        return self.reason


class Explained(Event):
    reason: Personal | None = None

    def excerpt(self) -> str | None:
        return self.reason


class ReplyRejected(Explained, name="reply.rejected"):
    pass


class ReplyWithdrawn(Explained, name="reply.withdrawn"):
    pass


class ReplyCancelled(Event, name="reply.cancelled"):
    def describe(self) -> str:
        return "Reply cancelled, because its text or recipient was erased"


class ReplyQueued(Explained, name="reply.queued"):
    revision: int
    channel: Code
    again: bool = False
    """A manager decided to repeat a send that had failed or was in doubt."""

    def describe(self) -> str:
        return f"Reply queued{' again' if self.again else ''} for sending by {self.channel}"


class ReplyBlocked(Checked, name="reply.blocked"):
    """The case changed while the reply was queued. Its approval is void."""

    cause: Code

    def describe(self) -> str:
        return f"Reply stopped before delivery ({spaced(self.cause)}){self._findings}"


class ReplyConfirmedSent(Explained, name="reply.confirmed_sent"):
    def describe(self) -> str:
        return "Reply confirmed as sent by a manager"


class ReplyDeliveryStarted(DeliveryStarted, name="reply.delivery_started"):
    pass


class ReplyDelivered(Delivered, name="reply.delivered"):
    pass


class ReplyDeliveryDeferred(DeliveryDeferred, name="reply.delivery_deferred"):
    pass


class ReplyDeliveryFailed(DeliveryFailed, name="reply.delivery_failed"):
    pass


class ReplyOutcomeUnknown(OutcomeUnknown, name="reply.outcome_unknown"):
    pass
