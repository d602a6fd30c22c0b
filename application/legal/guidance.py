"""Legal's rulings. Nothing else decides an exclusion or confirms a fault."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from application.legal.questions import check_answers
from application.readers.rows import GuidanceRow
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.escalations import EscalationAnswered, Escalations
from domain.cases.legal import Legal, LegalGuidanceReceived
from domain.cases.outages import Outages
from domain.cases.tickets import Tickets
from domain.events import Entry, Source
from domain.model import Code
from domain.moments import Moment, instant, placed
from domain.names import code_key, ticket_key
from domain.refusals import InvalidInput, NotFound
from domain.sla.facts import contract_for
from projections.dossier import Dossier
from projections.paging import Page, Window

_ANY_ZONE = timedelta(days=1)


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
    exclusion: Code = Field(description="Its id in the terms.", examples=["non_authorized_channel"])


class GuidanceView(View):
    id: UUID
    summary: str
    author: str | None
    exclusion: str | None
    exclusion_applies: bool | None
    fault_confirmed: bool | None
    tickets: tuple[str, ...] = Field(description="Those that the ruling covers. Empty for the whole case.")
    answers: tuple[UUID, ...] = Field(description="The questions that it answered.")
    relayed: bool
    occurred_at: Moment
    recorded_at: datetime
    position: int


@command(Role.LEGAL, Role.OPERATOR, area="guidance")
def give_guidance(tx: Transaction, reference: str, guidance: GuidanceRow) -> Receipt:
    case = addressed_case(tx, reference)
    received = guidance_from(tx, case, guidance)
    check_answers(case, received)
    record_guidance(tx, case, received, guidance.occurred_at)
    return Receipt(id=received.guidance_id)


def guidance_from(
    tx: Transaction, case: Case, row: GuidanceRow, source: Source | None = None
) -> LegalGuidanceReceived:
    is_relayed = tx.caller.acting_as((Role.LEGAL, Role.OPERATOR)) is Role.OPERATOR
    if row.tickets and row.exclusion_applies is None:
        raise InvalidInput("are those that a ruling covers, so give exclusion_applies too", "tickets")
    dossier, rules_on_one = Dossier(tx, case), row.exclusion is not None or row.exclusion_applies is not None
    tickets = _tickets(case, row.tickets or ())
    return LegalGuidanceReceived(
        **row.model_dump(include={"summary", "author", "exclusion_applies", "fault_confirmed", "answers"}),
        guidance_id=uuid4(),
        exclusion=_exclusion_id(dossier, row.exclusion, tickets) if rules_on_one else None,
        tickets=tickets,
        relayed=is_relayed,
        undated=is_relayed and (row.occurred_at is None or instant(row.occurred_at) > tx.now + _ANY_ZONE),
        source=source,
    )


def record_guidance(tx: Transaction, case: Case, guidance: LegalGuidanceReceived, at: date | None) -> None:
    contracts = Contracts.of(tx.get(Account, case.account_id))
    Legal.of(case).receive(guidance, tx.by, at and placed(at, contracts.zone_or_utc(at)))
    tx.save(case)


@command(*CASEWORKERS, Role.LEGAL, area="guidance")
def raise_exclusion(tx: Transaction, reference: str, request: RaisedExclusion) -> Receipt:
    case = addressed_case(tx, reference)
    exclusion = _exclusion_id(Dossier(tx, case), request.exclusion)
    Legal.of(case).raise_exclusion(exclusion, request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@query(*READERS)
def list_guidance(ledger: Reading, reference: str, window: Window) -> Page[GuidanceView]:
    case = find_case(ledger, reference)
    return window.of_items([_view(case, entry) for entry in Legal.of(case).guidance])


@query(*READERS)
def get_guidance(ledger: Reading, reference: str, guidance_id: UUID) -> GuidanceView:
    for entry in Legal.of(case := find_case(ledger, reference)).guidance:
        if entry.event.guidance_id == guidance_id:
            return _view(case, entry)
    raise NotFound("This case has no guidance with that id.")


@query(*READERS)
def list_exclusions(ledger: Reading, reference: str) -> list[str]:
    """Those that legal can rule on."""
    return _exclusions_for(Dossier(ledger, find_case(ledger, reference)))


def _exclusions_for(dossier: Dossier, tickets: Sequence[str] = ()) -> list[str]:
    """Those that can bear on these tickets, or on the case. A ruling on any other would decide nothing."""
    facts, wanted = dossier.facts, set(map(ticket_key, tickets))
    starts = [(t.ticket_id, t.opened_at) for t in facts.tickets]
    starts += ((outage.outage_id, outage.started_at) for outage in facts.outages)
    starts = [(ticket_key(id), at) for id, at in starts if not wanted or ticket_key(id) in wanted]
    contracts = dossier.contracts
    covering = [contract for _, at in starts if (contract := contract_for(contracts, at))]
    names = [one.id for contract in covering or contracts for one in contract.terms.exclusions]
    # The terms may have dropped one that legal still has to answer for, or to think again about.
    names += (
        state.exclusion
        for key, _ in starts
        for state in facts.exclusion_states.get(key, ())
        if state.contract
    )
    names += (q.exclusion for q in Escalations.of(dossier.case).open if q.exclusion and not wanted)
    return list({code_key(name): name for name in reversed(names)}.values())[::-1]


def _exclusion_id(dossier: Dossier, named: str | None, tickets: Sequence[str] = ()) -> str:
    """As the terms spell it."""
    known = {code_key(name): name for name in _exclusions_for(dossier, tickets)}
    if named is None and len(known) == 1:
        return next(iter(known.values()))
    if named is not None and code_key(named) in known:
        return known[code_key(named)]
    if not known:
        raise InvalidInput(
            "the terms that cover this case have none; record or amend them first", "exclusion"
        )
    choices = ", ".join(known.values())
    raise InvalidInput(f"name one of the contract's exclusions, which are: {choices}", "exclusion")


def _tickets(case: Case, named: Sequence[str]) -> tuple[str, ...]:
    """As the case spells them."""
    known = {key: entry.event.outage_id for key, entry in Outages.of(case).latest.items()}
    known |= {key: entry.event.ticket_id for key, entry in Tickets.of(case).latest.items()}
    if missing := [id for id in named if ticket_key(id) not in known]:
        raise InvalidInput(f"this case has no ticket or outage {missing[0]}", "tickets")
    return tuple(dict.fromkeys(known[ticket_key(id)] for id in named))


def _view(case: Case, entry: Entry[LegalGuidanceReceived]) -> GuidanceView:
    answers = (one.event for one in case.entries(EscalationAnswered))
    return GuidanceView(
        **entry.event.model_dump(exclude={"guidance_id", "source", "undated", "answers"}),
        answers=tuple(one.escalation_id for one in answers if one.guidance_id == entry.event.guidance_id),
        id=entry.event.guidance_id,
        occurred_at=entry.occurred_at,
        recorded_at=entry.recorded_at,
        position=entry.position,
    )
