"""Asking for an erasure, its preview and its receipt."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator
from sqlalchemy import select

from application.audit.access_log import log_attempt
from application.erasure.erasing import carry_out, start_erasure
from application.erasure.holds import obstacle
from application.erasure.people import identify_person
from application.erasure.planning import Plan, plan_for
from application.erasure.ports import Vault
from application.erasure.subjects import Identity, identify_account
from application.ledger.callers import ADMINS, READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, Receipt, View, query, use_case
from domain.actors import Role
from domain.audit import AttemptRefused
from domain.cases.case import Case
from domain.erasure.erasure import Erasure, ErasureCompleted, Scope, Subject
from domain.erasure.mentions import Kind
from domain.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import Line, Model, Prose
from domain.refusals import InvalidInput, NotFound
from domain.streams import Stream
from projections.indexes.erasures import erasures, kept_out
from projections.indexes.links import ever_linked_to
from projections.owners import owners_of
from projections.paging import Page, Window

ALSO = "Other names, addresses, chat ids or telephone numbers of theirs."
MAX_ELSEWHERE = 1000


class ErasureRequest(Model):
    person: Line | None = Field(
        default=None,
        description="A mail address, else a chat id, a phone or a full name.",
        examples=["ines@harbour.example"],
    )
    account: Line | None = Field(
        default=None,
        description="An id, external id or name. Beside `person`, it only says which person is meant.",
        examples=[None],
    )
    reason: Prose = Field(max_length=10_000, examples=["Request under Article 17 GDPR, reference 2026-114."])
    also: tuple[Line, ...] = Field(default=(), max_length=100, description=ALSO, examples=[[]])
    files: tuple[UUID, ...] = Field(
        default=(), max_length=1000, description="Evidence to erase too, such as their photo.", examples=[[]]
    )

    also_erase: tuple[UUID, ...] = Field(
        default=(), max_length=MAX_ELSEWHERE, description="Ids from the preview's `elsewhere`.", examples=[[]]
    )

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if self.person is None and self.account is None:
            raise ValueError("give a person or an account")
        return self


class FileView(View):
    id: UUID
    name: str


class Elsewhere(View):
    id: UUID = Field(description="For `also_erase`.")
    kind: str = Field(examples=["message"])
    accounts: list[UUID] = Field(description="Whose record it is.")
    cases: list[str] = Field(description="The keys of its cases.")
    name: str | None = Field(description="A file's.")
    excerpt: str | None = Field(description="The words around the mention, for a caller who may read cases.")


class Preview(View):
    dry_run: Literal[True] = True
    scope: Scope
    names: list[str] = Field(description="What was searched for.")
    addresses: list[str]
    texts: int
    files: int
    streams: dict[str, int] = Field(description="How many of each kind lose something.")
    files_erased: list[FileView]
    files_to_review: list[FileView] = Field(
        description="Photos, recordings and unread files on their cases. No search can tell whose they are."
    )
    elsewhere: list[Elsewhere] = Field(
        description="Other people's records, and business records, that mention the subject. They stay "
        f"unless named in `also_erase`. The first {MAX_ELSEWHERE:,} are listed."
    )
    elsewhere_count: int
    refused: str | None = Field(description="Why the erasure would be refused now.")


class ErasureView(Receipt):
    """The receipt. It names nobody."""

    scope: Scope
    status: Literal["pending", "complete"] = Field(
        description="Pending until the database has let go of the bytes."
    )
    reason: str
    started_at: datetime
    completed_at: datetime | None
    texts: int
    files: int
    cancelled_jobs: int
    keeps_out: bool = Field(description="Whether new data about the subject is erased as it arrives.")
    left_elsewhere: int = Field(description="Records that mentioned the subject, and were not chosen.")
    held: int = Field(description="Records that came since, and wait for a legal hold to be released.")


@use_case(*ADMINS)
def preview_erasure(call: Call, request: ErasureRequest) -> Preview:
    vault = call.ledger.ports[Vault]
    with call.ledger.reading(call.caller) as ledger:
        identity, subject, plan, _ = _planned(ledger, vault, request)
        kinds = Counter(kind for kind, _ in {(e.kind, e.stream) for e in vault.held(ledger.db, plan.streams)})
        filed = {
            id for case in plan.cases for id in ever_linked_to(ledger.db, case, ledger.position, Evidence)
        }
        others = ledger.get_many(
            Evidence, vault.file_ids(ledger.db, filed - plan.files - plan.elsewhere.keys())
        )
        refusal = obstacle(ledger, plan.streams)
        return Preview(
            scope=subject.scope,
            names=identity.names,
            addresses=sorted(identity.addresses),
            texts=plan.texts,
            files=len(plan.files),
            streams=dict(sorted(kinds.items())),
            elsewhere=list(_elsewhere(ledger, plan)),
            elsewhere_count=len(plan.elsewhere),
            files_erased=file_views(ledger, plan.files),
            files_to_review=file_views(ledger, {file.id for file in others if _is_opaque(file)}),
            refused=str(refusal) if refusal else None,
        )


@use_case(*ADMINS, area="erasure")
def erase(call: Call, request: ErasureRequest) -> ErasureView:
    """Asking again gives the first erasure's receipt, and finishes it if it is pending."""
    with call.ledger.reading(call.caller) as ledger:
        _, subject, plan, earlier = _planned(ledger, call.ledger.ports[Vault], request)
        refusal = obstacle(ledger, plan.streams)
    if refusal:
        roles = tuple(sorted(call.caller.roles))
        log_attempt(call.step, AttemptRefused(area="erasure", action="erase", code=refusal.code, roles=roles))
        raise refusal
    if earlier is None and not plan.streams:
        raise NotFound(
            "That name is only mentioned in records that are not linked to it. "
            "See the preview's `elsewhere`, and name those to erase in `also_erase`."
        )
    # Once part of it is cleared, the rest could not be found again by what it was linked to.
    # Nor would an older backup know what had been moved to or from them.
    found: dict[str, set[Any]] = {
        "streams": {*subject.streams, *plan.personal},
        "spared": plan.spared - plan.whole,
        "left_behind": plan.left_behind,
    }
    subject = subject.model_copy(update={name: tuple(sorted(ids)) for name, ids in found.items()})
    erasure_id = earlier or start_erasure(call, subject, request.reason, left=len(plan.elsewhere)).id
    carry_out(call, erasure_id)
    return get_erasure(call.step, erasure_id)


