"""Which exclusions a case's facts trigger, and what legal has said of them."""

from domain.names import code_key
from domain.sla.facts import CaseFacts, Contract
from domain.sla.results import Exemption, TriggeredExclusion


def triggered(case: CaseFacts, contract: Contract, metric: str | None = None) -> list[TriggeredExclusion]:
    """A ruling that an exclusion applies needs no other trigger."""
    raised = {code_key(name) for name in case.raised}
    in_order = sorted(case.rulings.items(), key=lambda item: item[1].position)
    rulings = {code_key(name): ruling for name, ruling in in_order}
    found = []
    for exclusion in contract.terms.exclusions:
        if metric and exclusion.metrics and metric not in exclusion.metrics:
            continue
        key = code_key(exclusion.id)
        channel = next((c for c in case.channels if c.strip() and not exclusion.authorizes(c)), None)
        ruling = rulings.get(key)
        if channel or key in raised or (ruling and ruling.applies):
            found.append(
                TriggeredExclusion(
                    id=exclusion.id,
                    clause=exclusion.clause,
                    channel=channel,
                    state="pending_legal" if ruling is None else "yes" if ruling.applies else "no",
                    ruling_position=ruling.position if ruling else None,
                    relayed=bool(ruling and ruling.relayed),
                    contract_position=contract.position,
                )
            )
    return found


def exemption(exclusions: list[TriggeredExclusion]) -> Exemption:
    """One exclusion that applies settles it, whatever else is pending."""
    states = {exclusion.state for exclusion in exclusions}
    return "yes" if "yes" in states else "pending_legal" if "pending_legal" in states else "no"
