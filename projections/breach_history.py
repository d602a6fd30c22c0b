"""What a breach carries with it when its ticket is moved, renamed, or has its facts corrected."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import select

from domain.cases.case import Case
from domain.cases.escalation_events import EXCLUSION
from domain.cases.escalations import Escalations, EscalationStatus
from domain.cases.legal import Legal
from domain.cases.legal_events import LegalGuidanceReceived
from domain.cases.outage_events import OutageRecorded
from domain.cases.ticket_events import TicketLogged
from domain.events import Entry
from domain.names import code_key, ticket_key
from domain.sla.results import Breach
from domain.sla.terms import Exclusion
from projections.dossier import Dossier
from projections.indexes.compensations import former_homes
from projections.offers import with_absorbed
from projections.view import LedgerView


def former_cases(ledger: LedgerView, case: Case, ticket_ids: Iterable[str]) -> Iterator[tuple[str, Case]]:
    """Each ticket's key with each other case of the account that it was moved or retracted from."""
    accounts, keys = with_absorbed(ledger, case.account_id), set(map(ticket_key, ticket_ids))
    for key, case_id in ledger.db.execute(
        select(former_homes).where(former_homes.c.ticket_key.in_(keys))
    ).all():
        if case_id != case.id and (former := ledger.get(Case, case_id)).account_id in accounts:
            yield key, former


def doubts(dossier: Dossier, breaches: Sequence[Breach]) -> Iterator[tuple[str, str]]:
    """Each breach's key with an exclusion that legal was asked about, and has not ruled out here."""
    case = dossier.case
    former = list(former_cases(dossier.ledger, case, (breach.ticket_id for breach in breaches)))
    for breach in breaches:
        key = ticket_key(breach.ticket_id)
        homes = [home for ticket, home in former if ticket == key]
        for exclusion in _exclusions(dossier, breach):
            ruling = _ruling(case, exclusion)
            # A ruling that was given before the ticket came here says nothing about it.
            if ruling and (not homes or ruling.position > _arrival(case, key)):
                continue
            if any(_holds(home, exclusion) for home in (case, *homes)):
                yield breach.key, exclusion.id


def _exclusions(dossier: Dossier, breach: Breach) -> list[Exclusion]:
    """Those that could void this breach's credit."""
    terms = (contract.terms for contract in dossier.contracts if contract.id == breach.contract_id)
    return [e for one in terms for e in one.exclusions if not e.metrics or breach.metric in e.metrics]


def _ruling(case: Case, exclusion: Exclusion) -> Entry[LegalGuidanceReceived] | None:
    rulings = (
        entry for name, entry in Legal.of(case).rulings.items() if code_key(name) == code_key(exclusion.id)
    )
    return max(rulings, key=lambda entry: entry.position, default=None)


def _holds(case: Case, exclusion: Exclusion) -> bool:
    if ruling := _ruling(case, exclusion):
        return bool(ruling.event.exclusion_applies)
    question = Escalations.of(case).about(EXCLUSION, exclusion.id)
    return question is not None and question.status is not EscalationStatus.WITHDRAWN


def _arrival(case: Case, key: str) -> int:
    tickets = [e.position for e in case.entries(TicketLogged) if ticket_key(e.event.ticket_id) == key]
    outages = [e.position for e in case.entries(OutageRecorded) if ticket_key(e.event.outage_id) == key]
    return max(tickets or outages, default=0)
