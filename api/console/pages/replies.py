"""Drafting a reply with its checks, and approving and sending its exact text."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page
from api.console.forms import KEY, Submission
from api.console.pages.cases import quotations
from api.console.visits import Screen, Visit, go_to
from application.delivery.ports import SENDERS
from application.findings.reviewing import case_report
from application.ledger.use_cases import Reason
from application.messages.messages import list_messages
from application.replies import deciding, drafting, templating
from application.replies.composing import NewReply
from application.replies.drafting import CheckResult, Wording
from application.replies.recipients import get_usual_recipient
from application.replies.views import ReplyView, get_reply
from domain.delivery.channels import delivered_by
from domain.moments import instant
from domain.refusals import InvalidInput
from domain.replies.kinds import ReplyKind
from domain.replies.problems import WAIVABLE
from domain.replies.reply import EDITABLE, UNSENT, WAITING, ReplyStatus
from domain.replies.wording.benefits import Benefit
from domain.signals import Party
from projections.paging import WHOLE

_REPLIES = "/cases/{case}/replies"
_REPLY = _REPLIES + "/{reply_id:uuid}"


@page(f"{_REPLIES}/new", drafting.draft_reply)
def draft_page(visit: Visit, case: str) -> Screen:
    return _screen(visit, "draft.html", case, None)


@page(f"{_REPLY}/edit", drafting.edit_reply)
def edit_page(visit: Visit, case: str, reply_id: UUID) -> Screen:
    return _screen(visit, "draft.html", case, get_reply(visit.call, case, reply_id))


@page(_REPLY, get_reply)
def reply_page(visit: Visit, case: str, reply_id: UUID) -> Screen:
    reply = get_reply(visit.call, case, reply_id)
    screen, channel = _screen(visit, "reply.html", case, reply), delivered_by(reply.channel)
    if visit.sent["digest"] not in {"", reply.digest}:
        # The ticks were given for another text.
        visit.sent.fields = {name: visit.sent.fields.get(name, "") for name in (KEY, "reason")}
    screen.context |= {
        "is_waiting": reply.status in WAITING
        or (reply.status is ReplyStatus.APPROVED and not reply.approval_holds),
        "is_editable": reply.status in EDITABLE,
        "is_unsent": reply.status in UNSENT,
        "by_hand": channel is None,
        "lacks_channel": channel is not None and SENDERS[channel] not in visit.ledger.ports,
        "benefits": list(Benefit),
    }
    return screen


@action(f"{_REPLIES}/new", drafting.draft_reply, draft_page)
def draft_reply(visit: Visit, case: str) -> Screen | Response:
    if visit.sent["intent"] == "check":
        return _checked(visit, case, None)
    return _shown(drafting.draft_reply(visit.call, case, visit.sent.parse(NewReply)), "drafted")


@action(f"{_REPLY}/edit", drafting.edit_reply, edit_page)
def edit_reply(visit: Visit, case: str, reply_id: UUID) -> Screen | Response:
    sent, known = visit.sent, get_reply(visit.call, case, reply_id)
    if sent["intent"] == "check":
        return _checked(visit, case, known)
    change = sent.parse(NewReply).model_dump(exclude={"answers"})
    if change["subject"] == known.subject:
        # It may be the default one, which would become the author's own by being sent back.
        del change["subject"]
    edited = drafting.edit_reply(visit.call, case, reply_id, drafting.ReplyChange(**change))
    if known.status is ReplyStatus.REJECTED:
        return _shown(edited, "resubmitted")
    return _shown(edited, "unchanged" if edited.version == known.version else "drafted")


@action(f"{_REPLIES}/check", drafting.check_on_case, draft_page)
def check_reply(visit: Visit, case: str) -> Screen:
    """Only the panel of checks, which the script asks for as the author types."""
    return Screen("checks.html", checks=_checks(visit, case))


@action(f"{_REPLIES}/from-template", templating.draft_from_template, draft_page)
def draft_from_template(visit: Visit, case: str) -> Response:
    reply = templating.draft_from_template(visit.call, case, visit.sent.parse(templating.FromTemplate))
    name = "edit_page" if reply.problems else "reply_page"
    return go_to(name, case=reply.case_id, reply_id=reply.id, done="drafted")


@action(f"{_REPLIES}/by-phone", drafting.record_phone_answer, draft_page)
def record_phone_answer(visit: Visit, case: str) -> Response:
    answer = visit.sent.parse(drafting.GivenAnswer)
    return _shown(drafting.record_phone_answer(visit.call, case, answer), "recorded")


@action(f"{_REPLY}/approve", deciding.approve_reply, reply_page)
def approve_reply(visit: Visit, case: str, reply_id: UUID) -> Response:
    sent = visit.sent
    stated = (
        {"admits_fault": sent["admits_fault"] == "true"} if sent["admits_fault"] in {"true", "false"} else {}
    )
    waived = tuple(code for code in sorted(WAIVABLE) if sent[f"waive_{code}"])
    approval = sent.parse(
        deciding.RepliesApproval,
        waive=waived,
        promises=_promises(sent),
        not_promised=sent.ticked("not_promised"),
        checklist=sent.ticked("checked"),
        **stated,
    )
    return _shown(deciding.approve_reply(visit.call, case, reply_id, approval), "approved")


@action(f"{_REPLY}/reject", deciding.reject_reply, reply_page)
def reject_reply(visit: Visit, case: str, reply_id: UUID) -> Response:
    return _shown(deciding.reject_reply(visit.call, case, reply_id, visit.sent.parse(Reason)), "rejected")


@action(f"{_REPLY}/withdraw", deciding.withdraw_reply, reply_page)
def withdraw_reply(visit: Visit, case: str, reply_id: UUID) -> Response:
    remark = visit.sent.parse(deciding.RepliesRemark)
    return _shown(deciding.withdraw_reply(visit.call, case, reply_id, remark), "withdrawn")


@action(f"{_REPLY}/send", deciding.send_reply, reply_page)
def send_reply(visit: Visit, case: str, reply_id: UUID) -> Response:
    return _shown(deciding.send_reply(visit.call, case, reply_id), "queued")


@action(f"{_REPLY}/resend", deciding.resend_reply, reply_page)
def resend_reply(visit: Visit, case: str, reply_id: UUID) -> Response:
    return _shown(deciding.resend_reply(visit.call, case, reply_id, visit.sent.parse(Reason)), "queued")


@action(f"{_REPLY}/confirm-sent", deciding.confirm_sent, reply_page)
def confirm_sent(visit: Visit, case: str, reply_id: UUID) -> Response:
    remark = visit.sent.parse(deciding.RepliesRemark)
    return _shown(deciding.confirm_sent(visit.call, case, reply_id, remark), "recorded")


def _promises(sent: Submission) -> list[str] | None:
    kinds = sent.ticked("promised")
    if sent["promises"] == "true" and not kinds:
        raise InvalidInput("tick each kind of thing that it promises", "promises")
    if sent["promises"] == "false" and kinds:
        raise InvalidInput(
            "you answered that it promises nothing, and ticked something that it does", "promises"
        )
    return kinds if kinds or sent["promises"] == "false" else None


def _screen(visit: Visit, template: str, case: str, reply: ReplyView | None) -> Screen:
    report, messages = case_report(visit.call, case), list_messages(visit.call, case, WHOLE).items
    theirs = [one for one in messages if one.party is Party.CUSTOMER and not (one.retracted or one.automatic)]
    answered = [one for one in theirs if reply and one.id == reply.answers]
    return Screen(
        template,
        report=report,
        reply=reply,
        message=max(answered or theirs, key=lambda one: instant(one.occurred_at), default=None),
        recipient=get_usual_recipient(visit.call, case),
        quotes=quotations(report),
        kinds=list(ReplyKind),
        checks=reply
        and CheckResult(
            words=reply.words,
            word_limit=None,
            problems=reply.problems,
            unexplained=reply.unexplained,
            checklist=reply.checklist,
        ),
    )


def _checks(visit: Visit, case: str) -> CheckResult | None:
    return drafting.check_on_case(visit.call, case, visit.sent.parse(Wording)) if visit.sent["text"] else None


def _checked(visit: Visit, case: str, reply: ReplyView | None) -> Screen:
    screen = _screen(visit, "draft.html", case, reply)
    screen.context["checks"] = _checks(visit, case)
    return screen


def _shown(reply: ReplyView, done: str) -> Response:
    return go_to("reply_page", case=reply.case_id, reply_id=reply.id, done=done)
