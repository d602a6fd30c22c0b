from typing import Literal
from uuid import UUID

from domain.events import Event
from domain.links import Linking
from domain.model import Code, Personal
from domain.signals import Party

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
