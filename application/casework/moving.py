"""Moves a ticket, outage, message, file or commitment to another case, or a case to another account."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import Field

from application.accounts.matching import surviving
from application.cases.lookup import addressed_case, find_case
from application.casework.lifecycle import WarnedReceipt
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, command
from application.legal.questions import exclusion_warnings
from domain.actors import Role, Stamp
from domain.cases.case import Case, CaseMoved
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.outages import Outages
from domain.cases.tickets import Tickets
from domain.evidence import Evidence
from domain.links import Link, LinkKind
from domain.messages import Message
from domain.model import Line
from domain.names import ticket_key
from domain.refusals import Forbidden, InvalidInput, NotFound, RuleBroken
from projections.dossier import Dossier
from projections.indexes.cases import case_holding, case_with_outage
from projections.offers import offered_credits

Filed = Message | Evidence


class AlreadyCompensated(RuleBroken):
    pass


class IdTaken(RuleBroken):
    pass


class Move(Reason):
    to: Line = Field(description="The other case's id or key.", examples=["CL-2"])


class AccountMove(Reason):
    account_id: UUID


@command(*CASEWORKERS)
def move_ticket(tx: Transaction, reference: str, ticket_id: str, request: Move) -> WarnedReceipt:
    source, target = _ends(tx, reference, request)
    ticket_id = Tickets.of(source).get(ticket_id).ticket_id
    _require_uncredited(tx, source, ticket_id)
    if target.account_id != source.account_id:
        _require_free_ids(tx, target.account_id, [ticket_id], [])
    Tickets.of(source).move(ticket_id, Tickets.of(target), request.reason, tx.by)
    tx.save(source, target)
    return WarnedReceipt(id=target.id, warnings=exclusion_warnings(tx, target))


@command(*CASEWORKERS)
def move_outage(tx: Transaction, reference: str, outage_id: str, request: Move) -> WarnedReceipt:
    source, target = _ends(tx, reference, request)
    outage_id = Outages.of(source).get(outage_id).outage_id
    _require_uncredited(tx, source, outage_id)
    if target.account_id != source.account_id:
        _require_free_ids(tx, target.account_id, [], [outage_id])
    Outages.of(source).move(outage_id, Outages.of(target), request.reason, tx.by)
    tx.save(source, target)
    return WarnedReceipt(id=target.id, warnings=exclusion_warnings(tx, target))


@command(*CASEWORKERS)
def move_filed(tx: Transaction, reference: str, kind: type[Filed], id: UUID, request: Move) -> WarnedReceipt:
    """A message takes its attachments along."""
    source, target = _ends(tx, reference, request)
    filed = filed_under(tx, source)
    moved = [stream for stream in filed if stream.id == id and isinstance(stream, kind)]
    if not moved:
        raise NotFound(f"That {kind.kind} is not on this case.")
    for carrier in moved:
        moved += [one for one in filed if isinstance(one, Evidence) and _carries(carrier, one)]
    refile(tx, moved, source.filing, target.filing, request.reason, tx.by)
    return WarnedReceipt(id=id, warnings=exclusion_warnings(tx, source))


@command(*CASEWORKERS)
def move_commitment(tx: Transaction, reference: str, commitment_id: UUID, request: Move) -> WarnedReceipt:
    source, target = _ends(tx, reference, request)
    if (
        Commitments.of(source).get(commitment_id).terms.kind == "regulatory"
        and tx.by.actor.role is not Role.MANAGER
    ):
        raise Forbidden("Only a manager may move a regulatory deadline.")
    Commitments.of(source).move(commitment_id, Commitments.of(target), request.reason, tx.by)
    tx.save(source, target)
    return WarnedReceipt(id=target.id, warnings=())


@command(Role.MANAGER)
def move_case(tx: Transaction, reference: str, request: AccountMove) -> WarnedReceipt:
    """For a case that was opened under the wrong account."""
    case, account = addressed_case(tx, reference), surviving(tx, request.account_id)
    case.require_unmerged()
    if account.id == case.account_id:
        return WarnedReceipt(id=case.id, warnings=())
    shells = tx.get_many(Case, case.absorbed)
    if any(one.is_live for held in (case, *shells) for one in Compensations.of(held).all):
        raise AlreadyCompensated(
            f"Case {case.key} has compensation for its present account. Withdraw or reverse that first, "
            "or merge the accounts if they are one."
        )
    _require_free_ids(tx, account.id, Tickets.of(case).latest, Outages.of(case).latest)
    filing = case.filing
    for held in (case, *shells):
        held.record(CaseMoved(account_id=account.id, reason=request.reason), tx.by)
    tx.save(case, *shells)
    refile(tx, filed_under(tx, case), filing, case.filing, request.reason, tx.by)
    return WarnedReceipt(id=case.id, warnings=exclusion_warnings(tx, case))


def filed_under(tx: Transaction, case: Case) -> list[Filed]:
    return [stream for stream in Dossier(tx, case).filed if isinstance(stream, Filed)]


def refile(
    tx: Transaction,
    streams: Iterable[Filed],
    old: Iterable[Link],
    new: tuple[Link, ...],
    reason: str,
    by: Stamp,
) -> None:
    """A stream keeps its link to an account for as long as it is on one of that account's cases."""
    leaving = [link for link in old if link not in new]
    for stream in streams:
        staying = (id for id in stream.links.to(LinkKind.CASE) if all(id != link.id for link in leaving))
        accounts = {case.account_id for case in tx.get_many(Case, staying)}
        stream.link(*new, by=by)
        stream.unlink(*(link for link in leaving if link.id not in accounts), reason=reason, by=by)
        tx.save(stream)


def _carries(carrier: Filed, file: Evidence) -> bool:
    parent = file.stored.event.attached_to
    if isinstance(carrier, Message) and (source := carrier.received.event.source):
        # Its attachments hang on the mail file, which may hold other messages too.
        return parent == source.evidence_id and file.name in carrier.received.event.attachments
    return parent == carrier.id


def _ends(tx: Transaction, reference: str, request: Move) -> tuple[Case, Case]:
    source, target = addressed_case(tx, reference), find_case(tx, request.to)
    if target is source:
        raise InvalidInput("is the case that it is on", "to")
    target.require_unmerged()
    if target.account_id != source.account_id and tx.by.actor.role is not Role.MANAGER:
        raise Forbidden("Only a manager may move a fact to another account.")
    return source, target


def _require_uncredited(tx: Transaction, case: Case, subject_id: str) -> None:
    """A credit stays with its breach. And limits count by case, so a move must not reset one."""
    if any(key.startswith(f"{ticket_key(subject_id)}:") for key in offered_credits(tx, case.account_id)):
        raise AlreadyCompensated(
            f"A credit was offered for {subject_id}. Merge the cases instead, or withdraw the credit first."
        )
    family = (case, *tx.get_many(Case, case.absorbed))
    if tx.by.actor.role is not Role.MANAGER and any(
        c.is_live for one in family for c in Compensations.of(one).all
    ):
        raise Forbidden(f"This needs a manager, because case {case.key} has compensation that limits count.")


def _require_free_ids(
    tx: Transaction, account_id: UUID, tickets: Iterable[str], outages: Iterable[str]
) -> None:
    for noun, ids, holder_of in (("ticket", tickets, case_holding), ("outage", outages, case_with_outage)):
        for id in ids:
            if holder_id := holder_of(tx.db, account_id, id):
                raise IdTaken(f"That account has the {noun} {id} already, on case {holder_id}. Retract one.")
