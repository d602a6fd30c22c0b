"""How the service's outages reach one account.

Nothing is copied. An outage counts for the account whether or not a case holds it, and a case that does hold
one reads its facts from the service's record, so a correction reaches every account at once.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from uuid import UUID

from sqlalchemy import select

from domain.accounts.account import Account
from domain.accounts.merging import absorbed_by
from domain.cases.case import Case
from domain.cases.outages import OutageRecorded, OutageRetracted, Outages
from domain.lazy import cached_property
from domain.moments import instant
from domain.names import ticket_key
from domain.outages import ServiceFacts, ServiceOutage
from domain.sla.facts import CaseFacts, Contract, Outage
from projections.channels import channel_in_crm
from projections.indexes.clock_spans import clock_spans
from projections.indexes.outages import service_outages
from projections.view import LedgerView

_ANY_ZONE = timedelta(days=2)

Reader = Callable[[ServiceOutage], ServiceFacts | None]


def standing(outage: ServiceOutage) -> ServiceFacts | None:
    return None if outage.is_retracted else outage.facts


def outages_between(ledger: LedgerView, first: date, last: date) -> list[ServiceOutage]:
    """Candidates: those that at some time were said to touch about these days."""
    own = service_outages.c
    near = select(own.id).where(
        own.position <= ledger.position,
        own.latest >= instant(first) - _ANY_ZONE,
        own.earliest <= instant(last) + _ANY_ZONE,
    )
    return ledger.get_many(ServiceOutage, ledger.db.scalars(near.order_by(own.position)).all())


class Reach:
    """`read` gives an outage's facts. Another reader shows what would be owed without some change."""

    def __init__(
        self, ledger: LedgerView, account: Account, contracts: Sequence[Contract], read: Reader = standing
    ) -> None:
        self._ledger, self._account, self._read = ledger, account, read
        self.contracts = contracts
        versions = [contract.terms for contract in contracts]
        self.has_uptime = any(terms.measures_uptime for terms in versions)
        self._by_component = any(terms.resources for terms in versions)

    def facts(self, outage: ServiceOutage) -> ServiceFacts | None:
        """None for one that does not reach the account."""
        facts, family = self._read(outage), (self._account.id, *absorbed_by(self._account))
        return facts if facts and (not facts.accounts or any(id in facts.accounts for id in family)) else None

    def of(self, outage: ServiceOutage) -> list[Outage]:
        """Terms that name no resource cover the whole service, and so each of its components."""
        if (facts := self.facts(outage)) is None:
            return []
        components = facts.components if self._by_component else ()
        return [facts.on(component) for component in components] or [facts.as_one()]

    def on(self, case: Case) -> list[Outage]:
        found: list[Outage] = []
        for event in (entry.event for entry in Outages.of(case).latest.values()):
            id = event.service_id
            found += self.of(self._ledger.get(ServiceOutage, id)) if id else [event]
        return found

    @cached_property
    def holders(self) -> list[Case]:
        """The account's cases that hold an outage, or once did."""
        own = clock_spans.c
        ever = select(own.case_id).where(
            own.account_id == self._account.id,
            own.opened_at.is_(None),
            own.case_position <= self._ledger.position,
        )
        cases = self._ledger.get_many(Case, self._ledger.db.scalars(ever.order_by(own.case_position)).all())
        return [case for case in cases if case.account_id == self._account.id]

    def between(self, first: date, last: date) -> list[ServiceOutage]:
        """Those that reach the account, on a case or not. One that was retracted from its case does not."""
        found = outages_between(self._ledger, first, last) if self.has_uptime else []
        return [outage for outage in found if self.facts(outage) and outage.id not in self._disowned]

    def holder_of(self, outage_id: str) -> Case | None:
        return self._homes.get(ticket_key(outage_id))

    def loose(self, first: date, last: date) -> CaseFacts:
        """Those that no case holds, under the account's id as if that were a case's."""
        unheld = (one for one in self.between(first, last) if not self.holder_of(one.facts.outage_id))
        return CaseFacts(
            case_id=self._account.id,
            channels=[mention.channel for mention in channel_in_crm(self._account)],
            outages=[outage for one in unheld for outage in self.of(one)],
        )

    @cached_property
    def _homes(self) -> dict[str, Case]:
        return {key: case for case in self.holders for key in Outages.of(case).latest}

    @cached_property
    def _disowned(self) -> set[UUID]:
        return {id for case in self.holders for key, id in _retracted_from(case) if key not in self._homes}


def _retracted_from(case: Case) -> Iterator[tuple[str, UUID]]:
    held: dict[str, UUID | None] = {}
    for event in (entry.event for entry in case.history):
        if isinstance(event, OutageRecorded):
            held[ticket_key(event.outage_id)] = event.service_id
        elif isinstance(event, OutageRetracted):
            key = ticket_key(event.outage_id)
            if (id := held[key]) and not event.moved_to:
                yield key, id
