"""Which refusals and downloads are logged."""

from uuid import UUID

import structlog

from application.audit.access_log import log_attempt, log_event
from application.evidence.downloads import on_download
from application.ledger.use_cases import Call, Refused, on_refusal
from domain.audit.events import AttemptRefused, EvidenceDownloaded
from domain.refusals import Forbidden, RuleBroken, Unavailable

log = structlog.get_logger()

RED_LINES = {
    "application.compensation": "compensation",
    "application.escalations": "escalation",
    "application.replies": "reply",
    "application.cases.guidance": "guidance",
    "application.accounts.contracts": "terms",
    "application.policy": "policy",
    "application.erasure": "erasure",
}
"""The use cases that pay, promise or admit, or decide who may, by where they are defined."""

_ONLY_LOOKS = ("list_", "get_", "read_", "preview", "check", "search_", "try_", "reply_queue")


@on_refusal
def log_refused_attempt(refused: Refused) -> None:
    area = next(
        (name for place, name in RED_LINES.items() if f"{refused.module}.".startswith(f"{place}.")), None
    )
    action = refused.use_case.lstrip("_")
    is_attempt = isinstance(refused.refusal, Forbidden | RuleBroken) and not action.startswith(_ONLY_LOOKS)
    caller = refused.call.caller
    if area is None or not is_attempt or not (caller.principal_id or caller.name):
        return
    attempt = AttemptRefused(
        area=area,
        action=action,
        code=refused.refusal.code,
        roles=tuple(sorted(caller.roles)),
        subject_id=refused.subject_id,
    )
    try:
        log_attempt(Call(refused.call.ledger, caller), attempt)
    except Unavailable:
        # The caller must still hear why they were refused.
        log.warning("refused_attempt_not_recorded", action=action, code=attempt.code)


@on_download
def log_download(call: Call, case_id: UUID, evidence_id: UUID) -> None:
    """If this fails, the file is not handed out."""
    log_event(call.step, EvidenceDownloaded(case_id=case_id, evidence_id=evidence_id))
