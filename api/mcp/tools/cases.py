"""Opening a case, adding to it, and reading what it shows."""

import base64
import binascii
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from api.mcp.tool import Answer, OnCase, once_a_day, request_in, tool, words
from application.cases import listing, risks, tickets
from application.casework.intake import Intake, take_complaint
from application.evidence.evidence import upload_evidence
from application.findings.reviewing import list_findings
from application.ledger.use_cases import Call
from application.messages import messages
from application.readers.ports import File, ReadOptions
from application.replies.views import list_replies
from application.work.views import WorkFilter, list_work
from domain.cases.reviews import FindingStatus
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment
from domain.money import Number
from domain.refusals import InvalidInput
from projections.findings.finding import Conclusion
from projections.paging import WHOLE, Window

_MESSAGES_SHOWN = 10
_WORK_SHOWN = 20


class NewCase(Intake):
    model_config = ConfigDict(json_schema_extra=None)

    is_mine: bool = Field(True, description="You become the case's owner.")


class LoggedMessage(messages.NewMessage, OnCase):
    pass


class LoggedTicket(OnCase):
    ticket_id: Code
    opened_at: Moment
    issue: Prose | None = None
    priority: Code | None = None
    responded_at: Moment | None = None
    response_time_h: Number | None = Field(None, description="In place of `responded_at`.")
    resolved_at: Moment | None = None
    status: Line | None = None
    product: Line | None = None


class AttachedFile(OnCase):
    name: Line
    text: str | None = Field(None, description="The content of a text file.")
    content_base64: str | None = Field(None, description="The content of any other, up to 7 MB.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.text is None) == (self.content_base64 is None):
            raise ValueError("give exactly one of text and content_base64")
        return self

    @property
    def file(self) -> File:
        try:
            content = base64.b64decode("".join((self.content_base64 or "").split()), validate=True)
        except (binascii.Error, ValueError):
            raise InvalidInput("is not Base64", "content_base64") from None
        return File(self.name, content or (self.text or "").encode(errors="replace"))


class FlaggedRisk(risks.NewRisk, OnCase):
    pass


class WorkWanted(Model):
    case: Line | None = Field(None, description="Only this case's items.")
    cursor: int = Field(0, ge=0, description="The `next_cursor` of the answer before.")


@tool(take_complaint, writes=True)
def open_case(call: Call, given: NewCase) -> Answer:
    """Opens a case for a known customer (`account_id`) or a new one (`name`), with what they said.

    First see in get_customer_history whether one is open for the same matter.
    """
    opened = take_complaint(once_a_day(call, given), given)
    return {
        "case": opened.key,
        "account_id": opened.account_id,
        "tell_customer": f"I have opened case {opened.key} for you.",
        "next": None
        if given.text
        else "Use log_message to record what the customer said, in their own words.",
    }


@tool(listing.get_case, writes=False)
def get_case(call: Call, given: OnCase) -> Answer:
    """A case's status, its latest messages, and where each reply stands."""
    case = listing.get_case(call, given.case)
    said = [one for one in messages.list_messages(call, given.case, WHOLE).items if not one.retracted]
    return case.model_dump(include={"account_id", "status", "owner_name", "due_at", "ticket_count"}) | {
        "case": case.key,
        "customer": case.account_name,
        "title": words(case.title),
        "messages": [
            {"message_id": one.id, "party": one.party, "at": one.occurred_at, "text": words(one.text, 2000)}
            for one in said[-_MESSAGES_SHOWN:]
        ],
        "earlier_messages": len(said[:-_MESSAGES_SHOWN]),
        "replies": [
            {"reply_id": one.id, "kind": one.kind, "status": one.status}
            for one in list_replies(call, given.case, WHOLE).items[-_MESSAGES_SHOWN:]
        ],
    }


@tool(messages.post_message, writes=True)
def log_message(call: Call, given: LoggedMessage) -> Answer:
    """Records what the customer or a colleague said, word for word. Live chat's channel is live_chat."""
    logged = messages.post_message(call, given.case, request_in(given, messages.NewMessage))
    return {"message_id": logged.id, "outcome": logged.outcome, "warning": logged.erased}


@tool(tickets.log_ticket, writes=True)
def log_ticket(call: Call, given: LoggedTicket) -> Answer:
    """Records a helpdesk ticket, or adds to it. A credit on a ticket that you logged goes to a manager."""
    logged = tickets.log_ticket(call, given.case, request_in(given, tickets.NewTicket))
    return logged.model_dump(include={"ticket_id", "outcome", "warnings"})


@tool(upload_evidence, writes=True)
def attach_file(call: Call, given: AttachedFile) -> Answer:
    """Keeps a file on the case, and reads it: a mail, an export, a contract, a photo or a call."""
    kept = upload_evidence(call, given.case, given.file, ReadOptions())
    remarks = "\n".join([*filter(None, [kept.unread, kept.erased]), *kept.rejections, *kept.warnings])
    return {
        "file_id": kept.id,
        "outcome": kept.outcome,
        "is_read": not kept.unread,
        "remarks": words(remarks),
    }


@tool(risks.flag_risk, writes=True)
def flag_risk(call: Call, given: FlaggedRisk) -> Answer:
    """Records that the complaint is public, or is about to be, as in a review or a post."""
    return {
        "risk_id": risks.flag_risk(once_a_day(call, given), given.case, request_in(given, risks.NewRisk)).id
    }


@tool(list_findings, writes=False)
def get_findings(call: Call, given: OnCase) -> Answer:
    """What went wrong on the case, and what to watch for. It is for staff, and not for the customer.

    What is `suggested` was only read from its `quote`. Do not state it as fact: a person must confirm it.
    """
    found = list_findings(call, given.case, None, None, names_others=False)
    return {
        "findings": [
            one.model_dump(include={"finding_type", "severity", "status"})
            | {"why": words(one.explanation)}
            | _standing(one)
            for one in found.items
            if one.status is not FindingStatus.DISMISSED
        ],
        "alerts": [
            {"kind": one.kind, "severity": one.severity, "why": words(one.message)} | _standing(one)
            for one in found.alerts
        ],
    }


def _standing(conclusion: Conclusion) -> Answer:
    read = conclusion.suggestion
    return {"suggested": conclusion.suggested} | ({"quote": words(read.quote)} if read and read.quote else {})


@tool(list_work, writes=False)
def get_work_list(call: Call, given: WorkWanted) -> Answer:
    """What waits for you, the most urgent first."""
    page = list_work(call, Window(_WORK_SHOWN, given.cursor), WorkFilter(case=given.case))
    return {
        "items": [
            {"kind": one.kind, "case": one.case_key, "due_at": one.due_at, "summary": words(one.summary)}
            for one in page.items
        ],
        "total": page.counts.total,
        "next_cursor": page.next,
    }
