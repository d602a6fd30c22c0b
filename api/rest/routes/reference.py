"""The API reference. Its script and style come from this server, so it renders without the internet."""

from importlib.resources import files
from typing import Literal

from fastapi import Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse

from api.rest.routing import Routes

routes = Routes("Service", prefix="/docs")


@routes.router.get("", include_in_schema=False)
async def reference_page() -> Response:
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


@routes.router.get("/{name}", include_in_schema=False)
def reference_file(name: Literal["swagger-ui-bundle.js", "swagger-ui.css"]) -> Response:
    path = files("fastapi_offline") / "static" / name
    return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})
