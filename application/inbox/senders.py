"""Who wrote an arrival, as far as the ledger can tell."""

from dataclasses import dataclass, replace
from uuid import UUID

from application.accounts.lookup import account_of_address
from application.accounts.matching import surviving
from application.inbox.ports import Arrival
from application.ledger.reading import Reading
from application.readers.parties import party_of
from application.readers.rows import MessageRow
from domain.accounts import identifiers
from domain.delivery.channels import Channel
from domain.messages import Message
from domain.principals import Principal
from domain.routing.binding import Binding, BindingSet, Scope
from domain.routing.passage import Passage
from domain.routing.speakers import Proof, Speaker, party_of_roles, speaker
from domain.signals import Party
from projections.indexes.principals import principal_known_as
from projections.indexes.routing import binding_at, last_from


@dataclass(frozen=True)
class Sender:
    speaker: Speaker
    name: str | None
    account_id: UUID | None
    """The customer who writes, or whose chat this is."""
    case_id: UUID | None
    in_team_chat: bool


def address_key(channel: str, address: str) -> str:
    return address.casefold() if channel == Channel.EMAIL else address


def identify(ledger: Reading, arrival: Arrival) -> Sender:
    row, is_forged = arrival.row, arrival.proof is Proof.FAILED
    if arrival.in_doubt:
        return Sender(Speaker(Party.CUSTOMER), row.author, account_id=None, case_id=None, in_team_chat=False)
    chat = _bound(ledger, row, "conversation", row.conversation)
    own = None if is_forged else _bound(ledger, row, "sender", row.sender)
    principal = None if is_forged else _principal(ledger, row)
    of_chat = chat.party if chat else None
    by_role = party_of_roles(principal.roles) if principal else _party_of_address(ledger, row)
    of_sender = own.party if own and own.party else by_role
    # A sender's own binding says more than the chat's does, and a role says less.
    speaks = speaker(
        arrival.proof, stated=row.party, of_sender=of_sender, of_chat=None if own and own.party else of_chat
    )
    bindings = [binding for binding in (chat, own) if binding]
    account_id = next((binding.account_id for binding in bindings if binding.account_id), None)
    if account_id is None and speaks.party is Party.CUSTOMER and not is_forged:
        account_id = account_of_address(ledger, row.sender)
    is_genuine = arrival.proof not in {Proof.UNCHECKED, Proof.RELAYED}
    return Sender(
        speaks,
        name=principal.name if principal and is_genuine else row.author or (own.name if own else None),
        account_id=surviving(ledger, account_id).id if account_id else None,
        case_id=next((binding.case_id for binding in bindings if binding.case_id), None),
        in_team_chat=of_chat not in {None, Party.CUSTOMER},
    )


def settled(ledger: Reading, arrival: Arrival) -> Arrival:
    """A doubt about the writer's side ends with their binding, their identity, or their last message here."""
    row = arrival.row
    if arrival.proof is not Proof.IN_DOUBT:
        return arrival
    if not (row.channel and row.conversation and row.sender):
        return replace(arrival, in_doubt=True)
    last_id = last_from(ledger.db, row.channel, row.conversation, row.sender)
    last = Passage.of(ledger.get(Message, last_id)).arrived if last_id else None
    if last and last.proof in {Proof.MEMBER, Proof.OUTSIDER}:
        return replace(arrival, proof=last.proof)
    is_known = _bound(ledger, row, "sender", row.sender) or _principal(ledger, row)
    return replace(arrival, proof=Proof.OUTSIDER) if is_known else replace(arrival, in_doubt=True)


def _bound(ledger: Reading, row: MessageRow, scope: Scope, address: str | None) -> BindingSet | None:
    channel = row.channel or ""
    ids = (binding_at(ledger.db, channel, scope, key) for key in _keys(channel, address))
    return next((ledger.get(Binding, id).terms for id in ids if id), None)


def _principal(ledger: Reading, row: MessageRow) -> Principal | None:
    channel = row.channel or ""
    ids = (principal_known_as(ledger.db, channel, key) for key in _keys(channel, row.sender))
    return next((ledger.get(Principal, id) for id in ids if id), None)


def _keys(channel: str, address: str | None) -> list[str]:
    """As written, then without its `+tag`."""
    if not address:
        return []
    untagged = identifiers.address_key(address) if channel == Channel.EMAIL else address
    return list(dict.fromkeys([address_key(channel, address), untagged]))


def _party_of_address(ledger: Reading, row: MessageRow) -> Party | None:
    # Without the recipients: a writer can name any, and so look like a colleague among colleagues.
    party = party_of(MessageRow(text="", sender=row.sender), ledger.rules.company_domains)
    return None if party is Party.CUSTOMER else party
