"""A filter that is misspelt must not widen an answer, so a query parameter that a route lacks is refused."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any

from fastapi import Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Cookie, Header, Path
from fastapi.routing import APIRoute

from domain.model import storable
from domain.refusals import InvalidInput

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class UnknownParameter(InvalidInput):
    pass


class StrictRoute(APIRoute):
    """Pages for a browser are not in the schema, and take whatever a link adds to them."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def check_then_handle(request: Request) -> Response:
            if request.scope["query_string"] and self.include_in_schema:
                self._check(request)
            return await handle(request)

        return check_then_handle

    @cached_property
    def _known(self) -> list[str]:
        parameters = get_flat_params(self.dependant)
        declared = [one.alias for one in parameters if not isinstance(one.field_info, Path | Header | Cookie)]
        added = (self.openapi_extra or {}).get("parameters", ())
        return sorted({*declared, *(one["name"] for one in added if one["in"] == "query")})

    def _check(self, request: Request) -> None:
        for name in request.query_params:
            if name not in self._known:
                takes = ", ".join(self._known) or "none"
                raise UnknownParameter(
                    f"is no query parameter of this route; it takes {takes}", storable(name[:100])
                )
