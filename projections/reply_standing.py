"""What a case backs its replies with."""

from collections.abc import Iterable, Iterator, Sequence

from domain.actors import Role
from domain.authority.wording import tell_customer
from domain.cases.case import Case
from domain.cases.compensations import Basis, Compensation, Compensations, CompensationStatus
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.finance import FinanceEntry
from domain.money import Money
from domain.replies.backing import Standing
from domain.replies.kinds import ReplyKind
from domain.replies.templates import LANGUAGES, words_on_request
from domain.replies.wording.benefits import Benefit
from projections.complaints import imported_redress
from projections.final_response import required_of
from projections.view import LedgerView


def grants_of(ledger: LedgerView, case: Case, *statuses: CompensationStatus) -> list[Compensation]:
    """With those of the cases that were merged into it."""
    cases = [case, *ledger.get_many(Case, case.absorbed)]
    return [grant for each in cases for grant in Compensations.of(each).with_status(*statuses)]


def standing_of(ledger: LedgerView, case: Case, author: Role) -> Standing:
    approved, issued, escalated, rejected = (
        grants_of(ledger, case, CompensationStatus(status))
        for status in ("approved", "issued", "escalated", "rejected")
    )
    return Standing(
        fault_confirmed=Legal.of(case).fault_confirmed,
        approved=_amounts(approved),
        issued=(*_amounts(issued), *imported_redress(ledger, [case, *ledger.get_many(Case, case.absorbed)])),
        required=required_of(ledger, case),
        escalated=_amounts(escalated),
        granted_as=frozenset(_kinds(ledger, [*approved, *issued])),
        issued_as=frozenset(_kinds(ledger, issued)),
        limits=tuple(ledger.rules.compensation.limits_of(author).values()),
        remedies=tuple(grant.remedy for grant in (*approved, *issued) if grant.remedy),
        escalation_open=bool(Escalations.of(case).open),
        sentences=tuple(sentence for grant in (*escalated, *rejected) for sentence in _own_words(grant)),
    )


def request_slots(grant: Compensation) -> dict[str, object]:
    """A template says that the request is above the limit, so the limit is given only where that is so."""
    limit = grant.proposed.event.limit
    is_above = limit and grant.money and grant.money.amount > limit.amount
    request = grant.money or (grant.remedy or "").replace("_", " ")
    return {"request": request, "limit": limit if is_above else None}


def _own_words(grant: Compensation) -> Iterator[str]:
    yield tell_customer(grant.status, grant.proposed.event, grant.award.event)
    is_refused = grant.status is CompensationStatus.REJECTED
    kind = ReplyKind.REFUSAL if is_refused else ReplyKind.ESCALATION_NOTICE
    yield from (words_on_request(kind, language, request_slots(grant)) for language in LANGUAGES)


def _amounts(grants: Iterable[Compensation]) -> tuple[Money, ...]:
    return tuple(grant.money for grant in grants if grant.money)


def _kinds(ledger: LedgerView, grants: Sequence[Compensation]) -> Iterator[Benefit]:
    if any(grant.basis is Basis.SLA_CREDIT for grant in grants):
        yield Benefit.SERVICE_CREDIT
    refunds = [grant for grant in grants if grant.basis is Basis.REFUND]
    if refunds:
        yield Benefit.REFUND
    for payment in ledger.get_many(
        FinanceEntry, filter(None, (r.proposed.event.payment_id for r in refunds))
    ):
        paid_back = Money.totals(_amounts(r for r in refunds if r.proposed.event.payment_id == payment.id))
        if not payment.retracted and paid_back == [payment.booking.money]:
            yield Benefit.FULL_REFUND
