"""What a person does with a message in the inbox."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.matching import account_named, surviving
from application.cases.lookup import find_case
from application.cases.opening import OpenedCase, start_case
from application.inbox.bindings import NewBinding, set_binding
from application.inbox.closed_cases import reopen
from application.inbox.jobs import title_for
from application.inbox.ports import READ_MESSAGE
from application.inbox.same_sender import customer_of, has_sure_sender, others_from
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from domain.accounts.account import Account
from domain.cases.case import Case
from domain.delivery.channels import Channel
from domain.links import Link, LinkKind
from domain.messages import Message
from domain.model import ERASED, Line, Model, Prose
from domain.names import could_be_one_person
from domain.refusals import InvalidInput, RuleBroken
from domain.routing.passage import Passage
from domain.signals import Party
from projections.indexes.routing import inbox

MAX_AT_A_STROKE = 1000


class AnotherCustomer(RuleBroken):
    pass


class Filing(Model):
    party: Party | None = Field(default=None, description="If the message has it wrong.", examples=[None])
    other_account: bool = Field(
        default=False, description="File it although its sender is known as another account's customer."
    )


class Linkage(Filing):
    case: Line = Field(description="An id or key.", examples=["CL-1"])
    remember: bool = Field(default=False, description="Route this customer's later messages to the account.")
    with_others: bool = Field(default=False, description="Also file the sender's other waiting messages.")


class Opening(Filing):
    account_id: UUID | None = Field(default=None, description="By default the sender's.", examples=[None])
    account: Line | None = Field(
        default=None, description="Or a name, which is opened if new.", examples=["Harbour Bakeries"]
    )
    title: Line | None = Field(default=None, description="By default the subject or the first words.")
    key: Line | None = None
    remember: bool | None = Field(
        default=None, description="By default a customer is remembered, if they are new and not in doubt."
    )
    with_others: bool = Field(default=True, description="Also file the sender's other waiting messages.")


class Dismissal(Model):
    reason: Prose | None = Field(default=None, examples=["An advertisement."])


class Dismissed(Receipt):
    dismissed: int
    more: bool = Field(description=f"One call dismisses at most {MAX_AT_A_STROKE:,}.")


@command(*CASEWORKERS)
def link_item(tx: Transaction, message_id: UUID, request: Linkage) -> Receipt:
    message, case = _addressed(tx, message_id), find_case(tx, request.case)
    if case.id not in message.links or Passage.of(message).is_held:
        case.require_unmerged()
        Passage.of(message).require_in_inbox()
        _file(tx, message, case, request)
    return Receipt(id=message.id)


@command(*CASEWORKERS)
def open_from_item(tx: Transaction, message_id: UUID, request: Opening) -> OpenedCase:
    message = _addressed(tx, message_id)
    Passage.of(message).require_in_inbox()
    account = _account_for(tx, message, request)
    case = start_case(tx, account.id, request.title or title_for(message), request.key, "message")
    _file(tx, message, case, request)
    return OpenedCase(id=case.id, key=case.key)


@command(*CASEWORKERS)
def dismiss_item(tx: Transaction, message_id: UUID, request: Dismissal) -> Receipt:
    message = _addressed(tx, message_id)
    Passage.of(message).dismiss(request.reason, tx.by)
    tx.save(message)
    return Receipt(id=message.id)


@command(*CASEWORKERS)
def dismiss_thanks(tx: Transaction) -> Dismissed:
    own = inbox.c
    wanted = select(own.id).where(own.thanks, ~own.dismissed, ~own.history).order_by(own.position)
    ids = tx.db.scalars(wanted.limit(MAX_AT_A_STROKE + 1)).all()
    messages = tx.get_many(Message, ids[:MAX_AT_A_STROKE])
    for message in messages:
        Passage.of(message).dismiss(None, tx.by)
    tx.save(*messages)
    return Dismissed(id=tx.by.command_id, dismissed=len(messages), more=len(ids) > MAX_AT_A_STROKE)


@command(*CASEWORKERS)
def restore_item(tx: Transaction, message_id: UUID) -> Receipt:
    message = _addressed(tx, message_id)
    Passage.of(message).restore(tx.by)
    tx.save(message)
    return Receipt(id=message.id)


def _addressed(tx: Transaction, message_id: UUID) -> Message:
    return tx.about(tx.get(Message, message_id))


def _account_for(tx: Transaction, message: Message, request: Opening) -> Account:
    if request.account and not request.account_id:
        received = message.received.event
        # The name is the sender's own, so their address tells them from a namesake.
        is_own = "@" in (received.sender or "") and could_be_one_person(
            received.author or "", request.account
        )
        return account_named(tx, request.account, reached_at=received.sender if is_own else None)
    if request.account_id:
        return surviving(tx, request.account_id)
    if known := customer_of(tx, message):
        return known
    if id := next(reversed(message.links.to(LinkKind.ACCOUNT)), None):
        return surviving(tx, id)
    raise InvalidInput("the sender belongs to no account, so give one, by its id or by name", "account_id")


def _file(tx: Transaction, message: Message, case: Case, request: Linkage | Opening) -> None:
    Passage.of(message).restore(tx.by)
    if request.party and request.party is not message.party:
        message.edit(message.text, request.party, None, None, tx.by)
        tx.enqueue(READ_MESSAGE, message.id)
    account, known = tx.get(Account, case.account_id), customer_of(tx, message)
    if known and known.id != account.id and not request.other_account:
        raise AnotherCustomer(
            f"This message is from {known.name}. Does it belong with {account.name}? "
            "If so, confirm `other_account`."
        )
    others = others_from(tx, message) if request.with_others else []
    is_new = has_sure_sender(message) and not known
    if request.remember or (request.remember is None and is_new):
        _remember(tx, message, account)
    for one in (message, *others):
        _put_on(tx, one, case, account)


def _put_on(tx: Transaction, message: Message, case: Case, account: Account) -> None:
    received = message.received.event
    if message.party is Party.CUSTOMER:
        guessed = [
            link
            for link in message.links.current.values()
            if link.id not in {case.id, account.id, *account.contacts}
        ]
        message.unlink(*guessed, reason="It was filed elsewhere.", by=tx.by)
        if contact := account.contact_for(received.author, received.sender):
            message.link(Link(kind=LinkKind.CONTACT, id=contact.contact_id), by=tx.by)
    message.link(*case.filing, by=tx.by)
    tx.save(message)
    if case.closing and Passage.of(message).needs_a_reader and not Passage.of(message).is_thanks:
        reopen(tx, case, tx.by)


def _remember(tx: Transaction, message: Message, account: Account) -> None:
    received = message.received.event
    if message.party is not Party.CUSTOMER or not received.channel or received.sender in {None, ERASED}:
        raise InvalidInput("needs a customer's message with a channel and a sender", "remember")
    if received.channel == Channel.EMAIL:
        account.add_contact(received.author, received.sender, tx.by)
        tx.save(account)
    else:
        binding = NewBinding(
            channel=received.channel, sender=received.sender, account=str(account.id), name=received.author
        )
        set_binding(tx, binding)
