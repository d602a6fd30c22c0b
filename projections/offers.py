"""What an account has been offered or paid, over all its cases."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Self
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, select

from domain.accounts.account import Account
from domain.accounts.merging import absorbed_by
from domain.cases.assessments import CaseAssessed
from domain.cases.case import Case
from domain.cases.compensations import Compensation, CompensationDeclined, Compensations, CompensationStatus
from domain.lazy import cached_property
from domain.moments import instant
from domain.names import ticket_key
from domain.sla.overpaid import Credited, DatedOffers
from domain.sla.periods import Period
from domain.sla.results import WITHOUT_A_TICKET
from domain.sla.schedule import DAY
from projections.indexes.cases import case_holding
from projections.indexes.compensations import breach_offers, compensations
from projections.queries import Query
from projections.view import LedgerView

_OFFERS = Query(
    select(breach_offers.c.breach_key, breach_offers.c.case_id).where(
        breach_offers.c.account_id.in_(bindparam("accounts", expanding=True))
    )
)


_OFFERED_SINCE = Query(
    select(breach_offers.c.breach_key)
    .join(compensations, compensations.c.case_id == breach_offers.c.case_id)
    .where(
        breach_offers.c.account_id.in_(bindparam("accounts", expanding=True)),
        compensations.c.account_id == breach_offers.c.account_id,
        compensations.c.counted_at >= bindparam("since"),
    )
)


def credited_for(ledger: LedgerView, credit: Compensation, key: str) -> date | None:
    """A breach's day as it stood when the credit was proposed. For a run's, a day of its month."""
    proposed = credit.proposed.event
    assessments = ledger.get(Case, credit.case_id).entries(CaseAssessed)
    then = (one for e in assessments if e.position == proposed.assessed_at for one in e.event.breaches)
    day = next((one.occurred_on for one in then if one.key == key), proposed.month)
    return min(day, Period.around(proposed.month, "month").last) if day and proposed.month else day


def with_absorbed(ledger: LedgerView, account_id: UUID) -> list[UUID]:
    """The account, and every one that was merged into it."""
    return [account_id, *absorbed_by(ledger.get(Account, account_id))]


class OfferedCredits(DatedOffers):
    """Reads nothing until a breach is asked for, and then loads only the cases that offered for it."""

    def __init__(self, ledger: LedgerView, account_id: UUID) -> None:
        self._ledger = ledger
        self._account_id = account_id
        self._amounts: dict[str, Decimal] | None = None

    @cached_property
    def _accounts(self) -> list[UUID]:
        return with_absorbed(self._ledger, self._account_id)

    @cached_property
    def _candidates(self) -> dict[str, list[UUID]]:
        found: dict[str, list[UUID]] = defaultdict(list)
        for key, case_id in _OFFERS.rows(self._ledger.db, accounts=self._accounts):
            found[key].append(case_id)
        return dict(found)

    def paying(self, key: str) -> list[tuple[Compensation, Decimal]]:
        """The waiting, approved and issued credits for a breach, each with what it pays for it."""
        return [(credit, part) for credit, part in self._ever_for(key) if credit.is_live]

    def declined(self, key: str) -> Decimal:
        """What the customer turned down for a breach, and has not been offered again since."""
        steps = []
        for credit, part in self._ever_for(key):
            endings = self._ledger.get(Case, credit.case_id).entries(CompensationDeclined)
            declines = [(e.position, part) for e in endings if e.event.compensation_id == credit.id]
            if declines or credit.is_live:
                steps += [(credit.proposed.position, -part), *declines]
        declined = Decimal(0)
        for _, change in sorted(steps):
            declined = max(declined + change, Decimal(0))
        return declined

    def was_taken_back(self, key: str) -> bool:
        """Whether a credit for the breach was approved, and then withdrawn or reversed."""
        ended = (CompensationStatus.WITHDRAWN, CompensationStatus.REVERSED)
        return any(credit.approved and credit.status in ended for credit, _ in self._ever_for(key))

    def _ever_for(self, key: str) -> list[tuple[Compensation, Decimal]]:
        return [
            (credit, paid.amount)
            for case in self._ledger.get_many(Case, self._candidates.get(key, ()))
            for credit in Compensations.of(case).all
            if not credit.account_ids.isdisjoint(self._accounts)
            for paid in credit.breaches
            if paid.key == key
        ]

    def lapsed(self, known: Collection[str], tickets: Collection[str], since: date) -> Iterator[Credited]:
        unknown = {key for key in self._candidates if key not in known}
        # A credit is never given before its breach.
        recent = (
            _OFFERED_SINCE.rows(self._ledger.db, accounts=self._accounts, since=instant(since) - DAY)
            if unknown
            else ()
        )
        for key in sorted(unknown.intersection(key for (key,) in recent)):
            for credit, _ in self.paying(key)[:1]:
                paid = next(one for one in credit.breaches if one.key == key)
                is_judged = paid.metric in WITHOUT_A_TICKET or ticket_key(paid.ticket_id) in tickets
                if (is_judged or not case_holding(self._ledger.db, self._account_id, paid.ticket_id)) and (
                    day := credited_for(self._ledger, credit, key)
                ):
                    yield Credited(key, credit.case_id, paid.metric, day)

    def first_offered(self, subject_key: str) -> int:
        """The position of the first live credit for a ticket or an outage, or else 0."""
        keys = (key for key in self._candidates if key.startswith(f"{subject_key}:"))
        return min((credit.proposed.position for key in keys for credit, _ in self.paying(key)), default=0)

    def read_all(self) -> Self:
        """For a report, which asks for most keys, many times."""
        self._amounts = dict(self)
        return self

    def __getitem__(self, key: str) -> Decimal:
        if self._amounts is not None:
            return self._amounts[key]
        if paying := self.paying(key):
            return sum((amount for _, amount in paying), Decimal(0))
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return key in self._candidates and super().__contains__(key)

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._candidates if self.paying(key))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def offered_credits(ledger: LedgerView, account_id: UUID) -> OfferedCredits:
    """By breach key. A credit still counts after its case leaves the account."""
    return OfferedCredits(ledger, account_id)


def compensations_where(ledger: LedgerView, *conditions: ColumnElement[bool]) -> list[Compensation]:
    """Those whose index rows meet the conditions now, as they stood at the ledger's position."""
    own = compensations.c
    query = select(own.id, own.case_id).where(own.position <= ledger.position, *conditions)
    return compensations_in(ledger, ledger.db.execute(query.order_by(own.position)))


def compensations_in(ledger: LedgerView, rows: Iterable[Sequence[UUID]]) -> list[Compensation]:
    """Each row has a compensation's id, and its case's."""
    homes = {row[0]: row[1] for row in rows}
    cases = {case.id: case for case in ledger.get_many(Case, homes.values())}
    return [Compensations.of(cases[case_id]).by_id[id] for id, case_id in homes.items()]


def account_compensations(ledger: LedgerView, account_id: UUID) -> list[Compensation]:
    """In any status, on the cases that belong to the account or to one merged into it."""
    accounts = with_absorbed(ledger, account_id)
    candidates = compensations_where(ledger, compensations.c.account_id.in_(accounts))
    return [c for c in candidates if ledger.get(Case, c.case_id).account_id in accounts]
