from datetime import date
from uuid import UUID

from domain.events import Event, Source
from domain.model import Personal
from domain.sla.terms import Terms


class ContractRecorded(Event, name="account.contract_recorded"):
    """One version of a contract's terms."""

    contract_id: UUID
    terms: Terms
    confirmed: bool
    relayed: bool = False
    """An operator confirmed them on a manager's behalf."""
    amends: UUID | None = None
    effective_from: date | None = None
    reason: Personal | None = None
    source: Source | None = None

    def describe(self) -> str:
        state = "confirmed (relayed)" if self.relayed else "confirmed" if self.confirmed else "proposed"
        since = f", from {self.effective_from}" if self.effective_from else ""
        return f"{'Amended' if self.amends else 'Contract'} terms {state}{since}"

    def excerpt(self) -> str | None:
        return self.reason or self.terms.reference


class ContractConfirmed(Event, name="account.contract_confirmed"):
    contract_id: UUID

    def describe(self) -> str:
        return "Contract terms confirmed"


class ContractWithdrawn(Event, name="account.contract_withdrawn"):
    contract_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Contract terms withdrawn"

    def excerpt(self) -> str:
        return self.reason
