"""Replies to customers, and notifications for staff."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.ledger.use_cases import Reason
from application.notifications import briefings
from application.notifications.briefings import BriefingReceipt, NewBriefing, NotificationView
from application.replies import deciding, drafting, templating, views
from application.replies.composing import NewReply
from application.replies.deciding import RepliesApproval, RepliesRemark
from application.replies.drafting import CheckResult, GivenAnswer, ReplyChange, Wording
from application.replies.templating import FromTemplate, KindView
from application.replies.views import ReplyView
from domain.replies.reply import ReplyStatus
from projections.paging import Page

routes = Routes("Replies")

ALL = "/cases/{case_id}/replies"
ONE = ALL + "/{reply_id}"


@routes.write(ALL, drafting.draft_reply, creates=True)
def draft_reply(call: Calling, case_id: CaseId, body: NewReply) -> ReplyView:
    """A draft with problems is recorded too, and gives them. Nothing is sent."""
    return drafting.draft_reply(call, case_id, body)


@routes.write(f"{ALL}/from-template", templating.draft_from_template, creates=True)
def draft_reply_from_template(call: Calling, case_id: CaseId, body: FromTemplate) -> ReplyView:
    """Fills the kind's template from the case and from `values`."""
    return templating.draft_from_template(call, case_id, body)


@routes.write(f"{ALL}/check", drafting.check_on_case)
def check_reply(call: Calling, case_id: CaseId, body: Wording) -> CheckResult:
    """Runs all the checks, and records nothing."""
    return drafting.check_on_case(call, case_id, body)


@routes.write("/cases/{case_id}/phone-answers", drafting.record_phone_answer, creates=True)
def record_phone_answer(call: Calling, case_id: CaseId, body: GivenAnswer) -> ReplyView:
    """Records what a customer was already told. It is listed among the replies."""
    return drafting.record_phone_answer(call, case_id, body)


@routes.write("/cases/{case_id}/chat-answers", drafting.record_chat_answer, creates=True)
def record_chat_answer(call: Calling, case_id: CaseId, body: GivenAnswer) -> ReplyView:
    """Records what a customer was already told in live chat. It is listed among the replies."""
    return drafting.record_chat_answer(call, case_id, body)


@routes.read(ALL, views.list_replies, past=True)
def list_replies(call: Calling, case_id: CaseId, window: Paging) -> Page[ReplyView]:
    """The case's replies, from drafts to those that were sent."""
    return views.list_replies(call, case_id, window)


@routes.read(ONE, views.get_reply, past=True)
def read_reply(call: Calling, case_id: CaseId, reply_id: UUID) -> ReplyView:
    """One reply, with its digest and what the checks found."""
    return views.get_reply(call, case_id, reply_id)


@routes.write(ONE, drafting.edit_reply, method="PATCH")
def edit_reply(call: Calling, case_id: CaseId, reply_id: UUID, body: ReplyChange) -> ReplyView:
    """Any change voids the approval, and bars the editor from approving."""
    return drafting.edit_reply(call, case_id, reply_id, body)


@routes.write(f"{ONE}/approve", deciding.approve_reply)
def approve_reply(call: Calling, case_id: CaseId, reply_id: UUID, body: RepliesApproval) -> ReplyView:
    """Approves the exact text and recipient. The approver has neither written nor edited it."""
    return deciding.approve_reply(call, case_id, reply_id, body)


@routes.write(f"{ONE}/reject", deciding.reject_reply)
def reject_reply(call: Calling, case_id: CaseId, reply_id: UUID, body: Reason) -> ReplyView:
    """Hands it back. An edit makes it a draft again."""
    return deciding.reject_reply(call, case_id, reply_id, body)


@routes.write(f"{ONE}/withdraw", deciding.withdraw_reply)
def withdraw_reply(
    call: Calling, case_id: CaseId, reply_id: UUID, body: RepliesRemark | None = None
) -> ReplyView:
    """Ends a reply that has not gone, even a queued one."""
    return deciding.withdraw_reply(call, case_id, reply_id, body or RepliesRemark())


@routes.write(f"{ONE}/send", deciding.send_reply)
def send_reply(call: Calling, case_id: CaseId, reply_id: UUID) -> ReplyView:
    """Checks it again and queues it, once. It is `sent` only when the service has accepted it."""
    return deciding.send_reply(call, case_id, reply_id)


@routes.write(f"{ONE}/resend", deciding.resend_reply)
def resend_reply(call: Calling, case_id: CaseId, reply_id: UUID, body: Reason) -> ReplyView:
    """Queues again a reply that failed, or whose outcome is unknown. The customer may get it twice."""
    return deciding.resend_reply(call, case_id, reply_id, body)


@routes.write(f"{ONE}/confirm-sent", deciding.confirm_sent)
def confirm_reply_sent(
    call: Calling, case_id: CaseId, reply_id: UUID, body: RepliesRemark | None = None
) -> ReplyView:
    """Says that a reply in doubt did arrive, or that a person posted one, as on a review site."""
    return deciding.confirm_sent(call, case_id, reply_id, body or RepliesRemark())


@routes.read("/replies", views.reply_queue)
def list_reply_queue(
    call: Calling, window: Paging, status: Annotated[list[ReplyStatus] | None, Query()] = None
) -> Page[ReplyView]:
    """The replies of all cases, oldest first. Without `status`, those that wait for approval."""
    return views.reply_queue(call, status or (), window)


@routes.write("/replies/check", drafting.check_without_case)
def check_reply_wording(call: Calling, body: Wording) -> CheckResult:
    """Runs the six checks that need no case, as if legal had confirmed nothing."""
    return drafting.check_without_case(call, body)


@routes.read("/reply-kinds", templating.list_kinds)
def list_reply_kinds(call: Calling, window: Paging) -> Page[KindView]:
    """Each kind's limit, banned phrases, checklist and templates, under the present policy."""
    return templating.list_kinds(call, window)


notification_routes = Routes("Notifications", prefix="/v1/cases/{case_id}")


@notification_routes.write("/briefings", briefings.send_briefing, creates=True)
def send_briefing(call: Calling, case_id: CaseId, body: NewBriefing) -> BriefingReceipt:
    """Queues the briefing as mail, for principals or the company's domains."""
    return briefings.send_briefing(call, case_id, body)


@notification_routes.read("/notifications", briefings.list_notifications, past=True)
def list_notifications(call: Calling, case_id: CaseId, window: Paging) -> Page[NotificationView]:
    """The briefings and notices for staff, and how the delivery of each stands."""
    return briefings.list_notifications(call, case_id, window)


@notification_routes.read("/notifications/{notification_id}", briefings.get_notification, past=True)
def read_notification(call: Calling, case_id: CaseId, notification_id: UUID) -> NotificationView:
    """One notification, and how its delivery went."""
    return briefings.get_notification(call, case_id, notification_id)
