"""Outages, from which uptime is measured. One is unique in its account, like a ticket."""

from datetime import datetime, tzinfo
from uuid import UUID

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome, Reason, Receipt, Upserted, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.cases.case import Case
from domain.cases.outage_events import OutageRecorded
from domain.cases.outages import Outages
from domain.model import Code, Model, Prose
from domain.moments import Moment, placed
from domain.refusals import InvalidInput
from domain.sla.facts import Outage
from projections.indexes.cases import case_with_outage
from projections.paging import Page, Window

_EXAMPLE = {"outage_id": "INC-7", "started_at": "2026-05-04T06:00:00Z", "ended_at": "2026-05-04T09:40:00Z"}


class OutageChange(Model):
    """Only the fields that are sent change."""

    started_at: Moment | None = None
    ended_at: Moment | None = Field(default=None, description="Left out, or null, while the outage lasts.")
    excluded: bool = Field(default=False, description="Not downtime, such as planned maintenance.")
    note: Prose | None = None


class NewOutage(OutageChange):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    outage_id: Code = Field(description="Unique within the account, such as the incident's number.")
    started_at: Moment


class OutageReceipt(Upserted):
    outage_id: str
    case_id: UUID = Field(description="Where it sits. An outage that is on another case stays there.")


class OutageView(Outage, View):
    note: str | None


@command(*FEEDERS)
def record_outage(tx: Transaction, reference: str, request: NewOutage) -> OutageReceipt:
    case = addressed_case(tx, reference)
    holder_id = case_with_outage(tx.db, case.account_id, request.outage_id)
    holder = tx.get(Case, holder_id) if holder_id else case
    known = Outages.of(holder).get(request.outage_id) if holder_id else None
    facts: dict[str, object] = dict(known) if known else {"outage_id": request.outage_id}
    changed = _report(tx, holder, facts, request)
    outcome: Outcome = "created" if known is None else "updated" if changed else "unchanged"
    return OutageReceipt(id=case.id, outage_id=request.outage_id, case_id=holder.id, outcome=outcome)


@command(*FEEDERS)
def revise_outage(tx: Transaction, reference: str, outage_id: str, change: OutageChange) -> Receipt:
    case = addressed_case(tx, reference)
    _report(tx, case, dict(Outages.of(case).get(outage_id)), change)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def retract_outage(tx: Transaction, reference: str, outage_id: str, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    Outages.of(case).retract(outage_id, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@query(*READERS)
def list_outages(ledger: Reading, reference: str, window: Window) -> Page[OutageView]:
    outages = Outages.of(find_case(ledger, reference)).latest.values()
    return window.of_items([OutageView(**dict(entry.event)) for entry in outages])


@query(*READERS)
def get_outage(ledger: Reading, reference: str, outage_id: str) -> OutageView:
    return OutageView(**dict(Outages.of(find_case(ledger, reference)).get(outage_id)))


def _report(tx: Transaction, case: Case, known: dict[str, object], change: OutageChange) -> bool:
    sent = {name: getattr(change, name) for name in change.model_fields_set - {"outage_id"}}
    if "started_at" in sent and change.started_at is None:
        raise InvalidInput("cannot be cleared", "started_at")
    contracts = Contracts.of(tx.get(Account, case.account_id))
    for name in ("started_at", "ended_at"):
        if moment := sent.get(name):
            sent[name] = _timed(moment, contracts.zone_or_utc(moment), name)
    changed = Outages.of(case).report(OutageRecorded.model_validate(known | sent), tx.by)
    tx.save(case)
    return changed


def _timed(moment: Moment, zone: tzinfo, name: str) -> datetime:
    if not isinstance(moment, datetime):
        raise InvalidInput("needs a time of day, because downtime is counted to the second", name)
    return placed(moment, zone)
