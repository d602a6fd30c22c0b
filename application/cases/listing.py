"""Lists of cases, and one case's summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import Row, Select, select

from application.cases.commitments import CommitmentView, commitment_view
from application.cases.lookup import dossier_of
from application.cases.search import cases_matching
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, View, query, use_case
from application.ledger.work_tables import catch_up
from domain.cases.case import Case, Status
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.escalations import Escalations
from domain.cases.extent import Extent
from domain.cases.following import solved_at
from domain.cases.labels import Labels
from domain.cases.relations import Relations
from domain.cases.reviews import FindingType
from domain.moments import instant
from domain.refusals import InvalidInput
from domain.sla.results import Clock
from projections.complaints import follows_solved_ticket
from projections.dossier import Dossier
from projections.due_times import next_due, waiting_clocks
from projections.findings.derive import findings_of
from projections.indexes.cases import cases, field_label, labels, tag_label
from projections.indexes.complaints import FOLLOWS_SOLVED_TICKET
from projections.indexes.principals import remembered_names
from projections.indexes.work import derivations
from projections.paging import Page, Window

SCANNED_FOR_FINDINGS = 200
_SCANNED_AT_ONCE = 50
_CLOCKS_SHOWN = 20
_PAST_ANY_POSITION = 10**18


class CaseView(View):
    id: UUID
    key: str
    title: str
    account_id: UUID
    status: Status
    owner_id: UUID | None
    tags: list[str]
    merged_into: UUID | None
    opened_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    version: int
    due_at: datetime | None = Field(
        default=None,
        description="The next SLA target or commitment, which may have passed. A list gives it when it is "
        "filtered or ordered by due time.",
    )


class CaseSummary(CaseView):
    account_name: str
    owner_name: str | None
    fields: dict[str, str]
    closing_recorded_at: datetime | None = Field(description="`closed_at` may be earlier.")
    follows_ticket: bool = Field(description="It is closed only because its ticket is, and can be worked on.")
    outcome: str | None
    root_cause: str | None
    linked_case_ids: list[UUID]
    absorbed_case_ids: list[UUID]
    ticket_count: int
    open_ticket_count: int
    waiting_clocks: list[Clock] = Field(description=f"The {_CLOCKS_SHOWN} that are due first.")
    outstanding_commitments: list[CommitmentView]
    open_escalation_ids: list[UUID]
    outstanding_compensation_ids: list[UUID]


@dataclass(frozen=True)
class CaseFilter:
    account_id: UUID | None = None
    status: Status | None = None
    owner: UUID | Literal["me", "none"] | None = None
    tags: Sequence[str] = ()
    fields: Sequence[str] = ()
    """Each is `name:value`."""
    text: str | None = None
    finding: FindingType | None = None
    due_before: datetime | None = None
    due_after: datetime | None = None
    newest_first: bool = False
    due_first: bool = False

    @property
    def by_due_time(self) -> bool:
        return self.due_first or self.due_before is not None or self.due_after is not None


@query(*READERS)
def get_case(ledger: Reading, reference: str, as_of: datetime | None = None) -> CaseSummary:
    dossier = dossier_of(ledger, reference, as_of)
    case, clocks = dossier.case, waiting_clocks(dossier)
    clocks.sort(key=lambda clock: (clock.due_at is None, clock.due_at))
    follows = follows_solved_ticket(dossier)
    closed_at = solved_at(case) if follows else case.closed_at
    return CaseSummary(
        id=case.id,
        key=case.key,
        title=case.title,
        account_id=case.account_id,
        account_name=dossier.account.name,
        status=Status.CLOSED if follows else case.status,
        follows_ticket=follows,
        owner_id=case.owner_id,
        owner_name=remembered_names(ledger, [case.owner_id]).get(case.owner_id) if case.owner_id else None,
        tags=sorted(Labels.of(case).tags),
        fields=Labels.of(case).fields,
        merged_into=case.merged_into,
        absorbed_case_ids=case.absorbed,
        linked_case_ids=list(Relations.of(case).current),
        opened_at=case.opened.recorded_at,
        updated_at=case.modified_on,
        closed_at=instant(closed_at) if closed_at else None,
        closing_recorded_at=case.closing.recorded_at if case.closing else None,
        outcome=case.closing.event.outcome if case.closing else None,
        root_cause=case.closing.event.root_cause if case.closing else None,
        version=case.version,
        due_at=next_due(dossier, clocks),
        ticket_count=len(dossier.tickets),
        open_ticket_count=len(Extent.of(case).open_tickets),
        waiting_clocks=clocks[:_CLOCKS_SHOWN],
        outstanding_commitments=[
            commitment_view(one, dossier.as_of) for one in Commitments.of(case).outstanding
        ],
        open_escalation_ids=[escalation.id for escalation in Escalations.of(case).open],
        outstanding_compensation_ids=[one.id for one in Compensations.of(case).outstanding],
    )


@use_case(*READERS)
def list_cases(call: Call, window: Window, wanted: CaseFilter | None = None) -> Page[CaseView]:
    """A filter on findings looks at a bounded number of cases, so its page may be short."""
    wanted = wanted or CaseFilter()
    if wanted.by_due_time:
        catch_up(call.ledger)
    return _page(call, window, wanted)


@query(*READERS)
def _page(ledger: Reading, window: Window, wanted: CaseFilter) -> Page[CaseView]:
    most = SCANNED_FOR_FINDINGS if wanted.finding else window.limit
    listed, position, place = _candidates(ledger, wanted), cases.c.position, derivations.c.place
    if window.after and wanted.due_first != (window.after >= _PAST_ANY_POSITION):
        raise InvalidInput("is of a list in another order", "cursor")
    if wanted.due_first:
        listed = listed.add_columns(place).where(place > str(window.after)).order_by(place)
    elif wanted.newest_first:
        listed = listed.where(position < (window.after or ledger.position + 1)).order_by(position.desc())
    else:
        listed = listed.where(position > window.after).order_by(position)
    rows = ledger.db.execute(listed.where(position <= ledger.position).limit(most + 1)).all()
    if wanted.finding:
        items, seen = _with_finding(ledger, rows[:most], wanted.finding, window.limit)
    else:
        items, seen = [_view(row) for row in rows[:most]], most
    if len(rows) <= seen:
        return Page(items=items, next=None)
    return Page(items=items, next=rows[seen - 1].place if wanted.due_first else str(rows[seen - 1].position))


_LISTED = select(
    cases.c.position,
    cases.c.solved_at,
    FOLLOWS_SOLVED_TICKET.label("follows_ticket"),
    *(cases.c[name] for name in CaseView.model_fields if name != "due_at"),
)


def _candidates(ledger: Reading, wanted: CaseFilter) -> Select[*tuple[Any, ...]]:
    own, listed = cases.c, _LISTED
    if wanted.account_id:
        listed = listed.where(own.account_id == wanted.account_id)
    if wanted.status is Status.OPEN:
        listed = listed.where(own.status == Status.OPEN.value, ~FOLLOWS_SOLVED_TICKET)
    elif wanted.status:
        listed = listed.where((own.status == wanted.status.value) | FOLLOWS_SOLVED_TICKET)
    if wanted.owner:
        named: dict[object, UUID | None] = {"me": ledger.caller.principal_id, "none": None}
        listed = listed.where(own.owner_id == named.get(wanted.owner, wanted.owner))
    for label in (*map(tag_label, wanted.tags), *map(_field_label, wanted.fields)):
        listed = listed.where(own.position.in_(select(labels.c.case_position).where(labels.c.label == label)))
    if wanted.text is not None:
        listed = listed.where(own.id.in_(cases_matching(wanted.text)))
    if wanted.by_due_time:
        due_at = derivations.c.due_at
        listed = listed.add_columns(due_at).join(derivations, derivations.c.stream_id == own.id)
        if wanted.due_before:
            listed = listed.where(due_at <= wanted.due_before)
        if wanted.due_after:
            listed = listed.where(due_at >= wanted.due_after)
    return listed


def _field_label(pair: str) -> str:
    name, colon, value = pair.partition(":")
    if not colon:
        raise InvalidInput("write it as name:value", "field")
    return field_label(name, value)


def _with_finding(
    ledger: Reading, rows: Sequence[Row[*tuple[Any, ...]]], kind: FindingType, limit: int
) -> tuple[list[CaseView], int]:
    """The matches, and how many rows it took to find them."""
    items: list[CaseView] = []
    for index, row in enumerate(rows):
        if index % _SCANNED_AT_ONCE == 0:
            ledger.get_many(Case, (ahead.id for ahead in rows[index : index + _SCANNED_AT_ONCE]))
        findings = findings_of(Dossier(ledger, ledger.get(Case, row.id)))
        if any(one.finding_type is kind and one.status.stands for one in findings):
            items.append(_view(row))
            if len(items) == limit:
                return items, index + 1
    return items, len(rows)


def _view(row: Row[*tuple[Any, ...]]) -> CaseView:
    facts = {name: fact for name, fact in row._asdict().items() if name in CaseView.model_fields}
    if row.follows_ticket:
        facts |= {"status": Status.CLOSED, "closed_at": row.solved_at}
    return CaseView(**facts | {"tags": row.tags.splitlines()})
