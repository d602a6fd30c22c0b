"""The work list as one caller sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, Row, and_, false, func, or_, select, true

from application.cases.lookup import find_case
from application.findings.marking import MarkSource
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, View, use_case
from application.ledger.work_tables import catch_up
from domain.accounts.account import Account
from domain.actors import Role
from domain.messages import Message
from domain.streams import Stream
from projections.findings.finding import SUGGESTED
from projections.indexes.accounts import accounts
from projections.indexes.cases import cases
from projections.indexes.work import work
from projections.paging import Page, Window
from projections.work.items import Kind, Target

SOON = timedelta(days=3)
TIMED = (Kind.CLOCK, Kind.PROMISE, Kind.DEADLINE)
_QUOTED = 200


class WorkItem(View):
    id: UUID
    kind: Kind
    summary: str = Field(description="`what`, whether it is only suggested, and `quote`.")
    what: str = Field(description="What to do. It holds no personal text.")
    quote: str | None = Field(description="The start of the promise, the reason, the reply or the message.")
    suggested: bool = Field(description=f"{SUGGESTED} `quote` has the words to check.")
    mark_id: UUID | None = Field(description="The mark behind a suggestion, to confirm or remove.")
    who: str = Field(examples=["Manager"])
    case_id: UUID | None
    case_key: str | None
    case_title: str | None
    account_id: UUID | None
    account_name: str | None
    due_at: datetime | None = Field(description="Its own deadline, else the customer's next one.")
    overdue: bool
    since: datetime
    target: Target = Field(description="What to open to settle it.")
    target_id: UUID | None
    mine: bool = Field(description="False for what `scope=all` adds.")
    can_be_seen: bool = Field(description="You may take it off the list by marking it as seen.")


class WorkCounts(View):
    total: int
    overdue: int
    about_to_breach: int = Field(description="Clocks and commitments that run out in the next three days.")
    kinds: dict[str, int] = Field(examples=[{"clock": 3, "approval": 1}])


class WorkPage(Page[WorkItem]):
    counts: WorkCounts = Field(description="Of all that the filters match, on every page.")


@dataclass(frozen=True)
class WorkFilter:
    kinds: Sequence[Kind] = ()
    case: str | None = None
    account_id: UUID | None = None
    due_before: datetime | None = None
    scope: Literal["mine", "all"] = "mine"


@use_case(*READERS)
def list_work(call: Call, window: Window, wanted: WorkFilter | None = None) -> WorkPage:
    catch_up(call.ledger)
    with call.ledger.reading(call.caller) as ledger:
        own, matches = work.c, _matching(ledger, wanted or WorkFilter())
        listed = (
            select(work, cases.c.key, cases.c.title, accounts.c.name)
            .add_columns(is_for(ledger).label("is_mine"), may_mark_seen(ledger).label("may_mark"))
            .outerjoin(cases, cases.c.id == own.case_id)
            .outerjoin(accounts, accounts.c.id == own.account_id)
            .where(matches, own.place > str(window.after))
        )
        rows = ledger.db.execute(listed.order_by(own.place).limit(window.limit + 1)).all()
        shown = rows[: window.limit]
        quoted = {one.id: one for one in ledger.get_many(Stream, filter(None, (r.quoted_id for r in shown)))}
        return WorkPage(
            items=[_item(row, quoted.get(row.quoted_id), ledger.now) for row in shown],
            next=shown[-1].place if len(rows) > len(shown) else None,
            counts=_counts(ledger, matches),
        )


def is_for(ledger: Reading) -> ColumnElement[bool]:
    """Whether an item is the caller's to act on."""
    own, roles, me = work.c, ledger.caller.roles, ledger.caller.principal_id
    if me is None:
        return own.kind != Kind.ANSWER.value
    casework = own.role.in_(("caseworker", "everyone"))
    reasons: list[ColumnElement[bool]] = [own.also.contains(me.hex), casework & (own.owner_id == me)]
    if Role.MANAGER in roles:
        desks = [name for name, desk in ledger.rules.compensation.desks.items() if me in desk.members]
        reasons += [casework, (own.role == "manager") & (own.desk.is_(None) | own.desk.in_(desks))]
    if Role.AGENT in roles:
        reasons.append(casework & own.owner_id.is_(None))
    if Role.LEGAL in roles:
        reasons.append(own.role.in_(("legal", "everyone")))
    return or_(false(), *reasons) & ~own.barred.contains(me.hex)


