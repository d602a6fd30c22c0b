"""Tickets, from one row each or from one row per event."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from adapters.tables.accounts import customer_contact
from adapters.tables.dates import looks_like_date, means_never, time_of_day
from adapters.tables.grid import BadCell, BadRow, is_flag, label_of, text_of
from adapters.tables.headings import Column
from adapters.tables.numbers import read_hours
from adapters.tables.records import Record, reading
from application.readers.rows import TicketRow
from domain.accounts.identifiers import address_key, phone_key
from domain.moments import instant
from domain.names import name_key, ungrouped
from domain.statuses import means_closed

# What the numbers in these tools' raw exports stand for. In Freshdesk, 1 is the lowest priority.
_CODES = {
    ("freshdesk", "priority"): {"1": "Low", "2": "Medium", "3": "High", "4": "Urgent"},
    ("freshdesk", "status"): {"2": "Open", "3": "Pending", "4": "Resolved", "5": "Closed"},
    ("servicenow", "status"): {"1": "New", "2": "In Progress", "3": "On Hold", "6": "Resolved"}
    | {"7": "Closed", "8": "Canceled"},
}
_RESPONSE_EVENT = re.compile(r"respon|repl|回复|响应|respuesta", re.IGNORECASE)
_NOT_BY_STAFF = re.compile(r"customer|requester|client|auto|await|wait|客户|自动", re.IGNORECASE)
_RESOLUTION_EVENT = re.compile(
    r"\b(?:(?:re)?solved?|closed?|done|resuelt[oa]|cerrad[oa])\b|已解决|关闭", re.I
)
_REOPENING_EVENT = re.compile(r"re-?open|重新打开|重开|reabiert", re.IGNORECASE)
_LISTS = ("pauses", "updates", "priority_changes", "reopenings")


@dataclass(frozen=True)
class TicketState:
    """What one row says of a ticket."""

    row: int
    ticket: TicketRow
    event: str | None = None
    """Set in an event log, where the row's only time is the event's."""

    @property
    def changed_at(self) -> date | None:
        return self.ticket.updated_at


def _issue_and_fault(record: Record) -> tuple[str | None, str | None]:
    """A fault is stored outside the vault, so a sentence in that column joins the issue instead."""
    issue, fault = record.text("issue"), record.label("fault")
    if fault and (len(fault.split()) > 3 or len(re.findall("[一-鿿]", fault)) > 12):
        return "\n".join(dict.fromkeys(filter(None, (issue, fault)))), None
    return issue, fault


def read_ticket(record: Record) -> TicketState:
    issue, fault = _issue_and_fault(record)
    if not (ticket_id := record.identifier("ticket_id")):
        raise record.missing("ticket_id", "ticket id")
    if not (opened_at := record.moment("opened_at")):
        raise record.missing("opened_at", "opening time")
    responded_at = _responded_at(record)
    account, account_id = record.label("account"), record.identifier("account_external_id")
    if account and re.fullmatch("[0-9a-f]{32}", account):  # ServiceNow's raw export gives a reference.
        account, account_id = None, account
    fields: dict[str, object] = {
        "ticket_id": ungrouped(ticket_id),
        "issue": issue,
        "priority": _decoded(record, "priority"),
        "opened_at": opened_at,
        "responded_at": responded_at,
        "response_time_h": _response_hours(record, responded_at),
        "response_unknown": not (responded_at or _records_responses(record)),
        "resolved_at": record.moment("resolved_at", _without_flags(record, "resolved_at")),
        "status": _decoded(record, "status"),
        "resolution": record.text("resolution"),
        "product": record.text("product"),
        "fault": fault,
        "updated_at": opened_at if _is_event_log(record) else _updated_at(record),
        "account": account,
        "account_external_id": account_id,
        **(customer_contact(record) if account else {}),
        "case": record.label("case"),
    }
    fields |= {name: cell for name in _LISTS for cell in record.every(name) if isinstance(cell, list)}
    ticket = TicketRow.model_validate({name: value for name, value in fields.items() if value is not None})
    ticket.check(record.context.zone or UTC)
    if ticket.response_unknown:
        record.context.warn(
            "no column tells when tickets were first answered, so their response clocks are unknown; "
            "if one does, name it with --map responded_at=COLUMN"
        )
    if _is_event_log(record):
        return TicketState(record.row, ticket, record.label("event") or ticket.status or "")
    return TicketState(record.row, ticket)


def _updated_at(record: Record) -> date | None:
    """It only puts reports in order, so a bad one does not cost the row."""
    try:
        return record.moment("updated_at")
    except BadRow as fault:
        record.context.warn(f"row {record.row}: {fault}; the row was taken as one with no time of change")
        return None


def account_key(state: TicketState) -> str | None:
    ticket = state.ticket
    if ticket.account_contact and not ticket.account_external_id:
        return (
            address_key(ticket.account_email) if ticket.account_email else phone_key(ticket.account_contact)
        )
    named = ticket.account_external_id or ticket.account
    return named and name_key(named)


def is_another_accounts(first: TicketState, other: TicketState) -> bool:
    """An id is unique only in its account. A ticket's history may still show it moving to another."""
    accounts = {account_key(first), account_key(other)}
    is_history = other.event is None and other.changed_at and not contradiction(first, other)
    return len(accounts) == 2 and None not in accounts and not is_history


def contradiction(first: TicketState, other: TicketState) -> str | None:
    if first.event is None and instant(first.ticket.opened_at) != instant(other.ticket.opened_at):
        return f"ticket {first.ticket.ticket_id} is also in row {first.row}, with another opening time"
    return None


