"""Imported messages are filed under their account. They open no complaint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from application.accounts.matching import surviving
from application.evidence.taking import take_file
from application.imports.loader import Loaded, Loader, digest, named_account
from application.imports.ports import AccountMessageRow, Enclosing
from application.imports.senders import account_of_address, is_free_mail
from application.intake.parties import domain_of, party_of
from application.intake.ports import File, FileContents
from application.intake.rows import MessageRow, Numbered
from application.ledger.callers import FEEDERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome, Receipt, command
from application.messages.intake import fingerprint_of, source_fingerprint, take_message
from domain.accounts.account import Account
from domain.evidence.evidence import Evidence
from domain.finance.entry import account_link
from domain.links import LinkKind
from domain.messages.message import Message
from domain.model import ERASED
from domain.moments import instant
from domain.signals import Marks, Party
from projections.indexes.fingerprints import with_fingerprint

_UNMATCHED = "Some messages match no account. They wait in the inbox, and `import accounts` will file them."
_UNDATED = "Some messages have no date, so they count as written now. Name a column with --map occurred_at=…"


@dataclass(frozen=True)
class _Prepared:
    row: MessageRow
    party: Party
    marks: Marks
    account_id: UUID | None
    files: Sequence[tuple[File, FileContents]]


class MessageLoader(Loader[MessageRow, _Prepared]):
    def prepare(self, ledger: Reading, numbered: Numbered[MessageRow]) -> _Prepared:
        row = numbered.value
        account, party = self._sides(ledger, row)
        marks = self.marker.message(row.subject, row.text, party, row.automatic)
        files = numbered.files if isinstance(numbered, Enclosing) else ()
        return _Prepared(row, party, marks, account.id if account else None, files)

    def load(self, tx: Transaction, prepared: _Prepared) -> Loaded:
        row, party = _without_foreign_id(tx, prepared.row), prepared.party
        account = self.account_of(tx, prepared)
        links = [account_link(account.id)] if account else []
        if message := _stored_without_account(tx, row, party, account):
            before = message.version
            message.link(*links, by=tx.by)
            tx.save(message)
            outcome: Outcome = "updated" if message.version > before else "unchanged"
        else:
            message, outcome = take_message(tx, row, party, prepared.marks, links)
        unmatched = not message.links.to(LinkKind.ACCOUNT)
        warnings = [_UNMATCHED] * unmatched + [_UNDATED] * (row.occurred_at is None)
        identity = digest(
            row.source_id, row.sender, row.author, row.occurred_at, row.text, prepared.account_id
        )
        return Loaded(outcome, tuple(warnings), unmatched, identity=identity)

    def understood(self, ledger: Reading, row: MessageRow) -> dict[str, Any]:
        account, party = self._sides(ledger, row)
        return row.model_dump(mode="json") | {
            "party": party,
            "account": account.name if account else self.account,
        }

    def committed(self, batch: Sequence[_Prepared]) -> None:
        for prepared in batch:
            for file, contents in prepared.files:
                evidence_id = take_file(self.call, None, file, contents).id
                _file_attachment(self.call, self, prepared, evidence_id)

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
            if account := named_account(ledger, row.account, row.account_external_id):
                return account
            self.warn(f"No account is known as {row.account or row.account_external_id!r}.")
        return None


def _without_foreign_id(tx: Transaction, row: MessageRow) -> MessageRow:
    """Two tables may each number their messages from 1. Other words at another time are another message."""
    if not row.source_id:
        return row
    known_id = with_fingerprint(tx.db, Message, source_fingerprint(row.channel, row.source_id))
    if known_id is None:
        return row
    known = tx.get(Message, known_id)
    is_same = known.received.event.text in (ERASED, row.text) or (
        row.occurred_at and instant(row.occurred_at) == instant(known.occurred_at)
    )
    return row if is_same else row.model_copy(update={"source_id": None})


def _stored_without_account(
    tx: Transaction, row: MessageRow, party: Party, account: Account | None
) -> Message | None:
    """A message with no id is known by its content and account, and may have come before the account did."""
    if row.source_id or account is None:
        return None
    if known_id := with_fingerprint(tx.db, Message, fingerprint_of(row, party, ())):
        known = tx.get(Message, known_id)
        if known.links.to(LinkKind.ACCOUNT) in ([], [account.id]):
            return known
    return None


@command(*FEEDERS)
def _file_attachment(tx: Transaction, loader: MessageLoader, mail: _Prepared, evidence_id: UUID) -> Receipt:
    if account := loader.account_of(tx, mail):
        evidence = tx.get(Evidence, evidence_id)
        evidence.link(account_link(account.id), by=tx.by)
        tx.save(evidence)
    return Receipt(id=evidence_id)
