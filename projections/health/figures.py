"""One account's money, cases and contract, as the formula and the advice need them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.accounts.merging import absorbed_by
from domain.cases.case import Case, Status
from domain.cases.compensations import Compensations
from domain.cases.reviews import FindingType
from domain.cases.tickets import Tickets
from domain.health.dimensions import HealthFacts
from domain.moments import day_of
from domain.money import POINTS, Money, round_to_unit
from domain.signals import CueKind, QuotedAmount, SignalKind
from domain.sla.assessment import Pricing
from domain.sla.facts import CaseFacts, contract_for
from domain.sla.fees import annual_fee
from domain.sla.periods import Period
from domain.sla.results import OpenPoint
from domain.sla.statement import points_in, priced
from projections.contracts import contracts_of
from projections.dossier import Dossier
from projections.finance import books_of
from projections.findings.finding import Citation
from projections.findings.posts import flagged_posts
from projections.findings.sources import Sources
from projections.health.voice import Voice, voice_of
from projections.indexes.cases import cases_ever_of
from projections.service_outages import Reach
from projections.view import LedgerView


@dataclass(frozen=True)
class AccountFigures:
    id: UUID
    name: str
    manager: str | None
    facts: HealthFacts
    voice: Voice
    net: dict[str, Decimal]
    """Revenue less expenses, by unit."""
    issued: list[Money]
    unissued: int
    """Compensation that is approved or waits for approval."""
    open_case_keys: list[str]
    open_points: tuple[OpenPoint, ...] = ()
    quoted_budget: QuotedAmount | None = None


def figures_of(ledger: LedgerView, account: Account, as_of: datetime) -> AccountFigures:
    today = as_of.date()
    first = today - timedelta(days=ledger.rules.health.lookback_days)
    family = [account.id, *absorbed_by(account)]
    voice = voice_of(ledger, account, family, first, today)
    ever = ledger.get_many(Case, cases_ever_of(ledger.db, account.id, ledger.position))
    cases = [case for case in ever if case.account_id == account.id and not case.merged_into]
    open_cases = [case for case in cases if _is_open(case, today)]
    annual = annual_value(account, today)
    revenue, expenses, issued = _books(ledger, account, today)
    own_unit = annual.unit if annual else account.profile.unit
    unit = _main_unit([*revenue] or [*expenses], own_unit)
    pricing = _priced(ledger, account, cases, Period(first, today), as_of)
    posts = _posts(ledger, open_cases, as_of)
    confirmed = {kind for kind in SignalKind if voice.is_confirmed(kind)}
    if any(post.suggested_by is None for post in posts):
        confirmed.add(SignalKind.SOCIAL_MEDIA)
    complaints = set() if voice.complaints_are_confirmed else {CueKind.COMPLAINT}
    budget, quoted_budget = voice.budget(own_unit or unit) or (None, None)
    facts = HealthFacts(
        today=today,
        annual_value=annual,
        unit=unit,
        revenue=revenue.get(unit or "", Decimal(0)),
        expenses=expenses.get(unit or "", Decimal(0)),
        other_revenue=tuple(
            Money.model_construct(amount=amount, unit=u) for u, amount in sorted(revenue.items()) if u != unit
        ),
        renewal_date=account.profile.renewal_date or _contract_end(account, today),
        satisfaction=account.profile.satisfaction,
        nps=account.profile.nps,
        was_heard=bool(voice.remarks),
        churn_threat=bool(voice.latest(SignalKind.CHURN_THREAT)),
        legal_threat=bool(voice.latest(SignalKind.LEGAL_THREAT)),
        public_post=bool(voice.latest(SignalKind.SOCIAL_MEDIA)) or bool(posts),
        suggested=frozenset({*SignalKind, *complaints} - confirmed),
        complaints=sum(remark.complains for remark in voice.remarks),
        wants_to_expand=bool(voice.latest(SignalKind.EXPANSION_INTENT)),
        budget=budget,
        open_cases=len(open_cases),
        breaches=sum(miss.occurred_on >= first for miss in pricing.misses),
    )
    net = {u: revenue.get(u, Decimal(0)) - expenses.get(u, Decimal(0)) for u in sorted({*revenue, *expenses})}
    unissued = sum(len(Compensations.of(case).outstanding) for case in cases)
    keys = [case.key for case in open_cases[-5:]]
    points = points_in(Period(first, today), pricing)
    return AccountFigures(
        account.id,
        account.name,
        account.profile.manager,
        facts,
        voice,
        net,
        issued,
        unissued,
        keys,
        points,
        quoted_budget,
    )


def annual_value(account: Account, today: date) -> Money | None:
    """Confirmed terms outrank the CRM, which outranks terms that were only proposed."""
    contract = contract_for(Contracts.of(account).versions, today)
    stated = annual_fee(contract.terms, today) if contract else None
    value = stated if stated and contract and contract.confirmed else account.profile.value or stated
    return value and Money.model_construct(amount=round_to_unit(value.amount, value.unit), unit=value.unit)


def _contract_end(account: Account, today: date) -> date | None:
    versions = Contracts.of(account).versions
    trusted = [version for version in versions if version.confirmed] or versions
    # Of two that start together, the later one amends the earlier.
    newest = max(trusted[::-1], key=lambda one: one.terms.starts or date.min, default=None)
    return newest.terms.term_ends(today) if newest else None


def _books(
    ledger: LedgerView, account: Account, today: date
) -> tuple[dict[str, Decimal], dict[str, Decimal], list[Money]]:
    books = books_of(ledger, account.id)
    revenue: dict[str, Decimal] = defaultdict(Decimal)
    expenses: dict[str, Decimal] = defaultdict(Decimal)
    for booking in (entry.booking for entry in books.entries):
        if day_of(booking.date) <= today:
            (revenue if booking.type == "revenue" else expenses)[booking.unit] += booking.amount
    issued = Money.totals(compensation.money for compensation in books.issued if compensation.money)
    for money in issued:
        expenses[money.unit] += money.amount
    return revenue, expenses, issued


def _main_unit(booked: list[str], own: str | None) -> str | None:
    """Units are never added, so books in several with none the account's own have no single figure."""
    currencies = [unit for unit in booked if unit != POINTS]
    return own if own in booked else currencies[0] if len(currencies) == 1 else None


