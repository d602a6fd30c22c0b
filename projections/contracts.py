"""An account's terms, with the invoices and the entered amounts that they call for."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from uuid import UUID

from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.accounts.figures import Figures
from domain.accounts.merging import AccountAbsorbed, absorbed_by
from domain.cases.case import Case
from domain.finance import FinanceEntry
from domain.moments import day_of
from domain.sla.facts import Contract, EnteredAmount, Invoice
from projections.indexes.links import ever_linked_to
from projections.view import LedgerView


def contracts_of(ledger: LedgerView, account: Account) -> list[Contract]:
    """Its versions in recorded order, ready for working out money."""
    versions = Contracts.of(account).versions
    invoiced = next((version.terms for version in reversed(versions) if version.terms.invoiced_in), None)
    if not (invoiced or any(version.terms.other_credits for version in versions)):
        return versions
    invoices = tuple(_invoices(ledger, account, invoiced.zone)) if invoiced else ()
    amounts = tuple(_amounts(ledger, account))
    return [replace(version, invoices=invoices, amounts=amounts) for version in versions]


def family_of(ledger: LedgerView, account: Account) -> list[Account]:
    """Those that were merged into it, and lastly itself."""
    return [*ledger.get_many(Account, absorbed_by(account)), account]


def revenue_of(ledger: LedgerView, account: Account) -> list[FinanceEntry]:
    family = [account.id, *absorbed_by(account)]
    ids = (id for one in family for id in ever_linked_to(ledger.db, one, ledger.position, FinanceEntry))
    return [
        entry
        for entry in ledger.get_many(FinanceEntry, dict.fromkeys(ids))
        if entry.account_id in family and not entry.retracted and entry.booking.type == "revenue"
    ]


def home_of(ledger: LedgerView, case_id: UUID | None, account: Account) -> UUID | None:
    """The case, or the one that it was merged into, unless that has left the account."""
    case = ledger.get(Case, case_id) if case_id else None
    while case and case.merged_into:
        case = ledger.get(Case, case.merged_into)
    return case.id if case and case.account_id == account.id else None


def _invoices(ledger: LedgerView, account: Account, zone: tzinfo) -> Iterator[Invoice]:
    merged_at = max((entry.position for entry in account.entries(AccountAbsorbed)), default=0)
    for entry in revenue_of(ledger, account):
        yield Invoice(
            day_of(entry.booking.date, zone),
            entry.booking.money,
            payer=entry.account_id if merged_at else None,
        )
    for one in family_of(ledger, account):
        for entered in Figures.of(one).invoices:
            invoice, payer = entered.event, one.id if entered.position < merged_at else None
            yield Invoice(invoice.day, invoice.money, invoice.resource, entered=True, payer=payer)


def _amounts(ledger: LedgerView, account: Account) -> Iterator[EnteredAmount]:
    """One that can no longer be approved or paid is left out, so that the period asks for it again."""
    found = {}
    for one in family_of(ledger, account):
        figures = Figures.of(one)
        for entered in (entry.event for entry in figures.standing):
            approval = figures.approvals.get(entered.amount_id)
            home = home_of(ledger, approval.event.case_id, account) if approval else None
            if (home or not entered.amount) if approval else one is account:
                amount = EnteredAmount(
                    entered.clause, entered.period, entered.money, bool(approval), home, entered.breaches
                )
                found[entered.subject, amount.approved] = amount
    yield from found.values()
