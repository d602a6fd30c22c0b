from typing import cast

from adapters.ledger.store import SqlStore
from api.settings import Settings
from api.version import version
from application.ledger.ledger import Ledger
from application.monitoring.metrics import Metrics


def wire(ledger: Ledger, _: Settings) -> None:
    def metrics() -> Metrics:
        from adapters.metrics.prometheus import PrometheusMetrics

        made = PrometheusMetrics(ledger, version())
        cast(SqlStore, ledger.store).on_lock_wait = made.waited_for_lock
        return made

    ledger.ports.provide(Metrics, metrics)
