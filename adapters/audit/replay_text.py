"""A replay as Markdown, for the terminal."""

from collections.abc import Iterable, Iterator

from adapters.audit.html import who
from adapters.reports.markdown import bullets, section, table, text
from adapters.reports.phrasing import with_doubt
from application.audit.replay import Changes, Replay
from domain.codes import spaced
from domain.moments import show_moment
from domain.sla.results import Row
from projections.timeline import TimelineItem


def replay_markdown(replay: Replay) -> str:
    findings = (
        (f.finding_type, f.severity, f.status, _positions(f.positions), with_doubt(f"{f.headline}.", f))
        for f in replay.findings
    )
    blocks = [
        f"# Case {text(replay.key)} at position {replay.position}",
        f"{text(replay.account.name)}: {text(replay.title)} ({replay.status}). "
        f"Clocks are read at {show_moment(replay.as_of)}.",
        section("What the contract owed", text(replay.credit_summary), _rows(replay.sla.rows)),
        section(
            "Findings", table(("Type", "Severity", "Status", "Evidence at", "What"), findings) or "None."
        ),
        section(
            "Alerts",
            bullets(
                f"{alert.kind}: {text(with_doubt(alert.message, alert), 2000)}" for alert in replay.alerts
            ),
        ),
        section("Deadlines", bullets(_deadlines(replay))),
        section("Payments", *_payments(replay)),
        section("Replies", *_replies(replay)),
        section("Recorded then, and derived today", bullets(_assessments(replay))),
        section("Timeline", _events(replay.timeline)),
    ]
    return "\n\n".join(filter(None, blocks))


def changes_markdown(changes: Changes) -> str:
    rows = ((change.what, change.before or "absent", change.after or "absent") for change in changes.changes)
    blocks = [
        f"# Changes from position {changes.since} to {changes.position}",
        table(("What", "Before", "After"), rows) or "No conclusion changed.",
        section("Events in between", _events(changes.events)),
    ]
    return "\n\n".join(filter(None, blocks))


def _payments(replay: Replay) -> Iterator[str]:
    for payment in replay.payments:
        people = f"proposed by {who(payment.proposer)}, approved by {who(payment.approver)}"
        people += f", issued by {who(payment.issuer)}"
        evidence = _positions(item.position for item in payment.evidence)
        yield text(f"{payment.label} ({payment.status}): {people}. Evidence: {evidence or 'none'}.")
        yield _rows(payment.calculation)


def _deadlines(replay: Replay) -> Iterator[str]:
    responses = {one.id: one for one in replay.regulated.responses}
    for one in replay.regulated.deadlines:
        line = f"{text(one.summary)}: due {show_moment(one.due_at)}, {spaced(one.status)}."
        for verb, id in (("Extended", one.extended_by), ("Kept", one.kept_by)):
            if id and (response := responses.get(id)):
                when = show_moment(response.sent_at) if response.sent_at else "an unknown date"
                line += f" {verb} by a response of {when} ({response.how})."
        yield line


def _replies(replay: Replay) -> Iterator[str]:
    for reply in replay.replies:
        people = f"written by {who(reply.author)}, approved by {who(reply.approver)}"
        evidence = _positions(item.position for item in reply.evidence)
        yield text(f"{reply.kind} to {reply.to} ({reply.status}): {people}. Evidence: {evidence or 'none'}.")
        yield f"> {text(reply.text)}"


def _assessments(replay: Replay) -> Iterator[str]:
    for assessed in replay.assessments:
        heading = f"Position {assessed.position} ({assessed.recorded.purpose})"
        for difference in assessed.differences or ["today's code derives the same"]:
            yield f"{heading}: {text(difference)}."


def _rows(rows: Iterable[Row]) -> str:
    cells = (
        (r.sla_clause, r.breach_type, r.breach_count, r.compensation_amount, r.exemption_applies, r.note)
        for r in rows
    )
    return table(("Clause", "Breach", "Count", "Amount", "Exemption", "Arithmetic"), cells)


def _events(items: Iterable[TimelineItem]) -> str:
    cells = ((item.position, show_moment(item.recorded_at), who(item.actor), item.summary) for item in items)
    return table(("Position", "Recorded", "By", "What"), cells)


def _positions(positions: Iterable[int]) -> str:
    return ", ".join(map(str, positions))
