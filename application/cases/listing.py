"""Lists of cases, and one case's summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import Row, Select, or_, select

from application.cases.commitments import CommitmentView, commitment_view
from application.cases.lookup import dossier_of
from application.cases.search import cases_matching
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.cases.case import Case, Status
from domain.cases.commitments import Commitments
from domain.cases.compensations import Compensations
from domain.cases.escalations import Escalations
from domain.cases.extent import Extent
from domain.cases.labels import Labels
from domain.cases.relations import Relations
from domain.cases.reviews import FindingType
from domain.refusals import InvalidInput
from domain.sla.results import Clock
from projections.dossier import Dossier
from projections.due_times import next_due, waiting_clocks
from projections.findings.derive import findings_of
from projections.indexes.cases import cases, field_label, labels, tag_label
from projections.indexes.principals import remembered_names
from projections.paging import Page, Window

SCANNED_FOR_DUE_TIME = 1000
SCANNED_FOR_FINDINGS = 200
_SCANNED_AT_ONCE = 50
_CLOCKS_SHOWN = 20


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
        "filtered by due time.",
    )


class CaseSummary(CaseView):
    account_name: str
    owner_name: str | None
    fields: dict[str, str]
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

    @property
    def by_due_time(self) -> bool:
        return self.due_before is not None or self.due_after is not None


@query(*READERS)
def get_case(ledger: Reading, reference: str, as_of: datetime | None = None) -> CaseSummary:
    dossier = dossier_of(ledger, reference, as_of)
    case, clocks = dossier.case, waiting_clocks(dossier)
    clocks.sort(key=lambda clock: (clock.due_at is None, clock.due_at))
    return CaseSummary(
        id=case.id,
        key=case.key,
        title=case.title,
        account_id=case.account_id,
        account_name=dossier.account.name,
        status=case.status,
        owner_id=case.owner_id,
        owner_name=remembered_names(ledger, [case.owner_id]).get(case.owner_id) if case.owner_id else None,
        tags=sorted(Labels.of(case).tags),
        fields=Labels.of(case).fields,
        merged_into=case.merged_into,
        absorbed_case_ids=case.absorbed,
        linked_case_ids=list(Relations.of(case).current),
        opened_at=case.opened.recorded_at,
        updated_at=case.modified_on,
        closed_at=case.closing.recorded_at if case.closing else None,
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


@query(*READERS)
def list_cases(ledger: Reading, window: Window, wanted: CaseFilter | None = None) -> Page[CaseView]:
    """A filter on findings or due times looks at a bounded number of cases, so its page may be short."""
    wanted = wanted or CaseFilter()
    most = (
        SCANNED_FOR_FINDINGS
        if wanted.finding
        else SCANNED_FOR_DUE_TIME
        if wanted.by_due_time
        else window.limit
    )
    listed, position = _candidates(ledger, wanted), cases.c.position
    if wanted.newest_first:
        listed = listed.where(position < (window.after or ledger.position + 1)).order_by(position.desc())
    else:
        listed = listed.where(position > window.after).order_by(position)
    rows = ledger.db.execute(listed.where(position <= ledger.position).limit(most + 1)).all()
    if wanted.finding or wanted.by_due_time:
        items, seen = _derived(ledger, rows[:most], wanted, window.limit)
    else:
        items, seen = [_view(row) for row in rows[:most]], most
    return Page(items=items, next=str(rows[seen - 1].position) if len(rows) > seen else None)


_LISTED = select(cases.c.position, *(cases.c[name] for name in CaseView.model_fields if name != "due_at"))


def _candidates(ledger: Reading, wanted: CaseFilter) -> Select[*tuple[Any, ...]]:
    own, listed = cases.c, _LISTED
    if wanted.account_id:
        listed = listed.where(own.account_id == wanted.account_id)
    if wanted.status:
        listed = listed.where(own.status == wanted.status.value)
    if wanted.owner:
        named: dict[object, UUID | None] = {"me": ledger.caller.principal_id, "none": None}
        listed = listed.where(own.owner_id == named.get(wanted.owner, wanted.owner))
    for label in (*map(tag_label, wanted.tags), *map(_field_label, wanted.fields)):
        listed = listed.where(own.position.in_(select(labels.c.case_position).where(labels.c.label == label)))
    if wanted.text is not None:
        listed = listed.where(own.id.in_(cases_matching(wanted.text)))
    if wanted.by_due_time:
        committed = (
            own.commitment_due_at <= wanted.due_before
            if wanted.due_before
            else own.commitment_due_at.is_not(None)
        )
        listed = listed.where(or_(own.has_open_tickets, committed))
    return listed


def _field_label(pair: str) -> str:
    name, colon, value = pair.partition(":")
    if not colon:
        raise InvalidInput("write it as name:value", "field")
    return field_label(name, value)


def _derived(
    ledger: Reading, rows: Sequence[Row[*tuple[Any, ...]]], wanted: CaseFilter, limit: int
) -> tuple[list[CaseView], int]:
    """The matches, and how many rows it took to find them."""
    items: list[CaseView] = []
    for index, row in enumerate(rows):
        if index % _SCANNED_AT_ONCE == 0:
            ledger.get_many(Case, (ahead.id for ahead in rows[index : index + _SCANNED_AT_ONCE]))
        dossier, due_at = Dossier(ledger, ledger.get(Case, row.id)), None
        if wanted.by_due_time:
            due_at = next_due(dossier, waiting_clocks(dossier))
            if due_at is None or not (wanted.due_after or due_at) <= due_at <= (wanted.due_before or due_at):
                continue
        if wanted.finding is None or _has_finding(dossier, wanted.finding):
            items.append(_view(row, due_at))
            if len(items) == limit:
                return items, index + 1
    return items, len(rows)


def _has_finding(dossier: Dossier, kind: FindingType) -> bool:
    return any(one.finding_type is kind and one.status.stands for one in findings_of(dossier))


def _view(row: Row[*tuple[Any, ...]], due_at: datetime | None = None) -> CaseView:
    facts = row._asdict() | {"tags": row.tags.splitlines(), "due_at": due_at}
    del facts["position"]
    return CaseView(**facts)
