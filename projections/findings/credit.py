"""Where the SLA credit stands: what is owed, what waits, and what was offered."""

from decimal import Decimal

from pydantic import Field

from domain.cases.compensations import CompensationStatus
from domain.money import Number, show_amount
from projections.dossier import Dossier
from projections.findings.finding import Derived
from projections.findings.wording import counted, listed
from projections.offers import offered_credits


class CreditStanding(Derived):
    unit: str
    amount: Number
    provisional: Number = Field(description="The part that waits for legal or for confirmed terms.")
    issued: Number
    to_offer: Number = Field(description="Owed, and in no waiting, approved or issued compensation.")

    @property
    def parts(self) -> dict[str, Decimal]:
        parts = {
            "provisional": self.provisional,
            "owed and not yet offered": self.to_offer,
            "proposed and not yet issued": self.amount - self.provisional - self.to_offer - self.issued,
            "issued": self.issued,
        }
        return {state: part for state, part in parts.items() if part > 0}

    def show(self, amount: Decimal) -> str:
        return show_amount(amount, self.unit)


def credit_standings(dossier: Dossier) -> list[CreditStanding]:
    offered = offered_credits(dossier.ledger, dossier.case.account_id)
    standings = []
    for total in dossier.sla.totals:
        issued = to_offer = Decimal(0)
        for breach in (breach for breach in dossier.sla.breaches if breach.unit == total.unit):
            paying = offered.paying(breach.key)
            issued += sum(part for credit, part in paying if credit.status is CompensationStatus.ISSUED)
            if breach.confirmed and breach.exemption_applies == "no":
                to_offer += max(breach.amount - sum(part for _, part in paying), Decimal(0))
        standings.append(CreditStanding(**dict(total), issued=issued, to_offer=to_offer))
    return standings


def credit_sentence(dossier: Dossier, standings: list[CreditStanding]) -> str:
    sla = dossier.sla
    if not dossier.contracts:
        return "No contract terms are on record, so no SLA credit can be worked out."
    if not sla.breaches:
        return _without_breaches(dossier)
    breaches = counted(len(sla.breaches), "SLA breach", "SLA breaches")
    breaches += f" ({listed(breach.ticket_id for breach in sla.breaches)})"
    if not any(standing.amount for standing in standings):
        excluded = all(breach.exemption_applies == "yes" for breach in sla.breaches)
        why = (
            "legal ruled that an exclusion applies"
            if excluded
            else "the contract gives none, or a cap is used up"
        )
        return f"No credit is owed for {breaches}: {why}."
    waits = listed(
        [
            *("legal rules on an exclusion" for b in sla.breaches if b.exemption_applies == "pending_legal"),
            *("a manager confirms the terms" for b in sla.breaches if not b.confirmed),
        ]
    )
    return " ".join(_sentence(standing, breaches, waits) for standing in standings if standing.amount)


def credit_in_short(standings: list[CreditStanding]) -> str:
    parts = (f"{c.show(part)} {state}" for c in standings for state, part in c.parts.items())
    return listed(parts) or "nothing"


def _without_breaches(dossier: Dossier) -> str:
    """A ticket that could not be judged is no proof that nothing is owed."""
    judged = {clock.ticket_id for clock in dossier.sla.clocks if clock.breached is not None}
    if unjudged := [ticket.ticket_id for ticket in dossier.tickets if ticket.ticket_id not in judged]:
        return (
            f"No SLA breach is on record, but {listed(unjudged)} could not be judged, for want of a "
            "priority, a time or terms that apply. A credit may be owed."
        )
    if not dossier.tickets and not dossier.facts.outages:
        return "This case holds no ticket, so it shows no SLA breach and no credit."
    return "No SLA breach is on record, so no credit is owed."


def _sentence(credit: CreditStanding, breaches: str, waits: str) -> str:
    amount = credit.show(credit.amount)
    if credit.provisional:
        part = "It" if credit.provisional == credit.amount else f"Of that, {credit.show(credit.provisional)}"
        return f"The contract gives {amount} for {breaches}. {part} is provisional until {waits}."
    if credit.issued >= credit.amount:
        return f"The credit of {amount} for {breaches} has been issued."
    if credit.to_offer == credit.amount:
        return f"We owe {amount} for {breaches}, and have not yet offered it."
    return f"We owe {amount} for {breaches}: {credit_in_short([credit])}."
