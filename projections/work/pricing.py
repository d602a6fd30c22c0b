"""Assesses many cases of one account at the cost of one, and tells which of them share its caps."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from domain.cases.case import Case
from domain.cases.compensations import Compensations
from domain.names import ticket_key
from domain.sla.assessment import CaseFacts, assess_together
from projections.dossier import Dossier, dossiers_of
from projections.offers import OfferedCredits
from projections.outage_doubts import with_service_outages
from projections.related_cases import counts_every_ticket, days_around, related_cases
from projections.view import LedgerView

UNKNOWN = "unknown"
"""The digest of a case whose credit pays for what it no longer holds. It equals no other."""


def assess_all(ledger: LedgerView, dossiers: Sequence[Dossier], offered: OfferedCredits) -> None:
    """Fills in each one's `sla`. The few that it leaves out assess themselves when asked."""
    lead = Dossier(ledger, dossiers[0].case)
    contracts, as_of = lead.contracts, lead.as_of
    held = Counter(ticket_key(ticket.ticket_id) for one in dossiers for ticket in one.tickets)
    entered = {amount.case_id for contract in contracts[:1] for amount in contract.amounts}
    together = [
        one
        for one in dossiers
        if (one.tickets or one.facts.outages)
        and one.case.id not in entered
        and all(held[ticket_key(ticket.ticket_id)] == 1 for ticket in one.tickets)
    ]
    if not together:
        return

    def others() -> Iterator[CaseFacts]:
        whole = CaseFacts(
            case_id=together[0].case.id,
            tickets=[ticket for one in together for ticket in one.tickets],
            outages=[outage for one in together for outage in one.facts.outages],
        )
        ids = related_cases(ledger, lead.account.id, whole, contracts, as_of)
        own = {one.case.id for one in together}
        cases = ledger.get_many(Case, (id for id in ids if id not in own))
        yield from (
            one.facts for one in dossiers_of(ledger, [c for c in cases if c.account_id == lead.account.id])
        )
        yield lead.reach.loose(*days_around(whole, contracts, as_of))

    results = assess_together(
        [one.facts for one in together], contracts, as_of, others=others, offered=offered
    )
    for one, sla in zip(together, results, strict=True):
        has_outages = lead.reach.has_uptime and one.facts.outages
        one.sla = with_service_outages(sla, lead.reach, one.facts, as_of) if has_outages else sla


def money_digest(dossier: Dossier, offered: OfferedCredits) -> str | None:
    """Of all that the account's other cases can change. None if it neither earns nor pays a credit."""
    sla = dossier.sla
    paid = {part.key for one in Compensations.of(dossier.case).all if one.is_live for part in one.breaches}
    if not paid <= {breach.key for breach in sla.breaches}:
        return UNKNOWN
    is_late = any(clock.status in ("breached", "missed") for clock in sla.clocks)
    if not (is_late or sla.breaches or dossier.facts.outages):
        return None
    paying = [(one.status, part) for breach in sla.breaches for one, part in offered.paying(breach.key)]
    return hashlib.sha256(
        repr((sla.breaches, sla.exclusions, sla.open_points, sla.covered, paying)).encode()
    ).hexdigest()


def bears_unseen(dossier: Dossier) -> bool:
    """It can change others' credits and keep its own: by an outage, or where tickets on time count too."""
    return bool(dossier.facts.outages) or any(counts_every_ticket(one.terms) for one in dossier.contracts)
