"""Work that follows from an open complaint's alerts and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from domain.cases.legal import Legal
from domain.cases.reviews import FindingType, Severity
from domain.moments import instant
from domain.signals import DemandKind
from projections.findings.finding import Citation, suggestion_in
from projections.findings.wording import listed
from projections.work.items import CASEWORKER, LAWYERS, MANAGERS, Audience, Item, Kind
from projections.work.situation import Situation

_ON_FINDING = {
    FindingType.SOCIAL_MEDIA_RISK: (
        MANAGERS,
        "Choose who handles the public post. Invite private contact, and offer nothing in public.",
    ),
    FindingType.SYSTEMIC_ISSUE: (
        replace(MANAGERS, label="Product"),
        "Decide whether to warn the other customers of this product.",
    ),
    FindingType.SALES_OVERCOMMIT: (MANAGERS, "Ask sales what was promised, then honour it or withdraw it."),
}
_FROM_ENGINEERING = {
    DemandKind.FIX: "a date for a lasting fix",
    DemandKind.EXPLANATION: "a root cause analysis",
}


def critical_alerts(now: Situation) -> Iterator[Item]:
    """Due at once. Legal's guidance settles a threat that came before it."""
    for alert in (alert for alert in now.alerts if alert.severity is Severity.CRITICAL):
        since = now.sources.entries.get(_newest(alert.evidence), now.case.opened)
        to, what = MANAGERS, f"Look into this at once. {alert.message}"
        if alert.kind == "legal_threat":
            if any(entry.position > since.position for entry in Legal.of(now.case).guidance):
                continue
            to = Audience("everyone", LAWYERS.label)
            what = "Review the threat of legal action or a regulator before we reply."
        key = f"{alert.kind}:{since.position}"
        yield Item(
            Kind.ALERT, key, to, what, since, since.recorded_at, can_be_seen=True, suggestion=alert.suggestion
        )


def findings(now: Situation) -> Iterator[Item]:
    for kind, (to, what) in _ON_FINDING.items():
        if finding := now.findings.get(kind):
            # Each further customer who reports a fault is no news.
            news = 0 if kind is FindingType.SYSTEMIC_ISSUE else _newest(finding.evidence)
            yield _follow_up(now, f"{kind}:{news}", to, what, finding.suggestion)


def cause(now: Situation) -> Iterator[Item]:
    if bug := now.findings.get(FindingType.FIRMWARE_BUG_CONFIRMED):
        ruling = Legal.of(now.case).fault_ruling
        said_at = max((instant(c.occurred_at) for c in bug.evidence if c.occurred_at), default=None)
        is_stale = (
            ruling and not ruling.event.fault_confirmed and said_at and instant(ruling.occurred_at) < said_at
        )
        if ruling is None or is_stale:
            why = (
                "Its last guidance came before the technical finding."
                if ruling
                else "No reply may name it before."
            )
            what = f"Decide whether we may tell the customer the cause. {why}"
            yield Item(
                Kind.QUESTION, "cause", LAWYERS, what, now.case.opened, now.due, suggestion=bug.suggestion
            )
    asked = listed(
        need for kind, need in _FROM_ENGINEERING.items() if any(d.kind is kind for d in now.demands)
    )
    steps = ["agree one account of the cause with product"] if now.warns("disputed_cause") else []
    steps += [f"give the case owner {asked}"] if asked else []
    if steps:
        what = f"Have engineering {', then '.join(steps)}."
        reasons = [one.suggestion for one in now.alerts if one.kind == "disputed_cause"]
        reasons += (suggestion_in([d.evidence]) for d in now.demands if d.kind in _FROM_ENGINEERING)
        to = replace(CASEWORKER, label="Engineering")
        yield _follow_up(now, what, to, what, reasons[0] if all(reasons) else None)


def files(now: Situation) -> Iterator[Item]:
    for file in now.dossier.evidence if now.is_complaint else ():
        if file.reading is None:
            what = "Look at an unread file, which the analysis leaves out."
        elif file.reading.event.rejections:
            what = "Correct the rejected rows and take the file in again: they may hold a breach."
        else:
            continue
        item = _follow_up(now, f"{file.id}:{file.reading is None}", CASEWORKER, what)
        yield replace(item, since=file.stored, target="file", target_id=file.id, quotes=file.stored)


def _follow_up(now: Situation, key: str, to: Audience, what: str, suggestion: Citation | None = None) -> Item:
    return Item(
        Kind.FOLLOW_UP, key, to, what, now.case.opened, now.due, can_be_seen=True, suggestion=suggestion
    )


def _newest(evidence: Sequence[Citation]) -> int:
    return max((citation.position for citation in evidence), default=0)
