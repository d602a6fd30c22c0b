"""Puts the web application together."""

from typing import Any

from fastapi import FastAPI
from starlette.routing import Route

from api.console.routing import console_router
from api.mcp import http as mcp
from api.rest.middleware import RequestLog, RequestTimer
from api.rest.openapi.document import complete
from api.rest.problems import install_problems
from api.rest.route_index import RouteIndex
from api.rest.routes import (
    access,
    accounts,
    audit,
    cases,
    casework,
    channels,
    compensation,
    complaints,
    credit_runs,
    erasure,
    escalations,
    evidence,
    findings,
    history,
    imports,
    inbox,
    outages,
    policy,
    replies,
    reports,
    service,
    subscriptions,
    suggested_terms,
    tickets,
    work,
)
from api.version import version
from application.ledger.ledger import Ledger

# The first route that fits a request answers it, and the API reference keeps this order.
ROUTES = (
    accounts.routes,
    audit.routes,
    inbox.binding_routes,
    cases.routes,
    casework.commitment_routes,
    complaints.routes,
    compensation.routes,
    credit_runs.routes,
    work.routes,
    accounts.contract_routes,
    erasure.routes,
    escalations.routes,
    subscriptions.stream_routes,
    evidence.routes,
    findings.routes,
    reports.health_routes,
    history.routes,
    suggested_terms.routes,
    imports.routes,
    inbox.routes,
    service.job_routes,
    cases.label_routes,
    escalations.legal_routes,
    casework.merge_routes,
    evidence.message_routes,
    service.metrics_routes,
    replies.notification_routes,
    outages.routes,
    policy.routes,
    access.routes,
    accounts.product_routes,
    service.reference_routes,
    replies.routes,
    reports.routes,
    casework.risk_routes,
    cases.search_routes,
    service.routes,
    subscriptions.routes,
    imports.sync_routes,
    tickets.routes,
    compensation.transaction_routes,
    findings.view_routes,
    channels.routes,
)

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
    for router in (*(routes.router for routes in ROUTES), console_router()):
        # Including the router would build each route a second time, and match every request through it.
        app.router.routes += router.routes
    app.router.routes += mcp.routes
    app.router.routes.insert(0, RouteIndex([route for route in app.routes if isinstance(route, Route)]))
    return app
