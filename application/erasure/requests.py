"""Asking for an erasure, its preview and its receipt, and for what is held about a person."""

from collections import Counter
from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import Field, model_validator
from sqlalchemy import select

from application.audit.access_log import log_attempt, log_export
from application.erasure.erasing import carry_out, start_erasure
from application.erasure.holds import obstacle
from application.erasure.planning import Plan, plan_for
from application.erasure.ports import Vault
from application.erasure.subjects import Identity, identify_account, identify_person
from application.ledger.callers import ADMINS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, Receipt, View, query, use_case
from domain.actors import Role
from domain.audit.events import AttemptRefused
from domain.erasure.erasure import Erasure
from domain.erasure.events import ErasureCompleted, Scope, Subject
from domain.erasure.mentions import Kind
from domain.erasure.texts import LOOKUP_FIELDS, is_secret
from domain.evidence.evidence import Evidence
from domain.model import Line, Model, Prose
from domain.refusals import NotFound
from projections.indexes.erasures import erasures, kept_out
from projections.indexes.links import ever_linked_to
from projections.paging import Page, Window

_ALSO = "Other names, addresses, chat ids or telephone numbers of theirs."


class PersonQuery(Model):
    person: Line = Field(
        description="A mail address, else a chat id or a full name.", examples=["ines@harbour.example"]
    )
    also: tuple[Line, ...] = Field(default=(), max_length=100, description=_ALSO, examples=[[]])


class ErasureRequest(Model):
    person: Line | None = Field(
        default=None, description="As in an export.", examples=["ines@harbour.example"]
    )
    account: Line | None = Field(default=None, description="An id, external id or name.", examples=[None])
    reason: Prose = Field(max_length=10_000, examples=["Request under Article 17 GDPR, reference 2026-114."])
    also: tuple[Line, ...] = Field(default=(), max_length=100, description=_ALSO, examples=[[]])
    files: tuple[UUID, ...] = Field(
        default=(), max_length=1000, description="Evidence to erase too, such as their photo.", examples=[[]]
    )

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.person is None) == (self.account is None):
            raise ValueError("give either a person or an account")
        return self


class FileView(View):
    id: UUID
    name: str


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


class HeldText(View):
    position: int
    type: str
    stream: UUID
    field: str
    text: str
    theirs: bool = Field(description="False for someone else's text that mentions them.")


class PersonExport(View):
    position: int
    names: list[str]
    addresses: list[str]
    accounts: list[UUID]
    texts: list[HeldText]
    files: list[FileView] = Field(description="Those that they sent, or that mention them.")


@use_case(*ADMINS)
def preview_erasure(call: Call, request: ErasureRequest) -> Preview:
    vault = call.ledger.ports[Vault]
    with call.ledger.reading(call.caller) as ledger:
        identity, subject, plan, _ = _planned(ledger, vault, request)
        kinds = Counter(kind for kind, _ in {(e.kind, e.stream) for e in vault.held(ledger.db, plan.streams)})
        filed = {
            id for case in plan.cases for id in ever_linked_to(ledger.db, case, ledger.position, Evidence)
        }
        others = ledger.get_many(Evidence, vault.file_ids(ledger.db, filed - plan.files))
        refusal = obstacle(ledger, plan.streams)
        return Preview(
            scope=subject.scope,
            names=identity.names,
            addresses=sorted(identity.addresses),
            texts=plan.texts,
            files=len(plan.files),
            streams=dict(sorted(kinds.items())),
            files_erased=_files(ledger, plan.files),
            files_to_review=_files(ledger, {file.id for file in others if _is_opaque(file)}),
            refused=str(refusal) if refusal else None,
        )


