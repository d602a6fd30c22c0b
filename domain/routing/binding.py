from typing import Any

from domain.events import Entry
from domain.routing.binding_events import BindingRemoved, BindingSet
from domain.streams import Stream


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
