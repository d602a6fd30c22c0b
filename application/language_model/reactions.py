from typing import Any

from application.language_model.jobs import ASK_ABOUT_CONTRACT, ASK_ABOUT_MESSAGE, is_for_the_model
from application.language_model.ports import LanguageModel
from application.ledger.transaction import Transaction, reacts_to
from domain.accounts.contracts import ContractRecorded
from domain.events import Entry
from domain.messages import Message, MessageEdited, MessageLinked, MessageRead, MessageReceived


@reacts_to(MessageReceived, MessageRead, MessageEdited, MessageLinked)
def queue_message_for_model(tx: Transaction, entry: Entry[Any]) -> None:
    # An import of history could otherwise send years of mail away, and pay for it.
    if LanguageModel in tx.ports and not tx.quiet and is_for_the_model(tx.get(Message, entry.originator_id)):
        tx.enqueue(ASK_ABOUT_MESSAGE, entry.originator_id)


@reacts_to(ContractRecorded)
def queue_contract_for_model(tx: Transaction, entry: Entry[ContractRecorded]) -> None:
    source = entry.event.source
    if LanguageModel in tx.ports and source and source.evidence_id and not entry.event.confirmed:
        tx.enqueue(ASK_ABOUT_CONTRACT, source.evidence_id, {"account_id": str(entry.originator_id)})
