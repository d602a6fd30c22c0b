from application.findings.assessing import assessment_of
from application.ledger.transaction import Transaction
from projections.authority import Authority


def record_basis(tx: Transaction, authority: Authority, purpose: str) -> int:
    """Records the very assessment that a decision was checked against, and gives its position."""
    entry = authority.case.record(assessment_of(authority.dossier, purpose), tx.by)
    tx.save(authority.case)
    return entry.position
