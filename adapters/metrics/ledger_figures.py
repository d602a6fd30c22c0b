"""Figures that are read from the database at each scrape, so every node reports the same."""

from collections.abc import Iterator
from threading import Lock

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import Connection, func, or_, select

from adapters.ledger.tables import events, jobs
from application.jobs.worker import switched_off
from application.ledger.ledger import Ledger
from domain.refusals import Unavailable

BREACH = "case.sla_breached"


class LedgerFigures:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._counting = Lock()
        self._counted_to = self._breaches = 0

    def collect(self) -> Iterator[Metric]:
        try:
            with self._counting, self._ledger.store.reading() as session:
                position = session.log.head().position
                figures = [*self._of_events(session.db, position), *self._of_jobs(session.db)]
        except Unavailable:
            figures = []
        yield GaugeMetricFamily("caseledger_database_up", "1 if the database answered.", int(bool(figures)))
        yield from figures

    def _of_events(self, db: Connection, position: int) -> Iterator[Metric]:
        if position < self._counted_to:  # An earlier backup was restored.
            self._counted_to = self._breaches = 0
        unseen = events.c.position.between(self._counted_to + 1, position)
        self._breaches += db.scalar(select(func.count()).where(unseen, events.c.type == BREACH)) or 0
        self._counted_to = position
        yield CounterMetricFamily("caseledger_events", "Events in the ledger.", position)
        yield CounterMetricFamily("caseledger_sla_breaches", "SLA deadlines seen to pass.", self._breaches)

    def _of_jobs(self, db: Connection) -> Iterator[Metric]:
        now = self._ledger.clock()
        due = GaugeMetricFamily("caseledger_jobs_due", "Jobs that wait for a worker.", labels=["kind"])
        retrying = GaugeMetricFamily(
            "caseledger_jobs_retrying", "Jobs whose last attempt failed.", labels=["kind"]
        )
        failed = GaugeMetricFamily("caseledger_jobs_failed", "Jobs that gave up.", labels=["kind"])
        age = GaugeMetricFamily(
            "caseledger_outbox_age_seconds", "How long the oldest due job has waited.", labels=["kind"]
        )
        waits = (jobs.c.due_at <= now) & or_(jobs.c.leased_until.is_(None), jobs.c.leased_until <= now)
        by_kind = select(
            jobs.c.kind,
            func.count().filter(waits),
            func.count().filter(jobs.c.due_at.is_not(None), jobs.c.error.is_not(None)),
            func.count().filter(jobs.c.due_at.is_(None)),
            func.min(jobs.c.due_at).filter(waits),
        ).group_by(jobs.c.kind)
        by_kind = by_kind.where(jobs.c.kind.not_in(switched_off(self._ledger)))
        for kind, waiting, to_retry, given_up, oldest in db.execute(by_kind):
            due.add_metric([kind], waiting)
            retrying.add_metric([kind], to_retry)
            failed.add_metric([kind], given_up)
            age.add_metric([kind], (now - oldest).total_seconds() if oldest else 0)
        yield from (due, retrying, failed, age)