def may_mark_seen(ledger: Reading) -> ColumnElement[bool]:
    """An agent sees a critical alert, but does not take it off the others' lists."""
    decides = not ledger.caller.roles.isdisjoint({Role.MANAGER, Role.LEGAL})
    return work.c.can_be_seen & is_for(ledger) & (true() if decides else work.c.kind != Kind.ALERT.value)


def _matching(ledger: Reading, wanted: WorkFilter) -> ColumnElement[bool]:
    own = work.c
    found = [is_for(ledger) | (own.kind != Kind.ANSWER.value) if wanted.scope == "all" else is_for(ledger)]
    if wanted.kinds:
        found.append(own.kind.in_([kind.value for kind in wanted.kinds]))
    if wanted.case is not None:
        case = find_case(ledger, wanted.case)
        found.append((own.case_id == case.id) | (own.stream_id == case.account_id))
    if wanted.account_id:
        found.append(own.account_id == ledger.get(Account, wanted.account_id).id)
    if wanted.due_before:
        found.append(own.due_at <= wanted.due_before)
    return and_(true(), *found)


def _counts(ledger: Reading, matches: ColumnElement[bool]) -> WorkCounts:
    own, now = work.c, ledger.now
    passed, near = own.due_at <= now, (own.due_at > now) & (own.due_at <= now + SOON)
    counted = select(own.kind, func.count(), func.count().filter(passed), func.count().filter(near))
    rows = {kind: rest for kind, *rest in ledger.db.execute(counted.where(matches).group_by(own.kind))}
    return WorkCounts(
        total=sum(row[0] for row in rows.values()),
        overdue=sum(row[1] for row in rows.values()),
        about_to_breach=sum(rows[k][2] for k in TIMED if k in rows),
        kinds={kind.value: rows[kind][0] for kind in Kind if kind in rows},
    )


def _item(row: Row[*tuple[Any, ...]], quoted: Stream | None, now: datetime) -> WorkItem:
    quote = _quote(quoted, row.quoted_version, row.mark_id) if quoted else None
    what = f"{row.what} Suggested by {row.suggested_by}, not confirmed." if row.suggested_by else row.what
    stored = {name: fact for name, fact in row._asdict().items() if name in WorkItem.model_fields}
    return WorkItem(
        **stored | {"mine": bool(row.is_mine), "can_be_seen": bool(row.may_mark)},
        summary=f"{what} “{quote}”" if quote else what,
        suggested=row.suggested_by is not None,
        quote=quote,
        case_key=row.key,
        case_title=row.title,
        account_name=row.name,
        overdue=row.due_at is not None and row.due_at <= now,
    )


def _quote(stream: Stream, version: int, mark_id: UUID | None) -> str | None:
    """It is read now, so that no personal text is kept in the list."""
    text = "".join(entry.event.excerpt() or "" for entry in stream.history[version - 1 : version])
    if isinstance(stream, Message):
        received = stream.received.event
        text = ": ".join(filter(None, (received.author or received.sender, received.subject or stream.text)))
    if mark_id and isinstance(stream, MarkSource):
        marks = (mark for one in stream.texts for mark in one.standing)
        text = next((mark.marked.quote for mark in marks if mark.id == mark_id), text)
    words = " ".join(text[: 4 * _QUOTED].split())
    return f"{words[: _QUOTED - 1]}…" if len(words) > _QUOTED else words or None
