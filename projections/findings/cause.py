"""Findings about the cause: who says what it is, and what the record shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from domain.cases.legal import Legal
from domain.cases.reviews import FindingStatus, FindingType, Severity
from domain.cases.tickets import Tickets, TicketState
from domain.events import Entry
from domain.moments import instant, show_moment
from domain.money import plain
from domain.names import code_key
from domain.products import Product
from domain.signals import CueKind, Party, SignalKind
from projections.dossier import Dossier
from projections.findings.finding import Citation, Finding, raised
from projections.findings.sources import Sources, Statement
from projections.findings.wording import fault_name, listed, sentence_case, tenths
from projections.indexes.fingerprints import products_named

_TEAMS = (Party.ENGINEERING, Party.PRODUCT)
_COMPLAINING = (SignalKind.SARCASM, SignalKind.CHURN_THREAT, SignalKind.LEGAL_THREAT)


@dataclass(frozen=True)
class Stances:
    """The latest word on the cause from engineering and from product."""

    confirming: list[Statement]
    disputing: list[Statement]


@dataclass(frozen=True)
class Repeat:
    """A fault that was reported again after a ticket about it was closed."""

    fault: str
    tickets: list[Entry[TicketState]]
    after: TicketState


def stances(sources: Sources) -> Stances:
    latest = {
        said.party: said
        for said in sources.statements
        if said.party in _TEAMS and (_disputes(said) or said.signals(SignalKind.BUG_CONFIRMED))
    }
    words = [latest[team] for team in _TEAMS if team in latest]
    return Stances([w for w in words if not _disputes(w)], [w for w in words if _disputes(w)])


def teams(statements: Sequence[Statement]) -> str:
    return listed(said.party or "staff" for said in statements)


def confirmed_bug(sources: Sources) -> Iterator[Finding]:
    words = stances(sources)
    if not words.confirming or words.disputing:
        return
    who = sentence_case(teams(words.confirming))
    faults = listed(fault_name(fault) for said in words.confirming for fault in said.marks.topics.faults)
    bug = f"a firmware or software bug ({faults})" if faults else "a firmware or software bug"
    legal = "Legal has not confirmed it, so we may not tell the customer"
    if Legal.of(sources.dossier.case).fault_confirmed:
        legal = "Legal has confirmed it, so a reply may say so"
    yield raised(
        sources.dossier,
        FindingType.FIRMWARE_BUG_CONFIRMED,
        Severity.CRITICAL,
        f"{who} reported {bug}. {legal}",
        f"{who} confirmed {bug}, and neither team's latest word disputes it. {legal}.",
        sources.quoting(words.confirming, SignalKind.BUG_CONFIRMED),
        grounds=(said.key for said in words.confirming),
    )


def blame_shift(sources: Sources, systemic: Sequence[Finding]) -> Iterator[Finding]:
    blames = [said for said in sources.saying(SignalKind.BLAME_SHIFT) if said.party is not Party.CUSTOMER]
    if not blames or not (against := _pointing_at_product(sources, systemic)):
        return
    who, blaming = sentence_case(teams(blames)), list(sources.quoting(blames, SignalKind.BLAME_SHIFT))
    finding = raised(
        sources.dossier,
        FindingType.ENGINEERING_BLAME_SHIFT,
        Severity.HIGH,
        f"{who} put the cause on the customer's side, against other evidence",
        f"{who} put the cause on the customer's side, while other evidence points at the product: "
        f"{listed(against)}.",
        [*blaming, *(c for some in against.values() for c in some[:3])],
        grounds=(said.key for said in blames),
        needs=[blaming, [citation for some in against.values() for citation in some]],
    )
    overruling = [_overruling(sources, blame) for blame in blames]
    if all(overruling) and (last := overruling[-1]):
        verb = "withdrew" if last.party == blames[-1].party else "overruled"
        reason = f"{sentence_case(teams([last]))} {verb} that view on {show_moment(last.entry.occurred_at)}."
        finding = finding.settled(FindingStatus.SUPERSEDED, reason)
    yield finding


def high_defect_rates(sources: Sources) -> Iterator[Finding]:
    dossier = sources.dossier
    multiple = dossier.ledger.rules.findings.defect_rate_multiple
    for product in dossier.products or _products_in_letters(sources):
        facts = product.facts
        rate, average = facts.defect_rate_percent, facts.industry_average_percent
        if not rate or average is None or rate < multiple * average:
            continue
        figures = f"{plain(rate)}% against an industry average of {plain(average)}%"
        times = f", or {tenths(rate / average)} times as high" if average else ""
        yield raised(
            dossier,
            FindingType.HIGH_DEFECT_RATE,
            Severity.HIGH,
            f"The defect rate on record for {facts.name} is {figures}",
            f"The defect rate of {facts.name} is {figures}{times}. The threshold is {plain(multiple)} times.",
            [sources.cite(product.latest, facts.note, figures)],
            subject=code_key(facts.name),
            grounds=[plain(rate)],
            affected=f"{dossier.account.name}; other {facts.name} customers",
        )


def repeats(dossier: Dossier) -> list[Repeat]:
    """The most often reported fault comes first."""
    by_fault: dict[str, list[tuple[str, Entry[TicketState]]]] = defaultdict(list)
    for entry in sorted(Tickets.of(dossier.case).latest.values(), key=lambda e: instant(e.event.opened_at)):
        for fault in entry.event.topics.faults:
            by_fault[code_key(fault)].append((fault, entry))
    found = []
    for reports in by_fault.values():
        entries = [entry for _, entry in reports]
        if fixed := next(
            (e.event for e in reversed(entries) if _came_back(e.event, entries[-1].event)), None
        ):
            found.append(Repeat(reports[0][0], entries, fixed))
    return sorted(found, key=lambda repeat: -len(repeat.tickets))


def cite_repeat(sources: Sources, repeat: Repeat) -> list[Citation]:
    last = repeat.tickets[-1]
    again = (
        "was reopened" if last.event is repeat.after else f"came after {repeat.after.ticket_id} was closed"
    )
    return [sources.cite(last, last.event.issue, f"{last.event.ticket_id} {again}")]


def _came_back(earlier: TicketState, later: TicketState) -> bool:
    if earlier is later:
        return bool(later.reopenings)
    products = [set(map(code_key, ticket.topics.products)) for ticket in (earlier, later)]
    same_product = not all(products) or not products[0].isdisjoint(products[1])
    closed_first = instant(earlier.resolved_at or earlier.opened_at) < instant(later.opened_at)
    return earlier.is_closed and closed_first and same_product


def _products_in_letters(sources: Sources) -> list[Product]:
    """A complaint with no mail headers is read as pages. A brochure names products too, but asks nothing."""
    ledger, pages = sources.dossier.ledger, [said for said in sources.statements if said.page]
    complaints = (s for s in pages if s.marks.demands or any(map(s.signals, _COMPLAINING)))
    names = [] if sources.dossier.product_names else [n for s in complaints for n in s.marks.topics.products]
    return ledger.get_many(Product, products_named(ledger.db, names)) if names else []


def _disputes(said: Statement) -> bool:
    return bool(said.signals(SignalKind.BLAME_SHIFT) or said.cues(CueKind.BUG_DENIED))


def _pointing_at_product(sources: Sources, systemic: Sequence[Finding]) -> dict[str, list[Citation]]:
    known = [said for said in sources.saying(SignalKind.BUG_CONFIRMED) if said.party is not Party.CUSTOMER]
    again = [citation for repeat in repeats(sources.dossier)[:1] for citation in cite_repeat(sources, repeat)]
    told = [said for said in sources.saying(CueKind.RECURRENCE) if not said.signals(SignalKind.BLAME_SHIFT)]
    if sources.saying(CueKind.FIX_CLAIMED) or any(ticket.is_closed for ticket in sources.dossier.tickets):
        again += (sources.quote(said, said.cues(CueKind.RECURRENCE)[0]) for said in told[:1])
    found = {
        "a bug that colleagues know of": list(sources.quoting(known, SignalKind.BUG_CONFIRMED)),
        "a recurrence after a fix": again,
        "the same report from another customer": [finding.evidence[0] for finding in systemic],
    }
    return {reason: evidence for reason, evidence in found.items() if evidence}


def _overruling(sources: Sources, blame: Statement) -> Statement | None:
    """A later confirmation by the same team. Either technical team can overrule anyone else."""
    entitled = (blame.party,) if blame.party in _TEAMS else (blame.party, *_TEAMS)
    index = next(index for index, said in enumerate(sources.statements) if said is blame)
    # A note or a file does not say when it was written, so the order of recording decides.
    after = (
        sources.statements[index + 1 :]
        if blame.party
        else [s for s in sources.statements if s.entry.position > blame.entry.position]
    )
    later = (said for said in after if said.party and said.party in entitled)
    return next((s for s in later if s.signals(SignalKind.BUG_CONFIRMED) and not _disputes(s)), None)
