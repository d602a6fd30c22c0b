"""Says who speaks in a chat or from an address."""

from typing import Any, Literal
from uuid import UUID

from domain.events import Entry, Event
from domain.links import Linking
from domain.model import Code, Personal
from domain.signals import Party
from domain.streams import Stream

Scope = Literal["conversation", "sender"]


class BindingSet(Linking, name="binding.set"):
    channel: Code
    scope: Scope
    address: Personal
    name: Personal | None = None
    party: Party | None = None
    account_id: UUID | None = None
    case_id: UUID | None = None

    def describe(self) -> str:
        return f"A {self.scope} on {self.channel} bound" + (f" to {self.party}" if self.party else "")


class BindingRemoved(Event, name="binding.removed"):
    pass


class Binding(Stream, kind="binding"):
    """Says who speaks in one chat or from one address, and where their messages go."""

    def __init__(self) -> None:
        self.terms: BindingSet
        self.removed = False

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case BindingSet():
                self.terms = event
            case BindingRemoved():
                self.removed = True
