"""What an assistant read in a text. Each stays a suggestion, whatever the token."""

from typing import Any
from uuid import UUID

from pydantic import Field

from api.mcp.tool import Answer, OnCase, request_in, tool
from application.accounts.suggested_terms import TermProposal, suggest_term
from application.cases.listing import get_case
from application.findings.marking import NewMark, add_mark
from application.ledger.use_cases import Call
from domain.model import Prose

_SETTLED_BY_PEOPLE = "It is a suggestion until a person confirms it. Do not present it as a fact."


class ProposedMark(NewMark, OnCase):
    source_id: UUID = Field(description="A `message_id` of get_case, or a `file_id` of attach_file.")


class ProposedTerm(OnCase):
    term: dict[str, Any] = Field(
        description="One of these, with the contract's figures.",
        examples=[
            {"monthly_fee": {"amount": "900", "unit": "EUR"}},
            {"targets": [{"metric": "response", "priority": "P1", "within": "4h"}]},
            {"uptime": {"percent": "99.5"}},
            {"credits": [{"metric": "response", "percent_per_breach": "2"}]},
            {"caps": [{"percent": "25", "period": "month"}]},
        ],
    )
    quote: Prose = Field(description="The contract's own words, which state every figure of the term.")


@tool(add_mark, writes=True)
def propose_mark(call: Call, given: ProposedMark) -> Answer:
    """Points out a threat, a demand or another signal in a message or file, with its exact words."""
    marked = add_mark(call, given.case, request_in(given, NewMark))
    return {"mark_id": marked.id, "outcome": marked.outcome, "next": _SETTLED_BY_PEOPLE}


@tool(suggest_term, writes=True)
def propose_term(call: Call, given: ProposedTerm) -> Answer:
    """Points out a term that was missed or misread in the customer's contract, with its exact words."""
    suggested = suggest_term(call, get_case(call, given.case).account_id, request_in(given, TermProposal))
    return {"outcome": suggested.outcome, "next": _SETTLED_BY_PEOPLE}
