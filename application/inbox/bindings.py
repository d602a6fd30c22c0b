"""Binding a chat or a sender to a party, an account or a case."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.matching import find_account
from application.cases.lookup import find_case
from application.inbox.bridge import ChannelName
from application.inbox.senders import address_key
from application.ledger.callers import ADMINS, CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, Upserted, View, command, query
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.links import Link, LinkKind
from domain.model import Line, Model
from domain.refusals import Forbidden, InvalidInput, NotFound
from domain.routing.binding import Binding, BindingRemoved, BindingSet, Scope
from domain.signals import Party
from projections.indexes.routing import binding_at, bindings
from projections.paging import Page, Window

_BINDERS = (*ADMINS, *CASEWORKERS)


class NewBinding(Model):
    channel: ChannelName = Field(
        description="`slack`, `telegram`, `email` or a bridge's.", examples=["slack"]
    )
    conversation: Line | None = Field(default=None, description="A chat's id.", examples=["C024BE91L"])
    sender: Line | None = Field(default=None, description="Or a user's id or address.", examples=[None])
    party: Party | None = Field(default=None, examples=["engineering"])
    account: Line | None = Field(default=None, description="An id or name.", examples=[None])
    case: Line | None = Field(default=None, description="An id or key.", examples=[None])
    name: Line | None = Field(default=None, examples=["#engineering"])


class BindingView(View):
    id: UUID
    channel: str
    conversation: str | None
    sender: str | None
    party: Party | None
    account_id: UUID | None
    case_id: UUID | None
    name: str | None
    version: int


@command(*_BINDERS)
def bind(tx: Transaction, request: NewBinding) -> Upserted:
    return set_binding(tx, request)


def set_binding(tx: Transaction, request: NewBinding) -> Upserted:
    """Replaces the binding that this chat or sender has."""
    terms = _terms(tx, request)
    _require_authority(tx, terms)
    known_id = binding_at(tx.db, terms.channel, terms.scope, terms.address)
    binding = tx.about(tx.get(Binding, known_id) if known_id else Binding.start(terms, tx.by))
    if is_changed := binding.terms != terms:
        _require_authority(tx, binding.terms)
        binding.record(terms, tx.by)
    tx.save(binding)
    return Upserted(
        id=binding.id, outcome="updated" if is_changed else "unchanged" if known_id else "created"
    )


@command(*_BINDERS)
def unbind(tx: Transaction, binding_id: UUID) -> Receipt:
    binding = tx.about(tx.get(Binding, binding_id))
    _require_authority(tx, binding.terms)
    if not binding.removed:
        binding.record(BindingRemoved(), tx.by)
        tx.save(binding)
    return Receipt(id=binding.id)


@query(*READERS, Role.ADMIN)
def list_bindings(ledger: Reading, window: Window) -> Page[BindingView]:
    rows, cursor = window.of_rows(ledger.db, select(bindings.c.id), bindings.c.position)
    return Page(items=[_view(one) for one in ledger.get_many(Binding, (row.id for row in rows))], next=cursor)


@query(*READERS, Role.ADMIN)
def get_binding(ledger: Reading, binding_id: UUID) -> BindingView:
    if (binding := ledger.get(Binding, binding_id)).removed:
        raise NotFound("This binding was removed.")
    return _view(binding)


def _terms(tx: Transaction, request: NewBinding) -> BindingSet:
    address = request.conversation or request.sender
    if not address or (request.conversation and request.sender):
        raise InvalidInput("give either this or `sender`", "conversation")
    if request.conversation and request.channel == Channel.EMAIL:
        raise InvalidInput("anyone can write into a mail thread; bind a `sender`", "conversation")
    if request.channel in {Channel.SLACK, Channel.TELEGRAM} and address.startswith(("#", "@")):
        raise InvalidInput(
            "is an id, not a name: the inbox shows it", "sender" if request.sender else "conversation"
        )
    if not (request.party or request.account or request.case):
        raise InvalidInput("give this, an `account` or a `case`", "party")
    case = find_case(tx, request.case) if request.case else None
    account_id = find_account(tx, request.account).id if request.account else None
    if case and account_id not in {None, case.account_id}:
        raise InvalidInput(f"case {case.key} belongs to another account", "case")
    account_id = case.account_id if case else account_id
    scope: Scope = "conversation" if request.conversation else "sender"
    return BindingSet(
        channel=request.channel,
        scope=scope,
        address=address_key(request.channel, address),
        name=request.name,
        party=request.party,
        account_id=account_id,
        case_id=case.id if case else None,
        links=(Link(kind=LinkKind.ACCOUNT, id=account_id),) if account_id else (),
    )


def _require_authority(tx: Transaction, terms: BindingSet) -> None:
    if terms.party not in {None, Party.CUSTOMER} and tx.by.actor.role not in {*ADMINS, Role.MANAGER}:
        raise Forbidden("Only an admin or a manager decides who speaks as staff.")


def _view(binding: Binding) -> BindingView:
    terms = binding.terms
    return BindingView(
        **terms.model_dump(include={"channel", "party", "account_id", "case_id", "name"}),
        id=binding.id,
        conversation=terms.address if terms.scope == "conversation" else None,
        sender=terms.address if terms.scope == "sender" else None,
        version=binding.version,
    )
