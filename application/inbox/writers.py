"""Whose words a mail holds, where a group, a web form or a forward stands between the writer and us."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from application.accounts.lookup import account_of_address
from application.inbox.ports import Arrival, Mail
from application.inbox.senders import identify
from application.ledger.reading import Reading
from application.readers.rows import MessageRow
from domain.accounts.identifiers import address_key, domain_of
from domain.accounts.mail_domains import is_free_mail, with_parents
from domain.links import LinkKind
from domain.messages import Message
from domain.model import MAX_TEXT
from domain.routing.speakers import Proof, is_front_desk, is_unattended
from domain.signals import Party


def attributed(ledger: Reading, mail: Mail) -> list[Arrival]:
    """The mail itself, then those that it forwards. Only we, or the writer's own side, can name a writer."""
    if not mail.arrivals:
        return []
    first, *forwarded = mail.arrivals
    sides = _Sides(ledger, first.row.recipients)
    note = _own(sides, mail, first)
    arrivals, carrier = [], note.row.sender
    for arrival in forwarded:
        if not sides.is_ours(arrival.row.sender):
            is_sure = not note.in_doubt and sides.speaks_for(carrier, arrival.row.sender)
            arrivals.append(replace(arrival, in_doubt=not is_sure))
        elif sides.is_ours(carrier) and note.proof is not Proof.FAILED:
            is_form = is_unattended(arrival.row.sender)
            arrivals.append(
                replace(arrival, in_doubt=True) if is_form else _changed(arrival, party=Party.SUPPORT)
            )
        else:
            # What a customer passes on as ours is neither their word nor, for all we know, ours.
            quoted = "\n\n".join(filter(None, [note.row.quoted, arrival.row.text, arrival.row.quoted]))
            note = _changed(note, quoted=quoted[:MAX_TEXT])
    return [note, *arrivals]


def customer_behind(ledger: Reading, message: Message) -> UUID | None:
    """The account that it is filed under, or else that its address points to."""
    accounts = message.links.to(LinkKind.ACCOUNT)
    return accounts[-1] if accounts else account_of_address(ledger, message.received.event.sender)


def of_several_customers(ledger: Reading, messages: Sequence[Message]) -> bool:
    theirs = (one for one in messages if one.party is Party.CUSTOMER)
    return len({customer_behind(ledger, one) or one.received.event.sender for one in theirs}) > 1


class _Sides:
    def __init__(self, ledger: Reading, recipients: Sequence[str]) -> None:
        self._ledger = ledger
        # Until the policy lists our domains, the one that a mail was sent to stands in.
        addressed = [domain for domain in map(domain_of, recipients[:1]) if not is_free_mail(domain)]
        self._domains = {domain.casefold() for domain in ledger.rules.company_domains or addressed}

    def is_ours(self, address: str | None) -> bool:
        if not self._domains.isdisjoint(with_parents(domain_of(address))):
            return True
        row = MessageRow(text="", sender=address, channel="email")
        return identify(self._ledger, Arrival(row, Proof.UNCHECKED)).speaker.party is not Party.CUSTOMER

    def speaks_for(self, carrier: str | None, writer: str | None) -> bool:
        if self.is_ours(carrier) or address_key(carrier or "") == address_key(writer or ""):
            return True
        if account_id := account_of_address(self._ledger, carrier):
            return account_id == account_of_address(self._ledger, writer)
        return domain_of(carrier) == domain_of(writer) and not is_free_mail(domain_of(writer))


def _own(sides: _Sides, mail: Mail, arrival: Arrival) -> Arrival:
    row = arrival.row
    if mail.carrier:
        is_sure = mail.carrier == mail.mailbox or sides.speaks_for(mail.carrier, row.sender)
        return replace(arrival, in_doubt=not is_sure)
    if not sides.is_ours(row.sender) and row.sender != mail.mailbox:
        return arrival
    is_to_us = all(one in (mail.reply_to, mail.mailbox) or sides.is_ours(one) for one in row.recipients[:50])
    names_outsider = bool(mail.reply_to) and not sides.is_ours(mail.reply_to)
    typed = None if not mail.typed_address or sides.is_ours(mail.typed_address) else mail.typed_address
    is_shared = address_key(row.sender or "") in map(address_key, [*row.recipients, mail.mailbox or ""])
    is_form_like = typed or (is_to_us and is_front_desk(row.sender) and not row.in_reply_to)
    if not (names_outsider or is_form_like or is_shared or is_unattended(row.sender)):
        return arrival
    arrival = replace(arrival, proof=arrival.proof.unproven)
    if is_to_us and names_outsider:
        return _changed(arrival, sender=mail.reply_to, author=None)
    is_to_itself = set(row.recipients) == {row.sender} or row.sender == mail.mailbox
    if is_to_us and (is_unattended(row.sender) or ((is_form_like or is_to_itself) and not arrival.passes_on)):
        # A form that names its writer only in the text, if at all.
        return replace(_changed(arrival, sender=typed or row.sender), in_doubt=True)
    return arrival


def _changed(arrival: Arrival, **fields: object) -> Arrival:
    return replace(arrival, row=arrival.row.model_copy(update=fields))
