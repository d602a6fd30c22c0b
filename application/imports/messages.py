"""Imported messages are filed under their account. They open no complaint."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from application.accounts.lookup import account_of_address
from application.accounts.matching import AmbiguousAccount, named_account, surviving
from application.evidence.taking import attach_file
from application.imports.loader import Loaded, Loader, digest
from application.imports.ports import Enclosing
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.messages.intake import take_message
from application.readers.marking import cut_warnings
from application.readers.parties import party_of
from application.readers.ports import File, FileContents
from application.readers.rows import AccountMessageRow, MessageRow, Numbered
from domain.accounts.account import Account
from domain.accounts.identifiers import domain_of
from domain.accounts.mail_domains import is_free_mail
from domain.finance import account_link
from domain.links import LinkKind
from domain.names import could_be_one_person
from domain.signals import Marks, Party

_UNMATCHED = "Some messages match no account. They wait in the inbox, and `import accounts` will file them."
_UNDATED = "Some messages have no date, so they count as written now. Name a column with --map occurred_at=…"


@dataclass
class _Prepared:
    row: MessageRow
    party: Party
    marks: Marks
    account_id: UUID | None
    files: Sequence[tuple[File, FileContents]]
    message_id: UUID | None = None
    """Known once it is loaded."""


class MessageLoader(Loader[MessageRow, _Prepared]):
    def prepare(self, ledger: Reading, numbered: Numbered[MessageRow]) -> _Prepared:
        row = numbered.value
        account, party = self._sides(ledger, row)
        marks = self.marker.message(row.subject, row.text, party, row.automatic)
        files = numbered.files if isinstance(numbered, Enclosing) else ()
        return _Prepared(row, party, marks, account.id if account else None, files)

    def load(self, tx: Transaction, prepared: _Prepared) -> Loaded:
        row, account = prepared.row, self.account_of(tx, prepared)
        links = [account_link(account.id)] if account else []
        message, outcome = take_message(tx, row, prepared.party, prepared.marks, links)
        prepared.message_id = message.id
        unmatched = not message.links.to(LinkKind.ACCOUNT)
        warnings = [_UNMATCHED] * unmatched + [_UNDATED] * (row.occurred_at is None)
        identity = digest(
            row.source_id, row.sender, row.author, row.occurred_at, row.text, prepared.account_id
        )
        return Loaded(outcome, (*warnings, *cut_warnings(prepared.marks)), unmatched, identity=identity)

    def understood(self, ledger: Reading, row: MessageRow) -> dict[str, Any]:
        account, party = self._sides(ledger, row)
        return row.model_dump(mode="json") | {
            "party": party,
            "account": account.name if account else self.account,
        }

    def committed(self, batch: Sequence[_Prepared]) -> None:
        for prepared in batch:
            for file, contents in prepared.files:
                if prepared.message_id:
                    attach_file(self.call, prepared.message_id, file, contents)

    def account_of(self, tx: Transaction, prepared: _Prepared) -> Account | None:
        return surviving(tx, prepared.account_id) if prepared.account_id else self.default_account(tx)

    def _sides(self, ledger: Reading, row: MessageRow) -> tuple[Account | None, Party]:
        domains = ledger.rules.company_domains
        account = self._named(ledger, row)
        sender_id = account_of_address(ledger, row.sender)
        if sender_id and (account is None or account.id == sender_id):
            return ledger.get(Account, sender_id), row.party or Party.CUSTOMER
        addressed = {account_of_address(ledger, one) for one in row.recipients[:50]} - {None}
        own = domain_of(row.sender)
        if len(addressed) == 1 and own and (addressee := addressed.pop()):
            # Until the policy lists our domains, a firm that writes to one customer is taken for us.
            party = party_of(row, domains or ([] if is_free_mail(own) else [own]))
            if party is not Party.CUSTOMER:
                return account or ledger.get(Account, addressee), party
        account = account or self.given_account(ledger)
        return account, party_of(row, domains, account)

    def _named(self, ledger: Reading, row: MessageRow) -> Account | None:
        if isinstance(row, AccountMessageRow):
            named = row.account, row.account_external_id
            address = row.sender if "@" in (row.sender or "") else None
            if account := named_account(ledger, *named, address):
                return account
            # Staff, or someone who writes on the customer's behalf, disagrees with nobody's address.
            is_own = row.party is Party.CUSTOMER or could_be_one_person(row.author or "", row.account or "")
            with suppress(AmbiguousAccount):
                account = named_account(ledger, *named) if address else None
            if account and not (is_own and account.is_person):
                return account
            self.warn(f"No account is known as {row.account or row.account_external_id!r}.")
        return None
