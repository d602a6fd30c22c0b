"""Finishes interrupted erasures, screens new files, and applies the retention period."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import select

from application.erasure.clearing import clear
from application.erasure.erasing import FINISH_ERASURE, PURGE, PURGE_AGAIN, carry_out, purge, start_erasure
from application.erasure.holds import closed_at, is_held, obstacle, under_hold
from application.erasure.keep_out_reactions import SCREEN_FILE
from application.erasure.planning import Plan, file_hits, loaded, plan_for
from application.erasure.ports import Vault
from application.erasure.subjects import digest_key
from application.erasure.watch import Watch, accounts_of
from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.erasure.erasure import Erasure
from domain.erasure.events import Subject
from domain.evidence.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import ERASED
from domain.refusals import RuleBroken
from projections.indexes.cases import cases
from projections.indexes.erasures import kept_out
from projections.indexes.links import ever_linked_to

_WHILE_HELD = timedelta(hours=1)
_CASES_AT_ONCE = 2000


@handles(FINISH_ERASURE)
def finish_erasure(call: Call, job: Job) -> datetime | None:
    try:
        carry_out(call, UUID(job.key))
    except RuleBroken:
        return call.ledger.clock() + _WHILE_HELD
    return None


@handles(PURGE)
def purge_erased(call: Call, job: Job) -> datetime | None:
    return None if purge(call, UUID(job.key)) else call.ledger.clock() + PURGE_AGAIN


@handles(SCREEN_FILE)
def screen_file(call: Call, job: Job) -> datetime | None:
    vault, plan = call.ledger.ports[Vault], Plan(files={UUID(job.key)})
    with call.ledger.reading(call.caller) as ledger:
        evidence, watch = ledger.get(Evidence, UUID(job.key)), Watch(kept_out(ledger.db))
        owners = [watch.erased_accounts[id] for id in accounts_of(evidence) if id in watch.erased_accounts]
        if not owners and (hits := file_hits(ledger, vault, watch, evidence.id)):
            owners = [watch.erasure_behind(hits)]
        if not owners and _lost_text(ledger, evidence):
            owners = list(watch.subjects)[-1:]
        if not owners:
            return None
        if is_held(evidence, under_hold(ledger)):
            return ledger.now + _WHILE_HELD
        plan.take_files(ledger, vault)
    _clear_file(call, vault, owners[0], plan)
    return None


@handles("apply_retention", every=timedelta(days=1))
def apply_retention(call: Call, _: Job) -> datetime | None:
    with call.ledger.reading(call.caller) as ledger:
        rules = ledger.rules.retention
        if rules.erase_after_days is None:
            return None
        days = max(rules.erase_after_days, rules.keep_days or 0)
        streams, has_more = _expired(
            ledger, call.ledger.ports[Vault], ledger.now - timedelta(days=days), digest_key(ledger)
        )
        subject = Subject(scope="retention", streams=tuple(streams), key=digest_key(ledger), digests="")
    if streams:
        carry_out(call, start_erasure(call, subject, f"Closed for more than {days} days.").id)
    return call.ledger.clock() if has_more else None


@command(Role.SYSTEM)
def _clear_file(tx: Transaction, vault: Vault, erasure_id: UUID, plan: Plan) -> Receipt:
    clear(tx, vault, tx.get(Erasure, erasure_id), plan, plan.streams, tx.by)
    if tx.saved:
        tx.enqueue(PURGE, erasure_id, due_at=tx.now + PURGE_AGAIN)
    return Receipt(id=erasure_id)


def _lost_text(ledger: Reading, evidence: Evidence) -> bool:
    """Its reading was screened, so the file says what only a reader can see in it."""
    pages = evidence.reading.event.pages if evidence.reading else ()
    return any(page.text == ERASED for page in pages)


def _expired(ledger: Reading, vault: Vault, before: datetime, key: str) -> tuple[list[UUID], bool]:
    """Cases closed before then, with what is filed under no younger case. And whether more are waiting."""
    held, found, count = under_hold(ledger), set[UUID](), 0

    def is_expired(case: Case) -> bool:
        closed = closed_at(case)
        return closed is not None and closed < before and not is_held(case, held)

    closed = select(cases.c.id).where(cases.c.status == Status.CLOSED.value, cases.c.opened_at < before)
    for case in loaded(ledger, list(ledger.db.scalars(closed.where(cases.c.title != ERASED)))):
        if count == _CASES_AT_ONCE:
            return sorted(found), True
        if not isinstance(case, Case) or not is_expired(case):
            continue
        own = {case.id}
        for stream in loaded(ledger, ever_linked_to(ledger.db, case.id, ledger.position)):
            homes = ledger.get_many(Case, Links.of(stream).to(LinkKind.CASE))
            if all(map(is_expired, homes)) and not is_held(stream, held):
                own.add(stream.id)
        # A file that its tickets came from goes too, and may be held for another case.
        subject = Subject(scope="retention", streams=tuple(own), key=key, digests="")
        if not obstacle(ledger, plan_for(ledger, vault, subject).files):
            found, count = found | own, count + 1
    return sorted(found), False
