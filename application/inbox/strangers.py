"""Tells a case's customer from someone who was only copied in, where no account has their address."""

from collections.abc import Iterator, Sequence

from application.accounts.lookup import guessed_accounts
from application.ledger.reading import Reading
from domain.accounts.identifiers import address_key, domain_of
from domain.accounts.mail_domains import is_free_mail
from domain.cases.case import Case
from domain.messages import Message
from domain.replies.reply import Reply
from domain.routing.passage import Passage
from domain.signals import Party
from projections.indexes.links import ever_linked_to
from projections.indexes.outgoing import replies_of

_LOOKED_BACK = 200
"""Messages, and as many replies."""


def is_stranger(ledger: Reading, address: str | None, cases: Sequence[Case], *filed: Message) -> bool:
    """`filed` are messages that have only just come to the cases."""
    if not address:
        return True
    if not {case.account_id for case in cases}.isdisjoint(guessed_accounts(ledger, address)):
        return False
    return _side(address) not in map(_side, filter(None, _correspondents(ledger, cases, filed)))


def _side(address: str) -> str:
    """The firm, or at a public provider the person."""
    domain = domain_of(address)
    return domain if domain and not is_free_mail(domain) else address_key(address)


def _correspondents(ledger: Reading, cases: Sequence[Case], filed: Sequence[Message]) -> Iterator[str | None]:
    """Who wrote there as the customer, and whom we answered."""
    case_ids = [id for case in cases for id in (case.id, *case.absorbed)]
    ids = [id for case_id in case_ids for id in ever_linked_to(ledger.db, case_id, ledger.position, Message)]
    for message in (*filed, *ledger.get_many(Message, ids[-_LOOKED_BACK:])):
        passage = Passage.of(message)
        is_theirs = message.party is Party.CUSTOMER and not message.received.event.automatic
        if is_theirs and any(id in case_ids for id in passage.case_ids):
            yield message.received.event.sender
    for reply in ledger.get_many(Reply, replies_of(ledger.db, case_ids)[-_LOOKED_BACK:]):
        if reply.external_ids:
            yield reply.content.to
