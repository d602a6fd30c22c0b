"""Merges a duplicate account into the one that survives."""

from collections import defaultdict
from datetime import UTC, timedelta
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.matching import surviving
from application.casework.lifecycle import WarnedReceipt
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, command
from domain.accounts.account import Account
from domain.accounts.merging import absorb
from domain.actors import Role
from domain.authority.limits import exceeds
from domain.cases.case import Case, CaseMoved
from domain.cases.compensations import Compensation, CompensationStatus
from domain.cases.outages import Outages
from domain.cases.tickets import TicketRemoved, Tickets, TicketState, ticket_fields
from domain.evidence import Evidence
from domain.links import Link, LinkKind
from domain.messages import Message
from domain.money import Money
from domain.refusals import Forbidden, InvalidInput, RuleBroken, TooLarge
from domain.sla.tickets import Ticket
from domain.streams import Stream
from projections.indexes.cases import case_holding, case_with_outage, cases, cases_sharing_ids
from projections.indexes.links import ever_linked_to
from projections.offers import account_compensations

MAX_CASES_MERGED = 1000
"""A merge is one command, and every other write waits for it."""
_MAX_WARNINGS = 100


class AccountWasMerged(RuleBroken):
    pass


class AccountMerge(Reason):
    into: UUID = Field(description="The account that survives.")


@command(Role.MANAGER)
def merge_account(tx: Transaction, account_id: UUID, request: AccountMerge) -> WarnedReceipt:
    duplicate, survivor = tx.about(tx.get(Account, account_id)), surviving(tx, request.into)
    if duplicate.merged_into:
        raise AccountWasMerged(f"This account was merged into account {duplicate.merged_into} already.")
    if survivor is duplicate:
        raise InvalidInput("an account cannot be merged into itself", "into")
    owned = select(cases.c.id).where(cases.c.account_id == duplicate.id).order_by(cases.c.position)
    ids = tx.db.scalars(owned.limit(MAX_CASES_MERGED + 1)).all()
    if len(ids) > MAX_CASES_MERGED:
        raise TooLarge(
            f"This account has over {MAX_CASES_MERGED:,} cases. Merge the other one into it instead."
        )
    moving = tx.get_many(Case, ids)
    warnings = check_merged_payments(tx, duplicate, survivor)
    contacts = absorb(survivor, duplicate, request.reason, tx.by)
    tx.save(duplicate, survivor)

    for case in tx.get_many(Case, cases_sharing_ids(tx.db, duplicate.id, survivor.id)):
        _join_twins(tx, case, survivor, request.reason, warnings)
    for case in moving:
        case.record(CaseMoved(account_id=survivor.id, reason=request.reason), tx.by)
    tx.save(*moving)
    _relink(tx, duplicate.id, Link(kind=LinkKind.ACCOUNT, id=survivor.id))
    for old_id, new_id in contacts.items():
        _relink(tx, old_id, Link(kind=LinkKind.CONTACT, id=new_id))
    return WarnedReceipt(id=survivor.id, warnings=tuple(dict.fromkeys(warnings))[:_MAX_WARNINGS])


def _join_twins(tx: Transaction, case: Case, survivor: Account, reason: str, warnings: list[str]) -> None:
    """A ticket or outage that both accounts have becomes one, on the survivor's case."""
    holders = []
    for ticket in Tickets.of(case).current:
        if holder_id := case_holding(tx.db, survivor.id, ticket.ticket_id):
            holders.append(holder := tx.get(Case, holder_id))
            known = Tickets.of(holder).get(ticket.ticket_id)
            joined = _joined(known, ticket)
            Tickets.of(holder).revise(joined, known.topics if known.issue else ticket.topics, None, tx.by)
            case.record(TicketRemoved(ticket_id=ticket.ticket_id, reason=reason, moved_to=holder_id), tx.by)
            differing = [
                name
                for name, fact in ticket_fields(ticket).items()
                if name not in {"ticket_id", "updated_at"}
                and fact not in (None, (), False, getattr(joined, name))
            ]
            kept = f" It keeps its own {', '.join(differing)}." if differing else ""
            warnings.append(
                f"Ticket {ticket.ticket_id} was in both accounts, and is on case {holder.key}.{kept}"
            )
    for key in list(Outages.of(case).latest):
        if holder_id := case_with_outage(tx.db, survivor.id, key):
            holders.append(holder := tx.get(Case, holder_id))
            warnings.append(f"Outage {key} was in both accounts. The record on case {holder.key} stands.")
            Outages.of(case).move(key, Outages.of(holder), reason, tx.by)
    holders = list({holder.id: holder for holder in holders}.values())
    tx.save(case, *holders)


def _joined(known: TicketState, other: TicketState) -> Ticket:
    """The survivor's facts stand. The other's fill its gaps, unless the two could not both be true."""
    facts = ticket_fields(known)
    facts |= {name: fact for name, fact in ticket_fields(other).items() if facts[name] in (None, ())}
    joined = Ticket(**facts)
    try:
        joined.check(UTC)
    except InvalidInput:
        return known
    return joined


def _relink(tx: Transaction, old_id: UUID, link: Link) -> None:
    for stream in tx.get_many(Stream, ever_linked_to(tx.db, old_id, tx.position)):
        if isinstance(stream, Message | Evidence) and old_id in stream.links and old_id != link.id:
            stream.link(link, by=tx.by)
            stream.unlink(stream.links.current[old_id], reason="Its account was merged.", by=tx.by)
            tx.save(stream)


class NeedsSecondPerson(Forbidden):
    pass


def check_merged_payments(tx: Transaction, one: Account, other: Account) -> list[str]:
    """That person leaves the merge to another manager, who gets these warnings."""
    paid: dict[UUID | None, dict[Compensation, UUID]] = defaultdict(dict)
    for account in (one, other):
        for grant in account_compensations(tx, account.id):
            if grant.status is CompensationStatus.ISSUED and grant.decided_alone_by:
                paid[grant.decided_alone_by][grant] = account.id
    warnings = []
    for person_id, grants in paid.items():
        if total := " and ".join(map(str, Money.totals(_over_limit_together(tx, grants)))):
            if person_id == tx.by.actor.principal_id:
                raise NeedsSecondPerson(
                    f"You alone decided {total} for these two accounts, which is over your limit for one "
                    "customer. Ask another manager to merge them, or reverse a payment first."
                )
            warnings.append(
                f"Principal {person_id} alone decided {total} for these two accounts, which is over their "
                "limit for one customer. Review those payments."
            )
    return warnings


def _over_limit_together(tx: Transaction, accounts: dict[Compensation, UUID]) -> list[Money]:
    """The amounts of the first window in which both accounts were paid, and more than the limit."""
    rules = tx.rules.compensation
    for last in accounts:
        since = last.counted_at - timedelta(days=rules.window_days)
        near = [grant for grant in accounts if since < grant.counted_at <= last.counted_at]
        amounts = [grant.money for grant in near if grant.money]
        limits = rules.limits_of(last.proposed.actor.role)
        if len({accounts[grant] for grant in near}) > 1 and exceeds(amounts, limits):
            return amounts
    return []
