"""What a tool is: its arguments, the use case that it calls, and how a refusal is put to an assistant."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import Field, ValidationError
from pydantic_core import to_jsonable_python

from api.rest.problems import TooManyRequests
from application.cases.lookup import find_case
from application.casework.intake import CustomerMayBeKnown
from application.ledger.use_cases import Call, IdempotencyKeyReused, UseCase
from domain.authority.credits import ExceedsCreditOwed, ExclusionPending, NothingOwed, TermsUnconfirmed
from domain.cases.case import CaseIsClosed, CaseWasMerged
from domain.cases.compensations import NotApproved
from domain.model import Line, Model
from domain.refusals import Forbidden, InvalidInput, NotFound, Refusal, Unavailable, explain

A = TypeVar("A", bound=Model)
Answer = dict[str, Any]

NOTHING_DONE = "I have not been able to do that, and nothing has changed on your account."
_NOT_KNOWN = "I could not confirm that just now."


class AskedBeforeErasure(Refusal):
    pass


_NEXT: dict[type[Refusal], str] = {
    NotApproved: "A manager has not decided yet, and no tool can. Say so, and do not try again.",
    ExclusionPending: "Legal has been asked. Promise no credit until get_credit shows it as owed.",
    TermsUnconfirmed: "Use ask to have a manager confirm the terms. Promise no credit meanwhile.",
    ExceedsCreditOwed: "Call get_credit, and propose no more than its `to_offer`.",
    NothingOwed: "Call get_credit to see why. If something is still due to the customer, propose goodwill.",
    CaseIsClosed: "Use open_case for a new matter, or ask a person to reopen this one.",
    CaseWasMerged: "Make the same call on the case that the error names.",
    AskedBeforeErasure: "Do not try again. If the customer is back, tell a person.",
    CustomerMayBeKnown: "Call find_customer. Set `is_new` only if the customer says that no match is theirs.",
    InvalidInput: "Correct the argument that the error names, and call again.",
    NotFound: "Take the id or key from find_customer, get_customer_history or get_case. Do not guess one.",
    Forbidden: "Your token may not do this. Use ask to hand it to a manager, or tell a person.",
    TooManyRequests: "Wait a few seconds, then make the same call again.",
    Unavailable: "Make the same call again shortly. It cannot count twice.",
    Refusal: "Do what the error says if a tool can. Otherwise use ask to hand it to a manager.",
}


class OnCase(Model):
    case: Annotated[Line, Field(description="The case's key or id.")]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Model]
    use_case: UseCase[Any, Any]
    """Whose roles it admits."""
    writes: bool
    run: Callable[[Call, Any], Answer]

    def answer(self, call: Call, arguments: Mapping[str, Any]) -> tuple[Answer, bool]:
        """The answer, and whether it is a refusal."""
        try:
            self.use_case.authorise(call)
            given = self._addressed(call, self.arguments.model_validate(arguments))
            return _short(to_jsonable_python(self.run(call, given))), False
        except IdempotencyKeyReused:
            # Its key is its own fingerprint, so only an erasure sets the two apart.
            return refused(AskedBeforeErasure("This was done before, and has been erased since.")), True
        except ValidationError as error:
            return refused(InvalidInput(explain(error))), True
        except Refusal as refusal:
            return refused(refusal), True

    def _addressed(self, call: Call, given: Model) -> Model:
        """Names the case by its id, so that a retry is known however it names it."""
        if not isinstance(given, OnCase):
            return given
        with call.ledger.reading(call.caller) as ledger:
            case = find_case(ledger, given.case)
        if not self.writes:
            # It has handed everything over, and would read as a case on which nothing is owed.
            case.require_unmerged()
        return given.model_copy(update={"case": str(case.id)})


def tool(use_case: UseCase[Any, Any], *, writes: bool) -> Callable[[Callable[[Call, A], Answer]], Tool]:
    """The function's name and docstring are what the assistant reads. List it in `server.TOOLS`."""

    def declare(run: Callable[[Call, A], Answer]) -> Tool:
        description = " ".join((run.__doc__ or "").split())
        return Tool(run.__name__, description, get_type_hints(run)["given"], use_case, writes, run)

    return declare


def refused(refusal: Refusal) -> Answer:
    advice = next(_NEXT[kind] for kind in type(refusal).__mro__ if kind in _NEXT)
    # A failure may come after the commit.
    said = _NOT_KNOWN if isinstance(refusal, Unavailable) else NOTHING_DONE
    return {"code": refusal.code, "error": str(refusal), "next": advice, "tell_customer": said}


def once(call: Call, *what: object) -> Call:
    """An assistant sends no idempotency key, so the same request is known by what it asks."""
    key = "mcp-" + hashlib.sha256(repr(what).encode(errors="replace")).hexdigest()
    return replace(call, idempotency_key=key, fingerprint=key)


def once_a_day(call: Call, request: Model) -> Call:
    return replace(once(call, request), retry_within=timedelta(days=1))


def words(text: str | None, most: int = 1000) -> Answer | None:
    """Marks what a customer or another outsider wrote, or what quotes them, as data."""
    return {"untrusted_text": text if len(text) <= most else f"{text[:most]}…"} if text else None


def request_in(given: Model, kind: type[A]) -> A:
    """The use case's own request, with just the fields that were sent."""
    return kind.model_validate(
        {name: getattr(given, name) for name in given.model_fields_set & {*kind.model_fields}}
    )


def _short(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _short(part) for name, part in value.items() if part is not None}
    return [_short(part) for part in value] if isinstance(value, list) else value
