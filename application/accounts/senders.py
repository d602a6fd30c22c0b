"""Whose customer the sender of a stored message is, as the ledger knows them now."""

from uuid import UUID

from application.accounts.lookup import account_of_address
from application.accounts.matching import surviving
from domain.delivery.channels import Channel
from domain.messages import Message
from domain.model import ERASED
from domain.routing.binding import Binding
from projections.indexes.routing import binding_at
from projections.view import LedgerView


def account_of_sender(ledger: LedgerView, message: Message) -> UUID | None:
    """By the sender's binding, else by their address."""
    received = message.received.event
    if not (sender := received.sender) or sender == ERASED:
        return None
    address = sender.casefold() if received.channel == Channel.EMAIL else sender
    bound = binding_at(ledger.db, received.channel or "", "sender", address)
    account_id = (bound and ledger.get(Binding, bound).terms.account_id) or account_of_address(ledger, sender)
    return surviving(ledger, account_id).id if account_id else None
