from domain.events import Event
from domain.model import Personal
from domain.policy.rules import Rules


class PolicyChanged(Event, name="policy.changed"):
    rules: Rules
    reason: Personal | None = None

    def excerpt(self) -> str | None:
        return self.reason
