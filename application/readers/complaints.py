"""A complaint, as a register states it."""

from typing import Annotated

from pydantic import Field

from application.readers.rows import AccountRow
from domain.cases.outcomes import Outcome
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment
from domain.money import Number, Unit


class ComplaintRow(Model):
    """A field that is not set has no column, and keeps what an earlier export said. None is an empty cell."""

    complaint_id: Line
    customer: AccountRow | None = None
    account_external_id: Line | None = None
    title: Line | None = None
    text: Prose | None = None
    product: Code | None = None
    cause: Line | None = None
    tags: tuple[Line, ...] = ()
    received_at: Moment
    forwarded_at: Moment | None = None
    is_held: bool = False
    held_at: Moment | None = None
    responded_at: Moment | None = None
    is_closed: bool = False
    closed_at: Moment | None = None
    timely: bool | None = None
    outcome: Outcome | None = None
    redress: Annotated[Number, Field(gt=0)] | None = None
    unit: Unit | None = None
    vulnerable: bool | None = None
    referred: bool | None = None
    referred_at: Moment | None = None