def _is_open(case: Case, today: date) -> bool:
    """A case that only holds an imported ticket is as open as that ticket."""
    tickets = Tickets.of(case).current
    begun = [ticket for ticket in tickets if day_of(ticket.opened_at) <= today]
    if case.opened.event.origin == "ticket":
        was_closed = case.status is Status.CLOSED
        return any(
            day_of(ticket.resolved_at) > today if ticket.resolved_at else not (ticket.is_closed or was_closed)
            for ticket in begun
        )
    is_complaint = case.opened.event.origin != "credit"
    return is_complaint and case.status is Status.OPEN and bool(begun or not tickets)


def _posts(ledger: LedgerView, cases: list[Case], as_of: datetime) -> list[Citation]:
    if FindingType.SOCIAL_MEDIA_RISK in ledger.rules.findings.turned_off:
        return []
    posts = (post for case in cases for post in flagged_posts(Sources(Dossier(ledger, case, as_of))))
    return [post.evidence for post in posts if post.stands]


def _priced(
    ledger: LedgerView, account: Account, cases: list[Case], span: Period, as_of: datetime
) -> Pricing:
    """An exclusion takes away the credit, and not the customer's wait, so excluded breaches count too."""
    contracts = contracts_of(ledger, account)
    reach = Reach(ledger, account, contracts)
    facts = [CaseFacts(case.id, Tickets.of(case).current, outages=reach.on(case)) for case in cases]
    return priced([*facts, reach.loose(span.first, span.last)], contracts, as_of, {})
