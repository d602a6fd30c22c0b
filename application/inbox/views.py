from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.lookup import guessed_accounts
from application.inbox.same_sender import customer_of, has_sure_sender, others_from
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from application.messages.messages import MessageView, message_view
from domain.actors import Role
from domain.links import LinkKind
from domain.messages import Message
from domain.refusals import NotFound
from domain.routing.passage import Passage
from domain.routing.speakers import Proof
from domain.routing.update import Update
from projections.indexes.routing import inbox, updates
from projections.paging import Page, Window

InboxStatus = Literal["waiting", "dismissed", "history"]


class InboxItem(MessageView):
    status: InboxStatus
    case_ids: list[UUID] = Field(description="The closed cases that it came to.")
    in_doubt: bool = Field(description="Who wrote it, or for which customer, is not sure.")
    thanks: bool = Field(description="Thanks, a receipt or an automatic message.")
    quoted: str | None = Field(description="The earlier mail that it repeats.")
    conversation: str | None
    account_id: UUID | None = Field(description="Where the sender is known, but the case is not.")
    suggested_account_ids: list[UUID] = Field(
        description="Where the sender is not known: accounts with a contact at the same domain. Only a guess."
    )
    proof: Proof | None = Field(description="What the channel could tell of the sender. Null if imported.")
    evidence_ids: list[UUID]


class SenderView(View):
    is_sure: bool
    account_id: UUID | None
    others: list[InboxItem]


class KeptUpdate(View):
    id: UUID
    channel: str
    cause: str
    body: str
    evidence_id: UUID | None
    recorded_at: datetime


@query(*READERS)
def list_inbox(
    ledger: Reading,
    window: Window,
    status: InboxStatus = "waiting",
    channel: str | None = None,
    thanks: bool | None = None,
) -> Page[InboxItem]:
    wanted = select(inbox.c.id).where(inbox.c.dismissed == (status == "dismissed"))
    if status != "dismissed":
        wanted = wanted.where(inbox.c.history == (status == "history"))
    if thanks is not None:
        wanted = wanted.where(inbox.c.thanks == thanks)
    if channel:
        wanted = wanted.where(inbox.c.channel == channel)
    rows, cursor = window.of_rows(ledger.db, wanted, inbox.c.position)
    return Page(
        items=[_item(ledger, one) for one in ledger.get_many(Message, (row.id for row in rows))], next=cursor
    )


@query(*READERS)
def get_item(ledger: Reading, message_id: UUID) -> InboxItem:
    message = ledger.get(Message, message_id)
    if not Passage.of(message).is_in_inbox:
        raise NotFound("That message is not in the inbox.")
    return _item(ledger, message)


@query(*READERS)
def get_sender(ledger: Reading, message_id: UUID) -> SenderView:
    message = ledger.get(Message, message_id)
    account = customer_of(ledger, message)
    return SenderView(
        is_sure=has_sure_sender(message),
        account_id=account.id if account else None,
        others=[_item(ledger, one) for one in others_from(ledger, message)],
    )


@query(*READERS, Role.ADMIN)
def list_kept(ledger: Reading, window: Window) -> Page[KeptUpdate]:
    rows, cursor = window.of_rows(ledger.db, select(updates.c.id), updates.c.position)
    items = [
        KeptUpdate(
            **update.kept.event.model_dump(exclude={"fingerprint"}),
            id=update.id,
            recorded_at=update.kept.recorded_at,
        )
        for update in ledger.get_many(Update, (row.id for row in rows))
    ]
    return Page(items=items, next=cursor)


def _item(ledger: Reading, message: Message) -> InboxItem:
    passage, accounts = Passage.of(message), message.links.to(LinkKind.ACCOUNT)
    return InboxItem(
        **dict(message_view(message)),
        status="dismissed" if passage.dismissed else "history" if passage.is_history else "waiting",
        case_ids=passage.case_ids,
        in_doubt=passage.is_in_doubt,
        thanks=passage.needs_no_answer,
        quoted=message.received.event.quoted,
        conversation=message.received.event.conversation,
        account_id=next(reversed(accounts), None),
        suggested_account_ids=[] if accounts else guessed_accounts(ledger, message.received.event.sender),
        proof=passage.arrived.proof if passage.arrived else None,
        evidence_ids=passage.evidence_ids,
    )
