"""Proposing, approving and issuing a month's credits. Each goes through the same rules as one on a case."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from uuid import UUID

from pydantic import ConfigDict, Field

from application.cases.opening import start_case
from application.cases.outages import hold_service_outage
from application.compensation.posting import issue
from application.compensation.proposing import Proposal, propose_on
from application.credit_runs.month import AccountMonth
from application.credit_runs.views import RunCredit, account_ids, credited_accounts, month_begun, run_account
from application.escalations.deciding import EscalationsApproval, approve
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, View, command, use_case
from application.outages import find_service_outage
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.cases.compensations import Basis, CompensationStatus
from domain.cases.outages import Outages
from domain.model import Model, Prose
from domain.moments import day_of
from domain.refusals import NotFound, Refusal, Unavailable
from domain.sla.periods import Period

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


class _Proposed(Receipt):
    steps: list[Step]


@use_case(*CASEWORKERS, area="compensation")
def propose_run(call: Call, month: str, scope: RunScope) -> RunReceipt:
    """One command for each account, so a run that stops half way is simply repeated."""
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
            # The approvers see them together on the run's page, and need no notice of each.
            steps += _propose_credits(replace(call.step, quiet=True), id, period).steps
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
    if loose := [one.ticket_id for one in month.breaches if one.case_id == account_id]:
        case = next((one for one in month.reach.holders if _is_for(one, period)), None) or start_case(
            tx, account_id, f"Service credits for {period.first:%Y-%m}", origin="credit"
        )
        if case.status is Status.CLOSED:
            case.reopen("There is news of another outage.", tx.system)
        for outage_id in loose:
            hold_service_outage(case, find_service_outage(tx, outage_id), tx.system)
        tx.save(case)
    return Receipt(id=account_id)


def _is_for(case: Case, period: Period) -> bool:
    days = (day_of(entry.event.started_at) for entry in Outages.of(case).latest.values())
    return case.opened.event.origin == "credit" and not case.merged_into and any(d in period for d in days)


@command(*CASEWORKERS, area="compensation")
def _propose_credits(tx: Transaction, account_id: UUID, period: Period) -> _Proposed:
    month = AccountMonth(tx, tx.get(Account, account_id), period)
    doubts = [point for point in month.open_points if point.code != "exclusion_pending"]
    by_case: dict[tuple[UUID, str | None], dict[str, Decimal]] = defaultdict(dict)
    for breach, part in month.to_propose:
        if breach.case_id != account_id:
            by_case[breach.case_id, breach.unit][breach.key] = part
    steps = []
    for (case_id, unit), parts in by_case.items():
        request = Proposal.model_construct(
            basis=Basis.SLA_CREDIT,
            amount=sum(parts.values(), Decimal(0)),
            unit=unit,
            breaches=tuple(parts),
            reason=f"The contract's credit for {period.first:%Y-%m}.",
        )
        credit = propose_on(tx, tx.get(Case, case_id), request, period.first, doubts)
        steps.append(Step(account_id=account_id, credit_id=credit.id, status=credit.status))
    return _Proposed(id=account_id, steps=steps)
