"""Where the SLA credit stands: what is owed, what waits, and what was offered."""

from collections.abc import Sequence
from decimal import Decimal

from pydantic import Field

from domain.cases.compensations import CompensationStatus
from domain.money import Number, show_amount
from domain.sla.results import Assessment, OpenPoint
from projections.dossier import Dossier
from projections.findings.finding import Derived
from projections.findings.wording import counted, listed
from projections.offers import offered_credits

_POINTS_SPELLED_OUT = 3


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
    breaches = counted(len(sla.breaches), "SLA breach", "SLA breaches")
    breaches += f" ({listed(breach.ticket_id for breach in sla.breaches)})"
    if any(standing.amount for standing in standings):
        return " ".join(filter(None, (_with_amounts(sla, standings, breaches), incomplete(sla.open_points))))
    if sla.open_points:
        so_far = f" for {breaches}" if sla.breaches else ""
        return f"{incomplete(sla.open_points)} A credit may be owed{so_far}."
    if not sla.breaches:
        return _without_breaches(dossier)
    if all(breach.exemption_applies == "yes" for breach in sla.breaches):
        return f"No credit is owed for {breaches}: legal ruled that an exclusion applies."
    if any(notice.code == "under_minimum" for notice in sla.notices):
        return f"No credit is owed for {breaches}: it is under the contract's minimum."
    return f"No credit is owed for {breaches}: the contract gives none, or a cap is used up."


def incomplete(points: Sequence[OpenPoint]) -> str:
    """Empty if there is no open point."""
    rest = len(points) - _POINTS_SPELLED_OUT
    more = [f"The SLA analysis lists {rest:,} more."] if rest > 0 else []
    said = [point.message for point in points[:_POINTS_SPELLED_OUT]]
    return " ".join(["The SLA credit is incomplete.", *said, *more]) if points else ""


def _with_amounts(sla: Assessment, standings: list[CreditStanding], breaches: str) -> str:
    waits = listed(
        [
            *("legal rules on an exclusion" for b in sla.breaches if b.exemption_applies == "pending_legal"),
            *("a manager confirms the terms" for b in sla.breaches if not b.confirmed),
        ]
    )
    return " ".join(_sentence(standing, breaches, waits) for standing in standings if standing.amount)


def credit_in_short(standings: list[CreditStanding], points: Sequence[OpenPoint] = ()) -> str:
    parts = listed(f"{c.show(part)} {state}" for c in standings for state, part in c.parts.items())
    if points:
        return f"incomplete, with {parts}" if parts else "incomplete"
    return parts or "nothing"


def _without_breaches(dossier: Dossier) -> str:
    judged = {clock.ticket_id for clock in dossier.sla.clocks if clock.breached is not None}
    if unjudged := [ticket.ticket_id for ticket in dossier.tickets if ticket.ticket_id not in judged]:
        return (
            f"No SLA breach is on record. {listed(unjudged)} could not be judged, and could earn no credit."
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
