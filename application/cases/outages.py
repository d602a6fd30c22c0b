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
from application.readers.outages import ErrorRate
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.outages import OutageRecorded, Outages, outage_fields
from domain.cases.precedence import outdated_facts
from domain.cases.trails import Trails, speaks_for_a_system
from domain.model import Code, Model, Prose
from domain.moments import Moment, placed
from domain.names import ticket_key
from domain.outages import ServiceOutage, stream_id
from domain.refusals import InvalidInput, NotFound, RuleBroken
from domain.sla.facts import Outage
from projections.dossier import Dossier
from projections.indexes.cases import case_with_outage
from projections.own_word import OUTAGE_FACTS
from projections.paging import Page, Window
from projections.service_outages import standing
from projections.trails import trail_of

_EXAMPLE = {"outage_id": "INC-7", "started_at": "2026-05-04T06:00:00Z", "ended_at": "2026-05-04T09:40:00Z"}
_OF_THE_SERVICE = "its facts are the service's. Correct them there, under /outages"


class OutageOfTheService(RuleBroken):
    pass


class OutageChange(Model):
    """Only the fields that are sent change."""

    started_at: Moment | None = None
    ended_at: Moment | None = Field(default=None, description="Left out, or null, while the outage lasts.")
    excluded: bool = Field(default=False, description="Not downtime, such as planned maintenance.")
    component: Code | None = Field(default=None, description="The resource that was down; all by default.")
    error_rate: ErrorRate | None = Field(default=None, description="The share of requests that failed.")
    note: Prose | None = None


class NewOutage(OutageChange):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    outage_id: Code = Field(description="Unique within the account, such as the incident's number.")
    started_at: Moment | None = Field(
        default=None, description="Leave out all but the id to take the service's outage onto this case."
    )


class OutageReceipt(Upserted):
    outage_id: str
    case_id: UUID = Field(description="Where it sits. An outage that is on another case stays there.")
    set_aside: bool = Field(default=False, description="The ledger knows better; `warnings` says why.")
    warnings: tuple[str, ...] = ()


class OutageView(Outage, View):
    note: str | None
    of_service: bool = Field(description="Its facts are those of the service's outage with this id.")


@command(*FEEDERS)
def record_outage(tx: Transaction, reference: str, request: NewOutage) -> OutageReceipt:
    case = addressed_case(tx, reference)
    id, sent = request.outage_id, _sent(tx, case, request)
    if "started_at" not in sent:
        return _take_from_service(tx, case, id, sent)
    report = OutageRecorded.model_validate(sent | {"outage_id": id})
    receipt = OutageReceipt(id=case.id, outage_id=id, case_id=case.id, outcome="created")
    if holder_id := case_with_outage(tx.db, case.account_id, id):
        holder = tx.get(Case, holder_id)
        if Outages.of(holder).get(id).service_id:
            receipt = receipt.model_copy(update={"case_id": holder_id, "outcome": "unchanged"})
            return _set_aside(receipt, _OF_THE_SERVICE)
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
    if known.service_id:
        raise OutageOfTheService(f"Outage {known.outage_id} cannot be changed here: {_OF_THE_SERVICE}.")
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
    return window.of_items([view for entry in outages if (view := _view(ledger, entry.event))])


@query(*READERS)
def get_outage(ledger: Reading, reference: str, outage_id: str) -> OutageView:
    if view := _view(ledger, Outages.of(find_case(ledger, reference)).get(outage_id)):
        return view
    raise NotFound(f"The service's outage {outage_id} was retracted.")


def hold_service_outage(case: Case, outage: ServiceOutage, by: Stamp) -> bool:
    """A credit is proposed, and legal rules, on a case. Says whether this one did not hold it yet."""
    known = Outages.of(case).latest.get(ticket_key(outage.facts.outage_id))
    if known and known.event.service_id:
        return False
    return Outages.of(case).report(OutageRecorded(**dict(outage.facts.on()), service_id=outage.id), by)


def _take_from_service(tx: Transaction, case: Case, id: str, sent: dict[str, Any]) -> OutageReceipt:
    outage, holder_id = tx.find(ServiceOutage, stream_id(id)), case_with_outage(tx.db, case.account_id, id)
    if sent or outage is None or not Dossier(tx, case).reach.facts(outage):
        raise InvalidInput(
            "is needed, unless the id is of a service outage that reached the account", "started_at"
        )
    holder = tx.get(Case, holder_id or case.id)
    is_news = hold_service_outage(holder, outage, tx.by)
    tx.save(holder)
    outcome: Outcome = "unchanged" if not is_news else "updated" if holder_id else "created"
    return OutageReceipt(id=case.id, outage_id=outage.facts.outage_id, case_id=holder.id, outcome=outcome)


def _view(ledger: Reading, held: OutageRecorded) -> OutageView | None:
    if held.service_id is None:
        return OutageView(**held.model_dump(exclude={"confirmed", "service_id"}), of_service=False)
    if facts := standing(ledger.get(ServiceOutage, held.service_id)):
        component = ", ".join(facts.components)[:200] or None
        return OutageView(**dict(facts.on(component)), note=facts.note, of_service=True)
    return None


def _take_report(
    tx: Transaction, holder: Case, report: OutageRecorded, sent: dict[str, Any]
) -> tuple[bool, list[str]]:
    """Says whether the outage changed, and which of the facts sent were set aside."""
    outages, trail = Outages.of(holder), trail_of(tx, holder, "outage", report.outage_id)
    outdated = outdated_facts(trail, sent)
    news = {name: fact for name, fact in sent.items() if name not in outdated}
    merged = OutageRecorded.model_validate(outage_fields(outages.get(report.outage_id)) | news)
    stated = report.model_dump(include=set(OUTAGE_FACTS))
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
            sent[name] = timed(moment, contracts.zone_or_utc(moment), name)
    return sent


def timed(moment: Moment, zone: tzinfo, name: str) -> datetime:
    if not isinstance(moment, datetime):
        raise InvalidInput("needs a time of day, because downtime is counted to the second", name)
    return placed(moment, zone)
