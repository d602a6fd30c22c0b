"""Exports one case with all that it depends on, or the whole ledger."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from typing import IO, TYPE_CHECKING, Protocol, TypeVar
from uuid import UUID

from sqlalchemy import select

from application.audit.access_log import log_export, notes_about
from application.audit.ports import Verification
from application.audit.replay import replay_of
from application.audit.verification import Comparison
from application.cases.lookup import find_case
from application.ledger.callers import AUDITORS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, use_case
from domain.accounts.account import Account
from domain.accounts.merging import absorbed_by
from domain.cases.case import Case, CaseMoved
from domain.cases.tickets import TicketState
from domain.labels import TOPIC_FIELDS
from domain.messages import MessageEdited, MessageRead, MessageReceived
from domain.moments import instant
from domain.names import code_key
from domain.policy.policy import POLICY_ID
from domain.refusals import NotFound
from domain.signals import Topics
from domain.streams import Stream
from projections.dossier import Dossier
from projections.indexes.cases import cases, cases_ever_of
from projections.indexes.erasures import erasures
from projections.indexes.faults import pairs_in, reports_by_account
from projections.indexes.fingerprints import products
from projections.indexes.links import ever_linked_to
from projections.indexes.outages import service_outages
from projections.owners import given_away, is_anothers, without_text

S = TypeVar("S", bound=Stream)

_RELATED_ACCOUNTS = 500
_CASES_LISTED = 5000


if TYPE_CHECKING:
    from application.audit.replay import Replay


@dataclass(frozen=True)
class Selection:
    """What goes into a case's bundle."""

    case_id: UUID
    own: frozenset[UUID]
    """Streams that go in with their texts and files."""
    related: frozenset[UUID]
    """Streams that go in without them."""
    account_streams: frozenset[UUID]
    """All that is the account's. A file from which any other stream was filled is left out."""
    topics: frozenset[str]
    """The keys of the case's products and faults. Related streams show these, for a replay to count."""
    given_away: frozenset[int] = frozenset()
    """The positions in the case that are another account's by now. They go in without their texts."""


@dataclass(frozen=True)
class LedgerSummary:
    ledger_id: UUID
    position: int
    as_of: datetime
    cases: Sequence[tuple[str, str, str, datetime]]
    """Key, title, status and when it was opened, newest first."""
    has_more: bool


class Bundler(Protocol):
    def write(
        self, out: IO[bytes], up_to: int, now: datetime, report: str, selection: Selection | None
    ) -> Verification:
        """Without a selection, the whole ledger. Gives the verification of what it wrote."""

    def verify(
        self, bundle: IO[bytes], notes: Sequence[str] = (), keys: Collection[str] = ()
    ) -> Verification: ...

    def case_report(self, replay: "Replay") -> str: ...

    def ledger_report(self, summary: LedgerSummary) -> str: ...


class Masked:
    """A `LedgerView` in which only `own` streams have their text. It notes which others were read."""

    def __init__(self, ledger: Reading, own: set[UUID]) -> None:
        self.db, self.position, self.now, self.rules = ledger.db, ledger.position, ledger.now, ledger.rules
        self.others: dict[UUID, Stream | None] = {}
        self._ledger, self._own = ledger, own

    def get(self, kind: type[S], id: UUID) -> S:
        for stream in self.get_many(kind, [id]):
            return stream
        raise NotFound(f"There is no {kind.kind} with the id {id}.")

    def get_many(self, kind: type[S], ids: Iterable[UUID]) -> list[S]:
        return [
            shown
            for stream in self._ledger.get_many(kind, ids)
            if isinstance(shown := self._mask(stream), kind)
        ]

    def _mask(self, stream: Stream) -> Stream | None:
        if stream.id in self._own:
            gone = given_away(self._ledger, stream)
            return without_text(stream, TOPIC_FIELDS, gone) if gone else stream
        if stream.id not in self.others:
            self.others[stream.id] = without_text(stream, but=TOPIC_FIELDS)
        return self.others[stream.id]


@use_case(*AUDITORS)
def export_bundle(call: Call, out: IO[bytes], reference: str | None = None) -> Verification:
    """Refuses a ledger that does not verify, and then `out` holds nothing of use."""
    bundler = call.ledger.ports[Bundler]
    with call.ledger.reading(call.caller) as ledger:
        if reference is None:
            selection, report = None, bundler.ledger_report(_summary(ledger, call.ledger.store.ledger_id))
        else:
            case = find_case(ledger, reference)
            view = Masked(ledger, _own_streams(ledger, case))
            report = bundler.case_report(replay_of(Dossier(view, case)))
            selection = _selection(ledger, case, set(view.others))
    written = bundler.write(out, ledger.position, ledger.now, report, selection)
    written.require_ok()
    log_export(
        call, "case" if selection else "ledger", ledger.position, selection.case_id if selection else None
    )
    return written


