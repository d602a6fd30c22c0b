"""Compares an answer with what we hold of its thread."""

from application.inbox.routing import surviving_cases
from application.ledger.reading import Reading
from application.messages.intake import message_at
from domain.delivery.channels import Channel
from domain.messages import Message, MessageEdited
from domain.model import MAX_TEXT
from domain.replies.reply import Reply
from domain.routing.passage import Passage
from domain.routing.wording import is_reply_subject, own_words
from domain.signals import Party
from projections.indexes.links import ever_linked_to
from projections.indexes.outgoing import replies_of

_LOOKED_BACK = 20
"""Messages, and as many replies."""


def is_comparable(message: Message) -> bool:
    """A customer's answer by mail, still as its layout parted it."""
    received = message.received.event
    is_answer = received.quoted or received.in_reply_to or is_reply_subject(received.subject)
    is_mail = received.channel == Channel.EMAIL and not received.automatic
    return bool(
        is_answer and is_mail and message.party is Party.CUSTOMER and not message.entries(MessageEdited)
    )


def own_part(ledger: Reading, message: Message) -> tuple[str | None, str]:
    """The subject, unless it only repeats the thread's, and the text that is the writer's own."""
    received = message.received.event
    if not is_comparable(message):
        return received.subject, message.text
    earlier, replies = _thread(ledger, message)
    ours = [one.text for one in earlier if one.party is not Party.CUSTOMER] + [
        r.content.text for r in replies
    ]
    theirs = [one.text for one in earlier if one.party is Party.CUSTOMER]
    text = own_words(message.text, received.quoted or "", ours, theirs)[:MAX_TEXT]
    subjects = [one.received.event.subject for one in earlier] + [reply.content.subject for reply in replies]
    known, words = (
        [set(one.casefold().split()) for one in subjects if one],
        (received.subject or "").casefold(),
    )
    added = set(words.partition(":")[2].split()).difference(*known) - {"re:"}
    is_repeated = is_reply_subject(received.subject) and (earlier or replies) and not (known and added)
    return None if is_repeated else received.subject, text


def _thread(ledger: Reading, message: Message) -> tuple[list[Message], list[Reply]]:
    case_ids = [
        id
        for case in surviving_cases(ledger, Passage.of(message).case_ids)
        for id in (case.id, *case.absorbed)
    ]
    ids = [id for case_id in case_ids for id in ever_linked_to(ledger.db, case_id, ledger.position, Message)]
    messages = ledger.get_many(Message, [id for id in dict.fromkeys(ids) if id != message.id][-_LOOKED_BACK:])
    if parent := message_at(ledger, Channel.EMAIL, message.received.event.in_reply_to):
        messages.append(parent)
    replies = ledger.get_many(Reply, replies_of(ledger.db, case_ids)[-_LOOKED_BACK:])
    before = message.received.position
    return (
        [one for one in messages if one.received.position < before and _was_mailed(one)],
        [reply for reply in replies if reply.external_ids and reply.history[0].position < before],
    )


def _was_mailed(message: Message) -> bool:
    """A colleague's note may copy the customer's words, which stay the customer's."""
    return message.party is Party.CUSTOMER or message.received.event.channel in (Channel.EMAIL, None)
