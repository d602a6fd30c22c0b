from uuid import UUID

from domain.events import Event
from domain.model import Personal


class AccountAbsorbed(Event, name="account.absorbed"):
    account_ids: tuple[UUID, ...]
    """The account that was merged into this one, then any that it had absorbed."""
    reason: Personal

    def describe(self) -> str:
        return "Another account merged into this one"

    def excerpt(self) -> str:
        return self.reason
