"""Reads a message that has been acknowledged, routes it by its signals, and fetches its files."""

from collections.abc import Sequence
from uuid import UUID

from application.accounts.matching import surviving
from application.cases.opening import start_case
from application.evidence.jobs import read_as_hearsay
from application.evidence.storing import accounts_of, digest_of, store_file
from application.inbox.ports import FETCH_FILES, READ_ATTACHMENT, READ_MESSAGE, ChatFiles, FileUnavailable
from application.inbox.routing import open_cases_with, open_complaints, surviving_cases
from application.inbox.threads import own_part
from application.jobs import BACKOFF_SECONDS, RetryLater, handles
from application.ledger.job_queue import Job
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.readers.marking import Marker
from application.readers.ports import File
from domain.actors import Role
from domain.evidence import Evidence
from domain.links import LinkKind
from domain.messages import Message
from domain.model import ERASED
from domain.routing.passage import FileAttached, FileMissed, Passage, Rule, rules_on_product
from domain.signals import Marks, Party

_MAX_TITLE = 120
_SIFTED = "Compared with the earlier messages of its thread."


@handles(READ_MESSAGE)
def read_message(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        message = ledger.get(Message, UUID(job.key))
        if message.retracted or message.text == ERASED:
            return
        subject, text = own_part(ledger, message)
    if message.marks and text == message.text:
        return
    marks = Marker(call.ledger).message(subject, text, message.party, message.received.event.automatic)
    with call.ledger.reading(call.caller) as ledger:
        case_ids = _sharing_fault(ledger, message, marks)
    _record(call, message.id, (message.text, text), marks, case_ids)


def title_for(message: Message) -> str:
    words = " ".join((message.received.event.subject or message.text)[: _MAX_TITLE * 10].split())
    return words[:_MAX_TITLE] or "A message without words"


def _sharing_fault(ledger: Reading, message: Message, marks: Marks) -> list[UUID]:
    passage = Passage.of(message)
    if message.party is Party.CUSTOMER:
        account_id = _customer_waiting(ledger, passage)
        return open_cases_with(ledger, marks.topics, account_id) if account_id else []
    # What is said on one customer's case stays there, unless it is a verdict on the product.
    is_general = not message.links.current or rules_on_product(marks)
    is_vouched = passage.arrived is not None and passage.arrived.vouched
    return open_cases_with(ledger, marks.topics) if is_vouched and is_general else []


def _customer_waiting(ledger: Reading, passage: Passage) -> UUID | None:
    accounts = passage.stream.links.to(LinkKind.ACCOUNT)
    is_known = passage.arrived is not None and passage.arrived.is_known_customer
    return surviving(ledger, accounts[-1]).id if is_known and accounts and passage.is_waiting else None


@command(Role.SYSTEM)
def _record(
    tx: Transaction, message_id: UUID, texts: tuple[str, str], marks: Marks, case_ids: list[UUID]
) -> Receipt:
    message, (found, own) = tx.get(Message, message_id), texts
    # An edit came meanwhile, and has queued another reading.
    if message.text != found or (message.marks and own == found) or message.retracted:
        return Receipt(id=message_id)
    passage = Passage.of(message)
    message.edit(own, message.party, None, _SIFTED, tx.by)
    message.mark(marks, tx.by)
    tx.save(message)
    if message.party is not Party.CUSTOMER:
        passage.route(Rule.FAULT, *(case.filing for case in surviving_cases(tx, case_ids)), by=tx.by)
    elif account_id := _customer_waiting(tx, passage):
        _place_complaint(tx, passage, account_id, case_ids)
    tx.save(message)
    return Receipt(id=message_id)


def _place_complaint(tx: Transaction, passage: Passage, account_id: UUID, with_fault: list[UUID]) -> None:
    complaints = open_complaints(tx, account_id)
    matching = [case for case in complaints if case.id in with_fault] or surviving_cases(tx, with_fault)
    if len(complaints) == 1:
        passage.route(Rule.CONTACT, complaints[0].filing, by=tx.by)
    elif len(matching) == 1:
        passage.route(Rule.FAULT, matching[0].filing, by=tx.by)
    elif not complaints and passage.complains:
        case = start_case(tx, account_id, title_for(passage.stream), origin="message")
        passage.route(Rule.OPENED, case.filing, by=tx.by)


@handles(FETCH_FILES)
def fetch_files(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        message = ledger.get(Message, UUID(job.key))
    delay = None
    for number, remote in Passage.of(message).unfetched.items():
        if remote.reference == ERASED:
            continue
        try:
            file = call.ledger.ports[ChatFiles].fetch(message.received.event.channel or "", remote)
        except FileUnavailable as error:
            _miss(call, message.id, FileMissed(number=number, cause=str(error)))
        except RetryLater as error:
            # One file's trouble holds up no other, unless the service asked us to wait.
            if job.attempts > len(BACKOFF_SECONDS):
                _miss(call, message.id, FileMissed(number=number, cause=str(error)))
            elif error.after:
                raise
            else:
                delay = error
        else:
            _attach(call, message.id, number, file, digest_of(file))
    if delay:
        raise delay


@handles(READ_ATTACHMENT)
def read_attachment(call: Call, job: Job) -> None:
    with call.ledger.reading(call.caller) as ledger:
        evidence = ledger.get(Evidence, UUID(job.key))
        content = ledger.session.files.get(evidence.id)
    if content is not None and evidence.reading is None:
        read_as_hearsay(call, evidence, content)


def store_attachment(
    tx: Transaction, file: File, sha256: str, carrier_id: UUID, messages: Sequence[Message]
) -> Evidence:
    evidence = store_file(tx, file, sha256, _media_type(file.name), accounts_of(*messages), carrier_id)
    if not (evidence.reading or evidence.unread):
        tx.enqueue(READ_ATTACHMENT, evidence.id)
    return evidence


def _media_type(name: str) -> str:
    """Only types that a browser cannot run, since the name is the sender's."""
    suffix = name.rpartition(".")[2].casefold()
    known = {"jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "pdf": "application/pdf"}
    known |= {"mp3": "audio/mpeg", "ogg": "audio/ogg", "wav": "audio/wav", "txt": "text/plain"}
    return known.get(suffix, "application/octet-stream")


@command(Role.SYSTEM)
def _attach(tx: Transaction, message_id: UUID, number: int, file: File, sha256: str) -> Receipt:
    message = tx.get(Message, message_id)
    if (remote := Passage.of(message).unfetched.get(number)) and remote.reference != ERASED:
        evidence = store_attachment(tx, file, sha256, message.id, [message])
        message.record(FileAttached(evidence_id=evidence.id, number=number), tx.by)
        tx.save(message)
    return Receipt(id=message_id)


@command(Role.SYSTEM)
def _miss(tx: Transaction, message_id: UUID, missed: FileMissed) -> Receipt:
    message = tx.get(Message, message_id)
    if missed.number in Passage.of(message).unfetched:
        message.record(missed, tx.by)
        tx.save(message)
    return Receipt(id=message_id)
