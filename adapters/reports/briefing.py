"""The manager's mail. It may be forwarded, or disclosed in a dispute, so it admits no fault."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from adapters.reports.phrasing import (
    THREATS,
    WANTS,
    deadline_of,
    decision_line,
    one_line,
    show_day,
    situation,
    symptoms_line,
    wrapped,
)
from domain.cases.reviews import FindingType, Severity
from domain.moments import show_moment
from domain.replies.checks import admits_fault
from projections.case_report import CaseReport
from projections.findings.alerts import INCOMPLETE
from projections.findings.credit import credit_in_short
from projections.findings.finding import SUBJECTS, Alert, Conclusion, Finding
from projections.findings.wording import counted, listed, sentence_case
from projections.work.items import Kind

MOST_LINES = 7
_CLOCKS_NAMED = 2
_WITHHELD = "One item is worded too freely for mail. See the report."
_SAID_ELSEWHERE = {*THREATS, "unread_file", INCOMPLETE}
_QUOTED = {FindingType.SOCIAL_MEDIA_RISK, FindingType.SALES_OVERCOMMIT}
_FIX_PLANNED = re.compile(r"(?i)(?:fix|patch).{0,60}(?:expected|planned|due|scheduled)|预计.{0,30}修复")
# An English briefing is then plain ASCII, which every mail program shows alike.
_PLAIN = str.maketrans({"“": '"', "”": '"', "×": "x", "…": "..."})


def briefing_mail(report: CaseReport, *, sender: str, to: str | None) -> bytes:
    subject, body = briefing_subject(report), briefing_text(report)
    # Encoded words must be folded, but a folded plain subject gains a space in some programs.
    mail = EmailMessage(policy=SMTP.clone(max_line_length=250) if subject.isascii() else SMTP)
    mail["From"] = one_line(sender)
    mail["To"] = one_line(to) if to else "undisclosed-recipients:;"
    mail["Subject"] = subject
    mail["Date"] = format_datetime(datetime.now(UTC))
    domain = next((address.domain for address in mail["From"].addresses), "")
    mail["Message-ID"] = make_msgid(domain=domain if domain and domain.isascii() else "caseledger.invalid")
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Caseledger"] = "briefing"
    mail["Sensitivity"] = "Company-Confidential"
    mail.set_content(body, cte="7bit" if body.isascii() else "8bit")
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
        _checked(situation(report)),
        _checked(report.credit_summary) if report.contract else "",
        _block("New since the last briefing", _news(report) if report.news.since else (), most=12),
        _block("Decisions needed", _decisions(report), numbered=True),
        _block("If a suggestion holds", (decision_line(one) for one in report.decisions if one.suggested)),
        _block("The customer wants" + _as_read(report), _wants(report)),
        _block("The credit", _credit(report)),
        _block("Still open" if report.news.since else "Findings", _standing(report)),
        _block("Suggested, not confirmed", _suggestions(report), most=12),
        _block("Also note", _notes(report)),
        _checked(_closing(report)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _decisions(report: CaseReport) -> Iterator[str]:
    """A case's many clocks must not crowd out what only a manager can decide."""
    later = [one.id for one in report.decisions if one.kind is Kind.CLOCK][_CLOCKS_NAMED:]
    left_out = set(later)
    for one in (one for one in report.decisions if not one.suggested):
        if one.id not in left_out:
            yield decision_line(one)
        elif one.id == later[0]:
            yield f"{one.who}: Attend to {counted(len(later), 'more clock')}, listed in the report."


def _news(report: CaseReport) -> Iterator[str]:
    news = report.news
    changed = [finding for finding in report.findings if finding.finding_id in {*news.raised, *news.changed}]
    lines = [_told(f, "" if f.finding_id in news.raised else "updated") for f in changed if f.status.stands]
    ended: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding in (finding for finding in changed if not finding.status.stands):
        ended[finding.status, finding.status_reason or ""].append(SUBJECTS[finding.finding_type])
    lines += (f"{status.capitalize()}: {listed(what)}. {why}" for (status, why), what in ended.items())
    if news.credit_before:
        now = credit_in_short(report.credits, report.sla.open_points)
        lines.append(f"The credit was {news.credit_before}. It is now {now}.")
    lines += (_doubting(alert.message, alert) for alert in report.alerts if alert.kind in news.alerts)
    quiet = f"{counted(news.events, 'new event')}, which changed no finding and no credit."
    yield from lines or [quiet if news.events else "Nothing."]


