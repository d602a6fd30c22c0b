"""Credits whose ticket or outage the account no longer has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from domain.cases.case import Case
from domain.cases.compensations import BreachPayment, Compensation
from domain.cases.trails import Act, Step, Trails, outcome_of
from domain.moments import instant
from domain.names import ticket_key
from projections.indexes.cases import case_holding, case_with_outage
from projections.view import LedgerView
from projections.words import subject_of


@dataclass(frozen=True)
class Orphan:
    paid: BreachPayment
    started_at: datetime | None
    removal: Step


def orphans(ledger: LedgerView, credits: Iterable[Compensation]) -> Iterator[Orphan]:
    for credit in credits:
        home = ledger.get(Case, credit.case_id)
        for paid in credit.breaches:
            holder_of = case_with_outage if paid.metric == "uptime" else case_holding
            if holder_of(ledger.db, home.account_id, paid.ticket_id) is None:
                began = started_at(home, paid.metric, paid.ticket_id, credit.proposed.position)
                yield Orphan(paid, began, _last_step(ledger, home, paid))


def started_at(case: Case, metric: str, id: str, up_to: int) -> datetime | None:
    """When the ticket was opened, or the outage began, as the ledger knew it at a position."""
    steps = Trails.of(case).steps.get((subject_of(metric), ticket_key(id)), ())
    facts = outcome_of(step for step in steps if step.entry.position <= up_to)
    start = facts.get("opened_at") or facts.get("started_at")
    return instant(start) if start else None


def _last_step(ledger: LedgerView, case: Case, paid: BreachPayment) -> Step:
    """On the case that it was handed to last. Every move is later than the one before, so this ends."""
    key = subject_of(paid.metric), ticket_key(paid.ticket_id)
    step = Trails.of(case).steps[key][-1]
    while step.act is Act.REMOVED and (moved_to := step.entry.event.moved_to):
        step = Trails.of(ledger.get(Case, moved_to)).steps[key][-1]
    return step
