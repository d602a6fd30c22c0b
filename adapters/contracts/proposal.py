"""What was found in a contract, each part with the page and the words that it rests on."""

from datetime import date
from typing import Generic, Literal, TypedDict, TypeVar

from adapters.contracts.document import Passage
from domain.model import Model
from domain.money import Money, Number
from domain.sla.periods import PeriodKind
from domain.sla.terms import Tier

T = TypeVar("T")

Fee = Literal["year", "quarter", "month", "other"]
CapPeriod = Literal["year", "quarter", "month", "term", "breach"]


class Citation(TypedDict):
    page: int
    quote: str
    clause: str | None


def cite(passage: Passage) -> Citation:
    clause = None if (passage.clause or "").startswith("#") else passage.clause
    return {"page": passage.page, "quote": passage.quote, "clause": clause}


class Cited(Model):
    page: int
    """Counted from 1."""
    quote: str
    """Characters of that page, unchanged."""
    clause: str | None = None


class Stated(Cited, Generic[T]):
    value: T


class Note(Cited):
    """Something that was seen and not taken, or that deserves a second look."""

    message: str


class ProposedTarget(Cited):
    metric: str
    priority: str | None
    within: str
    calendar: str | None = None
    binding: bool = True


class PriorityName(Cited):
    """A second name that the contract gives a priority, such as Critical for P1."""

    name: str
    priority: str


class Plan(Model):
    """Targets that hold only for customers on one of several support plans."""

    name: str
    targets: tuple[ProposedTarget, ...]


class BusinessHours(Cited):
    hours: dict[str, tuple[tuple[str, str], ...]]
    timezone: str | None = None
    country: str | None = None
    excludes_holidays: bool = False


class Uptime(Cited):
    percent: Number
    period: PeriodKind | None = None
    business_hours_only: bool = False


class ProposedCredit(Cited):
    """One formula, under the names of a terms file. `fee` is what a percentage or fraction is taken of."""

    metric: str
    priority: str | None = None
    percent_per_breach: Number | None = None
    amount_per_breach: Money | None = None
    tiers: tuple[Tier, ...] = ()
    period: PeriodKind | None = None
    fraction_per_hour: str | None = None
    outage_longer_than: str | None = None
    hours_counted: Literal["completed", "started"] | None = None
    fee: Fee | None = None


class ProposedCap(Cited):
    """One of `percent`, `amount` and `days` of service is given."""

    percent: Number | None = None
    fee: Fee | None = None
    amount: Money | None = None
    days: int | None = None
    period: CapPeriod | None = None


class ClaimWindow(Cited):
    days: int
    business_days: bool = False
    after: Literal["breach", "month_end", "quarter_end", "other"] = "breach"


class ProposedExclusion(Cited):
    id: str
    authorized_channels: tuple[str, ...] = ()


class ProposedTerms(Model):
    reference: Stated[str] | None = None
    account: Stated[str] | None = None
    starts: Stated[date] | None = None
    ends: Stated[date] | None = None
    annual_value: Stated[Money] | None = None
    timezone: Stated[str] | None = None
    business_hours: BusinessHours | None = None
    priorities: tuple[PriorityName, ...] = ()
    targets: tuple[ProposedTarget, ...] = ()
    plans: tuple[Plan, ...] = ()
    uptime: Uptime | None = None
    credits: tuple[ProposedCredit, ...] = ()
    cap: ProposedCap | None = None
    claim_window: ClaimWindow | None = None
    exclusions: tuple[ProposedExclusion, ...] = ()
    notes: tuple[Note, ...] = ()
