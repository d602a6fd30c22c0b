"""Work that belongs to an account, a message or an outage of the service."""

from collections.abc import Iterator
from dataclasses import replace

from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.accounts.figures import Figures
from domain.accounts.suggested_terms import SuggestedTerms
from domain.messages import Message
from domain.model import ERASED
from domain.outages import ServiceOutage
from domain.routing.passage import Passage
from projections.view import LedgerView
from projections.work.items import CASEWORKER, MANAGERS, Item, Kind


def terms(ledger: LedgerView, account: Account) -> Iterator[Item]:
    contracts = Contracts.of(account)
    # A version inherits the open clauses of the one before it, and settles them in its place.
    clauses = {}
    for version in contracts.versions:
        item = Item(
            Kind.TERMS, version.id, MANAGERS, "", contracts.recorded[version.id], None, "contract", version.id
        )
        if not version.confirmed:
            name = "amendment" if version.amends else "terms"
            yield replace(
                item, what=f"Check the proposed {name} against the contract, and confirm or reject."
            )
        for suggested in SuggestedTerms.of(account).open_on(version.id):
            what = f"Accept or dismiss a suggested term, from page {suggested.event.page} of the contract."
            yield replace(item, key=suggested.event.suggestion_id, what=what)
        for clause in version.terms.unread:
            place = f" {clause.clause}" if clause.clause else f" on page {clause.page}" if clause.page else ""
            what = f"Enter the unread {clause.topic} clause{place} in the terms, or rule it irrelevant."
            clauses[clause.id] = replace(item, key=clause.id, what=what)
    yield from clauses.values()


def amounts(ledger: LedgerView, account: Account) -> Iterator[Item]:
    figures = Figures.of(account)
    for entry in figures.standing:
        entered, id = entry.event, entry.event.amount_id
        if id not in figures.approvals:
            to = replace(MANAGERS, barred=frozenset({entry.actor.principal_id, *entry.actor.issuers}))
            what = f"Approve {entered.money}, entered under clause {entered.clause} for {entered.period}."
            yield Item(Kind.APPROVAL, id, to, what, entry, None, "amount", id, entry)


def duplicates(ledger: LedgerView, account: Account) -> Iterator[Item]:
    for other in ledger.get_many(Account, sorted(account.probable_duplicates)):
        if not other.merged_into:
            what = "Merge the probable duplicate account, or dismiss the match."
            yield Item(
                Kind.FOLLOW_UP, other.id, MANAGERS, what, account.history[0], None, "account", account.id
            )


def inbox(ledger: LedgerView, message: Message) -> Iterator[Item]:
    passage, received = Passage.of(message), message.received
    is_erased = ERASED in (received.event.fingerprint, received.event.sender)
    if passage.is_in_inbox and not (passage.dismissed or passage.is_history or is_erased):
        what = (
            "Read a message that came to a closed case." if passage.case_ids else "File or dismiss a message."
        )
        yield Item(Kind.INBOX, "", CASEWORKER, what, received, None, "message", message.id, received)


def doubtful_outage(ledger: LedgerView, outage: ServiceOutage) -> Iterator[Item]:
    facts = outage.facts
    if outage.is_retracted or facts.excluded or not (facts.in_doubt or facts.ended_at is None):
        return
    what = f"Give the end of outage {facts.outage_id}, which is counted up to now."
    if facts.in_doubt:
        what = f"Confirm, correct or retract outage {facts.outage_id}, which counts but may be no downtime."
    yield Item(Kind.OUTAGE, "", CASEWORKER, what, outage.history[0], None, "outage", outage.id)