@use_case(*AUDITORS)
def verify_bundle(call: Call, bundle: IO[bytes], against: Comparison) -> Verification:
    return call.ledger.ports[Bundler].verify(bundle, against.checkpoints, against.keys)


def _own_streams(ledger: Reading, case: Case) -> set[UUID]:
    dossier = Dossier(ledger, case)
    family = [case.account_id, *absorbed_by(dossier.account)]
    # What was misfiled here, and is now another account's, is not this case's to hand out.
    filed = [stream for stream in dossier.ever_filed if not is_anothers(ledger, stream, case.account_id)]
    streams = [case, dossier.account, *filed, *dossier.products, *dossier.service_outages]
    notes = ledger.get_many(Stream, [POLICY_ID, *notes_about(ledger, case.id)])
    acted = (entry.actor for stream in (*streams, *notes) for entry in stream.history)
    actors = {id for actor in acted for id in (actor.principal_id, *actor.issuers)}
    return {*family, *(stream.id for stream in (*streams, *notes)), *filter(None, actors)}


def _selection(ledger: Reading, case: Case, read: set[UUID]) -> Selection:
    db, position = ledger.db, ledger.position
    ever = {case.opened.event.account_id, *(entry.event.account_id for entry in case.entries(CaseMoved))}
    accounts = ever | {id for account in ledger.get_many(Account, ever) for id in absorbed_by(account)}
    siblings = {id for account in accounts for id in cases_ever_of(db, account, position)}
    theirs = (
        accounts
        | siblings
        | {id for target in accounts | siblings for id in ever_linked_to(db, target, position)}
    )
    theirs |= set(db.scalars(select(products.c.id)))
    own = _own_streams(ledger, case)
    read |= set(db.scalars(select(service_outages.c.id)))
    related = theirs | read | set(_similar_reports(ledger, case)) | set(db.scalars(select(erasures.c.id)))
    topics = {name for topics, _ in _reported(ledger, case) for name in (*topics.products, *topics.faults)}
    return Selection(
        case.id,
        frozenset(own),
        frozenset(related - own),
        frozenset(theirs | own),
        frozenset(map(code_key, topics)),
        frozenset(given_away(ledger, case)),
    )


def _reported(ledger: Reading, case: Case) -> list[tuple[Topics, date]]:
    reported = [(entry.event.topics, entry.event.opened_at) for entry in case.entries(TicketState)]
    for stream in Dossier(ledger, case).ever_filed:
        marked = (
            e.event
            for e in stream.history
            if isinstance(e.event, MessageReceived | MessageEdited | MessageRead)
        )
        reported += [(event.marks.topics, stream.history[0].occurred_at) for event in marked if event.marks]
    return reported


def _similar_reports(ledger: Reading, case: Case) -> Iterator[UUID]:
    """Other accounts' reports that a replay at any earlier position could come upon."""
    reported = _reported(ledger, case)
    span, times = timedelta(days=ledger.rules.findings.systemic_days), [instant(at) for _, at in reported]
    sources: set[UUID] = set()
    for pair in {pair for topics, _ in reported for pair in pairs_in(topics)}:
        found = reports_by_account(ledger.db, pair, min(times) - span, max(times) + span, ledger.position)
        sources |= {row.source_id for rows in islice(found, _RELATED_ACCOUNTS) for row in rows}
    seen: set[UUID] = set()
    while streams := ledger.get_many(Stream, sources - seen):
        seen |= sources
        sources |= {id for stream in streams for id in _owners(stream)}
    yield from seen


def _owners(stream: Stream) -> Iterator[UUID]:
    if isinstance(stream, Account) and stream.merged_into:
        yield stream.merged_into
    for entry in stream.history:
        yield from filter(None, [getattr(entry.event, "account_id", None)])
        yield from (link.id for link in getattr(entry.event, "links", ()))


def _summary(ledger: Reading, ledger_id: UUID) -> LedgerSummary:
    listed = select(cases.c.key, cases.c.title, cases.c.status, cases.c.opened_at).where(
        cases.c.position <= ledger.position
    )
    rows = ledger.db.execute(listed.order_by(cases.c.position.desc()).limit(_CASES_LISTED + 1)).all()
    shown = [(row.key, row.title, row.status, row.opened_at) for row in rows[:_CASES_LISTED]]
    return LedgerSummary(ledger_id, ledger.position, ledger.now, shown, has_more=len(rows) > len(shown))
