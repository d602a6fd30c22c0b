"""One process's metrics. Every label comes from the source, and none from a request or an event."""

from http import HTTPMethod, HTTPStatus

from prometheus_client import CollectorRegistry, Counter, Histogram, Info, ProcessCollector, generate_latest

from adapters.metrics.ledger_figures import LedgerFigures
from application.ledger.ledger import Ledger

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHODS = frozenset(HTTPMethod)


class PrometheusMetrics:
    def __init__(self, ledger: Ledger, version: str) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Histogram(
            "caseledger_http_request_duration_seconds",
            "From a request's arrival to the start of its answer.",
            ["method", "route", "status"],
            registry=registry,
            buckets=_SECONDS,
        )
        # A labelled series is born at 1, so `rate` over the histogram would miss each route's first error.
        self._server_errors = Counter(
            "caseledger_http_server_errors", "Answers with a status of 500 or more.", registry=registry
        )
        self._lock_waits = Histogram(
            "caseledger_lock_wait_seconds",
            "How long a writer waited for the ledger lock.",
            registry=registry,
            buckets=_SECONDS,
        )
        Info("caseledger_build", "The release that runs.", registry=registry).info({"version": version})
        ProcessCollector(registry=registry)
        registry.register(LedgerFigures(ledger))

    def request_answered(self, method: str, route: str | None, status: int, seconds: float) -> None:
        method = method if method in _METHODS else "other"
        self._requests.labels(method, route or "unmatched", status).observe(seconds)
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            self._server_errors.inc()

    def waited_for_lock(self, seconds: float) -> None:
        self._lock_waits.observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)
