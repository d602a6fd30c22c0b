"""Phrases that the report, the briefing and the terminal summary share."""

import re
import textwrap
from datetime import date

from domain.cases.reviews import FindingStatus
from domain.moments import show_moment
from domain.signals import DemandKind
from projections.case_report import CaseReport
from projections.findings.demands import StatedDemand
from projections.findings.finding import Citation, Conclusion, Finding, caveat
from projections.findings.wording import listed, sentence_case
from projections.work.decisions import Decision

WANTS = {
    DemandKind.FIX: "a lasting fix",
    DemandKind.EXPLANATION: "an explanation of the cause",
    DemandKind.COMPENSATION: "compensation",
    DemandKind.REFUND: "a refund",
    DemandKind.REPLACEMENT: "a replacement",
    DemandKind.ANSWER: "an answer",
    DemandKind.ESCALATION: "escalation",
    DemandKind.OTHER: "something else",
}
THREATS = {"churn_threat": "to leave", "legal_threat": "legal action or a regulator"}

# Control characters, and those that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str, most: int = 600) -> str:
    line = " ".join(_UNPRINTABLE.sub(" ", text[: 4 * most]).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def wrapped(line: str, mark: str = "", width: int = 76) -> str:
    indent = " " * len(mark)
    return textwrap.fill(
        one_line(line), width, initial_indent=mark, subsequent_indent=indent, break_on_hyphens=False
    )


def decision_line(decision: Decision) -> str:
    return f"{', '.join(filter(None, (decision.who, by_when(decision))))}: {decision.what}"


def doubt(conclusion: Conclusion, most: int = 200) -> str:
    """Says that it is only suggested, beside the words to check. Empty once it is established."""
    if (read := conclusion.suggestion) is None:
        return ""
    words = f": “{one_line(read.quote, most)}”" if read.quote else f", from {read.source}."
    return sentence_case(caveat(read)) + words


def with_doubt(line: str, conclusion: Conclusion) -> str:
    return f"{line} {doubt(conclusion)}".rstrip()


def symptoms_line(report: CaseReport) -> str:
    symptoms = listed(report.suggested_symptoms, 4)
    return symptoms and f"The reader takes their messages to be about {symptoms}."


def listed_findings(report: CaseReport) -> list[Finding]:
    return [finding for finding in report.findings if finding.status is not FindingStatus.DISMISSED]


def source_of(citation: Citation) -> str:
    is_named = citation.party is None or citation.party in citation.source.split()
    return citation.source if is_named else f"{citation.source} ({citation.party})"


def by_when(decision: Decision) -> str:
    if decision.overdue:
        return "now"
    return f"by {show_day(decision.due)}" if decision.due else ""


def deadline_of(demand: StatedDemand) -> str:
    if demand.deadline is None:
        return ""
    due = f", so {show_day(demand.due)}" if demand.due else ""
    return (
        f"“{demand.deadline}”{due}{' (passed)' if demand.overdue else ' (replied)' if demand.replied else ''}"
    )


def show_day(moment: date) -> str:
    return f"{('Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun')[moment.weekday()]} {show_moment(moment)}"


def customer_line(report: CaseReport) -> str:
    account, contract = report.account, report.contract
    facts = [
        account.tier,
        contract and contract.annual_value and f"{contract.annual_value} a year by contract",
        account.nps and f"NPS {account.nps}",
        account.renewal_date and f"renews {account.renewal_date}",
    ]
    known = ", ".join(str(fact) for fact in facts if fact)
    return f"{account.name} ({known})" if known else account.name


def situation(report: CaseReport) -> str:
    """Who the customer is, what they threaten, and what it is about, as far as that is established."""
    kinds = {alert.kind for alert in report.alerts if not alert.suggested}
    made = " and ".join(text for kind, text in THREATS.items() if kind in kinds)
    who = (
        f"{customer_line(report)} threatens {made}." if made else f"The customer is {customer_line(report)}."
    )
    contacts = listed(report.account.contacts, 3)
    return " ".join(filter(None, (who, report.complaint, contacts and f"Contact: {contacts}.")))
