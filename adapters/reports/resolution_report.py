"""The report on a case, in the order in which a manager needs it."""

from collections.abc import Iterator, Mapping, Sequence
from uuid import UUID

from adapters.reports.markdown import bullets, section, table, text
from adapters.reports.phrasing import (
    THREATS,
    WANTS,
    by_when,
    deadline_of,
    doubt,
    listed_findings,
    show_day,
    situation,
    source_of,
    symptoms_line,
    with_doubt,
)
from domain.cases.reviews import FindingStatus, Severity
from domain.moments import instant, show_moment
from domain.money import show_amount
from domain.sla.results import Row
from projections.case_report import CaseReport
from projections.findings.contract import ruling
from projections.findings.finding import Alert, Citation, Conclusion, Finding, caveat
from projections.findings.wording import counted, hours, sentence_case, spaced
from projections.timeline import TimelineItem

_EXCLUSION = {"no": "no", "yes": "yes", "pending_legal": "pending legal"}

_FILING = (
    "evidence.",
    "account.opened",
    "account.contact",
    "message.read",
    "message.mark_",
    "account.mark_",
    "message.linked",
    "case.assessed",
)
_WORDING = {"issue", "resolution"}


def report_markdown(report: CaseReport) -> str:
    unread = [alert for alert in report.alerts if alert.kind == "unread_file"]
    blocks = [
        f"# Complaint resolution report: {text(report.account.name)}",
        f"Case {text(report.key)} ({report.status}): {text(report.title)}",
        f"As of {show_moment(report.as_of)}, at ledger position {report.position}. "
        "**Internal: not for the customer.**",
        section("Bottom line", bullets(_bottom_line(report)), *_suggestions(report)),
        section("Decisions needed", *_decisions(report)),
        section("What the customer wants", _demands(report) or "No demand is on record.", *_sums(report)),
        section("What we owe, and why", *_credit(report)),
        section("Legal guidance", bullets(_guidance(report))),
        section("Compensation, escalations and commitments", _items(report)),
        section("Findings", *_findings(report)),
        section("Alerts", "\n".join(_alert(alert) for alert in report.alerts if alert not in unread)),
        section("Unread files", _unread(unread)),
        section("Timeline", *timeline_tables(report.timeline)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bottom_line(report: CaseReport) -> Iterator[str]:
    yield text(situation(report))
    if report.contract:
        yield f"**{text(report.credit_summary)}**"
    yield from (text(line) for line, one in _gravest(report) if not one.suggested)
    if report.fault_confirmed:
        yield "Legal has confirmed a product fault, so a reply may say so."
    elif report.findings and report.about_a_product:
        yield "Legal has not confirmed a product fault, so no reply may admit one."


def _gravest(report: CaseReport) -> Iterator[tuple[str, Conclusion]]:
    for finding in report.findings:
        if finding.status.stands and finding.severity is Severity.CRITICAL:
            yield f"{finding.headline}.", finding
    yield from ((alert.message, alert) for alert in report.alerts if alert.kind == "disputed_cause")


def _suggestions(report: CaseReport) -> Iterator[str]:
    found = [*((alert.message, alert) for alert in report.alerts if alert.kind in THREATS), *_gravest(report)]
    lines = [*(with_doubt(line, one) for line, one in found if one.suggested), symptoms_line(report)]
    if any(lines):
        yield "**Suggested, and not established.** Read the words before you act:"
        yield bullets(text(line, 1000) for line in lines if line)


def _decisions(report: CaseReport) -> Iterator[str]:
    ordered = sorted(report.decisions, key=lambda decision: decision.suggested)
    rows = [(n, d.who, d.what, by_when(d) or "no deadline", doubt(d)) for n, d in enumerate(ordered, 1)]
    headings = ("#", "Who", "Decision", "When")
    if suggested := [row for row in rows if row[-1]]:
        yield table(headings, (row[:-1] for row in rows if not row[-1]))
        yield "**If a suggestion holds:**"
        yield table((*headings, "Rests on"), suggested)
    else:
        yield table(headings, (row[:-1] for row in rows)) or "None."


def _demands(report: CaseReport) -> str:
    rows = (
        (sentence_case(WANTS[d.kind]), f"“{d.evidence.quote}”", deadline_of(d), _place(d.evidence))
        for d in report.demands
    )
    return table(("Demand", "In their words", "Deadline", "Source"), rows)


def _sums(report: CaseReport) -> Iterator[str]:
    if report.sums_named:
        yield "Sums that the customer names, which are no basis for a credit:"
        yield bullets(map(_citation, report.sums_named))


def _credit(report: CaseReport) -> Iterator[str]:
    sla = report.sla
    yield text(report.credit_summary)
    yield table(
        ("Clause", "Breach", "Count", "Credit", "Exclusion applies", "Calculation"),
        (
            (
                row.sla_clause,
                row.breach_type,
                row.breach_count,
                _amount(row, bool(sla.open_points)),
                _EXCLUSION[row.exemption_applies],
                row.note,
            )
            for row in sla.rows
        ),
    )
    breached = {breach.metric for breach in sla.breaches} | {"response"}
    yield table(
        ("Ticket", "Priority", "Clock", "Target", "Counted", "Result"),
        (
            (c.ticket_id, c.priority, c.metric, _hours(c.target_minutes), _hours(c.elapsed_minutes), c.status)
            for c in sla.clocks
            if c.metric in breached
        ),
    )
    yield bullets(map(text, _basis(report)))


def _amount(row: Row, is_incomplete: bool) -> str:
    if is_incomplete and not row.compensation_amount and row.exemption_applies != "yes":
        return "incomplete"
    return show_amount(row.compensation_amount, row.unit) if row.unit else "none"


def _basis(report: CaseReport) -> Iterator[str]:
    if contract := report.contract:
        name = f"contract {contract.reference}" if contract.reference else "the contract"
        value = f", worth {contract.annual_value} a year" if contract.annual_value else ""
        state = "were confirmed by a manager" if contract.confirmed else "are not confirmed"
        state = "were relayed by an operator, on a manager's behalf" if contract.relayed else state
        yield f"The basis is {name}{value}. Its terms {state}."
    yield from (with_doubt(a.message, a) for a in report.alerts if a.kind == "contract_value_mismatch")
    yield from (f"{ruling(one)}." for one in report.sla.exclusions if one.state != "pending_legal")
    windows = [breach.claim_by for breach in report.sla.breaches if breach.claim_by]
    if report.claimed_at and windows and not any(breach.late_claim for breach in report.sla.breaches):
        claim = f"The complaint of {report.claimed_at:%Y-%m-%d} counts as the claim"
        yield f"{claim}, and came in time: the earliest window closes on {min(windows)}."
    for metric in sorted({clock.metric for clock in report.sla.clocks if clock.status == "unknown"}):
        count = sum(clock.status == "unknown" and clock.metric == metric for clock in report.sla.clocks)
        yield f"The {metric} clock is unknown for {counted(count, 'ticket')}: the records lack the times."


def _guidance(report: CaseReport) -> Iterator[str]:
    for one in report.guidance:
        relayed = " An operator relayed it on legal's behalf." if one.relayed else ""
        yield f"{show_moment(one.occurred_at)}: {text(one.ruling)}. “{text(one.summary, 2000)}”{relayed}"


def _items(report: CaseReport) -> str:
    rows = ((item.label, item.status, item.due and show_day(item.due), item.note) for item in report.items)
    return table(("What", "Status", "Due", "Note"), rows)


def _findings(report: CaseReport) -> Iterator[str]:
    findings = sorted(listed_findings(report), key=lambda finding: not finding.status.stands)
    rows = (
        (n, f.finding_type, f.severity, _status(f, report), f.headline) for n, f in enumerate(findings, 1)
    )
    yield table(("#", "Type", "Severity", "Status", "In short"), rows) or "None."
    for number, finding in enumerate(findings, 1):
        yield f"### {number}. `{finding.finding_type}`: {finding.severity}, {_status(finding, report)}"
        yield " ".join(text(words, 2000) for words in (finding.explanation, finding.status_reason) if words)
        yield bullets(map(_citation, finding.evidence))
        yield f"Affects {text(finding.affected_party)}. Id `{finding.finding_id}`."
    if dismissed := [finding for finding in report.findings if finding.status is FindingStatus.DISMISSED]:
        yield "### Dismissed"
        yield bullets(f"`{finding.finding_type}`: {text(finding.status_reason)}" for finding in dismissed)


def _status(finding: Finding, report: CaseReport) -> str:
    is_new = report.news.since and finding.finding_id in report.news.raised
    status = f"{finding.status}, suggested" if finding.suggested else finding.status
    return f"{status} (new)" if is_new else status


def _alert(alert: Alert) -> str:
    standing = f"{alert.severity}, suggested" if alert.suggested else alert.severity
    heading = f"- **{sentence_case(spaced(alert.kind))}** ({standing}). {text(alert.message, 2000)}"
    return "\n".join([heading, *(f"  - {_citation(citation)}" for citation in alert.evidence)])


def _citation(citation: Citation) -> str:
    quote = citation.quote and f"“{text(citation.quote)}”"
    said = ". ".join(
        filter(None, (citation.detail and text(sentence_case(citation.detail)).rstrip("."), quote))
    )
    place = text(_place(citation, f", position {citation.position}"))
    return f"{said} — {place}" if said else place


def _place(citation: Citation, more: str = "") -> str:
    when = f", {show_moment(citation.occurred_at)}" if citation.occurred_at else ""
    return source_of(citation) + when + more + (f"; {caveat(citation)}" if citation.suggested_by else "")


def _unread(alerts: list[Alert]) -> str:
    files = bullets(f"{text(c.source)}: {text(c.detail)}" for alert in alerts for c in alert.evidence)
    return files and f"These are stored with the case, and nothing above draws on them.\n\n{files}"


def _hours(minutes: int | None) -> str:
    return "" if minutes is None else hours(minutes)


def timeline_tables(items: Sequence[TimelineItem]) -> Iterator[str]:
    """The whole timeline, with the story apart from the filing."""
    files = {item.stream: item.data["name"] for item in items if item.type == "evidence.stored"}
    story = sorted(
        (i for i in items if not _is_filing(i)), key=lambda i: (instant(i.occurred_at), i.position)
    )
    yield "A fact that states no time of its own stands at the time when it was recorded."
    yield _table(story, files)
    if filing := [item for item in items if _is_filing(item)]:
        yield "### Files and record-keeping"
        yield _table(filing, files)


def _is_filing(item: TimelineItem) -> bool:
    if item.type == "case.ticket_revised":
        return _WORDING.issuperset(item.data["changed"])
    return item.type.startswith(_FILING)


def _table(items: Sequence[TimelineItem], files: Mapping[UUID, str]) -> str:
    rows = (
        (
            show_moment(i.occurred_at),
            _what(i, files),
            f"{i.actor.name or i.actor.role}{i.actor.provenance}",
            i.position,
        )
        for i in items
    )
    return table(("When", "What", "Recorded by", "Position"), rows)


def _what(item: TimelineItem, files: Mapping[UUID, str]) -> str:
    if item.type == "case.ticket_logged":
        hours = item.data["response_time_h"]
        facts = (hours and f"answered in {hours} h", item.data["resolution"], item.data["status"])
        known = "; ".join(filter(None, facts))
        return f"{item.summary} ({known})" if known else item.summary
    if item.stream in files and item.type != "evidence.stored":
        return f"{files[item.stream]}: {item.summary.partition(': ')[0]}"
    return item.summary
