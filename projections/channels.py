"""Where the records say that a product was bought."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from uuid import UUID

from domain.accounts.account import Account
from domain.events import Entry, Event
from domain.evidence import Evidence
from domain.messages import Message
from domain.streams import Stream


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
