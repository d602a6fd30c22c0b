from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Column, Table, Uuid

from domain.events import Entry
from domain.moments import YEARS
from domain.outages import ServiceOutage, ServiceOutageRecorded
from projections.indexing import Change, Instant, Put, indexes, metadata

_STILL_GOING = datetime(YEARS.stop, 1, 1, tzinfo=UTC)

service_outages = Table(
    "ix_service_outages",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False, index=True),
    Column("earliest", Instant, nullable=False),
    Column("latest", Instant, nullable=False, index=True),
)
"""`earliest` and `latest` only ever widen, so they also hold for every earlier position."""


@indexes(ServiceOutage)
def service_outage_rows(outage: ServiceOutage, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    versions = [entry.event for entry in outage.entries(ServiceOutageRecorded)]
    yield Put(
        service_outages,
        {
            "id": outage.id,
            "position": outage.history[0].position,
            "earliest": min(version.started_at for version in versions),
            "latest": max(version.ended_at or _STILL_GOING for version in versions),
        },
    )