def _told(finding: Finding, remark: str) -> str:
    """The headline, with the source's own words where they add a fact and admit nothing."""
    remark = ", ".join(filter(None, (remark, "suggested" * finding.suggested)))
    line = f"{finding.headline} ({remark})." if remark else f"{finding.headline}."
    is_bug = finding.finding_type is FindingType.FIRMWARE_BUG_CONFIRMED
    for citation in finding.evidence if is_bug or finding.finding_type in _QUOTED else ():
        quote = one_line(citation.quote or "", 160)
        if is_bug:
            quote = next(filter(_FIX_PLANNED.search, re.split("[;；，] ?|, ", quote)), "")
        if quote and not admits_fault(quote):
            return f"{line} From {citation.party or citation.source}: “{quote}”"
    return line if is_bug else _beside_quotation(line, finding)


def _doubting(line: str, conclusion: Conclusion) -> str:
    return _beside_quotation(f"{line} This is only suggested.", conclusion) if conclusion.suggested else line


def _beside_quotation(line: str, conclusion: Conclusion) -> str:
    """Words that admit a fault stay in the report."""
    read = conclusion.suggestion
    if read is None or not read.quote or admits_fault(quote := one_line(read.quote, 120)):
        return line
    return f"{line} From {read.party or read.source}: “{quote}”"


def _suggestions(report: CaseReport) -> Iterator[str]:
    news = report.news
    for alert in (alert for alert in report.alerts if alert.suggested):
        is_news = news.since and alert.kind in news.alerts
        if not is_news and (alert.kind in THREATS or _is_noted(report, alert)):
            yield _beside_quotation(alert.message, alert)
    yield from (
        _told(finding, "" if news.since else finding.severity)
        for finding in _untold(report)
        if finding.suggested
    )
    if not news.since and (symptoms := symptoms_line(report)):
        yield symptoms


def _as_read(report: CaseReport) -> str:
    return " (as read, not confirmed)" if any(one.evidence.suggested_by for one in report.demands) else ""


def _wants(report: CaseReport) -> Iterator[str]:
    undated = [demand for demand in report.demands if not demand.deadline]
    if wants := listed((WANTS[demand.kind] for demand in undated), len(WANTS)):
        yield f"{sentence_case(wants)}."
    yield from (f"{sentence_case(WANTS[d.kind])} {deadline_of(d)}." for d in report.demands if d.deadline)


def _credit(report: CaseReport) -> Iterator[str]:
    if not report.contract and (report.sla.open_points or report.credits):
        yield report.credit_summary
    yield from (f"{sentence_case(row.note)}." for row in report.sla.rows)
    yield from (_doubting(a.message, a) for a in report.alerts if a.kind == "contract_value_mismatch")
    yield from (f"{item.label}: {item.status}." for item in report.items if item.kind == "compensation")


def _untold(report: CaseReport) -> Iterator[Finding]:
    told = [*report.news.raised, *report.news.changed] if report.news.since else []
    for finding in report.findings:
        is_minor = report.news.since and finding.severity is Severity.LOW
        if finding.status.stands and finding.finding_id not in told and not is_minor:
            yield finding


def _standing(report: CaseReport) -> Iterator[str]:
    for finding in (finding for finding in _untold(report) if not finding.suggested):
        yield f"{finding.headline}." if report.news.since else _told(finding, finding.severity)


def _is_noted(report: CaseReport, alert: Alert) -> bool:
    told = _SAID_ELSEWHERE | set([*report.news.alerts, "repeat_failure"] if report.news.since else ())
    return alert.kind not in told and alert.severity.rank <= Severity.HIGH.rank


def _notes(report: CaseReport) -> Iterator[str]:
    yield from (alert.message for alert in report.alerts if not alert.suggested and _is_noted(report, alert))
    yield from (
        f"{item.label}, due {show_day(item.due)}: {item.status}." for item in report.items if item.due
    )


def _closing(report: CaseReport) -> str:
    fault = "product fault" if report.about_a_product else "fault"
    legal = f"Legal has not confirmed a {fault}, so no reply may admit one."
    if report.fault_confirmed:
        legal = "Legal's guidance allows a reply to name the cause."
    return f"{legal} The quotations and the timeline are in complaint_resolution_report.md."


def _block(title: str, lines: Iterable[str], numbered: bool = False, most: int = MOST_LINES) -> str:
    shown = list(lines)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more are in the report."]
    items = [_checked(line, f"{number}. " if numbered else "- ") for number, line in enumerate(shown, 1)]
    return "\n".join([title.upper(), *items]) if items else ""


def _checked(line: str, mark: str = "") -> str:
    """Names and codes come from users, so each line is checked, whoever worded it."""
    # A line break can part a word from the one that excuses it, so the folded text is checked too.
    line = one_line(line).translate(_PLAIN)
    folds = () if admits_fault(line) else (wrapped(line, mark, width) for width in (76, 66, 56))
    return next((folded for folded in folds if not admits_fault(folded)), wrapped(_WITHHELD, mark))
