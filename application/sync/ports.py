"""What a sync needs from the service that it reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal, Protocol

from application.imports.ports import Warn
from application.readers.ports import Row
from application.readers.rows import ColumnUse, Numbered, Rejection
from domain.refusals import RuleBroken, Unavailable

SourceName = Literal["notion", "sheets"]


class SourceUnavailable(Unavailable):
    """The service is down or busy."""

    def __init__(self, message: str, wait: timedelta | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class SourceRefused(RuleBroken):
    """The service's answer will stay the same until someone changes a setting or a permission."""


@dataclass(frozen=True)
class Snapshot:
    records: Sequence[Numbered[Row] | Rejection]
    places: Mapping[int, str] = field(default_factory=dict)
    """By row, where to find a record whose source does not number it."""
    columns: Sequence[ColumnUse] = ()

    def located(self, rejection: Rejection) -> Rejection:
        place = self.places.get(rejection.row)
        return Rejection(row=rejection.row, reason=f"{rejection.reason} ({place})") if place else rejection


class Source(Protocol):
    def read(self, warn: Warn) -> Snapshot:
        """Every record that the source holds now. Raises a refusal rather than give only some."""


@dataclass(frozen=True)
class Link:
    """A configured source."""

    source: Source
    every: timedelta | None
    """None to sync on demand only."""
    account: str | None = None
    """For tickets that name none."""


class NotionLink(Link):
    pass


class SheetsLink(Link):
    pass
