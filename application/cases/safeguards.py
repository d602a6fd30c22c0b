"""What must survive when facts change case or account: exclusions, and late claims."""

from dataclasses import dataclass

from application.ledger.transaction import Transaction
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.legal import Legal
from domain.names import code_key
from domain.refusals import Forbidden, RuleBroken
from domain.sla.assessment import CaseFacts, Contract, assess
from domain.sla.exclusions import triggered
from domain.sla.results import Exemption
from projections.dossier import Dossier


class RulingsDiffer(RuleBroken):
    pass


@dataclass(frozen=True)
class Before:
    """A case as it stood before a move."""

    key: str
    facts: CaseFacts
    contracts: list[Contract]

    @classmethod
    def of(cls, tx: Transaction, case: Case) -> "Before":
        dossier = Dossier(tx, case)
        return cls(case.key, dossier.facts, dossier.contracts)


def keep_exclusions(tx: Transaction, before: Before, now: Dossier) -> list[str]:
    """Raises on the case that holds the facts `now` each exclusion that held them back, and gives warnings.

    A ruling is legal's word on one case. It is never copied, and never frees facts that legal has not seen.
    """
    holder = now.case
    contracts = [*before.contracts, *now.contracts]
    if not any(contract.terms.exclusions for contract in contracts):
        return []
    is_same_case, warnings = holder.id == before.facts.case_id, []
    earlier, later = _exclusions(before.facts, contracts), _exclusions(now.facts, contracts)
    rulings = sorted(now.facts.rulings.items(), key=lambda item: item[1].position)
    applies = {code_key(name): ruling.applies for name, ruling in rulings}
    for name, state in earlier.items():
        if state != "no" and applies.get(code_key(name)) is False and not is_same_case:
            raise RulingsDiffer(
                f"Legal ruled on case {holder.key} that {name} does not apply, but on case {before.key} it "
                f"{'applies' if state == 'yes' else 'is pending'}. Ask legal to rule alike on both first."
            )
        if state != "no" and name not in later:
            Legal.of(holder).raise_exclusion(
                name, f"It was triggered on case {before.key} before a move.", tx.by
            )
            later[name] = "pending_legal"
    tx.save(holder)
    for name, state in later.items():
        if state != earlier.get(name, "no"):
            standing = "applies" if state == "yes" else "waits for legal's ruling"
            warnings.append(f"The exclusion {name} {standing} on case {holder.key}.")
    return warnings


def keep_late_claims(tx: Transaction, before: Before, *holders: Case) -> None:
    """A late claim needs a manager's approval, so only a manager may make a move that hides one."""
    if tx.by.actor.role is Role.MANAGER or not (late := _late_claims(tx, before.facts, before.contracts)):
        return
    for dossier in (Dossier(tx, holder) for holder in holders):
        late -= _late_claims(tx, dossier.facts, dossier.contracts)
    if late:
        raise Forbidden(
            f"This needs a manager, because a claim on case {before.key} would no longer be late."
        )


def _exclusions(facts: CaseFacts, contracts: list[Contract]) -> dict[str, Exemption]:
    return {
        exclusion.id: exclusion.state for contract in contracts for exclusion in triggered(facts, contract)
    }


def _late_claims(tx: Transaction, facts: CaseFacts, contracts: list[Contract]) -> set[str]:
    if facts.claimed_at is None:
        return set()
    breaches = assess(facts, contracts, tx.now, others=tuple, offered={}).breaches
    return {breach.key for breach in breaches if breach.late_claim}
