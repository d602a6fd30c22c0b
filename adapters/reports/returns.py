"""The regulator's return, as CSV and Markdown, and the words for its figures."""

from collections.abc import Iterator
from datetime import date
from urllib.parse import urlencode

from adapters.reports.markdown import section, table
from adapters.reports.spreadsheets import to_csv
from application.reports.measures import Measure
from application.reports.returns import ComplaintsReturn, Figures
from domain.codes import spaced

UNKNOWN = "Unknown"
WORDS: dict[Measure, str] = {
    "open_at_start": "Open at the start",
    "received": "Received",
    "closed": "Closed",
    "open": "Open at the end",
    "upheld": "Upheld, in whole or in part",
    "not_upheld": "Not upheld",
    "no_verdict": "Closed with no verdict, or none known",
    "within_3_business_days": "Closed within 3 business days",
    "within_8_weeks": "Closed after 3 business days, within 8 weeks",
    "over_8_weeks": "Closed after 8 weeks",
    "within_5_business_days": "Closed within 5 business days",
    "within_30_days": "Closed after 5 business days, within 30 days",
    "over_30_days": "Closed after 30 days",
    "within_15_days": "Closed within 15 days",
    "within_60_days": "Closed after 15 days, within 60",
    "over_60_days": "Closed after 60 days",
    "time_unknown": "Closed on an unknown date",
    "deadline_missed": "Deadline missed",
    "no_deadline": "No deadline on record",
    "with_redress": "Closed with redress",
    "redress_unknown": "Closed with redress of an unknown amount",
    "open_with_redress": "Open with redress",
    "vulnerable": "Vulnerable customers",
    "vulnerability_unknown": "Not known whether vulnerable",
    "referred": "Referred to the ombudsman",
    "referral_unknown": "Not known whether referred",
}

_COLUMNS = ("section", "subject", "measure", "value", "unit", "cases")
_HEADINGS = ("Received", "Closed", "Open at the end", "Upheld", "No verdict", "Share upheld", "Redress")

Selection = dict[str, str | date | None]


def counts(figures: Figures) -> dict[Measure, int]:
    every = dict(figures) | {str(band): count for band, count in figures.time_to_close.items()}
    return {measure: every[measure] for measure in WORDS if measure in every}


def share(figures: Figures) -> str:
    if figures.percent_upheld is None:
        return "Not known" if figures.closed else "–"
    return f"{figures.percent_upheld}%"


def redress(figures: Figures) -> str:
    sums = [*map(str, figures.redress), *["an unknown amount"] * bool(figures.redress_unknown)]
    return " and ".join(sums) or "None"


def group_name(by: str, name: str | None) -> str:
    return UNKNOWN if name is None else spaced(name).capitalize() if by == "outcome" else name


def return_csv(report: ComplaintsReturn) -> bytes:
    """One figure to a line, each with the address that lists its cases."""
    return to_csv(_COLUMNS, _rows(report))


def return_markdown(report: ComplaintsReturn) -> str:
    total = report.total
    totals: list[tuple[str, object]] = [(WORDS[measure], count) for measure, count in counts(total).items()]
    totals += [("Share of those closed that was upheld", share(total)), ("Redress", redress(total))]
    totals += [("Redress on those still open", paid) for paid in total.redress_on_open]
    parts = [
        f"# Complaints return from {report.first} to {report.last}",
        f"As the ledger knew it at position {report.position}.",
        table(("Figure", "Value"), totals),
    ]
    for by, groups in report.groups.items():
        rows = (_in_short(group_name(by, group.name), group) for group in groups)
        parts.append(section(f"By {by}", table((by.capitalize(), *_HEADINGS), rows)))
    rows = (_in_short(f"{one.first} to {one.last}", one) for one in report.trend)
    parts.append(section("Trend", table(("Days", *_HEADINGS), rows)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _in_short(name: str, one: Figures) -> tuple[object, ...]:
    return name, one.received, one.closed, one.open, one.upheld, one.no_verdict, share(one), redress(one)


def _rows(report: ComplaintsReturn) -> Iterator[tuple[object, ...]]:
    whole: Selection = {"from": report.first, "to": report.last, "known_at": report.known_at}
    yield from _lines("total", f"{report.first}/{report.last}", report.total, whole)
    for by, groups in report.groups.items():
        for group in groups:
            yield from _lines(by, group.name or "unknown", group, whole | {"by": by, "name": group.name})
    for one in report.trend:
        yield from _lines(
            "trend", f"{one.first}/{one.last}", one, whole | {"from": one.first, "to": one.last}
        )


def _lines(part: str, subject: str, figures: Figures, selection: Selection) -> Iterator[tuple[object, ...]]:
    cases = f"/v1/reports/complaints?{urlencode({k: v for k, v in selection.items() if v})}&measure="
    for measure, count in counts(figures).items():
        yield part, subject, measure, count, "complaints", cases + measure
    for name in ("percent_upheld", "percent_upheld_of_decided"):
        yield part, subject, name, getattr(figures, name), "percent", cases + "upheld"
    for name, among in (("redress", "with_redress"), ("redress_on_open", "open_with_redress")):
        yield from (
            (part, subject, name, one.amount, one.unit, cases + among) for one in getattr(figures, name)
        )
