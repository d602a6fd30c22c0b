"""What is owed, proposing and issuing compensation, and asking those who decide."""

from contextlib import suppress
from typing import Literal
from uuid import UUID

from pydantic import ConfigDict, Field

from api.mcp.tool import Answer, OnCase, once, once_a_day, request_in, tool
from application.compensation import posting, proposing
from application.compensation.proposing import Proposal
from application.compensation.views import CompensationView, Offer, get_compensation, list_compensations
from application.escalations import deciding
from application.findings.reviewing import case_report
from application.ledger.use_cases import Call
from domain.cases.compensations import LIVE, AlreadyIssued, CompensationStatus
from domain.model import Line, Prose
from projections.paging import WHOLE

_NOT_PROPOSED = "I am checking what I can do, and nothing is decided yet."
_ENDED = (
    "This was proposed before, and has ended. Only if something has changed, ask anew with a `request_id`."
)
_NEXT = {
    CompensationStatus.APPROVED: "Nothing is posted yet. If the customer accepts, call issue_compensation.",
    CompensationStatus.ESCALATED: "Nothing is posted, and a manager decides. Do not propose it again or in "
    "parts, and do not say that it is granted. get_credit shows the decision.",
}


class Proposed(Proposal, OnCase):
    model_config = ConfigDict(json_schema_extra=None)

    request_id: Line | None = Field(
        None,
        description="Only to ask for the same amount a second time on purpose. Otherwise that is a retry.",
    )


class OfOffer(OnCase):
    compensation_id: UUID


class Asked(OnCase):
    to: Literal["manager", "legal"]
    question: Prose = Field(description="What is to be decided. For money, use propose_compensation instead.")


@tool(case_report, writes=False)
def get_credit(call: Call, given: OnCase) -> Answer:
    """What the contract owes on the case, with its arithmetic, and where each compensation stands."""
    report = case_report(call, given.case)
    return {
        "summary": report.credit_summary,
        "status": "incomplete" if report.sla.open_points else "judged",
        "open_points": [point.message for point in report.sla.open_points],
        "credits": [
            one.model_dump(include={"amount", "unit", "provisional", "to_offer", "issued"})
            for one in report.credits
        ],
        "rows": [row.model_dump(exclude={"breach_keys"}) for row in report.sla.rows],
        "compensations": [offer(one) for one in list_compensations(call, given.case, WHOLE).items],
        "next": "Tell the customer only a compensation's `tell_customer`. What is owed is not yet offered.",
    }


@tool(proposing.try_proposal, writes=False)
def try_compensation(call: Call, given: Proposed) -> Answer:
    """Says whether a proposal would be approved at once or go to a manager, and why. It records nothing."""
    trial = proposing.try_proposal(call, given.case, request_in(given, Proposal))
    return {"would_be": trial.status, **_terms(trial), "tell_customer": _NOT_PROPOSED}


@tool(proposing.propose, writes=True)
def propose_compensation(call: Call, given: Proposed) -> Answer:
    """Proposes money, points or a remedy. It is approved within your limit, and otherwise goes to a manager.

    It never posts anything. Say the answer's `tell_customer`, and nothing more about the money.
    """
    before = list_compensations(call, given.case, WHOLE).items
    request = request_in(given, Proposal)
    # A retry may word its reason anew, and spell its amount or remedy another way.
    asked = given.model_dump(exclude={"reason", "amount", "unit", "remedy", "breaches"})
    retry = once(call, asked, request.checked(), sorted(given.breaches))
    id = proposing.propose(retry, given.case, request).id
    now = get_compensation(call, given.case, id)
    return offer(now) | {
        "was_proposed_before": any(one.id == id for one in before),
        "next": _NEXT.get(now.status) if now.status in LIVE else _ENDED,
    }


@tool(posting.issue, writes=True)
def issue_compensation(call: Call, given: OfOffer) -> Answer:
    """Posts an approved compensation to the customer's account, once. It cannot be taken back."""
    # If a colleague was first, the customer must not hear that nothing is on their account.
    with suppress(AlreadyIssued):
        posting.issue(once(call, "issue", given.compensation_id), given.case, given.compensation_id)
    return offer(get_compensation(call, given.case, given.compensation_id))


@tool(deciding.ask, writes=True)
def ask(call: Call, given: Asked) -> Answer:
    """Puts a question to a manager or to legal. The answer comes in get_work_list."""
    question = deciding.Question(to=given.to, reason=given.question)
    asked = deciding.ask(once_a_day(call, given), given.case, question)
    return {"question_id": asked.id, "status": asked.status, "tell_customer": asked.tell_customer}


def offer(one: CompensationView) -> Answer:
    return {
        "compensation_id": one.id,
        "status": one.status,
        "is_posted": one.status is CompensationStatus.ISSUED,
        **_terms(one),
        "tell_customer": one.tell_customer,
    }


def _terms(one: Offer) -> Answer:
    return one.model_dump(include={"basis", "amount", "unit", "remedy", "limit", "grounds"})
