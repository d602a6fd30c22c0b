"""The service itself: probes, metrics, failed jobs and the API reference."""

from importlib.resources import files
from typing import Annotated, Literal

from fastapi import Path, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, PlainTextResponse, RedirectResponse
from pydantic import BaseModel, Field

from api.rest.access import ledger_of
from api.rest.parameters import Calling, Paging
from api.rest.problems import documented
from api.rest.routing import Routes
from application import jobs, metrics
from application.jobs import FailedJob
from application.ledger.use_cases import Receipt
from projections.paging import Page

routes = Routes("Service", prefix="")


class Condition(BaseModel):
    status: str = Field(examples=["ok"])


@routes.router.get("/healthz", operation_id="check_alive")
async def check_alive() -> Condition:
    """The process answers."""
    return Condition(status="ok")


@routes.router.get("/readyz", operation_id="check_ready", responses=documented(503))
def check_ready(request: Request) -> Condition:
    """The database answers too."""
    with ledger_of(request).store.reading() as session:
        session.log.head()
    return Condition(status="ok")


@routes.router.get("/", include_in_schema=False)
async def start_page() -> Response:
    return RedirectResponse("/console")


metrics_routes = Routes("Service", prefix="")


@metrics_routes.read("/metrics", metrics.read_metrics, also=("text/plain",), response_class=PlainTextResponse)
def read_metrics(call: Calling) -> Response:
    """This node's metrics, in Prometheus's text format."""
    return Response(metrics.read_metrics(call), media_type=metrics.MEDIA_TYPE)


job_routes = Routes("Background work")


@job_routes.read("/jobs/failed", jobs.list_failed_jobs)
def list_failed_jobs(call: Calling, window: Paging) -> Page[FailedJob]:
    """Jobs that gave up after their retries."""
    return jobs.list_failed_jobs(call, window)


@job_routes.write("/jobs/{job_id}/retry", jobs.retry_job)
def retry_job(call: Calling, job_id: Annotated[int, Path(ge=1, le=2**53)]) -> Receipt:
    """Queues a failed job again."""
    return jobs.retry_job(call, job_id)


reference_routes = Routes("Service", prefix="/docs")


@reference_routes.router.get("", include_in_schema=False)
async def reference_page() -> Response:
    """Its script and style come from this server, so it renders without the internet."""
    # Relative, for a server behind a path prefix.
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Caseledger API",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="data:,",
        swagger_ui_parameters={
            "docExpansion": "none",
            "filter": True,
            "validatorUrl": None,
            "defaultModelsExpandDepth": -1,
        },
    )


@reference_routes.router.get("/{name}", include_in_schema=False)
def reference_file(name: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> Response:
    path = files("fastapi_offline") / "static" / name
    return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})
