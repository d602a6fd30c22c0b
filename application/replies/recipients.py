"""Where a customer is answered."""

from collections.abc import Iterable
from itertools import tee

from application.accounts.senders import account_of_sender
from application.cases.lookup import find_case
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.delivery.channels import CHAT_LENGTH, Channel, channel_name, delivered_by, is_mailbox, is_public
from domain.messages import Message
from domain.model import ERASED
from domain.routing.passage import Passage
from projections.dossier import Dossier


class Recipient(View):
    channel: str
    to: str | None
    """None where the case shows no single address."""


def origin_of(message: Message) -> tuple[str, str | None]:
    """The channel that it came by, and the address there at which to answer it."""
    received = message.received.event
    channel = channel_name(received.channel or "")
    if delivered_by(channel) not in CHAT_LENGTH:
        return channel, received.sender
    # A chat message's source id ends in `<conversation>:<id>`.
    steps = (received.source_id or "").split(":")
    if Passage.of(message).arrived or len(steps) < 2:
        return channel, received.conversation
    chat = steps[-2]
    # Telegram's exports leave out a group's minus sign, and without it the id is some person's.
    is_group = received.conversation not in {None, chat} and received.sender != chat
    if channel == Channel.TELEGRAM and chat.isdecimal() and is_group:
        is_whole = received.conversation in {f"-{chat}", f"-100{chat}"}
        return channel, received.conversation if is_whole else None
    return channel, chat


def usual_recipient(dossier: Dossier, channel: str | None = None) -> Recipient:
    """Whoever last wrote by that channel. With no channel given, by mail or in a private chat.

    Never someone who is known as another account's customer, though their message is on this case.
    """
    own = {None, dossier.case.account_id}
    newest_first = reversed(dossier.customer_messages)
    written, again = tee(one for one in newest_first if account_of_sender(dossier.ledger, one) in own)
    for message in written:
        came_by, address = origin_of(message)
        if not address or address == ERASED:
            continue
        if channel in {None, Channel.EMAIL} and came_by == Channel.EMAIL and is_mailbox(address):
            return Recipient(channel=came_by, to=address)
        is_chat = (delivered_by(came_by) or Passage.of(message).arrived) and not is_public(came_by)
        if came_by != Channel.EMAIL and (came_by == channel or (channel is None and is_chat)):
            return Recipient(channel=came_by, to=address)
    if channel and channel != Channel.EMAIL:
        return Recipient(channel=channel, to=None)
    return Recipient(channel=Channel.EMAIL.value, to=_mail_address(dossier, again))


@query(*READERS)
def get_usual_recipient(ledger: Reading, reference: str) -> Recipient:
    return usual_recipient(Dossier(ledger, find_case(ledger, reference)))


def _mail_address(dossier: Dossier, messages: Iterable[Message]) -> str | None:
    """A web form's or a helpdesk's sender is a mail address too."""
    senders = (message.received.event.sender for message in messages)
    contacts = {
        contact.email for contact in dossier.account.contacts.values() if is_mailbox(contact.email or "")
    }
    lone_contact = contacts.pop() if len(contacts) == 1 else None
    return next((sender for sender in senders if sender and is_mailbox(sender)), lone_contact)
