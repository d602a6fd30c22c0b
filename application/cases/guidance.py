"""Legal's rulings. Nothing else decides an exclusion or confirms a fault."""

from datetime import date, datetime
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case, find_case
from application.intake.rows import GuidanceRow
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.legal import Legal
from domain.cases.legal_events import LegalGuidanceReceived
from domain.events import Entry, Source
from domain.model import Code
from domain.moments import Moment, placed
from domain.names import code_key
from domain.refusals import InvalidInput, NotFound
from projections.paging import Page, Window


class NewGuidance(GuidanceRow):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "summary": "We invoiced through this reseller ourselves, so the clause fails.",
                    "exclusion": "non_authorized_channel",
                    "exclusion_applies": False,
                }
            ]
        }
    )


class RaisedExclusion(Reason):
    exclusion: Code = Field(description="Its id in the terms.", examples=["force_majeure"])


class GuidanceView(View):
    id: UUID
    summary: str
    author: str | None
    exclusion: str | None
    exclusion_applies: bool | None
    fault_confirmed: bool | None
    relayed: bool
    occurred_at: Moment
    recorded_at: datetime
    position: int


@command(Role.LEGAL, Role.OPERATOR)
def give_guidance(tx: Transaction, reference: str, guidance: GuidanceRow) -> Receipt:
    case = addressed_case(tx, reference)
    received = guidance_from(tx, case, guidance)
    record_guidance(tx, case, received, guidance.occurred_at)
    return Receipt(id=received.guidance_id)


def guidance_from(
    tx: Transaction, case: Case, row: GuidanceRow, source: Source | None = None
) -> LegalGuidanceReceived:
    role = tx.caller.acting_as((Role.LEGAL, Role.OPERATOR))
    contracts = Contracts.of(tx.get(Account, case.account_id))
    rules_on_one = row.exclusion is not None or row.exclusion_applies is not None
    return LegalGuidanceReceived(
        **row.model_dump(include={"summary", "author", "exclusion_applies", "fault_confirmed"}),
        guidance_id=uuid4(),
        exclusion=_exclusion_id(contracts, row.exclusion) if rules_on_one else None,
        relayed=role is Role.OPERATOR,
        source=source,
    )


def record_guidance(tx: Transaction, case: Case, guidance: LegalGuidanceReceived, at: date | None) -> None:
    contracts = Contracts.of(tx.get(Account, case.account_id))
    Legal.of(case).receive(guidance, tx.by, at and placed(at, contracts.zone_or_utc(at)))
    tx.save(case)


@command(*CASEWORKERS, Role.LEGAL)
def raise_exclusion(tx: Transaction, reference: str, request: RaisedExclusion) -> Receipt:
    case = addressed_case(tx, reference)
    exclusion = _exclusion_id(Contracts.of(tx.get(Account, case.account_id)), request.exclusion)
    Legal.of(case).raise_exclusion(exclusion, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@query(*READERS)
def list_guidance(ledger: Reading, reference: str, window: Window) -> Page[GuidanceView]:
    return window.of_items([_view(entry) for entry in Legal.of(find_case(ledger, reference)).guidance])


@query(*READERS)
def get_guidance(ledger: Reading, reference: str, guidance_id: UUID) -> GuidanceView:
    for entry in Legal.of(find_case(ledger, reference)).guidance:
        if entry.event.guidance_id == guidance_id:
            return _view(entry)
    raise NotFound("This case has no guidance with that id.")


def _exclusion_id(contracts: Contracts, named: str | None) -> str:
    """As the terms spell it. A ruling on a misspelt exclusion would decide nothing, in silence."""
    known = {code_key(e.id): e.id for contract in contracts.versions for e in contract.terms.exclusions}
    if named is None and len(known) == 1:
        return next(iter(known.values()))
    if named is not None and (not known or code_key(named) in known):
        return known.get(code_key(named), named)
    choices = ", ".join(known.values()) or "none"
    raise InvalidInput(f"name one of the contract's exclusions, which are: {choices}", "exclusion")


def _view(entry: Entry[LegalGuidanceReceived]) -> GuidanceView:
    return GuidanceView(
        **entry.event.model_dump(exclude={"guidance_id", "source"}),
        id=entry.event.guidance_id,
        occurred_at=entry.occurred_at,
        recorded_at=entry.recorded_at,
        position=entry.position,
    )
