"""Outages of the service. A case's own are in `cases/outages.py`."""

from datetime import UTC
from itertools import takewhile
from typing import Any
from uuid import UUID

from pydantic import ConfigDict
from sqlalchemy import select

from application.accounts.matching import find_account
from application.cases.outages import timed
from application.ledger.callers import CASEWORKERS, FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome, Reason, Receipt, Upserted, View, command, query
from application.readers.outages import OutageFacts, OutageRow
from domain.model import Prose
from domain.moments import Moment, day_of, lacks_zone
from domain.names import as_id
from domain.outages import ServiceFacts, ServiceOutage, stream_id
from domain.refusals import InvalidInput, NotFound
from projections.indexes.outages import service_outages
from projections.paging import Page, Window
from projections.service_outages import outages_between

ZONE_ASSUMED = "A time of an outage had no zone, so it was read as UTC."

_EXAMPLE = {"outage_id": "INC-7", "started_at": "2026-05-04T06:00:00Z", "ended_at": "2026-05-04T09:40:00Z"}


class NewServiceOutage(OutageRow):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})


class ServiceOutageCorrection(OutageFacts):
    """Only the fields that are sent change."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"excluded": True, "reason": "It was announced a week before."}]}
    )

    started_at: Moment | None = None
    reason: Prose


class ServiceOutageReceipt(Upserted):
    outage_id: str
    warnings: tuple[str, ...] = ()


class ServiceOutageView(ServiceFacts, View):
    id: UUID
    retracted: bool
    version: int


@command(*FEEDERS)
def record_service_outage(tx: Transaction, request: NewServiceOutage) -> ServiceOutageReceipt:
    receipt = take_outage(tx, request)
    tx.about(tx.get(ServiceOutage, receipt.id))
    return receipt


def take_outage(tx: Transaction, row: OutageRow) -> ServiceOutageReceipt:
    """A report never undoes a correction or a retraction, or goes back to what an earlier one said."""
    sent = _sent(tx, row)
    name = name_of(row)
    warnings = [ZONE_ASSUMED] if lacks_zone(row.started_at) or lacks_zone(row.ended_at) else []
    outage, set_aside = tx.find(ServiceOutage, stream_id(name)), None
    outcome: Outcome = "unchanged"
    if outage is None:
        outage, outcome = ServiceOutage.first(ServiceFacts(outage_id=name, **sent), tx.by), "created"
    elif outage.is_retracted:
        set_aside = "it was retracted"
    else:
        before = dict(outage.facts)
        if outdated := outage.report(sent, tx.by):
            set_aside = f"it goes back on what is known of {', '.join(outdated)}"
        outcome = "unchanged" if dict(outage.facts) == before else "updated"
    tx.save(outage)
    if set_aside:
        warnings.append(
            f"A report of outage {name} was set aside: {set_aside}. If it is right, correct the outage."
        )
    return ServiceOutageReceipt(
        id=outage.id, outage_id=outage.facts.outage_id, outcome=outcome, warnings=tuple(warnings)
    )


def name_of(row: OutageRow) -> str:
    start = timed(row.started_at, UTC, "started_at").astimezone(UTC)
    return (row.outage_id or "/".join([f"{start:%Y-%m-%dT%H:%M:%SZ}", *row.component]))[:200]


def twins_of(ledger: Reading, row: OutageRow) -> set[str]:
    """The outages that were named after the same start, and were there before it."""
    name, day = name_of(row), day_of(row.started_at)
    near = (one.facts.outage_id for one in outages_between(ledger, day, day) if not one.is_retracted)
    earlier = takewhile(name.__ne__, near)
    return {other for other in earlier if other.partition("/")[0] == name.partition("/")[0]}


@command(*CASEWORKERS)
def correct_service_outage(tx: Transaction, outage_id: str, change: ServiceOutageCorrection) -> Receipt:
    outage = tx.about(find_service_outage(tx, outage_id))
    outage.correct(_sent(tx, change), change.reason, tx.by)
    tx.save(outage)
    return Receipt(id=outage.id)


@command(*CASEWORKERS)
def retract_service_outage(tx: Transaction, outage_id: str, request: Reason) -> Receipt:
    outage = tx.about(find_service_outage(tx, outage_id))
    outage.retract(request.reason, tx.by)
    tx.save(outage)
    return Receipt(id=outage.id)


@query(*READERS)
def get_service_outage(ledger: Reading, outage_id: str) -> ServiceOutageView:
    return service_outage_view(find_service_outage(ledger, outage_id))


@query(*READERS)
def list_service_outages(
    ledger: Reading, window: Window, newest_first: bool = False
) -> Page[ServiceOutageView]:
    own = service_outages.c
    known = select(own.id).where(own.position <= ledger.position)
    rows, cursor = window.of_rows(ledger.db, known, own.position, newest_first)
    outages = ledger.get_many(ServiceOutage, (row.id for row in rows))
    return Page(items=list(map(service_outage_view, outages)), next=cursor)


def find_service_outage(ledger: Reading, outage_id: str) -> ServiceOutage:
    """By the id that it was reported under, or by the ledger's."""
    for outage in ledger.get_many(ServiceOutage, filter(None, (stream_id(outage_id), as_id(outage_id)))):
        return outage
    raise NotFound(f"The service has no outage {outage_id}.")


def service_outage_view(outage: ServiceOutage) -> ServiceOutageView:
    return ServiceOutageView(
        **dict(outage.facts), id=outage.id, retracted=outage.is_retracted, version=outage.version
    )


def _sent(ledger: Reading, request: OutageFacts) -> dict[str, Any]:
    """Under the names that are stored."""
    sent = {name: getattr(request, name) for name in request.model_fields_set - {"outage_id", "reason"}}
    if "started_at" in sent and sent["started_at"] is None:
        raise InvalidInput("cannot be cleared", "started_at")
    for name in ("started_at", "ended_at"):
        if moment := sent.get(name):
            sent[name] = timed(moment, UTC, name)
    if "component" in sent:
        sent["components"] = sent.pop("component")
    if "accounts" in sent:
        try:
            sent["accounts"] = tuple(sorted({find_account(ledger, name).id for name in request.accounts}))
        except NotFound as error:
            raise InvalidInput(str(error), "accounts") from None
    return sent
