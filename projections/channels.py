"""Where the records say that a product was bought. A stranger's word on that triggers nothing."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from uuid import UUID

from domain.accounts.account import Account
from domain.events import Entry, Event
from domain.evidence import Evidence
from domain.links import Linking, LinkKind
from domain.messages import Message
from domain.routing.passage import Passage, Rule
from domain.signals import Party
from domain.streams import Stream

_GUESSABLE = (Rule.KEY, Rule.FAULT)
_FOLLOWING = (Rule.THREAD, Rule.CONVERSATION)


def from_strangers(filed: Iterable[Stream]) -> set[UUID]:
    """Unknown senders' messages that named the case or its fault, those that followed, and their files."""
    streams = {stream.id: stream for stream in filed}
    rules = [(one, _rule_of_unknown(one)) for one in streams.values() if isinstance(one, Message)]
    if not any(rule in _GUESSABLE for _, rule in rules):
        return set()
    messages = [message for message, rule in rules if rule in (*_GUESSABLE, *_FOLLOWING)]
    files = (streams.get(id) for message in messages for id in Passage.of(message).evidence_ids)
    return {one.id for one in (*messages, *(f for f in files if isinstance(f, Evidence) and not _is_ours(f)))}


def _rule_of_unknown(message: Message) -> Rule | None:
    """How it came to its first case. None if we know its sender, or a person filed it."""
    arrived = Passage.of(message).arrived
    if arrived is None or arrived.is_known_customer or message.received.event.party is not Party.CUSTOMER:
        return None
    filings = (
        e.event for e in message.entries(Linking) if any(to.kind is LinkKind.CASE for to in e.event.links)
    )
    return arrived.rule or getattr(next(filings, None), "rule", None)


def _is_ours(file: Evidence) -> bool:
    """A colleague uploaded it too."""
    return file.stored.actor.principal_id is not None and file.stored.event.attached_to is None


@dataclass(frozen=True)
class PurchaseChannel:
    channel: str
    entry: Entry[Event]
    """The CRM record, message or reading that names it."""
    quote: str | None = None
    page: int | None = None


def channel_in_crm(account: Account) -> Iterator[PurchaseChannel]:
    if channel := account.profile.purchase_channel:
        first = next(entry for entry in account.profiles if entry.event.purchase_channel == channel)
        yield PurchaseChannel(channel, first)


def channels_in(streams: Iterable[Stream], leaving_out: Collection[UUID] = ()) -> Iterator[PurchaseChannel]:
    for stream in (stream for stream in streams if stream.id not in leaving_out):
        if isinstance(stream, Message) and stream.marks and not stream.retracted:
            for mention in stream.marks.channels:
                yield PurchaseChannel(mention.channel, stream.received, mention.quote)
        elif isinstance(stream, Evidence) and (reading := stream.reading):
            for number, page in enumerate(reading.event.pages, 1):
                for mention in page.marks.channels if page.marks else ():
                    yield PurchaseChannel(mention.channel, reading, mention.quote, number)
