"""Where the SLA credit stands: what is owed, what waits, and what was offered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pydantic import Field

from domain.cases.case import Case
from domain.cases.compensations import Compensations, CompensationStatus
from domain.money import Number, show_amount
from domain.sla.results import Assessment, OpenPoint
from projections.dossier import Dossier
from projections.findings.finding import Derived
from projections.findings.wording import counted, listed
from projections.indexes.cases import case_holding
from projections.offers import offered_credits

_POINTS_SPELLED_OUT = 3
_SUMS = ("amount", "provisional", "issued", "overpaid", "proposed", "declined", "to_offer")


class CreditStanding(Derived):
    unit: str
    amount: Number = Field(description="What the contract gives, whatever has been issued.")
    provisional: Number = Field(description="The part that waits for legal or for confirmed terms.")
    issued: Number
    overpaid: Number = Field(description="The part of `issued` that the facts now on record do not owe.")
    proposed: Number = Field(description="Waiting for approval, or approved and not yet issued.")
    declined: Number = Field(description="Owed, offered, and turned down by the customer.")
    to_offer: Number = Field(description="Owed, and neither proposed, issued nor declined.")
    taken_back: bool = Field(description="An offer for what is to offer was withdrawn or reversed.")

    @property
    def parts(self) -> dict[str, Decimal]:
        parts = {
            "provisional": self.provisional,
            "owed and no longer on offer" if self.taken_back else "owed and not yet offered": self.to_offer,
            "offered and declined": self.declined,
            "proposed and not yet issued": self.proposed,
            "issued": self.issued - self.overpaid,
            "issued and not owed": self.overpaid,
        }
        return {state: part for state, part in parts.items() if part > 0}

    def show(self, amount: Decimal) -> str:
        return show_amount(amount, self.unit)


def credit_standings(dossier: Dossier) -> list[CreditStanding]:
    offered = offered_credits(dossier.ledger, dossier.case.account_id)
    sums: dict[str, dict[str, Decimal]] = defaultdict(lambda: dict.fromkeys(_SUMS, Decimal(0)))
    taken_back = set()
    for total in dossier.sla.totals:
        sums[total.unit] |= {"amount": total.amount, "provisional": total.provisional}
    for key, unit, gives, is_settled in _claims(dossier):
        paying, of_unit = offered.paying(key), sums[unit]
        live = sum((part for _, part in paying), Decimal(0))
        issued = sum((p for credit, p in paying if credit.status is CompensationStatus.ISSUED), Decimal(0))
        of_unit["issued"] += issued
        of_unit["overpaid"] += max(issued - gives, Decimal(0))
        of_unit["proposed"] += live - issued
        gives -= max(dossier.sla.covered.get(key, Decimal(0)), Decimal(0))
        if is_settled and gives > live:
            declined = min(offered.declined(key), gives - live)
            of_unit["declined"] += declined
            of_unit["to_offer"] += gives - live - declined
            if gives > live + declined and offered.was_taken_back(key):
                taken_back.add(unit)
    return [
        CreditStanding(unit=unit, taken_back=unit in taken_back, **figures) for unit, figures in sums.items()
    ]


def _claims(dossier: Dossier) -> Iterator[tuple[str, str, Decimal, bool]]:
    """Each breach that is priced or was credited: its key and unit, what it earns, and if that is settled."""
    units, case = {total.unit for total in dossier.sla.totals}, dossier.case
    priced = {breach.key: breach for breach in dossier.sla.breaches if breach.unit in units}
    for key, breach in priced.items():
        yield key, breach.unit or "", breach.amount, breach.confirmed and breach.exemption_applies == "no"
    homes = [] if case.merged_into else [case, *dossier.ledger.get_many(Case, case.absorbed)]
    gone = {
        paid.key: (paid.ticket_id, credit.money.unit)
        for home in homes
        for credit in Compensations.of(home).all
        for paid in credit.breaches
        if credit.is_live and credit.money and paid.key not in priced
    }
    for key, (ticket_id, unit) in gone.items():
        # A ticket that is now on another case is accounted for there.
        if case_holding(dossier.ledger.db, case.account_id, ticket_id) in (None, case.id):
            yield key, unit, Decimal(0), False


def credit_sentence(dossier: Dossier, standings: list[CreditStanding]) -> str:
    overpaid = (
        f"We have issued {one.show(one.issued)}, "
        + ("none of which is" if one.overpaid == one.issued else f"of which {one.show(one.overpaid)} is not")
        + " owed on the facts now on record."
        for one in standings
        if one.overpaid
    )
    return " ".join([_what_is_owed(dossier, standings), *overpaid])


def _what_is_owed(dossier: Dossier, standings: list[CreditStanding]) -> str:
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
        given = f"The contract gives {amount} for {breaches}. {part} is provisional until {waits}."
        rest = listed(
            f"{credit.show(p)} {state}" for state, p in credit.parts.items() if state != "provisional"
        )
        return f"{given} So far: {rest}." if credit.issued or credit.declined else given
    if credit.issued - credit.overpaid >= credit.amount:
        return f"The credit of {amount} for {breaches} has been issued."
    if credit.to_offer == credit.amount:
        state = "our offer was withdrawn or reversed" if credit.taken_back else "have not yet offered it"
        return f"We owe {amount} for {breaches}, and {state}."
    if credit.declined == credit.amount:
        return f"The contract gives {amount} for {breaches}. It was offered and declined."
    return f"The contract gives {amount} for {breaches}: {credit_in_short([credit])}."
