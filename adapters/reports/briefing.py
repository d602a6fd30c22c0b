"""The manager's mail. It may be forwarded, or disclosed in a dispute, so it admits no fault."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from adapters.reports.phrasing import (
    WANTS,
    deadline_of,
    decision_line,
    one_line,
    show_day,
    situation,
    wrapped,
)
from domain.cases.review_events import Severity
from domain.moments import show_moment
from domain.replies.checks import admits_fault
from projections.case_report import CaseReport
from projections.findings.finding import Finding
from projections.findings.wording import counted, listed, sentence_case

MOST_LINES = 10
_WITHHELD = "One item is worded too freely for mail. See the report."
_SAID_ELSEWHERE = {"churn_threat", "legal_threat", "unread_file"}


def briefing_mail(report: CaseReport, *, sender: str, to: str | None) -> bytes:
    mail = EmailMessage(policy=SMTP)
    mail["From"] = one_line(sender)
    mail["To"] = one_line(to) if to else "undisclosed-recipients:;"
    mail["Subject"] = briefing_subject(report)
    mail["Date"] = format_datetime(datetime.now(UTC))
    domain = next((address.domain for address in mail["From"].addresses), "")
    mail["Message-ID"] = make_msgid(domain=domain if domain and domain.isascii() else "caseledger.invalid")
    mail["Auto-Submitted"] = "auto-generated"
    mail["Sensitivity"] = "Company-Confidential"
    mail.set_content(briefing_text(report), cte="8bit")
    return mail.as_bytes()


def briefing_subject(report: CaseReport) -> str:
    needed = (
        f"{counted(len(report.decisions), 'decision')} needed" if report.decisions else "nothing to decide"
    )
    kind = "Update" if report.news.since else "Briefing"
    # The mail library would decode anything that looks like an encoded word.
    about = one_line(f"{report.account.name}, case {report.key}", 150).replace("=?", "= ?")
    return f"[Internal] {kind}{'' if admits_fault(about) else f' on {about}'}: {needed}"


def briefing_text(report: CaseReport) -> str:
    blocks = [
        _checked(f"Internal: do not forward to the customer. As of {show_moment(report.as_of)}."),
        _checked(f"{situation(report)} {report.credit_summary}"),
        _block("New since the last briefing", _news(report) if report.news.since else ()),
        _block("Decisions needed", map(decision_line, report.decisions), numbered=True),
        _block("The customer wants", _wants(report)),
        _block("The credit", _credit(report)),
        _block("Still open" if report.news.since else "Findings", _standing(report)),
        _block("Also note", _notes(report)),
        _checked(_closing(report)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _news(report: CaseReport) -> Iterator[str]:
    news = report.news
    changed = [finding for finding in report.findings if finding.finding_id in news.changed]
    lines = [f"{finding.headline}." for finding in report.findings if finding.finding_id in news.raised]
    lines += map(_change, changed)
    lines += (alert.message for alert in report.alerts if alert.kind in news.alerts)
    if news.credit_before:
        lines.append(f"The credit has changed. Last time: {news.credit_before}")
    quiet = (
        f"{counted(news.events, 'new event')}, which changed no finding and no credit."
        if news.events
        else "Nothing."
    )
    yield from dict.fromkeys(lines) or [quiet]


def _change(finding: Finding) -> str:
    if finding.status.stands:
        return f"{finding.headline} (updated)."
    return finding.status_reason or f"{finding.headline} ({finding.status})."


def _wants(report: CaseReport) -> Iterator[str]:
    undated = [demand for demand in report.demands if not demand.deadline]
    if wants := listed((WANTS[demand.kind] for demand in undated), len(WANTS)):
        yield f"{sentence_case(wants)}."
    yield from (f"{sentence_case(WANTS[d.kind])} {deadline_of(d)}." for d in report.demands if d.deadline)


def _credit(report: CaseReport) -> Iterator[str]:
    yield from (f"{sentence_case(row.note)}." for row in report.sla.rows)
    yield from (alert.message for alert in report.alerts if alert.kind == "contract_value_mismatch")
    yield from (f"{item.label}: {item.status}." for item in report.items if item.kind == "compensation")


def _standing(report: CaseReport) -> Iterator[str]:
    told = [*report.news.raised, *report.news.changed] if report.news.since else []
    for finding in report.findings:
        if finding.status.stands and finding.finding_id not in told:
            yield f"{finding.headline} ({finding.severity})."


def _notes(report: CaseReport) -> Iterator[str]:
    told = _SAID_ELSEWHERE | set(report.news.alerts if report.news.since else ())
    for alert in report.alerts:
        if alert.kind not in told and alert.severity.rank <= Severity.HIGH.rank:
            yield alert.message
    yield from (
        f"{item.label}, due {show_day(item.due)}: {item.status}." for item in report.items if item.due
    )


def _closing(report: CaseReport) -> str:
    legal = (
        "has given its confirmation of the cause" if report.fault_confirmed else "has not confirmed any cause"
    )
    return (
        f"Legal {legal}, and this mail admits nothing. The quotations and the timeline are in "
        "complaint_resolution_report.md."
    )


def _block(title: str, lines: Iterable[str], numbered: bool = False) -> str:
    shown = list(lines)
    if len(shown) > MOST_LINES + 1:
        shown[MOST_LINES:] = [f"{len(shown) - MOST_LINES} more are in the report."]
    items = [_checked(line, f"{number}. " if numbered else "- ") for number, line in enumerate(shown, 1)]
    return "\n".join([title.upper(), *items]) if items else ""


def _checked(line: str, mark: str = "") -> str:
    """Names and codes come from users, so each line is checked, whoever worded it."""
    return wrapped(_WITHHELD if admits_fault(one_line(line)) else line, mark)
