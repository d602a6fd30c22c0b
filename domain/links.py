"""What a message, a file or a reply is about."""

from enum import StrEnum
from typing import Any
from uuid import UUID

from domain.events import Entry, Event
from domain.model import Model, Personal
from domain.streams import Part, Stream


class LinkKind(StrEnum):
    CASE = "case"
    ACCOUNT = "account"
    PRODUCT = "product"
    CONTACT = "contact"


class Link(Model):
    kind: LinkKind
    id: UUID


class Linking(Event):
    """The base of any event that files its stream under something."""

    links: tuple[Link, ...] = ()


class Unlinking(Event):
    links: tuple[Link, ...]
    reason: Personal

    def excerpt(self) -> str:
        return self.reason


class Links(Part[Stream]):
    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.current: dict[UUID, Link] = {}

    def __contains__(self, target: UUID) -> bool:
        return target in self.current

    def to(self, kind: LinkKind) -> list[UUID]:
        return [link.id for link in self.current.values() if link.kind is kind]

    def missing(self, *links: Link) -> tuple[Link, ...]:
        return tuple({link.id: link for link in links if link.id not in self.current}.values())

    def apply(self, entry: Entry[Any]) -> None:
        match entry.event:
            case Linking(links=links):
                self.current |= {link.id: link for link in links}
            case Unlinking(links=links):
                for link in links:
                    self.current.pop(link.id, None)
