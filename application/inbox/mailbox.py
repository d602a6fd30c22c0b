"""Takes new mail from the mailbox. Each mail commits together with the bookmark that passes it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import structlog

from application.evidence.storing import digest_of, store_file, stored_as
from application.inbox.jobs import store_attachment
from application.inbox.ports import Arrival, Mail, Mailbox, Unusable
from application.inbox.receiving import is_fault_of_delivery, keep, take_arrival
from application.inbox.routing import case_of_our_post
from application.inbox.writers import attributed, of_several_customers
from application.jobs import handles
from application.ledger.callers import Caller
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.messages.intake import message_at, source_fingerprint
from application.readers.ports import FileKind
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.events import Source
from domain.evidence import EvidenceRead
from domain.model import ERASED
from domain.moments import instant
from domain.routing.passage import FileAttached, Passage

log = structlog.get_logger()

POLL_MAILBOX = "poll_mailbox"


@handles(POLL_MAILBOX, every=timedelta(minutes=5), needs=Mailbox)
def poll_mailbox(call: Call, _: Job) -> datetime:
    fetch_mail(call)
    return call.ledger.clock() + timedelta(seconds=call.ledger.ports[Mailbox].pause_seconds)


def fetch_mail(call: Call) -> int:
    """Gives the number of mails that it looked at."""
    call = replace(call, caller=Caller.system(Channel.EMAIL.value))
    mailbox, count = call.ledger.ports[Mailbox], 0
    name = f"mailbox:{mailbox.name}"
    with call.ledger.store.reading() as session:
        start = session.bookmarks.get(name)
    for bookmark, mail in mailbox.after(start):
        if not isinstance(mail, Mail):
            _pass_over(call, mail, (name, bookmark))
            continue
        digests = [digest_of(file) for file in (mail.original, *mail.attachments)]
        try:
            _take_mail(call, mail, digests, (name, bookmark))
        except Exception as error:
            if not is_fault_of_delivery(error):
                raise
            log.error("mail_not_taken", error=type(error).__name__)
            failure = Unusable(Channel.EMAIL.value, "not_taken", "", digests[0])
            _take_mail(call, Mail(mail.original, (), unusable=failure), digests, (name, bookmark))
        count += 1
    return count


@command(Role.SYSTEM)
def _pass_over(tx: Transaction, refused: Unusable | None, bookmark: tuple[str, str]) -> Receipt:
    tx.session.bookmarks.put(*bookmark)
    return Receipt(id=keep(tx, refused).id if refused else tx.by.command_id)


@command(Role.SYSTEM)
def _take_mail(tx: Transaction, mail: Mail, digests: Sequence[str], bookmark: tuple[str, str]) -> Receipt:
    tx.session.bookmarks.put(*bookmark)
    arrivals = [_told_apart(tx, arrival) for arrival in attributed(tx, mail)]
    known = stored_as(tx, digests[0])
    if (known and known.is_erased) or (arrivals and _is_known(tx, arrivals[0])):
        return Receipt(id=tx.by.command_id)
    original = store_file(tx, mail.original, digests[0], "message/rfc822", ())
    source = Source(evidence_id=original.id)
    if mail.unusable:
        return Receipt(id=keep(tx, mail.unusable, source).id)
    if original.reading is None:
        original.read(EvidenceRead(kind=FileKind.MAIL, reader=mail.reader, rows=len(arrivals)), tx.by)
        tx.save(original)
    messages = [take_arrival(tx, arrival, source)[0] for arrival in arrivals if not _is_known(tx, arrival)]
    files = zip(mail.attachments, digests[1:], strict=True)
    attached = [store_attachment(tx, file, sha, original.id, messages) for file, sha in files]
    # A colleague's mail that forwards several customers must not be filed, whole, with each of them.
    is_mixed = of_several_customers(tx, messages[1:])
    for message in messages:
        own = [one for one in attached if one.name in message.received.event.attachments]
        for evidence in own if is_mixed and message is not messages[0] else [original, *attached]:
            if evidence.id not in Passage.of(message).evidence_ids:
                message.record(FileAttached(evidence_id=evidence.id), tx.by)
    tx.save(*messages)
    return Receipt(id=original.id)


def _is_known(tx: Transaction, arrival: Arrival) -> bool:
    """A copy of our own mail is no new message either."""
    id = arrival.row.source_id or ""
    return bool(message_at(tx, Channel.EMAIL, id) or case_of_our_post(tx, Channel.EMAIL, id))


def _told_apart(tx: Transaction, arrival: Arrival) -> Arrival:
    """Some programs send no Message-ID, and some send the same one every time."""
    row = arrival.row
    if row.source_id:
        known = message_at(tx, Channel.EMAIL, row.source_id)
        if known is None:
            return arrival
        first = known.received.event
        is_its_time = row.occurred_at is None or instant(row.occurred_at) == instant(known.occurred_at)
        if first.text == ERASED and is_its_time:
            return arrival
        if (first.sender, first.text.split()) == (row.sender, row.text.split()):
            return arrival
    content = repr((row.sender, str(row.occurred_at), row.subject, row.text, row.attachments))
    made_up = f"<{source_fingerprint(Channel.EMAIL, content)}@caseledger.invalid>"
    return replace(arrival, row=row.model_copy(update={"source_id": made_up}))
