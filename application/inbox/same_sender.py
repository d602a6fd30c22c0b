"""Who is behind a message in the inbox, and what else of theirs waits there."""

from application.accounts.matching import surviving
from application.accounts.senders import account_of_sender
from application.ledger.reading import Reading
from domain.accounts.account import Account
from domain.links import LinkKind
from domain.messages import Message
from domain.model import ERASED
from domain.routing.passage import Passage
from domain.routing.speakers import Proof
from domain.signals import Party
from projections.indexes.routing import waiting_from


def has_sure_sender(message: Message) -> bool:
    """A customer's own address: not forged, and not one that a form or a robot sends from."""
    received, passage = message.received.event, Passage.of(message)
    is_forged = passage.arrived is not None and passage.arrived.proof is Proof.FAILED
    has_address = bool(received.channel) and received.sender not in {None, ERASED}
    return has_address and passage.needs_a_reader and not (is_forged or passage.is_in_doubt)


def customer_of(ledger: Reading, message: Message) -> Account | None:
    """The account that it arrived for, or that its sender has come to be known by since."""
    if message.party is not Party.CUSTOMER:
        return None
    account_id = next(reversed(message.links.to(LinkKind.ACCOUNT)), None)
    if account_id is None and has_sure_sender(message):
        account_id = account_of_sender(ledger, message)
    return surviving(ledger, account_id) if account_id else None


def others_from(ledger: Reading, message: Message) -> list[Message]:
    """Those that wait for a case, and are of the same sender and the same account."""
    if not has_sure_sender(message):
        return []
    received, own = message.received.event, customer_of(ledger, message)
    waiting = ledger.get_many(Message, waiting_from(ledger.db, received.channel, received.sender or ""))
    return [
        one
        for one in waiting
        if one.id != message.id
        and has_sure_sender(one)
        and not Passage.of(one).case_ids
        and customer_of(ledger, one) is own
    ]
