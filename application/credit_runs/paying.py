"""Proposing, approving and issuing a month's credits. Each goes through the same rules as one on a case."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from uuid import UUID

from pydantic import ConfigDict, Field

from application.cases.opening import start_case
from application.cases.outages import hold_service_outage
from application.compensation.posting import issue
from application.compensation.proposing import Proposal, propose_on
from application.credit_runs.month import AccountMonth, Amounts
from application.credit_runs.views import RunCredit, account_ids, credited_accounts, month_begun, run_account
from application.escalations.deciding import EscalationsApproval, approve
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, View, command, use_case
from application.outages import find_service_outage
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.cases.compensations import Basis, Compensations, CompensationStatus
from domain.cases.outages import Outages
from domain.model import Model, Prose
from domain.moments import day_of
from domain.refusals import NotFound, Refusal, Unavailable
from domain.sla.periods import Period
from domain.sla.results import OpenPoint
from projections.dossier import Dossier

MAX_CHOSEN = 10_000


class RunScope(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    accounts: tuple[UUID, ...] = Field((), max_length=MAX_CHOSEN, description="All of them by default.")


class RunApproval(Model):
    credits: tuple[UUID, ...] = Field(
        min_length=1, max_length=MAX_CHOSEN, description="The ids of those that the approver has looked at."
    )
    reason: Prose = Field(examples=["Checked against the contracts."])


class Step(View):
    account_id: UUID
    credit_id: UUID | None = Field(description="Null if nothing could be proposed.")
    status: CompensationStatus | None = Field(description="Null if it was refused.")
    refusal: str | None = Field(None, description="The code of the refusal.")
    cause: str | None = None


class RunReceipt(View):
    month: str
    items: list[Step] = Field(description="Empty if there was nothing to do.")


@dataclass(frozen=True)
class _Plan:
    """What an account's month called for at a position."""

    position: int
    period: Period
    doubts: Sequence[OpenPoint]


class _Proposed(Receipt):
    status: CompensationStatus | None = None


@use_case(*CASEWORKERS, area="compensation")
def propose_run(call: Call, month: str, scope: RunScope) -> RunReceipt:
    """One command for each case, so a run that stops half way is simply repeated."""
    with call.ledger.reading(call.caller) as ledger:
        period = month_begun(ledger, month)
        looked_at = (run_account(ledger, id, period) for id in account_ids(ledger, scope.accounts))
        due = [one for one in looked_at if one.to_propose or one.provisional]
    steps: list[Step] = []
    for account in due:
        id = account.account_id
        try:
            if any(line.case_id is None and line.amount for line in account.lines):
                _hold_outages(call.step, id, period)
            steps += _propose_month(call, id, period)
        except Refusal as refusal:
            steps.append(_refused(id, None, refusal))
    return RunReceipt(month=f"{period.first:%Y-%m}", items=steps)


@use_case(Role.MANAGER, area="escalation")
def approve_run(call: Call, month: str, request: RunApproval) -> RunReceipt:
    period, credits = _credits_of(call, month, ())
    if unknown := set(request.credits) - {one.id for _, one in credits}:
        raise NotFound(f"{min(unknown)} is no credit for {period.first:%Y-%m}.")

    def decide(one: RunCredit) -> CompensationStatus:
        if one.escalation_id and one.status is not CompensationStatus.APPROVED and not one.issued_at:
            approve(
                call.step, str(one.case_id), one.escalation_id, EscalationsApproval(reason=request.reason)
            )
            return CompensationStatus.APPROVED
        return one.status

    chosen = set(request.credits)
    return _each(period, ((id, one) for id, one in credits if one.id in chosen), decide)


@use_case(Role.MANAGER, Role.AGENT, area="compensation")
def issue_run(call: Call, month: str, scope: RunScope) -> RunReceipt:
    period, credits = _credits_of(call, month, scope.accounts)
    approved = ((id, one) for id, one in credits if one.status is CompensationStatus.APPROVED)
    return _each(period, approved, lambda one: issue(call.step, str(one.case_id), one.id).status)


