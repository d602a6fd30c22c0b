"""Follows a ticket or an outage back through every move and merge, so that none changes whose word it is."""

from dataclasses import replace

from sqlalchemy import select

from domain.accounts.account import Account
from domain.accounts.merging import AccountAbsorbed
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.trails import Act, Step, Subject, Trail, Trails
from domain.names import ticket_key
from projections.indexes.compensations import former_homes
from projections.view import LedgerView


def trail_of(ledger: LedgerView, case: Case, subject: Subject, id: str) -> Trail:
    key = subject, ticket_key(id)
    return Trail(_followed(ledger, case, key, list(Trails.of(case).steps.get(key, ()))))


def _followed(ledger: LedgerView, case: Case, key: tuple[Subject, str], steps: list[Step]) -> list[Step]:
    backwards: list[Step] = []
    while steps:
        step = steps.pop()
        if (origin := _origin(ledger, case, key, step)) is None:
            backwards.append(step)
            continue
        former, earlier = origin
        if step.act is Act.ENTERED:
            act = Act.REFILED if former.account_id == case.account_id else Act.TRANSFERRED
            backwards.append(Step(act, step.entry))
            case, steps = former, earlier
        else:
            # A merge of accounts filled the ticket's gaps from its twin.
            backwards.append(Step(Act.TRANSFERRED, step.entry))
            for theirs in reversed(Trail(_followed(ledger, former, key, earlier)).life):
                taken = {name: fact for name, fact in theirs.facts.items() if name in step.facts}
                backwards.append(replace(theirs, act=Act.REPORTED, facts=taken))
    return backwards[::-1]


def _origin(
    ledger: LedgerView, case: Case, key: tuple[Subject, str], step: Step
) -> tuple[Case, list[Step]] | None:
    """The case that handed over this step's facts, with its steps until then."""
    entry = step.entry
    if step.act is Act.ENTERED and key[0] == "ticket":
        candidates = [entry.event.moved_from] if entry.event.moved_from else []
    elif step.act is Act.ENTERED or (step.act is Act.REPORTED and _is_part_of_a_merge(ledger, case, step)):
        homes = select(former_homes.c.case_id).where(former_homes.c.ticket_key == key[1])
        candidates = list(ledger.db.scalars(homes))
    else:
        return None
    for former in ledger.get_many(Case, candidates):
        steps = [one for one in Trails.of(former).steps.get(key, ()) if one.entry.position < entry.position]
        if steps and steps[-1].act is Act.REMOVED:
            removal = steps.pop().entry
            if removal.event.moved_to == case.id and removal.stamp.command_id == entry.stamp.command_id:
                return former, steps
    return None


def _is_part_of_a_merge(ledger: LedgerView, case: Case, step: Step) -> bool:
    if step.entry.actor.role is not Role.MANAGER:
        return False
    merges = ledger.get(Account, case.account_id).entries(AccountAbsorbed)
    return any(merge.stamp.command_id == step.entry.stamp.command_id for merge in merges)
