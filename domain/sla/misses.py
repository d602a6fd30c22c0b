"""A breach on its way to a price."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

from domain.moments import day_of, instant
from domain.money import Money, round_to_unit, show_amount
from domain.names import code_key, words
from domain.sla.clocks import TicketClock
from domain.sla.exclusions import exemption, triggered
from domain.sla.facts import CaseFacts, Contract
from domain.sla.periods import Period
from domain.sla.remedies import Credit
from domain.sla.results import Exemption, Notice, NoticeCode, OpenPoint, TriggeredExclusion
from domain.sla.schedule import Span


@dataclass
class Miss:
    key: str
    case_id: UUID
    subject: str
    """The id of the ticket or outage."""
    metric: str
    clause: str
    breach_type: str
    contract: Contract
    credit: Credit | None
    exclusions: list[TriggeredExclusion]
    day: date
    """Places it in a period: the day on which the ticket was opened, or the downtime began."""
    occurred_at: datetime
    weight: Fraction = Fraction(1)
    """Its claim on a credit that a period's breaches share."""
    resource: str | None = None
    interruption: Span | None = None
    """The whole stretch of downtime that it is part of."""
    entered: Money | None = None

    # Pricing fills in the rest.
    earned: Fraction = Fraction(0)
    amount: Fraction = Fraction(0)
    """What is left of `earned` under the caps."""
    arithmetic: str = ""
    shared: Fraction | None = None
    """The period's credit, if `earned` is a share of one."""
    cap: str | None = None
    top_up: Fraction = Fraction(0)
    minimum: str | None = None
    """What the contract's minimum credit did to it."""
    open_point: OpenPoint | None = None
    """Why it could not be priced."""
    doubt: OpenPoint | None = None
    """What its price takes for granted."""
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(cls, read: TicketClock, case: CaseFacts) -> "Miss":
        clock, contract = read.clock, read.book.contract
        credit = read.book.credit_for(clock.metric, clock.priority)
        priority = read.target_priority or (credit and credit.priority) or ""
        return cls(
            key=read.key,
            case_id=case.case_id,
            subject=clock.ticket_id,
            metric=clock.metric,
            clause=clock.clause or (credit and credit.clause) or "",
            breach_type="_".join([clock.metric, "time", *words(priority)]),
            contract=contract,
            credit=credit,
            exclusions=triggered(case, contract, clock.metric, clock.ticket_id),
            day=read.day,
            occurred_at=read.deadlines.due_at or instant(read.ticket.opened_at, read.book.zone),
        )

    @property
    def exemption(self) -> Exemption:
        return exemption(self.exclusions)

    @property
    def unit(self) -> str | None:
        return self.entered.unit if self.entered else self.contract.unit

    @property
    def occurred_on(self) -> date:
        return day_of(self.occurred_at, self.contract.terms.zone)

    @property
    def scope(self) -> tuple[str, str]:
        return scope_of(self.metric, self.credit)

    @property
    def row(self) -> tuple[object, ...]:
        """What the breaches on one row have in common."""
        return self.case_id, self.breach_type, self.clause, self.unit, self.exemption, self.contract.confirmed

    def period(self, credit: Credit) -> Period:
        return self.contract.terms.period(self.day, credit.period or "month")

    def note(self, code: NoticeCode, message: str) -> None:
        self.notices.append(Notice(code=code, message=message, ticket_id=self.subject))


def scope_of(metric: str, credit: Credit | None) -> tuple[str, str]:
    """Names a credit in a way that outlasts amendments, so that a new version does not refill its cap."""
    return metric, code_key((credit and credit.priority) or "")


def rounded(amount: Fraction, unit: str | None) -> Decimal:
    exact = Decimal(amount.numerator) / amount.denominator
    return round_to_unit(exact, unit) if unit else exact


def shown(amount: Fraction, unit: str | None) -> str:
    return show_amount(rounded(amount, unit), unit) if unit else "0"
