"""What an assessment is made from: versions of the contract, and the facts of a case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import Annotated
from uuid import UUID

from pydantic import AwareDatetime, Field

from domain.lazy import cached_property
from domain.model import Code, Model
from domain.moments import day_of, parse_moment, show_moment
from domain.money import Money, Number
from domain.names import code_key
from domain.refusals import InvalidInput
from domain.sla.periods import Period
from domain.sla.schedule import DAY
from domain.sla.terms import Terms
from domain.sla.tickets import Ticket


class Outage(Model):
    outage_id: Code = Field(description="Unique within the account, such as the incident's number.")
    started_at: AwareDatetime
    ended_at: AwareDatetime | None = Field(None, description="Left out while the outage lasts.")
    excluded: bool = Field(False, description="Time that is not downtime, such as planned maintenance.")
    component: Code | None = Field(None, description="The resource that was down. Left out, all of them.")
    error_rate: Annotated[Number, Field(ge=0, le=1)] | None = Field(
        None, description="The share of requests that failed, from 0 to 1. Left out, all of them."
    )

    @property
    def parts(self) -> frozenset[str]:
        """The keys of its components. With none, it is of the whole service."""
        return frozenset([code_key(self.component)] if self.component else [])

    def check(self) -> None:
        for name in ("started_at", "ended_at"):
            try:
                parse_moment(getattr(self, name) or self.started_at)
            except ValueError as error:
                raise InvalidInput(str(error), name) from None
        if self.ended_at and self.ended_at < self.started_at:
            raise InvalidInput(f"is before the outage started ({show_moment(self.started_at)})", "ended_at")


class WideOutage(Outage):
    """One of the service, for terms that list no resources. It counts once, whatever its components."""

    components: tuple[Code, ...] = ()

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(map(code_key, self.components))


@dataclass(frozen=True)
class Invoice:
    day: date
    money: Money
    resource: str | None = None
    entered: bool = False
    """By a manager, as the month's whole fee. Otherwise it is one of billing's transactions."""
    payer: UUID | None = None
    """The account that it was for, if others have been merged with that one since."""


@dataclass(frozen=True)
class EnteredAmount:
    """A period's credit under a clause that no formula fits."""

    clause: str
    period: Period
    money: Money
    approved: bool = False
    case_id: UUID | None = None
    """The case through which it is paid, once it is approved."""
    breaches: Mapping[date, Decimal] | None = None
    """As they stood when it was entered."""


@dataclass(frozen=True)
class Contract:
    """One recorded version of an account's terms, with the account's figures that they may call for."""

    id: UUID
    terms: Terms
    """As they hold on the account's plan."""
    confirmed: bool = True
    relayed: bool = False
    position: int = 0
    effective_from: date | None = None
    """Limits an amendment, so that tickets opened before this day keep their terms."""
    amends: UUID | None = None
    invoices: Sequence[Invoice] = ()
    amounts: Sequence[EnteredAmount] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", self.terms.on_plan(self.terms.plan))

    @cached_property
    def unit(self) -> str | None:
        """That of the terms, kept because every breach asks for it several times."""
        return self.terms.unit

    @cached_property
    def units_of_sums(self) -> frozenset[str]:
        return frozenset(money.unit for money in self.terms.sums)

    @property
    def first_day(self) -> date:
        return max(self.terms.starts or date.min, self.effective_from or date.min)

    def covers(self, moment: date) -> bool:
        """Before any renewal."""
        day = day_of(moment, self.terms.zone)
        return self.terms.covers(day) and day >= (self.effective_from or date.min)

    def runs_on(self, moment: date) -> bool:
        return self.first_day <= day_of(moment, self.terms.zone) <= self.terms.last_day


@dataclass(frozen=True)
class Ruling:
    """Legal's latest word on an exclusion."""

    applies: bool
    relayed: bool = False
    position: int = 0


@dataclass(frozen=True)
class ExclusionState:
    """Where an exclusion stands for one ticket or outage."""

    exclusion: str
    ruling: Ruling | None = None
    """None while legal's word is awaited."""
    contract: Contract | None = None
    """The terms that covered the ticket when it came to stand so."""


@dataclass(frozen=True)
class CaseFacts:
    case_id: UUID
    tickets: Sequence[Ticket] = ()
    channels: Sequence[str] = ()
    """The purchase channels on record."""
    raised: frozenset[str] = frozenset()
    """The ids of exclusions that a person raised."""
    rulings: Mapping[str, Ruling] = field(default_factory=dict)
    """Those on the whole case, by exclusion id."""
    claimed_at: date | None = None
    """The customer's first written complaint."""
    outages: Sequence[Outage] = ()
    exclusion_states: Mapping[str, Sequence[ExclusionState]] = field(default_factory=dict)
    """By the key of a ticket or an outage. They go before `rulings`."""
    former_channels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Purchase channels that a move left behind: by a ticket's key, and under "" the whole case's."""


def contract_for(contracts: Sequence[Contract], moment: date) -> Contract | None:
    """The last recorded version that covers the day, or else a renewal; a confirmed one, if there is any."""
    proposed = None
    for contract in reversed(contracts):
        if contract.covers(moment):
            if contract.confirmed:
                return contract
            proposed = proposed or contract
    return (
        _renewed(contracts, moment, confirmed=True)
        or proposed
        or _renewed(contracts, moment, confirmed=False)
    )


def _renewed(contracts: Sequence[Contract], moment: date, *, confirmed: bool) -> Contract | None:
    """Only the newest terms renew: an amendment or a later contract puts an end to those before it."""
    begun = [c for c in contracts if c.confirmed is confirmed and c.first_day <= day_of(moment, c.terms.zone)]
    amended = {contract.amends for contract in begun}
    standing = (contract for contract in reversed(begun) if contract.id not in amended)
    newest = max(standing, key=lambda contract: contract.terms.starts or date.min, default=None)
    return newest if newest and newest.runs_on(moment) else None


def in_force(contracts: Sequence[Contract]) -> dict[UUID, list[Period]]:
    """The days on which each confirmed version holds. An open end is `date.min` or `date.max`."""
    confirmed = [contract for contract in contracts if contract.confirmed]
    ends = (c.terms.ends + DAY for c in confirmed if c.terms.ends and c.terms.ends < date.max)
    changes = sorted({*(contract.first_day for contract in confirmed), *ends})
    found: dict[UUID, list[Period]] = {contract.id: [] for contract in contracts}
    for first, following in zip_longest(changes, changes[1:]):
        if contract := contract_for(confirmed, first):
            spans = found[contract.id]
            if spans and spans[-1].last + DAY == first:
                first = spans.pop().first
            spans.append(Period(first, following - DAY if following else date.max))
    return found