def _credits_of(
    call: Call, month: str, chosen: Sequence[UUID]
) -> tuple[Period, list[tuple[UUID, RunCredit]]]:
    with call.ledger.reading(call.caller) as ledger:
        period = month_begun(ledger, month)
        ids = account_ids(ledger, chosen) if chosen else credited_accounts(ledger)
        found = [(id, run_account(ledger, id, period).credits) for id in ids]
    return period, [(id, credit) for id, credits in found for credit in credits]


def _each(
    period: Period,
    credits: Iterable[tuple[UUID, RunCredit]],
    act: Callable[[RunCredit], CompensationStatus],
) -> RunReceipt:
    steps = []
    for account_id, credit in credits:
        try:
            steps.append(Step(account_id=account_id, credit_id=credit.id, status=act(credit)))
        except Refusal as refusal:
            steps.append(_refused(account_id, credit.id, refusal))
    return RunReceipt(month=f"{period.first:%Y-%m}", items=steps)


def _refused(account_id: UUID, credit_id: UUID | None, refusal: Refusal) -> Step:
    if isinstance(refusal, Unavailable):
        raise refusal
    return Step(
        account_id=account_id, credit_id=credit_id, status=None, refusal=refusal.code, cause=str(refusal)
    )


@command(*CASEWORKERS)
def _hold_outages(tx: Transaction, account_id: UUID, period: Period) -> Receipt:
    """Puts the service's outages that earn something on the account's case for the month."""
    month = AccountMonth(tx, tx.get(Account, account_id), period)
    if loose := tx.derived("loose", lambda: [b.ticket_id for b in month.breaches if b.case_id == account_id]):
        case = next((one for one in month.reach.holders if _is_for(tx, one, period)), None) or start_case(
            tx, account_id, f"Service credits for {period.first:%Y-%m}", origin="credit"
        )
        if case.status is Status.CLOSED:
            case.reopen("There is news of another outage.", tx.system)
        for outage_id in loose:
            hold_service_outage(case, find_service_outage(tx, outage_id), tx.system)
        tx.save(case)
    return Receipt(id=account_id)


def _is_for(tx: Transaction, case: Case, period: Period) -> bool:
    """Not one that legal has been asked about, whose ruling would cover an outage that it never saw."""
    days = (day_of(entry.event.started_at) for entry in Outages.of(case).latest.values())
    if case.opened.event.origin != "credit" or case.merged_into or not any(d in period for d in days):
        return False
    facts = Dossier(tx, case).facts
    return not (facts.rulings or facts.raised)


def _propose_month(call: Call, account_id: UUID, period: Period) -> Iterator[Step]:
    with call.ledger.reading(call.caller) as ledger:
        month = AccountMonth(ledger, ledger.get(Account, account_id), period)
        doubts = [point for point in month.open_points if point.code != "exclusion_pending"]
        plan, by_case = (
            _Plan(ledger.position, period, doubts),
            defaultdict[tuple[UUID, str | None], Amounts](dict),
        )
        for breach, part in month.to_propose:
            if breach.case_id != account_id:
                by_case[breach.case_id, breach.unit][breach.key] = part
    for (case_id, unit), parts in by_case.items():
        try:
            # The approvers see them together on the run's page, and need no notice of each.
            credit = _propose_credits(replace(call.step, quiet=True), case_id, unit, parts, plan)
        except Refusal as refusal:
            yield _refused(account_id, None, refusal)
        else:
            if credit.status:
                yield Step(account_id=account_id, credit_id=credit.id, status=credit.status)


@command(*CASEWORKERS, area="compensation")
def _propose_credits(
    tx: Transaction, case_id: UUID, unit: str | None, parts: Amounts, plan: _Plan
) -> _Proposed:
    case = tx.get(Case, case_id)
    since = (one for one in Compensations.of(case).all if one.proposed.position > plan.position)
    if any(paid.key in parts for one in since for paid in one.proposed.event.breaches):
        # A person or another run was quicker.
        return _Proposed(id=case_id)
    request = Proposal.model_construct(
        basis=Basis.SLA_CREDIT,
        amount=sum(parts.values(), Decimal(0)),
        unit=unit,
        breaches=tuple(parts),
        reason=f"The contract's credit for {plan.period.first:%Y-%m}.",
    )
    credit = propose_on(tx, case, request, plan.period.first, plan.doubts)
    return _Proposed(id=credit.id, status=credit.status)
