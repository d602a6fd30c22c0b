"""Outages, from which uptime is measured. One is unique in its account, like a ticket."""

from datetime import datetime, tzinfo
from typing import Any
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
from domain.cases.outages import OutageRecorded, Outages, outage_fields
from domain.cases.precedence import outdated_facts
from domain.cases.trails import Trails, speaks_for_a_system
from domain.model import Code, Model, Prose
from domain.moments import Moment, placed
from domain.refusals import InvalidInput
from domain.sla.facts import Outage
from projections.indexes.cases import case_with_outage
from projections.paging import Page, Window
from projections.trails import trail_of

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
    set_aside: bool = Field(default=False, description="The ledger knows better; `warnings` says why.")
    warnings: tuple[str, ...] = ()


class OutageView(Outage, View):
    note: str | None


@command(*FEEDERS)
def record_outage(tx: Transaction, reference: str, request: NewOutage) -> OutageReceipt:
    case = addressed_case(tx, reference)
    id, sent = request.outage_id, _sent(tx, case, request)
    report = OutageRecorded.model_validate(sent | {"outage_id": id})
    receipt = OutageReceipt(id=case.id, outage_id=id, case_id=case.id, outcome="created")
    if holder_id := case_with_outage(tx.db, case.account_id, id):
        holder = tx.get(Case, holder_id)
        changed, outdated = _take_report(tx, holder, report, sent)
        outcome: Outcome = "updated" if changed else "unchanged"
        receipt = receipt.model_copy(update={"case_id": holder_id, "outcome": outcome})
        cause = (
            f"it goes back on what is known of {', '.join(outdated)}. If that is right, correct the outage"
        )
        return _set_aside(receipt, cause) if outdated else receipt
    if speaks_for_a_system(tx.by.actor) and Trails.of(case).ever_held("outage", id):
        cause = "it was retracted from this case. If that was wrong, an agent or a manager records it again"
        return _set_aside(receipt.model_copy(update={"outcome": "unchanged"}), cause)
    Outages.of(case).report(report, tx.by)
    tx.save(case)
    return receipt


@command(*FEEDERS)
def revise_outage(tx: Transaction, reference: str, outage_id: str, change: OutageChange) -> OutageReceipt:
    """A monitor may go back on its own word here, but not to what a person has corrected."""
    case = addressed_case(tx, reference)
    known, sent = Outages.of(case).get(outage_id), _sent(tx, case, change)
    trail = trail_of(tx, case, "outage", outage_id)
    outdated = outdated_facts(trail, sent) if speaks_for_a_system(tx.by.actor) else []
    corrected = [name for name in outdated if trail.is_word_of_staff(name)]
    news = {name: fact for name, fact in sent.items() if name not in corrected}
    changed = Outages.of(case).report(OutageRecorded.model_validate(outage_fields(known) | news), tx.by)
    tx.save(case)
    outcome: Outcome = "updated" if changed else "unchanged"
    receipt = OutageReceipt(id=case.id, outage_id=known.outage_id, case_id=case.id, outcome=outcome)
    return _set_aside(receipt, f"a person corrected its {', '.join(corrected)}") if corrected else receipt


@command(*CASEWORKERS)
def retract_outage(tx: Transaction, reference: str, outage_id: str, request: Reason) -> Receipt:
    case = addressed_case(tx, reference)
    Outages.of(case).retract(outage_id, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@query(*READERS)
def list_outages(ledger: Reading, reference: str, window: Window) -> Page[OutageView]:
    outages = Outages.of(find_case(ledger, reference)).latest.values()
    return window.of_items([OutageView(**outage_fields(entry.event)) for entry in outages])


@query(*READERS)
def get_outage(ledger: Reading, reference: str, outage_id: str) -> OutageView:
    return OutageView(**outage_fields(Outages.of(find_case(ledger, reference)).get(outage_id)))


def _take_report(
    tx: Transaction, holder: Case, report: OutageRecorded, sent: dict[str, Any]
) -> tuple[bool, list[str]]:
    """Says whether the outage changed, and which of the facts sent were set aside."""
    outages, trail = Outages.of(holder), trail_of(tx, holder, "outage", report.outage_id)
    outdated = outdated_facts(trail, sent)
    news = {name: fact for name, fact in sent.items() if name not in outdated}
    merged = OutageRecorded.model_validate(outage_fields(outages.get(report.outage_id)) | news)
    stated = report.model_dump(include={"started_at", "ended_at", "excluded"})
    confirmed = trail.confirmed_by(stated, merged) if speaks_for_a_system(tx.by.actor) else ()
    changed = outages.report(merged, tx.by, confirmed)
    tx.save(holder)
    return changed, outdated


def _set_aside(receipt: OutageReceipt, cause: str) -> OutageReceipt:
    warning = f"This report of outage {receipt.outage_id} was set aside, because {cause}."
    return receipt.model_copy(update={"set_aside": True, "warnings": (warning,)})


def _sent(tx: Transaction, case: Case, change: OutageChange) -> dict[str, Any]:
    sent = {name: getattr(change, name) for name in change.model_fields_set - {"outage_id"}}
    if "started_at" in sent and change.started_at is None:
        raise InvalidInput("cannot be cleared", "started_at")
    contracts = Contracts.of(tx.get(Account, case.account_id))
    for name in ("started_at", "ended_at"):
        if moment := sent.get(name):
            sent[name] = _timed(moment, contracts.zone_or_utc(moment), name)
    return sent


def _timed(moment: Moment, zone: tzinfo, name: str) -> datetime:
    if not isinstance(moment, datetime):
        raise InvalidInput("needs a time of day, because downtime is counted to the second", name)
    return placed(moment, zone)
