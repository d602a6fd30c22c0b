"""Puts the web application together."""

from typing import Any

from fastapi import FastAPI
from starlette.routing import Route

from api.rest.openapi.document import complete
from api.rest.problems import install_problems
from api.rest.request_log import RequestLog
from api.rest.request_timer import RequestTimer
from api.rest.shortcut import Shortcut
from api.version import version
from application.discovery import modules
from application.ledger.ledger import Ledger

_DESCRIPTION = """\
An append-only ledger of customer complaints: what went wrong, what the contract owes, and who decided.

Authorise with a token from `caseledger token create`. Every write answers with an `id` and the ledger's
`position`, and takes `Idempotency-Key` and `If-Match`. Errors are RFC 9457 problems with a stable `code`.
"""


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            complete(super().openapi())
        return super().openapi()


def create_app(ledger: Ledger) -> FastAPI:
    app = _App(title="Caseledger", version=version(), description=_DESCRIPTION, docs_url=None, redoc_url=None)
    app.state.ledger = ledger
    app.add_middleware(RequestLog)
    app.add_middleware(RequestTimer)
    install_problems(app)
    for module in modules("api.rest.routes"):
        # Including the router would build each route a second time, and match every request through it.
        app.router.routes += module.routes.router.routes
    app.router.routes.insert(0, Shortcut([route for route in app.routes if isinstance(route, Route)]))
    return app
