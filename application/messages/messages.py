from datetime import datetime
from uuid import UUID

from pydantic import Field

from application.cases.lookup import addressed_case, dossier_of, find_case
from application.ledger.callers import CASEWORKERS, FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Reason, Receipt, Upserted, View, command, query, use_case
from application.messages.intake import copies_of, take_message
from application.readers.marking import Marker, cut_warnings
from application.readers.rows import MessageRow
from domain.cases.case import Case
from domain.links import Link
from domain.messages import Message
from domain.model import ERASED, Code, Line, Model, Prose
from domain.moments import Moment
from domain.refusals import NotFound
from domain.signals import Marks, Party, Signal
from projections.indexes.links import ever_linked_to
from projections.paging import Page, Window

_WAS_ERASED = "This message was erased, and is not stored again."


class NewMessage(Model):
    party: Party
    text: Prose = Field(examples=["The oven failed again last night. We need a fix by Friday."])
    subject: Prose | None = None
    author: Line | None = Field(default=None, examples=["Ines Duarte"])
    sender: Line | None = Field(default=None, description="A mail address, or a chat user's id.")
    channel: Code | None = Field(default=None, examples=["email"])
    occurred_at: Moment | None = None
    source_id: Line | None = Field(default=None, description="Its id in that channel, if it has one.")
    conversation: Line | None = Field(default=None, description="The chat or thread in which that id counts.")
    automatic: bool = Field(default=False, description="An automatic reply or a bounce.")


class MessageCorrection(Reason):
    text: Prose | None = None
    party: Party | None = None


class MessageView(View):
    id: UUID
    party: Party
    text: str
    subject: str | None
    author: str | None
    sender: str | None
    channel: str | None
    automatic: bool
    attachments: tuple[str, ...]
    signals: tuple[Signal, ...]
    warnings: tuple[str, ...]
    links: list[Link]
    retracted: bool
    occurred_at: Moment
    recorded_at: datetime
    position: int
    version: int


@use_case(*FEEDERS)
def post_message(call: Call, reference: str, request: NewMessage) -> Upserted:
    marker = Marker(call.ledger, known_head=call.known_head)
    marks = marker.message(request.subject, request.text, request.party, request.automatic)
    return _post_message(call, reference, MessageRow(**dict(request)), request.party, marks)


@command(*FEEDERS)
def _post_message(tx: Transaction, reference: str, row: MessageRow, party: Party, marks: Marks) -> Upserted:
    case = addressed_case(tx, reference)
    if _is_said_again(tx, case, row, party):
        row = row.model_copy(update={"occurred_at": tx.now})
    message, outcome = take_message(tx, row, party, marks, case.filing, is_typed=True)
    was_erased = outcome != "created" and message.text == ERASED
    return Upserted(id=message.id, outcome=outcome, erased=_WAS_ERASED if was_erased else None)


@use_case(*CASEWORKERS)
def correct_message(call: Call, reference: str, message_id: UUID, correction: MessageCorrection) -> Receipt:
    known = get_message(call, reference, message_id)
    text, party = correction.text or known.text, correction.party or known.party
    marks = Marker(call.ledger).message(known.subject, text, party, known.automatic)
    return _correct_message(call, reference, message_id, text, party, marks, correction.reason)


@command(*CASEWORKERS)
def _correct_message(
    tx: Transaction, reference: str, message_id: UUID, text: str, party: Party, marks: Marks, reason: str
) -> Receipt:
    message = tx.about(message_on(tx, find_case(tx, reference), message_id))
    message.edit(text, party, marks, reason, tx.by)
    tx.save(message)
    return Receipt(id=message.id)


@command(*CASEWORKERS)
def retract_message(tx: Transaction, reference: str, message_id: UUID, request: Reason) -> Receipt:
    message = tx.about(message_on(tx, find_case(tx, reference), message_id))
    message.retract(request.reason, tx.by)
    tx.save(message)
    return Receipt(id=message.id)


@query(*READERS)
def list_messages(ledger: Reading, reference: str, window: Window) -> Page[MessageView]:
    filed = dossier_of(ledger, reference).filed
    return window.of_items([message_view(stream) for stream in filed if isinstance(stream, Message)])


@query(*READERS)
def get_message(ledger: Reading, reference: str, message_id: UUID) -> MessageView:
    return message_view(message_on(ledger, find_case(ledger, reference), message_id))


def message_on(ledger: Reading, case: Case, message_id: UUID) -> Message:
    message = ledger.get(Message, message_id)
    if case.id not in message.links:
        raise NotFound("That message is not on this case.")
    return message


def message_view(message: Message) -> MessageView:
    received = message.received
    return MessageView(
        **received.event.model_dump(
            include={"subject", "author", "sender", "channel", "automatic", "attachments"}
        ),
        id=message.id,
        party=message.party,
        text=message.text,
        signals=message.marks.signals if message.marks else (),
        warnings=cut_warnings(message.marks),
        links=list(message.links.current.values()),
        retracted=message.retracted,
        occurred_at=message.occurred_at,
        recorded_at=received.recorded_at,
        position=received.position,
        version=message.version,
    )


def _is_said_again(tx: Transaction, case: Case, row: MessageRow, party: Party) -> bool:
    """Undated words that are posted twice in a row are one message. After other words or a closing, two."""
    if row.occurred_at or row.source_id:
        return False
    if (known := next(copies_of(tx, row, party, case.filing), None)) is None:
        return False
    was_closed_since = case.closing is not None and case.closing.position > known.received.position
    return (
        known.retracted
        or was_closed_since
        or [known.id] != ever_linked_to(tx.db, case.id, tx.position, Message)[-1:]
    )
