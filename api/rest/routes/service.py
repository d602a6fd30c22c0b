from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from api.rest.access import ledger_of
from api.rest.problems import documented
from api.rest.routing import Routes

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
