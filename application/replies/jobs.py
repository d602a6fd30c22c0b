"""Takes queued replies to their channels. One whose outcome is unknown waits for a manager."""

from functools import partial
from uuid import UUID

from application.delivery.outbox import AttemptEvents, Outbox, Release
from application.delivery.ports import Envelope, Thread
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from application.replies.loading import read_content, review_reply
from application.replies.reading_ahead import Reader
from application.replies.recipients import origin_of
from domain.delivery.channels import Channel
from domain.messages import Message
from domain.replies import events
from domain.replies.events import Content
from domain.replies.reply import Reply, ReplyStatus
from domain.routing.passage import Passage


class ReplyOutbox(Outbox[Reply]):
    def is_pending(self, message: Reply) -> bool:
        return message.status is ReplyStatus.QUEUED

    def last_look(self, call: Call, id: UUID) -> Release[Reply]:
        reader = Reader()
        with call.ledger.reading(call.caller) as ledger:
            read_content(ledger, reader, ledger.get(Reply, id).content)
        return partial(self._release, reader)

    def _release(self, reader: Reader, tx: Transaction, message: Reply) -> Envelope | None:
        message.cancel_if_erased(tx.by)
        if not self.is_pending(message):
            return None
        with reader.locked():
            review, content = review_reply(tx, reader, message), message.content
        if objection := message.objection(review):
            message.block(review, objection, tx.by)
            return None
        id = f"{message.id}.{message.revision}"
        return Envelope(id, content.to, content.sent_subject, content.text, tx.now, _thread(tx, content))


def _thread(ledger: Reading, content: Content) -> Thread | None:
    answered = ledger.find(Message, content.answers) if content.answers else None
    if answered is None or answered.retracted or not (received := answered.received.event).source_id:
        return None
    channel, address = origin_of(answered)
    # A chat message's id means nothing, or another message, in any other conversation.
    if channel != content.channel or (channel != Channel.EMAIL and address != content.to):
        return None
    topic = arrived.topic if (arrived := Passage.of(answered).arrived) else None
    return Thread(received.source_id, received.in_reply_to, received.conversation, topic)


REPLY_DELIVERIES = ReplyOutbox(
    Reply,
    AttemptEvents(
        events.ReplyDeliveryStarted,
        events.ReplyDelivered,
        events.ReplyDeliveryDeferred,
        events.ReplyDeliveryFailed,
        events.ReplyOutcomeUnknown,
    ),
).jobs()
