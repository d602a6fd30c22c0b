"""What must survive when facts change case or account: exclusions, and late claims."""

from dataclasses import dataclass

from application.escalations.exclusions import exclusion_warnings
from application.ledger.transaction import Transaction
from domain.actors import Role
from domain.cases.case import Case
from domain.refusals import Forbidden
from domain.sla.assessment import CaseFacts, Contract, assess
from projections.dossier import Dossier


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
    return list(exclusion_warnings(tx, now.case))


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


def _late_claims(tx: Transaction, facts: CaseFacts, contracts: list[Contract]) -> set[str]:
    if facts.claimed_at is None:
        return set()
    breaches = assess(facts, contracts, tx.now, others=tuple, offered={}).breaches
    return {breach.key for breach in breaches if breach.late_claim}
