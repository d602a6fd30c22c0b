"""An outage of the service, as a file or a request states it."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from domain.model import Code, Line, Model, Prose
from domain.moments import Moment
from domain.money import Number

MAX_ACCOUNTS = 10_000


def _several(value: Any) -> Any:
    return () if value is None else (value,) if isinstance(value, str) else value


_Components = Annotated[tuple[Code, ...], Field(max_length=500)]
ErrorRate = Annotated[Number, Field(ge=0, le=1)]


class OutageFacts(Model):
    ended_at: Moment | None = Field(default=None, description="Left out, or null, while the outage lasts.")
    excluded: bool = Field(default=False, description="Not downtime, such as planned maintenance.")
    in_doubt: bool = Field(
        default=False,
        description="It may be no downtime. It counts, and is an open point until this is set to false.",
    )
    error_rate: ErrorRate | None = Field(default=None, description="The share of requests that failed.")
    component: Annotated[
        _Components, BeforeValidator(_several, json_schema_input_type=Code | _Components | None)
    ] = Field(default=(), description="One or several. It narrows the outage for terms that list resources.")
    accounts: tuple[Line, ...] = Field(
        default=(),
        max_length=MAX_ACCOUNTS,
        description="The ids, external ids or names of those that it reached. All by default.",
    )
    note: Prose | None = None


class OutageRow(OutageFacts):
    outage_id: Code | None = Field(default=None, description="By default its start, and its component.")
    started_at: Moment
