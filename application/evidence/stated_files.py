"""Terms and legal guidance in files. Only an operator's file is a command; anyone else's is a suggestion."""

from collections.abc import Sequence
from datetime import date
from uuid import UUID, uuid4

from application.ledger.transaction import Transaction
from application.legal.guidance import guidance_from, record_guidance
from application.legal.questions import check_answers
from application.readers.ports import TermsFile
from application.readers.rows import GuidanceRow
from domain.accounts.account import Account
from domain.accounts.contracts import ContractRecorded, Contracts
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.legal import Legal
from domain.events import Source
from domain.moments import day_of, instant
from domain.names import name_key, probably_same
from domain.refusals import InvalidInput

_RULING = {"summary", "exclusion", "exclusion_applies", "fault_confirmed", "tickets"}


class ContractOfAnotherAccount(InvalidInput):
    pass


def require_same_account(stated: TermsFile, names: Sequence[str], *, is_extracted: bool) -> None:
    """A name picked out of a document may be cut short, so a probable match will do for that."""
    if stated.account is None or name_key(stated.account) in map(name_key, names):
        return
    if not (is_extracted and any(probably_same(stated.account, name) for name in names)):
        raise ContractOfAnotherAccount(
            f"the contract is with {stated.account!r}, but the case is for {names[0]!r}"
        )


def names_of(account: Account) -> list[str]:
    return [account.name, *account.profile.aliases, *account.profile.external_ids]


def take_terms(
    tx: Transaction, account: Account, stated: TermsFile, evidence_id: UUID, is_extracted: bool
) -> UUID | None:
    """Gives the version that holds the file's terms. None if that has been rejected or withdrawn since."""
    contracts, source = Contracts.of(account), Source(evidence_id=evidence_id)
    relayed = tx.by.actor.role is Role.OPERATOR and not is_extracted
    earlier = [entry.event for entry in account.entries(ContractRecorded) if entry.event.source == source]
    if any(version.confirmed or not relayed for version in earlier):
        heirs = (
            id for id in contracts.recorded if any(one.source == source for one in contracts.lineage(id))
        )
        return next(heirs, None)
    require_same_account(stated, names_of(account), is_extracted=is_extracted)
    # An operator's changed terms replace the ones that they overlap, for the days that they cover.
    overlapped = contracts.overlapping(stated.terms) if relayed else []
    version = ContractRecorded(
        contract_id=uuid4(),
        terms=stated.terms,
        confirmed=relayed,
        relayed=relayed,
        amends=overlapped[-1].id if overlapped else None,
        source=source,
        quotations=stated.quotations,
    )
    if relayed:
        id = contracts.record(version, tx.by)
    else:
        id = contracts.propose(version, day_of(tx.now, stated.terms.zone), tx.by)
    tx.save(account)
    return id


def take_guidance(tx: Transaction, case: Case, rows: Sequence[GuidanceRow], evidence_id: UUID) -> None:
    """All of the file's rulings or none, oldest first. One that the case has already is not repeated."""
    if tx.by.actor.role is not Role.OPERATOR:
        raise InvalidInput("this looks like legal guidance, which counts only once legal records it")
    known, source = [entry.event for entry in Legal.of(case).guidance], Source(evidence_id=evidence_id)
    if any(guidance.source == source for guidance in known):
        return
    rulings = [guidance.model_dump(include=_RULING) for guidance in known]
    checked = [(guidance_from(tx, case, row, source), row.occurred_at) for row in sorted(rows, key=given_at)]
    new = [(guidance, at) for guidance, at in checked if guidance.model_dump(include=_RULING) not in rulings]
    for guidance, _ in new:
        check_answers(case, guidance)
    for guidance, occurred_at in new:
        record_guidance(tx, case, guidance, occurred_at)


def given_at(row: GuidanceRow) -> float:
    return instant(row.occurred_at or date(2199, 1, 1)).timestamp()
