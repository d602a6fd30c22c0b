"""Brings tickets that were imported earlier onto the complaint that is about them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from uuid import UUID

from sqlalchemy import select

from application.cases.scanning import cases_touching
from application.cases.ticket_intake import give_up_ticket, only_holds_its_ticket
from application.ledger.transaction import Transaction
from domain.cases.case import Case
from domain.cases.tickets import Tickets
from domain.moments import day_of
from domain.names import ticket_key
from domain.routing.keys import SEARCHED, key_candidates
from projections.dossier import Dossier
from projections.findings.wording import counted, listed
from projections.indexes.cases import cases, tickets

RECENT = timedelta(days=92)
MAX_GATHERED = 500

# A bare number is usually an amount or a date, so it counts only in a list after a word for "ticket".
_NUMBERED = re.compile(
    r"(?:\b(?:ticket|case|incident|request|issue|ref(?:erence)?|caso)s?\b|工[单單])"
    r"((?:\W|and|or|numbers?|nos?|ids?|are|is|y|[和与及编号為为是]|\d){1,400})",
    re.I,
)


def gather_tickets(tx: Transaction, case: Case) -> list[str]:
    """Takes the tickets that the case's messages name. If it then holds none, it takes the recent ones.

    Gives what a person should be told of it. A ticket that someone has worked on stays where it is.
    """
    dossier = Dossier(tx, case)
    texts = (f"{message.received.event.subject or ''}\n{message.text}" for message in dossier.messages)
    named = _holders(tx, case, {key for text in texts for key in _keys_in(text)})
    taken = _take(tx, case, named)
    told = [f"The case now holds {listed(taken)}, which its messages name."] if taken else []
    told += (
        f"Ticket {Tickets.of(holder).get(key).ticket_id} is on case {holder.key}, and stays there."
        for key, holder in named.items()
        if key in Tickets.of(holder).latest
    )
    if named or Tickets.of(case).latest or Tickets.of(case).removed:
        return told
    since = day_of(dossier.claimed_at or case.opened.occurred_at) - RECENT
    recent = _opened_since(tx, case, since)
    if len(recent) > MAX_GATHERED:
        return [f"The account has over {MAX_GATHERED} tickets since {since}. Add this case's to the folder."]
    if taken := _take(tx, case, recent):
        number = counted(len(taken), "ticket")
        return [f"No message names a ticket, so the case now holds the account's {number} since {since}."]
    return []


def _keys_in(text: str) -> set[str]:
    lists = _NUMBERED.findall(text[:SEARCHED])
    spaced = re.findall(r"(?<![A-Za-z])[A-Za-z]{1,12} \d{1,18}", text[:SEARCHED])
    numbers = (number for found in lists for number in re.findall(r"\d+", found))
    return {ticket_key(name) for name in (*key_candidates(text), *spaced[:MAX_GATHERED], *numbers)}


def _holders(tx: Transaction, case: Case, keys: Iterable[str]) -> dict[str, Case]:
    own, wanted, found = tickets.c, sorted(keys), dict[str, UUID]()
    held = select(own.ticket_key, own.case_id).where(
        own.account_id == case.account_id, own.case_id != case.id
    )
    for start in range(0, len(wanted), MAX_GATHERED):
        rows = tx.db.execute(held.where(own.ticket_key.in_(wanted[start : start + MAX_GATHERED])))
        found |= {row.ticket_key: row.case_id for row in rows}
    return {key: tx.get(Case, id) for key, id in sorted(found.items())}


def _opened_since(tx: Transaction, case: Case, since: date) -> dict[str, Case]:
    near = cases_touching(tx, since, None, case.account_id).where(cases.c.account_id == case.account_id)
    return {
        key: holder
        for holder in tx.get_many(Case, tx.db.scalars(near.limit(2 * MAX_GATHERED)))
        for key, entry in Tickets.of(holder).latest.items()
        if day_of(entry.event.opened_at) >= since
    }


def _take(tx: Transaction, case: Case, holders: dict[str, Case]) -> list[str]:
    taken = []
    for key, holder in holders.items():
        if only_holds_its_ticket(tx, held := Tickets.of(holder)):
            taken.append(held.get(key).ticket_id)
            give_up_ticket(tx, held, key, case)
    return taken
