"""A tool or a mail thread may go on using a merged case. What it brings is passed to the survivor."""

from typing import Any

from application.casework.merging_cases import hand_over_facts
from application.ledger.transaction import Transaction, reacts_to
from domain.cases.case import Case
from domain.cases.outages import OutageRecorded
from domain.cases.tickets import TicketLogged
from domain.events import Entry
from domain.links import Linking, LinkKind


@reacts_to(TicketLogged, OutageRecorded)
def forward_fact(tx: Transaction, entry: Entry[Any]) -> None:
    _forward(tx, tx.get(Case, entry.originator_id))


@reacts_to(Linking)
def forward_filing(tx: Transaction, entry: Entry[Linking]) -> None:
    for case in tx.get_many(Case, (link.id for link in entry.event.links if link.kind is LinkKind.CASE)):
        _forward(tx, case)


def _forward(tx: Transaction, case: Case) -> None:
    survivor = case
    while survivor.merged_into:
        survivor = tx.get(Case, survivor.merged_into)
    if survivor is not case:
        hand_over_facts(tx, case, survivor, f"Case {case.key} was merged into this one.", tx.system)
