"""Merges a case into another of its account. Facts move; decisions stay where they were taken."""

from pydantic import Field

from application.cases.lookup import addressed_case, find_case
from application.casework.lifecycle import WarnedReceipt, require_nothing_outstanding
from application.casework.moving import filed_under, refile
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, command
from application.legal.questions import exclusion_warnings
from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.commitments import Commitments
from domain.cases.labels import Labels
from domain.cases.outages import Outages
from domain.cases.relations import Relations
from domain.cases.risks import SocialMediaRisks
from domain.cases.tickets import Tickets
from domain.model import Line
from domain.refusals import InvalidInput, RuleBroken


class AccountsDiffer(RuleBroken):
    pass


class CaseMerge(Reason):
    into: Line = Field(description="The id or key of the case that survives.", examples=["CL-1"])


@command(*CASEWORKERS)
def merge_case(tx: Transaction, reference: str, request: CaseMerge) -> WarnedReceipt:
    source, target = addressed_case(tx, reference), find_case(tx, request.into)
    if target is source:
        raise InvalidInput("a case cannot be merged into itself", "into")
    if target.account_id != source.account_id:
        raise AccountsDiffer(
            "These cases are of two accounts. Link them, move one, or merge the accounts first."
        )
    require_nothing_outstanding(tx, source, merging=True)
    source.merge_into(target, request.reason, tx.by)
    warnings = _hand_over_casework(tx, source, target, request.reason)
    # Before the messages, which would flag the same posts again.
    _hand_over_risks(source, target, tx.by)
    hand_over_facts(tx, source, target, request.reason, tx.by)
    return WarnedReceipt(id=target.id, warnings=(*warnings, *exclusion_warnings(tx, target)))


def hand_over_facts(tx: Transaction, source: Case, target: Case, reason: str, by: Stamp) -> None:
    for ticket in Tickets.of(source).current:
        Tickets.of(source).move(ticket.ticket_id, Tickets.of(target), reason, by)
    for key in list(Outages.of(source).latest):
        Outages.of(source).move(key, Outages.of(target), reason, by)
    tx.save(source, target)
    refile(tx, filed_under(tx, source), source.filing, target.filing, reason, by)


def _hand_over_casework(tx: Transaction, source: Case, target: Case, reason: str) -> list[str]:
    """Where both cases have an owner, a field or a link, the survivor's stands."""
    target.assign(target.owner_id or source.owner_id, tx.by)
    ours, theirs = Labels.of(target), Labels.of(source)
    ours.tag(theirs.tags, tx.by)
    ours.set_fields(theirs.fields | ours.fields, tx.by)
    for commitment in Commitments.of(source).outstanding:
        Commitments.of(source).move(commitment.id, Commitments.of(target), reason, tx.by)
    relations = dict(Relations.of(source).current)
    linked = tx.get_many(Case, relations)
    for other in linked:
        Relations.of(source).unlink(other, tx.by)
        if other is not target and other.id not in Relations.of(target).current:
            Relations.of(target).link(other, relations[other.id], tx.by)
    tx.save(source, target, *(other for other in linked if other is not target))
    return [
        f"The field {name} keeps its value on case {target.key}; case {source.key} still shows its own."
        for name, value in theirs.fields.items()
        if ours.fields[name] != value
    ]


def _hand_over_risks(source: Case, target: Case, by: Stamp) -> None:
    theirs, ours = SocialMediaRisks.of(source), SocialMediaRisks.of(target)
    for risk_id, entry in theirs.flagged.items():
        if ours.flag(entry.event, by) == risk_id and (cleared := theirs.cleared.get(risk_id)):
            ours.clear(risk_id, cleared.event.reason, by)
