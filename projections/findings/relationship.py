"""Findings about the customer relationship: promises and tone."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from domain.cases.compensations import Basis, Compensations, CompensationStatus
from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.money import Money
from domain.names import code_key
from domain.signals import AmountKind, QuotedAmount, Signal, SignalKind
from projections.dossier import Dossier
from projections.findings.finding import Finding, raised
from projections.findings.sources import Sources, Statement
from projections.findings.wording import listed, spaced

_OFFERS = {"other": "something", "upgrade": "an upgrade", "priority_handling": "priority handling"}
_PAID_AS = {"credit": tuple(Basis), "refund": (Basis.REFUND, Basis.GOODWILL), "discount": (Basis.GOODWILL,)}


def sales_overcommit(sources: Sources) -> Iterator[Finding]:
    dossier = sources.dossier
    promises = [
        (said, promise)
        for said in sources.statements
        for promise in said.signals(SignalKind.SALES_PROMISE)
        if not _in_contract(dossier, said, promise)
    ]
    if not promises:
        return
    unbacked = [(said, promise) for said, promise in promises if not _is_approved(dossier, said, promise)]
    offers = {promise.subject or "other": None for _, promise in unbacked or promises}
    named = [offer for offer in offers if offer != "other"] or ["other"]
    what = listed(_OFFERS.get(offer, f"a {spaced(offer)}") for offer in named)
    finding = raised(
        dossier,
        FindingType.SALES_OVERCOMMIT,
        Severity.MEDIUM,
        f"Sales is reported to have promised {what}, beyond the contract",
        f"Sales is reported to have promised {what}. No contract term backs that"
        + (", and no approved compensation." if unbacked else "."),
        (sources.quote(said, promise) for said, promise in unbacked or promises),
        grounds=(said.key for said, _ in promises),
    )
    yield finding if unbacked else finding.settled(FindingStatus.RESOLVED, "Approved compensation backs it.")


def sarcasm(sources: Sources) -> Iterator[Finding]:
    if remarks := sources.saying(SignalKind.SARCASM):
        yield raised(
            sources.dossier,
            FindingType.SARCASM_DETECTED,
            Severity.LOW,
            "The customer's praise is sarcastic",
            "The complaint around the praise contradicts it. Read it as anger, and do not thank them for it.",
            sources.quoting(remarks, SignalKind.SARCASM),
            grounds=(said.key for said in remarks),
        )


def _in_contract(dossier: Dossier, said: Statement, promise: Signal) -> bool:
    """A promise of a credit is within the contract when that much is owed anyway."""
    owed = {total.unit: total.amount - total.provisional for total in dossier.sla.totals}
    return promise.subject == "credit" and any(owed.values()) and _covers(owed, said)


def _is_approved(dossier: Dossier, said: Statement, promise: Signal) -> bool:
    granted = Compensations.of(dossier.case).with_status(
        CompensationStatus.APPROVED, CompensationStatus.ISSUED
    )
    offer = promise.subject or "other"
    if any(grant.remedy and code_key(offer) in code_key(grant.remedy) for grant in granted):
        return True
    # An offer that the reader could not name is about money only if a sum comes with it.
    bases = _PAID_AS.get("credit" if offer == "other" and _sums(said) else offer, ())
    paid = Money.totals(grant.money for grant in granted if grant.money and grant.basis in bases)
    return bool(paid) and _covers({money.unit: money.amount for money in paid}, said)


def _sums(said: Statement) -> list[QuotedAmount]:
    return [a for a in said.marks.amounts if a.kind in {AmountKind.COMPENSATION, AmountKind.OTHER}]


def _covers(funds: Mapping[str, Decimal], said: Statement) -> bool:
    return all(
        any(quoted.amount <= amount for unit, amount in funds.items() if quoted.unit in (None, unit))
        for quoted in _sums(said)
    )
