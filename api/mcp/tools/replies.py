"""What is said to the customer."""

from pydantic import Field

from api.mcp.tool import Answer, OnCase, once_a_day, tool
from application.ledger.use_cases import Call
from application.replies import drafting
from application.replies.composing import Kind, NewReply
from application.replies.recipients import get_usual_recipient
from application.replies.views import ProblemView, get_reply
from domain.model import Code, Line, Prose
from domain.moments import Moment
from domain.refusals import InvalidInput
from domain.replies.kinds import ReplyKind
from domain.replies.reply import UNSENT, WAITING

_REWORD = "Do not say this. Reword it without the problems, and check it again."
_NOT_SENT = "A written reply is being prepared, and has not been sent yet."
_NO_PROOF = "The checks found nothing, but they can miss. Promise only what a `tell_customer` says."


class Worded(OnCase):
    text: Prose
    kind: Kind = ReplyKind.GENERAL
    subject: Line | None = None
    public: bool = Field(False, description="It is to be posted where anyone can read it.")


class Drafted(Worded):
    channel: Code | None = Field(None, description="By default where the customer last wrote.")
    to: Line | None = None


class Said(OnCase):
    text: Prose = Field(description="What you told the customer, word for word.")
    to: Line = Field("the customer", description="Who was told.")
    occurred_at: Moment | None = None


@tool(drafting.check_on_case, writes=False)
def check_reply(call: Call, given: Worded) -> Answer:
    """Checks words for the customer against the ledger, and records nothing. Use it before you say them."""
    result = drafting.check_on_case(call, given.case, drafting.Wording(**given.model_dump(exclude={"case"})))
    return {"problems": _listed(result.problems), "next": _REWORD if result.problems else _NO_PROOF}


@tool(drafting.draft_reply, writes=True)
def draft_reply(call: Call, given: Drafted) -> Answer:
    """Saves a written reply for a manager to approve and send. Nothing goes to the customer."""
    usual = get_usual_recipient(call, given.case)
    channel = given.channel or usual.channel
    if not (to := given.to or (usual.to if channel == usual.channel else None)):
        raise InvalidInput("is needed, as the case shows no address on that channel", "to")
    request = NewReply(**given.model_dump(exclude={"case"}) | {"channel": channel, "to": to})
    reply = get_reply(call, given.case, drafting.draft_reply(once_a_day(call, given), given.case, request).id)
    return {
        "reply_id": reply.id,
        "status": reply.status,
        "problems": _listed(reply.problems),
        "tell_customer": _NOT_SENT if reply.status in UNSENT else None,
        "next": None
        if reply.status in WAITING
        else "You drafted this before, and it was decided. See `status`.",
    }


@tool(drafting.record_chat_answer, writes=True)
def record_chat_answer(call: Call, given: Said) -> Answer:
    """Records what you have already told the customer in live chat. Managers hear of any problem in it."""
    answer = drafting.GivenAnswer(**given.model_dump(exclude={"case"}))
    recorded = drafting.record_chat_answer(once_a_day(call, given), given.case, answer)
    problems = get_reply(call, given.case, recorded.id).problems
    advice = "It said more than the ledger backs. Put that right with the customer now." if problems else None
    return {"reply_id": recorded.id, "problems": _listed(problems), "next": advice}


def _listed(problems: list[ProblemView]) -> list[Answer]:
    return [problem.model_dump(include={"code", "message", "quote"}) for problem in problems]