@query(*ADMINS, Role.AUDITOR, Role.LEGAL)
def get_erasure(ledger: Reading, erasure_id: UUID) -> ErasureView:
    return _view(ledger.get(Erasure, erasure_id))


@query(*ADMINS, Role.AUDITOR, Role.LEGAL)
def list_erasures(ledger: Reading, window: Window) -> Page[ErasureView]:
    rows, cursor = window.of_rows(ledger.db, select(erasures.c.id), erasures.c.position)
    return Page(items=[_view(one) for one in ledger.get_many(Erasure, (row.id for row in rows))], next=cursor)


def _planned(
    ledger: Reading, vault: Vault, request: ErasureRequest
) -> tuple[Identity, Subject, Plan, UUID | None]:
    """The last is an earlier erasure, if it already covers all that this one would."""
    if request.person:
        identity = identify_person(
            ledger, vault, request.person, request.also, request.account, request.also_erase
        )
    else:
        identity = identify_account(ledger, request.account or "", request.also)
    subject = identity.subject(ledger)
    files = tuple(ledger.get(Evidence, id).id for id in request.files)
    subject = subject.model_copy(update={"streams": (*subject.streams, *files)})
    plan, standing = plan_for(ledger, vault, subject), kept_out(ledger.db)
    if request.also_erase:
        chosen_before = {id for known in standing.values() for id in known.chosen}
        offered = {*plan.elsewhere, *chosen_before, *plan.slots, *subject.own_accounts}
        if stray := set(request.also_erase) - offered:
            raise InvalidInput(f"{min(stray)} is not in the preview's `elsewhere`", "also_erase")
    if chosen := {*request.also_erase, *files}:
        subject = subject.model_copy(update={"chosen": tuple(sorted(chosen))})
        plan = plan_for(ledger, vault, subject)
    plan.elsewhere = dict.fromkeys(sorted(identity.doubted_accounts), "") | plan.elsewhere
    earlier = next((id for id, known in standing.items() if _covers(known, subject)), None)
    if earlier is None and not (plan.streams or plan.elsewhere):
        raise NotFound("Nothing is held about that person. Check the spelling, or give their name too.")
    return identity, subject, plan, earlier


def _elsewhere(ledger: Reading, plan: Plan) -> Iterator[Elsewhere]:
    """An admin reads no case, so is shown where a mention is, and not what it says."""
    may_read = not ledger.caller.roles.isdisjoint(READERS)
    for stream in ledger.get_many(Stream, islice(plan.elsewhere, MAX_ELSEWHERE)):
        yield Elsewhere(
            id=stream.id,
            kind=stream.kind,
            accounts=sorted(owners_of(ledger, stream)),
            cases=[
                case.key for case in ledger.get_many(Case, [stream.id, *Links.of(stream).to(LinkKind.CASE)])
            ],
            name=stream.name if isinstance(stream, Evidence) else None,
            excerpt=(plan.elsewhere[stream.id] or None) if may_read else None,
        )


def _covers(known: Subject, wanted: Subject) -> bool:
    return (
        known.scope == wanted.scope
        and {d for d in wanted.digests.split() if not d.startswith(Kind.PART)} <= set(known.digests.split())
        and all(
            set(getattr(wanted, ids)) <= set(getattr(known, ids))
            for ids in ("accounts", "own_accounts", "contacts", "streams", "chosen")
        )
    )


def _is_opaque(file: Evidence) -> bool:
    return file.reading is None or file.stored.event.media_type.startswith(("image/", "audio/", "video/"))


def file_views(ledger: Reading, ids: set[UUID]) -> list[FileView]:
    files = sorted(ledger.get_many(Evidence, ids), key=lambda file: file.stored.position)
    return [FileView(id=file.id, name=file.name) for file in files]


def _view(erasure: Erasure) -> ErasureView:
    cleared, started = erasure.cleared, erasure.started
    return ErasureView(
        id=erasure.id,
        position=erasure.history[-1].position,
        version=erasure.version,
        scope=erasure.subject.scope,
        status="complete" if erasure.is_complete else "pending",
        reason=started.event.reason,
        started_at=started.recorded_at,
        completed_at=erasure.entries(ErasureCompleted)[-1].recorded_at if erasure.is_complete else None,
        texts=sum(len(texts.slots) for batch in cleared for texts in batch.texts),
        files=sum(len(batch.files) for batch in cleared),
        cancelled_jobs=sum(batch.cancelled_jobs for batch in cleared),
        keeps_out=erasure.keeps_out,
        left_elsewhere=started.event.left_elsewhere,
        held=len(erasure.deferred) if erasure.keeps_out else 0,
    )
