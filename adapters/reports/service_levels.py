"""The monthly SLA report as CSV and Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from adapters.reports.markdown import bullets, section, table, text
from adapters.reports.spreadsheets import to_csv
from application.reports.service_levels import SlaReport
from domain.moments import show_moment
from domain.money import Number, plain, show_amount
from domain.sla.performance import Attainment
from domain.sla.results import Row, Total


def sla_report_csv(report: SlaReport) -> bytes:
    """One figure to a line, so that a pivot table can take any cut of it."""
    return to_csv(("section", "subject", "measure", "value", "unit", "note"), _figures(report))


def sla_report_markdown(report: SlaReport) -> str:
    summary = [
        f"Tickets opened: {report.tickets}; resolved: {report.resolved}",
        f"Attainment: {_percent(report.trend[-1].attainment_percent)}",
        f"Mean time to resolve: {_duration(report.mean_minutes_to_resolve)}",
        *([] if report.uptime_percent is None else [f"Uptime: {_percent(report.uptime_percent)}"]),
        f"Credits: {_credits(report.totals, bool(report.open_points))}",
    ]
    attainment = (
        (_target(line), line.met, line.missed, line.open, line.unknown, _percent(line.percent))
        for line in report.attainment
    )
    trend = (
        (
            m.month,
            m.tickets,
            m.missed,
            _percent(m.attainment_percent),
            _duration(m.mean_minutes_to_resolve),
            _credits(m.credits, m.incomplete),
        )
        for m in report.trend
    )
    outages = (
        (
            o.outage_id,
            show_moment(o.started_at),
            show_moment(o.ended_at) if o.ended_at else "not over",
            "no" if o.excluded else "yes",
        )
        for o in report.outages
    )
    incidents = (
        (
            i.ticket_id,
            i.priority,
            show_moment(i.opened_at),
            i.resolved_at and show_moment(i.resolved_at),
            ", ".join(i.missed),
        )
        for i in report.incidents
    )
    blocks = [
        f"# SLA report for {text(report.account)}, {report.month}",
        f"Covers tickets opened from {report.first} to {report.last}, as of {show_moment(report.as_of)}.",
        bullets(summary),
        section(
            "Attainment", table(("Target", "Met", "Missed", "Open", "Unknown", "Attainment"), attainment)
        ),
        section("Why the credits are incomplete", bullets(text(p.message) for p in report.open_points)),
        section("Credits", _credit_table(report.rows)),
        section("Credits for earlier tickets that ran out this month", _credit_table(report.carried_over)),
        section(
            "Trend", table(("Month", "Tickets", "Missed", "Attainment", "Time to resolve", "Credits"), trend)
        ),
        section("Outages", table(("Outage", "Started", "Ended", "Counts as downtime"), outages)),
        section("Incidents", table(("Ticket", "Priority", "Opened", "Resolved", "Missed"), incidents)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _figures(report: SlaReport) -> Iterator[tuple[object, ...]]:
    for month in report.trend:
        part = ("summary" if month.month == report.month else "trend", month.month)
        for measure in (
            "tickets",
            "met",
            "missed",
            "attainment_percent",
            "mean_minutes_to_resolve",
            "uptime_percent",
        ):
            yield *part, measure, getattr(month, measure), None, None
        for total in month.credits:
            yield *part, "credits", total.amount, total.unit, None
            yield *part, "of_which_provisional", total.provisional, total.unit, None
        if month.incomplete:
            yield *part, "credits_incomplete", True, None, None
    for point in report.open_points:
        yield "incomplete", point.ticket_id, point.code, None, None, point.message
    for line in report.attainment:
        for measure in ("met", "missed", "open", "unknown", "percent"):
            yield "attainment", _target(line), measure, getattr(line, measure), None, None
    for name, rows in (("credits", report.rows), ("carried_over", report.carried_over)):
        for row in rows:
            yield name, row.breach_type, "breach_count", row.breach_count, None, None
            yield name, row.breach_type, "compensation_amount", row.compensation_amount, row.unit, row.note
    for outage in report.outages:
        for measure in ("started_at", "ended_at"):
            yield (
                "outages",
                outage.outage_id,
                measure,
                getattr(outage, measure),
                None,
                "excluded" if outage.excluded else None,
            )
    for incident in report.incidents:
        yield "incidents", incident.ticket_id, "opened_at", incident.opened_at, None, incident.priority
        yield "incidents", incident.ticket_id, "resolved_at", incident.resolved_at, None, None
        yield (
            "incidents",
            incident.ticket_id,
            "targets_missed",
            len(incident.missed),
            None,
            ", ".join(incident.missed),
        )


def _credit_table(rows: Sequence[Row]) -> str:
    lines = (
        (
            row.sla_clause,
            row.breach_type,
            row.breach_count,
            row.unit and show_amount(row.compensation_amount, row.unit),
            row.exemption_applies,
            row.note,
        )
        for row in rows
    )
    return table(("Clause", "Breach", "Count", "Amount", "Exemption", "Calculation"), lines)


def _target(line: Attainment) -> str:
    return " ".join(filter(None, (line.metric, line.priority, None if line.binding else "(not binding)")))


def _credits(totals: Iterable[Total], is_incomplete: bool) -> str:
    amounts = (
        show_amount(total.amount, total.unit)
        + (f" ({show_amount(total.provisional, total.unit)} provisional)" if total.provisional else "")
        for total in totals
        if total.amount or not is_incomplete
    )
    known = ", ".join(amounts)
    if is_incomplete:
        return f"incomplete; {known} so far" if known else "incomplete"
    return known or "none"


def _percent(figure: Number | None) -> str:
    return "no data" if figure is None else f"{plain(figure)}%"


def _duration(minutes: int | None) -> str:
    return "no data" if minutes is None else f"{minutes // 60} h {minutes % 60} min"
