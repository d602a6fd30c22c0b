from uuid import UUID

from domain.policy.events import PolicyChanged
from domain.policy.rules import Rules
from domain.streams import Stream

POLICY_ID = UUID("00000000-0000-4000-8000-000000000001")


class Policy(Stream, kind="policy"):
    """A ledger has one, under `POLICY_ID`."""

    @property
    def rules(self) -> Rules:
        return self.entries(PolicyChanged)[-1].event.rules
