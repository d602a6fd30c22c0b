"""Finishes interrupted erasures, screens what arrived since, and applies the retention period."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import select

from application.erasure.clearing import clear
from application.erasure.erasing import FINISH_ERASURE, PURGE, PURGE_AGAIN, carry_out, purge, start_erasure
from application.erasure.holds import UnderLegalHold, closed_at, obstacle
from application.erasure.planning import Plan, erased_carrier, loaded, plan_for, plan_for_arrival
from application.erasure.ports import Vault
from application.erasure.reactions import SCREEN_FILE
from application.erasure.subjects import digest_key
from application.erasure.watch import Watch
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.cases.case import Case, Status
from domain.erasure.erasure import Erasure, Subject
from domain.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import ERASED
from domain.refusals import RuleBroken
from domain.streams import Stream
from projections.holds import Holds
from projections.indexes.cases import cases
from projections.indexes.erasures import kept_out
from projections.indexes.links import ever_linked_to
from projections.owners import owners_of

_WHILE_HELD = timedelta(hours=1)
_WHILE_READ = timedelta(minutes=1)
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
    vault, id = call.ledger.ports[Vault], UUID(job.payload.get("stream") or job.key)
    file_id = UUID(file) if (file := job.payload.get("file")) else None
    with call.ledger.reading(call.caller) as ledger:
        files = ledger.get_many(Evidence, [file_id or id])
        if any(not (file.reading or file.unread or file.is_erased) for file in files) and job.payload:
            return ledger.now + _WHILE_READ
        subjects = kept_out(ledger.db)
        wanted = {UUID(job.payload["erasure"])} if job.payload else _concerned(ledger, vault, subjects, id)
        plans = {
            erasure_id: plan_for_arrival(ledger, vault, subject, id, file_id)
            for erasure_id, subject in subjects.items()
            if erasure_id in wanted
        }
    for erasure_id, plan in plans.items():
        if plan.streams:
            _clear_arrival(call, vault, erasure_id, plan, id, file_id)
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


@command(Role.SYSTEM, area="erasure")
def _clear_arrival(
    tx: Transaction, vault: Vault, erasure_id: UUID, plan: Plan, id: UUID, file_id: UUID | None
) -> Receipt:
    erasure = tx.get(Erasure, erasure_id)
    if isinstance(obstacle(tx, plan.streams), UnderLegalHold) or Holds(tx).cover([id]):
        erasure.defer([file_id or id], tx.by)
        tx.save(erasure)
    else:
        clear(tx, vault, tx.get(Erasure, erasure_id), plan, plan.streams, tx.by)
        tx.enqueue(PURGE, erasure_id, due_at=tx.now + PURGE_AGAIN)
    return Receipt(id=erasure_id)


def _concerned(ledger: Reading, vault: Vault, subjects: Mapping[UUID, Subject], id: UUID) -> set[UUID]:
    """The erasures that may have a claim on a stream. One reading of it does for them all."""
    watch, stream = Watch(subjects), ledger.get(Stream, id)
    accounts = owners_of(ledger, stream)
    texts = [text for event in vault.held(ledger.db, [id]) for text in event.texts.values()]
    if isinstance(stream, Evidence):
        accounts |= stream.other_accounts
        texts += vault.texts_in_file(ledger.session.files.get(id) or b"")
        if erased_carrier(ledger, stream):
            return set(list(subjects)[-1:])
    named = {erasure_id for text in texts for erasure_id in watch.named_in(text)}
    return named | {erasure_id for erasure_id, s in subjects.items() if not accounts.isdisjoint(s.accounts)}


def _expired(ledger: Reading, vault: Vault, before: datetime, key: str) -> tuple[list[UUID], bool]:
    """Cases closed before then, with what is filed under no younger case. And whether more are waiting."""
    holds, found, count = Holds(ledger), set[UUID](), 0

    def is_expired(case: Case) -> bool:
        closed = closed_at(case)
        return closed is not None and closed < before and not holds.over(case)

    closed = select(cases.c.id).where(cases.c.status == Status.CLOSED.value, cases.c.opened_at < before)
    for case in loaded(ledger, list(ledger.db.scalars(closed.where(cases.c.title != ERASED)))):
        if count == _CASES_AT_ONCE:
            return sorted(found), True
        if not isinstance(case, Case) or not is_expired(case):
            continue
        own = {case.id}
        for stream in loaded(ledger, ever_linked_to(ledger.db, case.id, ledger.position)):
            homes = ledger.get_many(Case, Links.of(stream).to(LinkKind.CASE))
            if all(map(is_expired, homes)) and not holds.over(stream):
                own.add(stream.id)
        # A file that its tickets came from goes too, and may be held for another case.
        subject = Subject(scope="retention", streams=tuple(own), key=key, digests="")
        if not obstacle(ledger, plan_for(ledger, vault, subject).files):
            found, count = found | own, count + 1
    return sorted(found), False
