"""A pending exclusion asks legal by itself, and only legal's guidance answers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from application.escalations.raising import raise_escalation
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.cases.escalation_events import EXCLUSION, LEGAL, EscalationAnswered
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.cases.legal_events import LegalGuidanceReceived
from domain.cases.tickets import Tickets
from domain.names import code_key
from domain.sla.assessment import assess
from domain.sla.exclusions import triggered
from domain.sla.facts import CaseFacts
from domain.sla.tickets import Ticket
from projections.breach_history import former_cases
from projections.dossier import Dossier

ASK_ON_CASE, ASK_ON_ACCOUNT = "ask_legal", "ask_legal_for_account"

_LATER = timedelta(minutes=1)


def exclusions_of(account: Account) -> set[str]:
    return {code_key(e.id) for contract in Contracts.of(account).versions for e in contract.terms.exclusions}


def ask_legal_if_pending(tx: Transaction, case: Case, only: Ticket | None = None) -> None:
    """Asks once an exclusion holds up a breach. `only` is the one ticket that has changed."""
    account = tx.get(Account, case.account_id)
    if case.status is Status.CLOSED or not (unasked := exclusions_of(account)):
        return
    unasked -= {code_key(name) for name in Legal.of(case).rulings}
    unasked -= {code_key(asked.exclusion) for asked in Escalations.of(case).all if asked.exclusion}
    if not unasked:
        return
    facts, contracts = _facts(tx, case, account, only), Contracts.of(account).versions
    if not any(code_key(e.id) in unasked for contract in contracts for e in triggered(facts, contract)):
        return
    # Caps only lower an amount, so the account's other cases need not be read.
    sla = assess(facts, contracts, tx.now, others=tuple, offered={})
    held_up = {(b.contract_id, b.metric) for b in sla.breaches if b.exemption_applies == "pending_legal"}
    for contract in contracts:
        for metric in sorted(metric for id, metric in held_up if id == contract.id):
            for exclusion in triggered(facts, contract, metric):
                if exclusion.state == "pending_legal":
                    clause = f" ({exclusion.clause})" if exclusion.clause else ""
                    reason = f"Does the exclusion {exclusion.id}{clause} apply? A credit waits for it."
                    raise_escalation(
                        tx, case, to=LEGAL, topic=EXCLUSION, subject=exclusion.id, reason=reason, by=tx.system
                    )
    # A clock that still runs can breach with no new event.
    due = [c.due_at for c in sla.clocks if c.due_at and c.binding and c.status == "running"]
    if due and not held_up:
        tx.enqueue(
            ASK_ON_CASE, f"{case.id}/{min(due).isoformat()}", {"case_id": str(case.id)}, min(due) + _LATER
        )


def pass_questions_on(tx: Transaction, source: Case, target: Case) -> None:
    """A case that only held a synced ticket closes when a complaint takes it, and leaves nothing waiting."""
    if source.opened.event.origin != "ticket" or source.status is Status.OPEN or Tickets.of(source).latest:
        return
    ruled = {code_key(name) for name in Legal.of(target).rulings}
    for question in Escalations.of(source).open:
        if (subject := question.exclusion) and not Legal.of(source).raised:
            if code_key(subject) not in ruled:
                reason = question.raised.event.reason
                raise_escalation(
                    tx, target, to=LEGAL, topic=EXCLUSION, subject=subject, reason=reason, by=tx.system
                )
            Escalations.of(source).hand_over(question, tx.system)
    tx.save(source)


@command(Role.SYSTEM)
def review_cases(tx: Transaction, case_ids: Sequence[UUID]) -> Receipt:
    for case in tx.get_many(Case, case_ids):
        ask_legal_if_pending(tx, case)
    return Receipt(id=case_ids[0])


def answer_questions(tx: Transaction, case: Case, guidance: LegalGuidanceReceived) -> None:
    """A ruling answers the question on its exclusion. Any guidance answers legal's other questions."""
    in_terms = exclusions_of(tx.get(Account, case.account_id))
    ruled = (
        code_key(guidance.exclusion)
        if guidance.exclusion and guidance.exclusion_applies is not None
        else None
    )
    tickets = [ticket.ticket_id for ticket in Tickets.of(case).current]
    emptied = (former for _, former in former_cases(tx, case, tickets) if not Tickets.of(former).latest)
    for home in {home.id: home for home in (case, *emptied)}.values():
        for question in Escalations.of(home).open:
            subject = question.exclusion and code_key(question.exclusion)
            if question.to == LEGAL and (subject == ruled or subject not in in_terms):
                answer = EscalationAnswered(escalation_id=question.id, guidance_id=guidance.guidance_id)
                Escalations.of(home).end(answer, tx.system)
        tx.save(home)


def _facts(tx: Transaction, case: Case, account: Account, only: Ticket | None) -> CaseFacts:
    if only is None:
        return Dossier(tx, case).facts
    if case.opened.stamp.command_id == tx.by.command_id and case.opened.event.origin == "ticket":
        # Nothing is filed under it yet, which spares a bulk import one query for each ticket.
        return CaseFacts(case.id, [only], list(filter(None, [account.profile.purchase_channel])))
    return replace(Dossier(tx, case).facts, tickets=[only], outages=())