def merge(states: Sequence[TicketState]) -> TicketRow:
    """The latest row gives each value, and earlier ones give what it lacks and the history."""
    if len(states) == 1 and states[0].event is None:
        return states[0].ticket
    if all(state.changed_at for state in states):
        states = sorted(states, key=lambda state: instant(state.changed_at or date.min))
    fields: dict[str, Any] = {}
    changes, reopenings = [], []
    for state in states:
        ticket, at = state.ticket, state.changed_at
        if at and ticket.priority and fields.get("priority", ticket.priority) != ticket.priority:
            changes.append({"at": at, "previous": fields["priority"]})
        resolved_at = fields.get("resolved_at")
        if at and resolved_at and instant(resolved_at) < instant(at) and _reopens(state):
            reopenings.append((fields.pop("resolved_at"), at))
        first = {
            name: fields[name] for name in ("opened_at", "responded_at", "response_time_h") if name in fields
        }
        fields |= {name: getattr(ticket, name) for name in ticket.model_fields_set} | first
        if state.event and _RESOLUTION_EVENT.search(state.event.replace("_", " ")):
            fields.setdefault("resolved_at", at)
        elif state.event and _RESPONSE_EVENT.search(state.event) and not _NOT_BY_STAFF.search(state.event):
            fields.setdefault("responded_at", at)
    fields["response_unknown"] = all(state.ticket.response_unknown for state in states)
    history = {"priority_changes": changes, "reopenings": reopenings}
    return TicketRow.model_validate(fields | {name: found for name, found in history.items() if found})


def _reopens(state: TicketState) -> bool:
    if state.event is not None:
        return _REOPENING_EVENT.search(state.event) is not None
    ticket = state.ticket
    return ticket.resolved_at is None and bool(ticket.status and not means_closed(ticket.status))


def _records_responses(record: Record) -> bool:
    """Whether this row would show a response, had there been one. Only then does none mean unanswered."""
    if stated := record.label("response_unknown"):
        return stated.lower() not in ("true", "1", "yes")
    if record.columns("responded_at") or record.columns("response_time_h") or _is_event_log(record):
        return True
    return (
        record.table.layout.tool == "jira"
        and bool(record.columns("comment"))
        and not record.filled("comment")
    )


def _is_event_log(record: Record) -> bool:
    if not record.columns("event") or record.columns("updated_at") or record.columns("resolved_at"):
        return False
    return not record.columns("opened_at")[0].telling


def _decoded(record: Record, field: str) -> str | None:
    label = record.keyword(field)
    if label and re.fullmatch(r"\d\.0", label):
        label = label[0]
    return label and _CODES.get((record.table.layout.tool or "", field), {}).get(label, label)


def _without_flags(record: Record, field: str) -> list[tuple[Column, object]]:
    """Salesforce's "Closed" and the like hold yes or no, not a time."""
    return [(column, cell) for column, cell in record.filled(field) if not is_flag(cell)]


def _responded_at(record: Record) -> date | None:
    either = {column.index for column in record.columns("response_time_h")}
    cells = _without_flags(record, "responded_at")
    dates = [(column, cell) for column, cell in cells if column.index not in either or looks_like_date(cell)]
    if record.table.layout.tool == "jira" and not dates:
        return _first_staff_comment(record)
    clocks = [(column, cell) for column, cell in cells if dates and time_of_day(cell)]
    return record.moment("responded_at", dates + clocks)


def _first_staff_comment(record: Record) -> date | None:
    """Jira writes a comment as "date;author;text", and counts the first that is not the reporter's."""
    reporter = record.label("reporter")
    times = []
    for column, cell in record.filled("comment"):
        when, author, text, *_ = [*text_of(cell).split(";", 2), "", ""]
        # A name cannot be compared with an account id.
        comparable = reporter and author and _is_account_id(author) == _is_account_id(reporter)
        if comparable and author.strip() != reporter and not text.lower().endswith((";internal", ";true")):
            with suppress(BadCell):
                times.append(record.read_moment(when, column))
                record.take("responded_at", column)
    return min(filter(None, times), key=instant, default=None)


def _is_account_id(author: str) -> bool:
    return re.search("[0-9a-f-]{24}", author[:200]) is not None


def _response_hours(record: Record, responded_at: date | None) -> Decimal | None:
    durations = {column.index for column in record.columns("response_time_h")}
    timed_apart = any(column.index not in durations for column in record.columns("responded_at"))
    for column, cell in record.filled("response_time_h"):
        seconds = column.heading.seconds
        if means_never(label_of(cell)) or (seconds is None and looks_like_date(cell)):
            continue
        is_clock = isinstance(cell, time | timedelta) or ":" in text_of(cell)
        if seconds is None and _is_time_of_day(record, cell):
            continue
        record.take("response_time_h", column)
        with reading(column, cell):
            hours = read_hours(cell, record.decimal_mark("response_time_h", column, cell), seconds)
        # Freshdesk writes 0:00:00 for a ticket that nobody has answered.
        if hours == 0 and not responded_at and (is_clock or timed_apart):
            return None
        if hours is not None:
            if column.heading.business_hours:
                record.context.warn(
                    f"{column.heading.text!r} counts business hours, and was taken as counted time"
                )
            return hours
    return None


def _is_time_of_day(record: Record, cell: object) -> bool:
    """Whether a "Response time" cell completes a "Response date" that has no time of its own."""
    cells = record.filled("responded_at")
    if not time_of_day(cell) or not any(other is cell for _, other in cells):
        return False
    day = record.moment(
        "responded_at", [(column, other) for column, other in cells if looks_like_date(other)]
    )
    return day is not None and not isinstance(day, datetime)
