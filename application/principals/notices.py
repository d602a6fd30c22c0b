"""What a person and the auditors are told of the person's tokens and identities."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field

from application.ledger.reading import Reading
from application.ledger.use_cases import View
from domain.events import Entry
from domain.principals import AccessRequested, Principal, TokenIssued
from projections.indexes.principals import remembered_names


class AccessNotice(View):
    position: int
    recorded_at: datetime
    by: UUID | None
    summary: str = Field(examples=["Rui Matos issued a token (manager) in the name of Dana Okafor."])


def notice_of(ledger: Reading, principal: Principal, entry: Entry[Any]) -> AccessNotice:
    by = entry.actor.principal_id
    match event := entry.event:
        case TokenIssued():
            deed = f"issued a token ({', '.join(event.roles)})"
        case AccessRequested() if event.identities:
            changes = (f"{service} as {identity or 'none'}" for service, identity in event.identities.items())
            deed = f"asks to set {', '.join(changes)}"
        case AccessRequested():
            deed = (
                "asks to rotate a token" if event.replaces else f"asks for a token ({', '.join(event.roles)})"
            )
        case _:
            deed = f"changed the identities (now {', '.join(event.identities) or 'none'})"
    summary = f"{remembered_names(ledger, [by]).get(by)} {deed} in the name of {principal.name}."
    return AccessNotice(position=entry.position, recorded_at=entry.recorded_at, by=by, summary=summary)
