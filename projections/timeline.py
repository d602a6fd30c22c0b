"""Who recorded what, and when."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import not_
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from domain.actors import Role
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.moments import Moment
from projections.dossier import Dossier
from projections.indexes.principals import names_of, remembered_names
from projections.owners import as_seen_by
from projections.view import LedgerView

_EXCERPT_LENGTH = 160


class ActorView(BaseModel):
    principal_id: UUID | None = Field(description="Null for the system.")
    name: str | None = Field(description="Null for the system, and where personal text is withheld.")
    role: Role
    channel: str = Field(examples=["rest"])
    issued_by: UUID | None = Field(
        default=None,
        exclude_if=not_,
        description="Present where someone else handed out the token or identity that was used.",
    )
    issued_by_name: str | None = Field(default=None, exclude_if=not_)

    @property
    def provenance(self) -> str:
        """To follow the actor's name."""
        return f", with access issued by {self.issued_by_name or self.issued_by}" if self.issued_by else ""


class TimelineItem(BaseModel):
    position: int = Field(examples=[42])
    type: str = Field(examples=["case.ticket_logged"])
    schema_version: int
    stream: UUID = Field(description="The case, account, message or other aggregate that holds the event.")
    command_id: UUID
    actor: ActorView
    occurred_at: Moment
    recorded_at: datetime
    summary: str = Field(examples=["Ticket 4411 (P2) logged: Pump stops under load"])
    data: dict[str, Any] = Field(description="The event's own fields. Ignore any that you do not know.")


class PublicEvent(TimelineItem):
    """An event for feeds: personal text in `data` is null."""

    hash: str


def case_entries(dossier: Dossier) -> list[Entry[Event]]:
    """The case's own events, and those of its account, products and whatever was filed under it."""
    ledger, case = dossier.ledger, dossier.case
    filed = [case, *dossier.ever_filed, *ledger.get_many(Case, case.absorbed)]
    streams = [
        dossier.account,
        *dossier.products,
        *dossier.service_outages,
        *(as_seen_by(ledger, case.account_id, one) for one in filed),
    ]
    return sorted((entry for stream in streams for entry in stream.history), key=lambda entry: entry.position)


def timeline_items(db: Connection, entries: Sequence[Entry[Event]]) -> list[TimelineItem]:
    return _items(entries, names_of(db, _actors(entries)))


def timeline_of(ledger: LedgerView, entries: Sequence[Entry[Event]]) -> list[TimelineItem]:
    """As `timeline_items`, with the actors' names from memory."""
    return _items(entries, remembered_names(ledger, _actors(entries)))


def public_event(entry: Entry[Event], digest: bytes) -> PublicEvent:
    withheld = {"seal": lambda _: None}
    return PublicEvent(**_fields(entry, {}, withheld), summary=entry.event.describe(), hash=digest.hex())


def summary_of(event: Event) -> str:
    excerpt = " ".join((event.excerpt() or "")[: 4 * _EXCERPT_LENGTH].split())
    if len(excerpt) > _EXCERPT_LENGTH:
        excerpt = excerpt[: _EXCERPT_LENGTH - 1] + "…"
    return f"{event.describe()}: {excerpt}" if excerpt else event.describe()


def _actors(entries: Sequence[Entry[Event]]) -> frozenset[UUID | None]:
    return frozenset(id for entry in entries for id in (entry.actor.principal_id, *entry.actor.issuers[:1]))


def _items(entries: Sequence[Entry[Event]], names: Mapping[UUID | None, str]) -> list[TimelineItem]:
    return [TimelineItem(**_fields(entry, names, None), summary=summary_of(entry.event)) for entry in entries]


def _fields(entry: Entry[Event], names: Mapping[UUID | None, str], context: object) -> dict[str, Any]:
    event, actor = entry.event, entry.actor
    issuer = next(iter(actor.issuers), None)
    return {
        "position": entry.position,
        "type": event.event_type,
        "schema_version": event.schema_version,
        "stream": entry.originator_id,
        "command_id": entry.stamp.command_id,
        "actor": {
            "principal_id": actor.principal_id,
            "name": names.get(actor.principal_id),
            "role": actor.role,
            "channel": actor.channel,
            "issued_by": issuer,
            "issued_by_name": names.get(issuer),
        },
        "occurred_at": entry.occurred_at,
        "recorded_at": entry.recorded_at,
        "data": event.model_dump(mode="json", context=context) | {"schema_version": event.schema_version},
    }
