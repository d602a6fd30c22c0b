"""A helpdesk ticket, as far as it is known."""

from datetime import datetime, tzinfo
from typing import Annotated, Self

from pydantic import Field

from domain.model import Code, Model, Personal
from domain.moments import Moment
from domain.money import Number


class PriorityChange(Model):
    at: Moment
    previous: Code
    """The priority until `at`. The ticket's own `priority` is the latest."""


class Ticket(Model):
    ticket_id: Code
    issue: Personal | None = None
    priority: Code | None = None
    opened_at: Moment
    responded_at: Moment | None = None
    response_time_h: Annotated[Number, Field(ge=0)] | None = None
    resolved_at: Moment | None = None
    status: Code | None = None
    resolution: Personal | None = None
    product: Code | None = None
    fault: Code | None = None
    pauses: tuple[tuple[Moment, Moment | None], ...] = ()
    updates: tuple[Moment, ...] | None = None
    """When staff updated the customer. None means that no record was supplied."""
    priority_changes: tuple[PriorityChange, ...] = ()
    reopenings: tuple[tuple[Moment, Moment], ...] = ()
    """Each earlier resolution, and when the ticket was opened again."""

    @property
    def lacks_zone(self) -> bool:
        raise NotImplementedError

    def placed_in(self, zone: tzinfo) -> Self:
        raise NotImplementedError

    def check(self, zone: tzinfo) -> None:
        raise NotImplementedError

    def revised_by(self, update: "Ticket", at: datetime, *, correction: bool = False) -> "Ticket":
        raise NotImplementedError
