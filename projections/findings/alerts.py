"""What deserves a manager's eye without being a finding."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import func, select

from domain.accounts.account import Account
from domain.cases.case import Case
from domain.cases.compensations import BreachPayment, Compensations, CompensationStatus
from domain.cases.reviews import Severity
from domain.money import Money, plain, show_amount
from domain.signals import AmountKind, CueKind, Party, SignalKind
from domain.sla.assessment import Contract, Notice, contract_for
from domain.sla.fees import annual_fee
from projections.dossier import Dossier
from projections.findings import cause, legal_alerts
from projections.findings.credit import incomplete
from projections.findings.finding import Alert, Citation, cited, warned
from projections.findings.model_alerts import unread_by_model
from projections.findings.sources import Sources
from projections.findings.wording import counted, fault_name, listed, sentence_case
from projections.indexes.accounts import flagged_against
from projections.indexes.cases import case_holding, cases, tickets
from projections.offers import offered_credits

_NOTICES_SPELLED_OUT = 3
_NOTICE_SEVERITY = {
    "claim_window_missed": Severity.HIGH,
    "non_binding_target_missed": Severity.LOW,
    "period_open": Severity.LOW,
}
_THREATS = {
    SignalKind.CHURN_THREAT: (Severity.HIGH, "The customer threatens to leave."),
    SignalKind.LEGAL_THREAT: (Severity.CRITICAL, "The customer threatens legal action or a regulator."),
}

INCOMPLETE = "credit_incomplete"
TICKETS_ON_DUPLICATE = "tickets_on_duplicate"


def alerts_of(dossier: Dossier) -> list[Alert]:
    """The gravest first."""
    sources = Sources(dossier)
    rules = (
        _threats,
        _undermined_credit,
        _disputed_cause,
        _repeat_failure,
        _quoted_value,
        _sla_notices,
        _incomplete_credit,
        _unconfirmed_terms,
        legal_alerts.suggested_ruling,
        legal_alerts.outdated_guidance,
        legal_alerts.channel_from_stranger,
        _probable_duplicate,
        tickets_on_twins,
        _files,
        unread_by_model,
    )
    off = dossier.ledger.rules.findings.turned_off
    found = (alert for rule in rules for alert in rule(sources) if alert.kind not in off)
    return sorted(found, key=lambda alert: alert.severity.rank)


def governing_contract(dossier: Dossier) -> Contract | None:
    """The terms behind the latest breach, else those in force, else the newest."""
    for breach in dossier.sla.breaches[-1:]:
        return next(contract for contract in dossier.contracts if contract.id == breach.contract_id)
    return contract_for(dossier.contracts, dossier.as_of) or next(reversed(dossier.contracts), None)


def _threats(sources: Sources) -> Iterator[Alert]:
    for kind, (severity, message) in _THREATS.items():
        if threats := sources.saying(kind):
            yield warned(kind, severity, message, sources.quoting(threats, kind))


def _undermined_credit(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    for credit in Compensations.of(dossier.case).with_status(CompensationStatus.ISSUED):
        if overpaid := [paid.ticket_id for paid in credit.breaches if is_overpaid(dossier, paid)]:
            yield Alert(
                kind="credit_undermined",
                severity=Severity.HIGH,
                message=f"A credit of {credit.money} was issued, but the facts now on record owe less for "
                f"{listed(overpaid)}, or leave it unsettled.",
                evidence=(sources.cite(credit.award),),
            )


def is_overpaid(dossier: Dossier, paid: BreachPayment) -> bool:
    ledger, account_id = dossier.ledger, dossier.case.account_id
    holder = dossier
    if all(breach.key != paid.key for breach in dossier.sla.breaches):
        # The ticket may only have moved to another case.
        holder_id = case_holding(ledger.db, account_id, paid.ticket_id)
        for case in ledger.get_many(Case, [holder_id] if holder_id else []):
            holder = Dossier(ledger, case, dossier.as_of)
    owed = sum(b.amount for b in holder.sla.breaches if b.key == paid.key and b.exemption_applies == "no")
    return offered_credits(ledger, account_id).get(paid.key, paid.amount) > owed


def _disputed_cause(sources: Sources) -> Iterator[Alert]:
    words = cause.stances(sources)
    if words.confirming and words.disputing:
        confirming = sources.quoting(words.confirming, SignalKind.BUG_CONFIRMED)
        disputing = [
            *sources.quoting(words.disputing, SignalKind.BLAME_SHIFT),
            *sources.quoting(words.disputing, CueKind.BUG_DENIED),
        ]
        message = (
            f"{sentence_case(cause.teams(words.confirming))} points to the firmware or software, and "
            f"{cause.teams(words.disputing)} disputes that, so the cause is not established."
        )
        yield warned("disputed_cause", Severity.HIGH, message, confirming, disputing)


def _repeat_failure(sources: Sources) -> Iterator[Alert]:
    repeats, told = cause.repeats(sources.dossier)[:3], sources.saying(CueKind.RECURRENCE)
    counts = "; ".join(
        f"{fault_name(r.fault, (entry.event for entry in r.tickets))} "
        f"in {listed(entry.event.ticket_id for entry in r.tickets)}"
        for r in repeats
    )
    if repeats or told:
        evidence = [citation for repeat in repeats for citation in cause.cite_repeat(sources, repeat)]
        yield warned(
            "repeat_failure",
            Severity.HIGH if repeats else Severity.MEDIUM,
            f"Reported again after a ticket was closed: {counts}."
            if repeats
            else "The trouble is reported to have come back.",
            evidence or sources.quoting(told, CueKind.RECURRENCE),
        )


def _quoted_value(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    contract = governing_contract(dossier)
    if contract is None or (value := contract.terms.annual_value) is None:
        return
    claims = [
        (quoted.amount, quoted.unit, sources.quote(said, quoted))
        for said in sources.statements
        for quoted in said.marks.amounts
        if quoted.kind is AmountKind.CONTRACT_VALUE
    ]
    if (in_crm := dossier.account.profile).annual_value:
        claims.append((in_crm.annual_value, in_crm.unit, sources.cite(dossier.account.profiles[-1])))
    known: list[Money] = [c.terms.annual_value for c in dossier.contracts if c.terms.annual_value]
    known += filter(None, [annual_fee(contract.terms, dossier.as_of.date())])
    wrong: dict[str, list[Citation]] = defaultdict(list)
    for amount, unit, citation in claims:
        if not any(amount == money.amount and unit in (None, money.unit) for money in known):
            wrong[show_amount(amount, unit) if unit else plain(amount)].append(citation)
    claimed = [f"{_speaker(citations[0])} says {amount}" for amount, citations in wrong.items()]
    if wrong:
        yield warned(
            "contract_value_mismatch",
            Severity.MEDIUM,
            f"The contract's annual value is {value}, but {listed(claimed)}. "
            "Credits are worked out from the contract alone.",
            (citation for citations in wrong.values() for citation in citations),
        )


def _speaker(citation: Citation) -> str:
    return "the customer" if citation.party == Party.CUSTOMER else citation.party or citation.source


def _sla_notices(sources: Sources) -> Iterator[Alert]:
    by_code: dict[str, list[Notice]] = defaultdict(list)
    for notice in sources.dossier.sla.notices:
        by_code[notice.code].append(notice)
    for code, notices in by_code.items():
        message = " ".join(notice.message for notice in notices[:_NOTICES_SPELLED_OUT])
        if rest := notices[_NOTICES_SPELLED_OUT:]:
            others = listed(notice.ticket_id for notice in rest if notice.ticket_id)
            message += f" The like holds for {others or counted(len(rest), 'more', 'more')}."
        yield Alert(kind=code, severity=_NOTICE_SEVERITY.get(code, Severity.MEDIUM), message=message)


def _incomplete_credit(sources: Sources) -> Iterator[Alert]:
    """Terms that are missing or only proposed have alerts of their own."""
    points = sources.dossier.sla.open_points
    if any(point.code not in ("no_terms", "terms_unconfirmed") for point in points):
        yield Alert(kind=INCOMPLETE, severity=Severity.HIGH, message=incomplete(points))


def _unconfirmed_terms(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    relied_on = {breach.contract_position for breach in dossier.sla.breaches if not breach.confirmed}
    if (contract := governing_contract(dossier)) and not contract.confirmed:
        relied_on.add(contract.position)
    if relied_on:
        yield Alert(
            kind="unconfirmed_terms",
            severity=Severity.HIGH,
            message="No manager has confirmed the contract's terms, so any credit is provisional.",
            evidence=cited(sources.cite(sources.entries[position]) for position in sorted(relied_on)),
        )


def _probable_duplicate(sources: Sources) -> Iterator[Alert]:
    dossier = sources.dossier
    others = dossier.ledger.get_many(Account, sorted(dossier.account.probable_duplicates))
    if names := listed(other.name for other in others if not other.merged_into):
        yield Alert(
            kind="probable_duplicate",
            severity=Severity.MEDIUM,
            message=f"This account may be the same as {names}. Any compensation escalates meanwhile.",
        )


def _files(sources: Sources) -> Iterator[Alert]:
    for file in sources.dossier.evidence:
        if file.reading is None:
            entry, why = (
                (file.unread, file.unread.event.reason)
                if file.unread
                else (file.stored, "It waits its turn.")
            )
            yield Alert(
                kind="unread_file",
                severity=Severity.MEDIUM,
                message=f"{file.name} is stored but was not read.",
                evidence=(Citation(position=entry.position, source=file.name, detail=why),),
            )
        elif rejections := file.reading.event.rejections:
            position = file.reading.position
            yield Alert(
                kind="rejected_rows",
                severity=Severity.HIGH,
                message=f"{counted(len(rejections), 'row')} of {file.name} could not be taken in.",
                evidence=cited(
                    Citation(position=position, source=file.name, detail=why) for why in rejections
                ),
            )


def tickets_on_twins(sources: Sources) -> Iterator[Alert]:
    """Only for a case with a table among its files, whose rows may name the customer in another way."""
    dossier = sources.dossier
    if not any(file.reading and file.reading.event.kind == "table" for file in dossier.evidence):
        return
    ledger, own = dossier.ledger, dossier.account
    for twin in ledger.get_many(
        Account, [*sorted(own.probable_duplicates), *flagged_against(ledger.db, own.id)]
    ):
        held = (
            select(func.count())
            .join_from(tickets, cases, cases.c.id == tickets.c.case_id)
            .where(tickets.c.account_id == twin.id, cases.c.position <= ledger.position)
        )
        if count := ledger.db.scalar(held):
            yield Alert(
                kind=TICKETS_ON_DUPLICATE,
                severity=Severity.HIGH,
                message=f"Not counted here: {counted(count, 'ticket')} of account {twin.id}, a probable "
                "duplicate of this one. If the two are one customer, merge them and add the table again.",
            )
