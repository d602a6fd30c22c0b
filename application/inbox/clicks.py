"""A click on an escalation's Approve or Reject button, which is a principal's command like any other."""

from dataclasses import dataclass
from typing import Protocol

from application.escalations import deciding
from application.ledger.callers import Caller
from application.ledger.ledger import Ledger
from application.ledger.use_cases import Call, Reason
from domain.actors import TOKEN_ROLES
from domain.delivery.channels import Channel
from domain.names import as_id
from domain.principals import Access, Principal
from domain.refusals import Forbidden, InvalidInput, Refusal, Unavailable
from projections.indexes.principals import principal_known_as


@dataclass(frozen=True)
class Click:
    user: str
    approves: bool
    value: str
    """`<case id>:<escalation id>`."""
    id: str | None
    conversation: str | None


class Whisperer(Protocol):
    def tell(self, conversation: str, user: str, text: str) -> None:
        """Shows the text to this user alone, if it can. It never raises."""


def decide(ledger: Ledger, click: Click) -> str:
    """Gives what to tell whoever clicked."""
    try:
        _decide(ledger, click)
    except Unavailable:
        raise
    except Refusal as refusal:
        return f"Nothing was decided. {refusal}"
    return "You approved this." if click.approves else "You rejected this."


def _decide(ledger: Ledger, click: Click) -> None:
    key = f"slack:{click.id}" if click.id else None
    call = Call(ledger, _caller(ledger, click.user), key, fingerprint=f"{click.approves}:{click.value}")
    case, _, written_id = click.value.rpartition(":")
    if not (escalation_id := as_id(written_id)):
        raise InvalidInput("This button names no escalation.")
    if click.approves:
        deciding.approve(call, case, escalation_id, deciding.EscalationsApproval(reason="Approved in Slack."))
    else:
        deciding.reject(call, case, escalation_id, Reason(reason="Rejected in Slack."))


def _caller(ledger: Ledger, user: str) -> Caller:
    slack = Channel.SLACK.value
    with ledger.reading(Caller.system(slack)) as reading:
        if not (id := principal_known_as(reading.db, slack, user)):
            raise Forbidden(f"No principal has the Slack identity {user}. Ask an admin to add it to yours.")
        principal = reading.get(Principal, id)
    roles = principal.roles.intersection(TOKEN_ROLES)
    return Caller(roles, slack, id, principal.name, Access.of(principal).issuers[slack])
