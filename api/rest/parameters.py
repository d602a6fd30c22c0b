"""The parameters that many routes share."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Depends, Path, Query, Request
from pydantic import BeforeValidator, WithJsonSchema

from api.parsing import parse_as_of
from application.ledger.use_cases import Call
from projections.paging import MAX_PAGE, Window


async def _call(request: Request) -> Call:
    call: Call = request.state.call
    return call


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items to give.")] = 100,
    cursor: Annotated[
        str | None, Query(pattern=r"^[0-9]{1,18}$", description="The last page's `next`.")
    ] = None,
) -> Window:
    return Window(limit, int(cursor or 0))


Calling = Annotated[Call, Depends(_call)]
Paging = Annotated[Window, Depends(_window)]
CaseId = Annotated[str, Path(max_length=500, description="The case's id or key.", examples=["CL-1"])]
AsOf = Annotated[
    datetime | None,
    BeforeValidator(parse_as_of),
    WithJsonSchema({"type": "string"}),
    Query(
        description="The instant at which clocks are read. By default now, or the time of `known_at`.",
        examples=["2026-05-06T09:00:00+02:00"],
    ),
]
Format = Annotated[Literal["json", "csv"], Query(alias="format")]
