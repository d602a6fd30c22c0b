"""A file's rows with what the text reader found in them, and how each kind enters the ledger."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from application.accounts.matching import (
    account_named,
    account_of,
    customer_in,
    keep_address,
    match_account,
    record_account,
)
from application.accounts.profiles import set_aside_warnings
from application.cases.ticket_intake import take_ticket
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.messages.intake import take_message
from application.products import record_product
from application.readers.marking import Marker
from application.readers.parties import is_contact, party_of, writes_for
from application.readers.ports import Row
from application.readers.rows import (
    AccountMessageRow,
    AccountRow,
    MessageRow,
    Numbered,
    ProductRow,
    TicketRow,
    TransactionRow,
)
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.cases.case import Case
from domain.events import Source
from domain.finance import account_link
from domain.refusals import InvalidInput
from domain.signals import Marks, Party, Topics


@dataclass(frozen=True)
class MarkedRow:
    number: int
    row: Row
    marks: Marks | None = None
    topics: Topics | None = None
    party: Party = Party.CUSTOMER


def mark_row(
    numbered: Numbered[Row], marker: Marker, company_domains: Collection[str], account: Account | None
) -> MarkedRow:
    number, row = numbered.row, numbered.value
    if isinstance(row, TicketRow):
        return MarkedRow(number, row, topics=marker.ticket(row))
    if isinstance(row, MessageRow):
        party = party_of(row, company_domains, account)
        return MarkedRow(
            number, row, marker.message(row.subject, row.text, party, row.automatic), party=party
        )
    if isinstance(row, AccountRow) and row.note:
        return MarkedRow(number, row, marker.text(row.note, Party.SUPPORT))
    return MarkedRow(number, row)


def account_in(ledger: Reading, marked: MarkedRow) -> Account | None:
    """Whose row it says it is, even where it was refused or said nothing new."""
    with suppress(InvalidInput):
        match row := marked.row:
            case AccountRow():
                return account_of(ledger, customer_in(row))
            case TicketRow() | TransactionRow():
                return match_account(ledger, row.account, row.account_external_id, row.account_contact)
            case AccountMessageRow():
                named = row.account, row.account_external_id
                is_own = marked.party is Party.CUSTOMER and "@" in (row.sender or "")
                by_address = match_account(ledger, *named, row.sender) if is_own else None
                return by_address or match_account(ledger, *named)
    return None


def take_row_on_case(tx: Transaction, case: Case, marked: MarkedRow, source: Source) -> tuple[str, ...]:
    """Gives any warnings. A row that is refused records nothing."""
    match row := marked.row:
        case TicketRow():
            return _take_ticket(tx, case, row, marked.topics or Topics(), source)
        case MessageRow() if (named := account_in(tx, marked)) and named.id != case.account_id:
            take_message(tx, row, marked.party, marked.marks, [account_link(named.id)], source)
            return ("Some messages name another account, and were filed under it instead of on this case.",)
        case MessageRow():
            _learn_sender(tx, tx.get(Account, case.account_id), row, marked.party)
            take_message(tx, row, marked.party, marked.marks, case.filing, source)
        case AccountRow():
            account, _ = record_account(tx, row, marked.marks, source)
            return tuple(set_aside_warnings(account, row))
        case ProductRow():
            record_product(tx, row, source)
        case _:
            return ("Transactions are not part of a case. Load them with `caseledger import transactions`.",)
    return ()


def _take_ticket(
    tx: Transaction, case: Case, row: TicketRow, topics: Topics, source: Source
) -> tuple[str, ...]:
    own = tx.get(Account, case.account_id)
    named = match_account(tx, row.account, row.account_external_id, row.account_contact)
    if named:
        keep_address(tx, named, row.account, row.account_contact)
    names_nobody = not (row.account or row.account_external_id)
    if named is own or (
        named is None and (names_nobody or is_contact(own, row.account, row.account_contact))
    ):
        return take_ticket(tx, own.id, row, topics, case=case, source=source).warnings
    if named is None:
        if row.account is None:
            raise InvalidInput(f"no account has the id {row.account_external_id!r}", "account")
        row.check(Contracts.of(own).zone_or_utc(row.opened_at))
        named = account_named(tx, row.account, row.account_external_id, row.account_contact)
    return take_ticket(tx, named.id, row, topics, source=source).warnings


def _learn_sender(tx: Transaction, account: Account, row: MessageRow, party: Party) -> None:
    """So that later mail from this address finds the account, and erasure finds the person."""
    if (
        party is Party.CUSTOMER
        and not row.automatic
        and "@" in (row.sender or "")
        and writes_for(account, row)
    ):
        account.add_contact(row.author, row.sender, tx.by)
        tx.save(account)
