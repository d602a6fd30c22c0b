from datetime import UTC, date, tzinfo
from typing import Any
from uuid import UUID

from domain.accounts.account import Account
from domain.actors import Stamp
from domain.events import Entry, Event, Source
from domain.model import Personal
from domain.refusals import InvalidInput, NotFound
from domain.sla.facts import Contract, contract_for
from domain.sla.terms import Terms
from domain.streams import Part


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


class OverlappingTerms(InvalidInput):
    pass


class Contracts(Part[Account]):
    """The versions of an account's terms. None is ever edited, so a past ticket keeps the terms it had."""

    def __init__(self, stream: Account) -> None:
        super().__init__(stream)
        self.recorded: dict[UUID, Entry[ContractRecorded]] = {}
        self.confirmed: set[UUID] = set()

    @property
    def versions(self) -> list[Contract]:
        return [self.get(contract_id) for contract_id in self.recorded]

    def get(self, contract_id: UUID) -> Contract:
        if (entry := self.recorded.get(contract_id)) is None:
            raise NotFound("This account has no contract with that id.")
        event, confirmed = entry.event, contract_id in self.confirmed
        return Contract(
            contract_id,
            event.terms,
            confirmed,
            event.relayed,
            entry.position,
            event.effective_from,
            event.amends,
        )

    def zone_for(self, moment: date) -> tzinfo | None:
        """The zone in which to read a time that has none, if the terms name one."""
        versions = self.versions
        contract = contract_for(versions, moment) or (versions[-1] if versions else None)
        return contract.terms.zone if contract and contract.terms.timezone else None

    def zone_or_utc(self, moment: date) -> tzinfo:
        return self.zone_for(moment) or UTC

    def overlapping(self, terms: Terms) -> list[Contract]:
        return [known for known in self.versions if known.confirmed and known.terms.overlaps(terms)]

    def record(self, version: ContractRecorded, by: Stamp) -> UUID:
        """Gives the id under which these terms are known, which is an earlier one if they are not new."""
        version = version.model_copy(update={"terms": version.terms.resolved()})
        if known := self._same_as(version):
            if version.confirmed and not known.confirmed and not version.relayed:
                self.confirm(known.id, by)
            if known.confirmed or not version.relayed:
                return known.id
        if version.amends:
            self.get(version.amends)
        if version.confirmed:
            self._check(version)
        return self.stream.record(version, by).event.contract_id

    def confirm(self, contract_id: UUID, by: Stamp) -> None:
        """Confirmed terms that are one person's word can be confirmed once more, by a second."""
        if not self.get(contract_id).confirmed:
            self._check(self.recorded[contract_id].event)
        elif len(backers := self._backers(contract_id)) > 1 or by.actor.principal_id in backers:
            return
        self.stream.record(ContractConfirmed(contract_id=contract_id), by)

    def withdraw(self, contract_id: UUID, reason: str, by: Stamp) -> None:
        self.stream.record(ContractWithdrawn(contract_id=self.get(contract_id).id, reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case ContractRecorded():
                self.recorded[event.contract_id] = entry
                if event.confirmed:
                    self.confirmed.add(event.contract_id)
            case ContractConfirmed():
                self.confirmed.add(event.contract_id)
            case ContractWithdrawn():
                del self.recorded[event.contract_id]

    def _backers(self, contract_id: UUID) -> set[UUID | None]:
        confirmations = (
            e for e in self.stream.entries(ContractConfirmed) if e.event.contract_id == contract_id
        )
        return {entry.actor.principal_id for entry in (self.recorded[contract_id], *confirmations)}

    def _same_as(self, version: ContractRecorded) -> Contract | None:
        # An amendment may bring back earlier terms, so only the newest version can be its repeat.
        candidates = self.versions[-1:] if version.amends else self.versions[::-1]
        wanted = (version.terms, version.effective_from)
        return next((known for known in candidates if (known.terms, known.effective_from) == wanted), None)

    def _check(self, version: ContractRecorded) -> None:
        version.terms.check()
        amended = self._first_version(version.amends) if version.amends else None
        for other in self.overlapping(version.terms):
            if self._first_version(other.id) != amended:
                span = f"{other.terms.starts or 'no start'} to {other.terms.ends or 'no end'}"
                raise OverlappingTerms(
                    f"these terms overlap contract {other.id} ({span}). Amend or withdraw that one.", "starts"
                )

    def _first_version(self, contract_id: UUID) -> UUID:
        amends = {
            entry.event.contract_id: entry.event.amends for entry in self.stream.entries(ContractRecorded)
        }
        while earlier := amends.get(contract_id):
            contract_id = earlier
        return contract_id
