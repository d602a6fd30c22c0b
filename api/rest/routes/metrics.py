from fastapi import Response
from fastapi.responses import PlainTextResponse

from api.rest.parameters import Calling
from api.rest.routing import Routes
from application.monitoring import metrics

routes = Routes("Service", prefix="")


@routes.read("/metrics", metrics.read_metrics, also=("text/plain",), response_class=PlainTextResponse)
def read_metrics(call: Calling) -> Response:
    """This node's metrics, in Prometheus's text format."""
    return Response(metrics.read_metrics(call), media_type=metrics.MEDIA_TYPE)
