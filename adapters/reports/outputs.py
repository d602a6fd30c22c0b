"""The four files that an analysis gives, and its summary for a terminal."""

import re
from collections.abc import Iterable

from adapters.reports.briefing import briefing_mail
from adapters.reports.phrasing import decision_line, doubt, listed_findings, one_line, source_of, wrapped
from adapters.reports.resolution_report import report_markdown
from adapters.reports.spreadsheets import sla_csv, to_csv
from application.readers.ports import File
from domain.cases.reviews import FindingStatus
from projections.case_report import CaseReport
from projections.findings.alerts import TICKETS_ON_DUPLICATE
from projections.findings.finding import Finding
from projections.findings.wording import counted, listed, spaced

FINDINGS_FILE = "complaint_findings.csv"
SLA_FILE = "sla_analysis.csv"
REPORT_FILE = "complaint_resolution_report.md"
BRIEFING_FILE = "briefing.eml"

SENDER = "Caseledger <caseledger@localhost>"

FINDING_COLUMNS = ("finding_id", "finding_type", "evidence_source", "affected_party", "severity")

_OUTPUT_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\W?finding_id\W+finding_type\W+evidence_source|\W?sla_clause\W+breach_type"
    rb"|# Complaint resolution report: |(?:[^\r\n]+\r?\n)*X-Caseledger: briefing)"
)


def render_outputs(report: CaseReport, *, sender: str, to: str | None) -> dict[str, bytes]:
    return {
        FINDINGS_FILE: findings_csv(report.findings),
        SLA_FILE: sla_csv(report.sla),
        REPORT_FILE: report_markdown(report).encode(),
        BRIEFING_FILE: briefing_mail(report, sender=sender, to=to),
    }


def is_output(file: File) -> bool:
    """One of the four from an earlier run, under any name. Taking it in would make findings of findings."""
    return _OUTPUT_START.match(file.content[:4096]) is not None


def findings_csv(findings: Iterable[Finding]) -> bytes:
    rows = (
        (
            f.finding_id,
            f.finding_type,
            "; ".join(filter(None, (*dict.fromkeys(map(source_of, f.evidence)), doubt(f)))),
            f.affected_party,
            f.severity,
        )
        for f in findings
        if f.status is not FindingStatus.DISMISSED
    )
    return to_csv(FINDING_COLUMNS, rows)


def summary_text(report: CaseReport) -> str:
    findings, news = listed_findings(report), report.news
    held = {name: counted(count, name.removesuffix("s")) for name, count in report.counts.items()}
    elsewhere = [alert.message for alert in report.alerts if alert.kind == TICKETS_ON_DUPLICATE]
    if elsewhere and not report.counts["tickets"]:
        held["tickets"] = "tickets on a probable duplicate"
    lines = [one_line(f"Case {report.key}, {report.account.name}: {', '.join(held.values())}")]
    lines += [*(wrapped(message, width=100) for message in elsewhere), ""]
    lines.append(f"Findings: {len(findings) or 'none'}")
    for finding in findings:
        is_new = news.since and finding.finding_id in news.raised
        state = "new" if is_new else "" if finding.status is FindingStatus.OPEN else finding.status
        remarks = ", ".join(filter(None, (state, "suggested" * finding.suggested)))
        lines.append(f"  {finding.severity:9} {finding.finding_type:24} {remarks}".rstrip())
        if finding.suggestion and finding.suggestion.quote and finding.status.stands:
            lines.append(f"  {'':9} “{one_line(finding.suggestion.quote, 80)}”")
    if established := [spaced(alert.kind) for alert in report.alerts if not alert.suggested]:
        lines.append(wrapped(f"Alerts: {listed(established, 20)}", width=100))
    suggested = (alert for alert in report.alerts if alert.suggested)
    lines += (wrapped(f"Alert: {spaced(alert.kind)}. {doubt(alert, 80)}", width=100) for alert in suggested)
    lines += ["", wrapped(report.credit_summary, width=100)]
    lines += (wrapped(row.note, "  ", 100) for row in report.sla.rows)
    for title, is_suggested in (("To decide:", False), ("To decide, if a suggestion holds:", True)):
        if decisions := [one for one in report.decisions if one.suggested is is_suggested]:
            lines += ["", title, *(wrapped(decision_line(one), "  - ", 100) for one in decisions)]
    return "\n".join(lines)
