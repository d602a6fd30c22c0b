"""`caseledger analyze --notify`."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from application.jobs.worker import Worker
from application.ledger.use_cases import Call
from application.notifications.briefings import NotificationView, get_notification, mail_analysis
from application.notifications.outbox import delivery_job
from application.notifications.ports import BriefingWriter, MailSender
from domain.delivery.channels import Channel
from domain.delivery.outgoing import DeliveryStatus
from domain.notifications.notification import Notification
from projections.case_report import CaseReport

_POLLS, _POLL_SECONDS = 30, 0.1


@dataclass(frozen=True)
class Notified:
    to: str
    status: DeliveryStatus
    is_repeat: bool
    message: str

    @property
    def failed(self) -> bool:
        return self.status is DeliveryStatus.FAILED


def notify(call: Call, report: CaseReport, recipients: Sequence[str]) -> list[Notified]:
    """Queues the briefing, and tries to send it now. What customers are owed is left to the worker."""
    if not recipients:
        return []
    ports, case = call.ledger.ports, str(report.case_id)
    mailed = [mail_analysis(call, report, to, ports[BriefingWriter]) for to in recipients]
    had_it = [get_notification(call, case, one.id).status is DeliveryStatus.SENT for one in mailed]
    Worker(call.ledger).drain([delivery_job(Notification, Channel.EMAIL)])
    results = []
    for one, was_sent in zip(mailed, had_it, strict=True):
        for _ in range(_POLLS):
            # A running server's worker may have taken the job first.
            if (view := get_notification(call, case, one.id)).status is not DeliveryStatus.SENDING:
                break
            time.sleep(_POLL_SECONDS)
        message = _told(view, one.is_repeat and was_sent, MailSender in ports)
        results.append(Notified(view.to, view.status, one.is_repeat, message))
    return results


def _told(view: NotificationView, had_it: bool, has_mail: bool) -> str:
    if had_it:
        return f"No briefing was sent: {view.to} has the latest one already."
    later = "`caseledger serve` or `caseledger worker`"
    match view.status:
        case DeliveryStatus.SENT:
            return f"The briefing was sent to {view.to}."
        case DeliveryStatus.FAILED:
            return f"The briefing could not be sent to {view.to} ({view.cause})."
        case DeliveryStatus.OUTCOME_UNKNOWN | DeliveryStatus.SENDING:
            return f"The briefing may not have reached {view.to}: the mail server has not confirmed it."
    why = f" ({view.cause})" if view.cause else ""
    when = f"{later} will try again" if has_mail else f"{later} sends it once CASELEDGER_SMTP_URL is set"
    return f"The briefing for {view.to} is queued, not sent{why}; {when}."
