from application.delivery.outbox import delivery_job
from application.ledger.transaction import Transaction, reacts_to
from domain.delivery.channels import delivered_by
from domain.erasure.erasure import ErasureCleared
from domain.events import Entry
from domain.replies.events import ReplyQueued
from domain.replies.reply import Reply


@reacts_to(ReplyQueued)
def put_reply_in_outbox(tx: Transaction, entry: Entry[ReplyQueued]) -> None:
    if channel := delivered_by(entry.event.channel):
        tx.enqueue(delivery_job(Reply, channel), entry.originator_id)


@reacts_to(ErasureCleared)
def cancel_erased_replies(tx: Transaction, entry: Entry[ErasureCleared]) -> None:
    """The erasure took their jobs away, so a reply that is still whole gets its job back."""
    for reply in tx.get_many(Reply, entry.event.streams):
        reply.cancel_if_erased(tx.system)
        tx.save(reply)
        if reply.is_under_way and (channel := delivered_by(reply.channel)):
            tx.enqueue(delivery_job(Reply, channel), reply.id)
