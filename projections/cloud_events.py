"""An event as feeds send it: a CloudEvent in the JSON format, without personal text."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from domain.actors import Role
from domain.events import Entry, Event
from domain.moments import Moment
from projections.timeline import public_event


class CloudEvent(BaseModel):
    """The fields after `data` are extensions, whose names may hold only lowercase letters and digits."""

    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str
    type: str
    subject: UUID
    time: datetime
    datacontenttype: Literal["application/json"] = "application/json"
    data: dict[str, Any]
    position: int
    hash: str
    summary: str
    occurredat: Moment
    commandid: UUID
    actorid: UUID | None
    actorrole: Role
    channel: str

    def as_json(self) -> str:
        return self.model_dump_json(exclude={"actorid"} if self.actorid is None else None)


def cloud_event(ledger_id: UUID, entry: Entry[Event], digest: bytes) -> CloudEvent:
    event = public_event(entry, digest)
    return CloudEvent(
        # A ledger restored from a backup gives old positions to new events, which must not pass for repeats.
        id=f"evt_{event.position}_{event.hash[:16]}",
        source=ledger_id.urn,
        type=event.type,
        subject=event.stream,
        time=event.recorded_at,
        data=event.data,
        position=event.position,
        hash=event.hash,
        summary=event.summary,
        occurredat=event.occurred_at,
        commandid=event.command_id,
        actorid=event.actor.principal_id,
        actorrole=event.actor.role,
        channel=event.actor.channel,
    )
