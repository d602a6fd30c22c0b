"""What a breach carries with it when its ticket is moved, renamed, or has its facts corrected."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from sqlalchemy import select

from domain.actors import Role
from domain.cases.case import Case
from domain.cases.compensation_events import BreachPayment
from domain.cases.compensations import Compensation
from domain.cases.escalation_events import EXCLUSION
from domain.cases.escalations import Escalations, EscalationStatus
from domain.cases.legal import Legal
from domain.cases.legal_events import LegalGuidanceReceived
from domain.cases.outage_events import OutageRecorded
from domain.cases.ticket_events import TicketLogged, TicketState
from domain.events import Entry
from domain.messages.message import Message
from domain.moments import instant
from domain.names import code_key, ticket_key
from domain.signals import Party
from domain.sla.results import Breach
from domain.sla.terms import Exclusion
from projections.dossier import Dossier
from projections.indexes.cases import case_holding, case_with_outage
from projections.indexes.compensations import former_homes
from projections.offers import with_absorbed
from projections.view import LedgerView


@dataclass(frozen=True)
class Orphan:
    """A payment for a ticket or outage that the account no longer has."""

    paid: BreachPayment
    started_at: datetime | None


def former_cases(ledger: LedgerView, case: Case, ticket_ids: Iterable[str]) -> Iterator[tuple[str, Case]]:
    """Each ticket's key with each other case of the account that it was moved or retracted from."""
    accounts, keys = with_absorbed(ledger, case.account_id), set(map(ticket_key, ticket_ids))
    for key, case_id in ledger.db.execute(
        select(former_homes).where(former_homes.c.ticket_key.in_(keys))
    ).all():
        if case_id != case.id and (former := ledger.get(Case, case_id)).account_id in accounts:
            yield key, former


def orphans(ledger: LedgerView, credits: Iterable[Compensation]) -> Iterator[Orphan]:
    for credit in credits:
        home = ledger.get(Case, credit.case_id)
        for paid in credit.breaches:
            holder_of = case_with_outage if paid.metric == "uptime" else case_holding
            if holder_of(ledger.db, home.account_id, paid.ticket_id) is None:
                yield Orphan(paid, started_at(home, paid.ticket_id, credit.proposed.position))


def started_at(case: Case, ticket_id: str, up_to: int) -> datetime | None:
    """When the ticket was opened, or the outage began, as this case knew it at a position."""
    key = ticket_key(ticket_id)
    for entry in reversed(case.history):
        match entry.event:
            case TicketState(ticket_id=id, opened_at=start) | OutageRecorded(outage_id=id, started_at=start):
                if entry.position <= up_to and ticket_key(id) == key:
                    return instant(start)
    return None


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


def channel_was_cleared(dossier: Dossier, breach: Breach) -> bool:
    """An agent replaced a purchase channel that triggers an exclusion, and legal has not ruled on it."""
    for exclusion in _exclusions(dossier, breach):
        changed_by = [
            after.actor.role
            for before, after in pairwise(dossier.account.profiles)
            if (old := before.event.purchase_channel)
            and old != after.event.purchase_channel
            and not exclusion.authorizes(old)
        ]
        if changed_by[-1:] == [Role.AGENT] and not _ruling(dossier.case, exclusion):
            return True
    return False


def claimed_late(dossier: Dossier, breach: Breach) -> bool:
    """Taking the complaint off the case does not make it timely."""
    if breach.late_claim or breach.claim_by is None or dossier.claimed_at:
        return breach.late_claim
    messages = (stream for stream in dossier.ever_filed if isinstance(stream, Message))
    firsts = (m.received for m in messages if not m.received.event.automatic)
    claims = [instant(first.occurred_at).date() for first in firsts if first.event.party is Party.CUSTOMER]
    return bool(claims) and min(claims) > breach.claim_by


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
