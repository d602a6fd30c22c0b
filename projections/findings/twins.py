"""A case's tickets may have gone to an account that is probably the same customer."""

from collections.abc import Iterator

from sqlalchemy import func, select

from domain.accounts.account import Account
from domain.cases.reviews import Severity
from projections.findings.finding import Alert
from projections.findings.sources import Sources
from projections.findings.wording import counted
from projections.indexes.accounts import flagged_against
from projections.indexes.cases import cases, tickets

TICKETS_ON_DUPLICATE = "tickets_on_duplicate"


def tickets_on_twins(sources: Sources) -> Iterator[Alert]:
    """Only for a case with a table among its files, whose rows may name the customer in another way."""
    dossier = sources.dossier
    if not any(file.reading and file.reading.event.kind == "table" for file in dossier.evidence):
        return
    ledger, own = dossier.ledger, dossier.account
    for twin in ledger.get_many(
        Account, [*sorted(own.probable_duplicates), *flagged_against(ledger.db, own.id)]
    ):
        held = (
            select(func.count())
            .join_from(tickets, cases, cases.c.id == tickets.c.case_id)
            .where(tickets.c.account_id == twin.id, cases.c.position <= ledger.position)
        )
        if count := ledger.db.scalar(held):
            yield Alert(
                kind=TICKETS_ON_DUPLICATE,
                severity=Severity.HIGH,
                message=f"Not counted here: {counted(count, 'ticket')} of account {twin.id}, a probable "
                "duplicate of this one. If the two are one customer, merge them and add the table again.",
            )