@use_case(*ADMINS)
def erase(call: Call, request: ErasureRequest) -> ErasureView:
    """Asking again gives the first erasure's receipt, and finishes it if it is pending."""
    with call.ledger.reading(call.caller) as ledger:
        _, subject, plan, earlier = _planned(ledger, call.ledger.ports[Vault], request)
        refusal = obstacle(ledger, plan.streams)
    if refusal:
        roles = tuple(sorted(call.caller.roles))
        log_attempt(call.step, AttemptRefused(area="erasure", action="erase", code=refusal.code, roles=roles))
        raise refusal
    if subject.scope == "person":
        subject = subject.model_copy(update={"streams": tuple(sorted(plan.whole))})
    erasure_id = earlier or start_erasure(call, subject, request.reason).id
    carry_out(call, erasure_id)
    return get_erasure(call.step, erasure_id)


@query(*ADMINS, Role.AUDITOR, Role.LEGAL)
def get_erasure(ledger: Reading, erasure_id: UUID) -> ErasureView:
    return _view(ledger.get(Erasure, erasure_id))


@query(*ADMINS, Role.AUDITOR, Role.LEGAL)
def list_erasures(ledger: Reading, window: Window) -> Page[ErasureView]:
    rows, cursor = window.of_rows(ledger.db, select(erasures.c.id), erasures.c.position)
    return Page(items=[_view(one) for one in ledger.get_many(Erasure, (row.id for row in rows))], next=cursor)


@use_case(*ADMINS, Role.AUDITOR)
def export_person(call: Call, request: PersonQuery) -> PersonExport:
    vault = call.ledger.ports[Vault]
    with call.ledger.reading(call.caller) as ledger:
        identity = identify_person(ledger, vault, request.person, request.also)
        plan = plan_for(ledger, vault, identity.subject(ledger, of_account=False))
        texts = [
            HeldText(
                position=event.position,
                type=event.type,
                stream=event.stream,
                field=event.fields[slot],
                text=event.texts[slot],
                theirs=event.stream in plan.whole or event.type == "account.contact_recorded",
            )
            for event in sorted(vault.held(ledger.db, plan.streams), key=lambda held: held.position)
            for slot in sorted(plan.slots[event.stream].get(event.position, set()) & event.texts.keys())
            if event.fields[slot] not in LOOKUP_FIELDS and not is_secret(event.type, event.fields[slot])
        ]
        export = PersonExport(
            position=ledger.position,
            names=identity.names,
            addresses=sorted(identity.addresses),
            accounts=sorted(identity.accounts),
            texts=texts,
            files=_files(ledger, plan.files),
        )
    log_export(call, "person", export.position)
    return export


def _planned(
    ledger: Reading, vault: Vault, request: ErasureRequest
) -> tuple[Identity, Subject, Plan, UUID | None]:
    """The last is an earlier erasure, if it already covers all that this one would."""
    if request.account:
        identity = identify_account(ledger, request.account, request.also)
    else:
        identity = identify_person(ledger, vault, request.person or "", request.also)
    subject = identity.subject(ledger, of_account=request.account is not None)
    named = (ledger.get(Evidence, id).id for id in request.files)
    subject = subject.model_copy(update={"streams": (*subject.streams, *named)})
    plan = plan_for(ledger, vault, subject)
    earlier = next((id for id, known in kept_out(ledger.db).items() if _covers(known, subject)), None)
    if earlier is None and not plan.streams:
        raise NotFound("Nothing is held about that person. Check the spelling, or give their name too.")
    return identity, subject, plan, earlier


def _covers(known: Subject, wanted: Subject) -> bool:
    return (
        known.scope == wanted.scope
        and {d for d in wanted.digests.split() if not d.startswith(Kind.PART)} <= set(known.digests.split())
        and set(wanted.accounts) <= set(known.accounts)
        and set(wanted.streams) <= set(known.streams)
    )


def _is_opaque(file: Evidence) -> bool:
    return file.reading is None or file.stored.event.media_type.startswith(("image/", "audio/", "video/"))


def _files(ledger: Reading, ids: set[UUID]) -> list[FileView]:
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
    )
