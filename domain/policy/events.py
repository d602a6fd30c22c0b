from domain.events import Event
from domain.model import Personal
from domain.policy.rules import Rules


class PolicyChanged(Event, name="policy.changed"):
    rules: Rules
    reason: Personal | None = None
    changed: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"Policy changed ({', '.join(dict.fromkeys(path.partition('.')[0] for path in self.changed))})"

    def excerpt(self) -> str | None:
        return self.reason
