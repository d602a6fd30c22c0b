"""What is held about a person, in a form that can be handed to them."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from pydantic import Field

from application.audit.access_log import log_export
from application.erasure.people import identify_person
from application.erasure.planning import Plan, loaded, plan_for
from application.erasure.ports import Vault
from application.erasure.records import is_privileged
from application.erasure.requests import ALSO, FileView, file_views
from application.intake.ports import File
from application.ledger.callers import ADMINS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, View, use_case
from domain.actors import Role
from domain.cases.assessment_events import CaseAssessed
from domain.cases.case import Case
from domain.erasure.texts import EXCERPT_FIELDS, LOOKUP_FIELDS, is_secret
from domain.evidence.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import ERASED, Line, Model
from domain.moments import Moment, show_moment
from domain.streams import Stream
from projections.owners import owners_of

DOCUMENT_FILE = "your-data.txt"

_FIELD_NAMES = {"sender": "from", "recipients": "to", "source_id": "message id", "quoted": "earlier mail"}
_FACTS = ("tier", "purchase_channel", "priority", "status", "product", "fault", "opened_at", "resolved_at")


class PersonQuery(Model):
    person: Line = Field(
        description="A mail address, else a chat id, a phone or a full name.",
        examples=["ines@harbour.example"],
    )
    account: Line | None = Field(
        default=None, description="Theirs, to tell two people apart.", examples=[None]
    )
    also: tuple[Line, ...] = Field(default=(), max_length=100, description=ALSO, examples=[[]])


class HeldText(View):
    position: int
    type: str
    stream: UUID
    field: str
    text: str
    theirs: bool = Field(description="False for our own text that mentions them.")


class HeldRecord(View):
    position: int
    at: Moment
    case: str | None = Field(description="The case's key.")
    what: str = Field(examples=["Message from customer by email"])
    details: dict[str, str]


class PersonExport(View):
    position: int
    names: list[str]
    addresses: list[str]
    accounts: list[UUID]
    texts: list[HeldText]
    records: list[HeldRecord] = Field(
        description="The same in order of time, with the facts that have no text."
    )
    files: list[FileView] = Field(description="Those that are theirs, or about them.")
    withheld: dict[str, int] = Field(description="How many records are left out, by the reason.")
    document: str = Field(description="All of it as plain text, to hand to the person.")


@dataclass(frozen=True)
class PersonArchive:
    export: PersonExport
    files: list[File]
    """Only those that hold nobody else's data."""


@use_case(*ADMINS, Role.AUDITOR)
def export_person(call: Call, request: PersonQuery) -> PersonExport:
    return _gathered(call, request, with_files=False).export


@use_case(*ADMINS, Role.AUDITOR)
def archive_person(call: Call, request: PersonQuery) -> PersonArchive:
    return _gathered(call, request, with_files=True)


def _gathered(call: Call, request: PersonQuery, with_files: bool) -> PersonArchive:
    vault = call.ledger.ports[Vault]
    with call.ledger.reading(call.caller) as ledger:
        identity = identify_person(ledger, vault, request.person, request.also, request.account)
        subject = identity.subject(ledger)
        plan = plan_for(ledger, vault, subject)
        mixed = _mixed_files(ledger, plan, set(subject.accounts))
        texts, records, privileged = _held(ledger, vault, plan, mixed)
        files = plan.files - mixed - privileged
        counts = {
            "legal advice and internal notices": len(privileged),
            "files that hold other people's data too": len(mixed),
            "mentions in other people's or business records": len(plan.elsewhere),
        }
        export = PersonExport(
            position=ledger.position,
            names=identity.names,
            addresses=sorted(identity.addresses),
            accounts=sorted(identity.accounts),
            texts=texts,
            records=records,
            files=file_views(ledger, files),
            withheld={reason: count for reason, count in counts.items() if count},
            document="",
        )
        contents = (File(one.name, ledger.session.files.get(one.id) or b"") for one in export.files)
        archive = PersonArchive(
            export.model_copy(update={"document": "\n".join(_document(export))}),
            list(contents) if with_files else [],
        )
    log_export(call, "person", export.position)
    return archive


def _mixed_files(ledger: Reading, plan: Plan, accounts: set[UUID]) -> set[UUID]:
    def is_mixed(file: Evidence) -> bool:
        reading = file.reading.event if file.reading else None
        if (reading and reading.other_accounts) or not owners_of(ledger, file) <= accounts:
            return True
        return file.id not in plan.whole and reading is not None and reading.rows > 1

    return {file.id for file in ledger.get_many(Evidence, plan.files) if is_mixed(file)}


def _held(
    ledger: Reading, vault: Vault, plan: Plan, mixed: set[UUID]
) -> tuple[list[HeldText], list[HeldRecord], set[UUID]]:
    """The last are the streams of which something is withheld as privileged."""
    ids = (plan.whole | set(plan.streams)) - mixed
    held = {event.position: event for event in vault.held(ledger.db, ids)}
    texts, records, privileged = list[HeldText](), list[HeldRecord](), set[UUID]()
    for stream in loaded(ledger, ids):
        is_own, case = stream.id in plan.whole, _case_key(ledger, stream)
        for entry in stream.history:
            event, taken = held.get(entry.position), plan.slots.get(stream.id, {}).get(entry.position, set())
            if not (is_own or taken) or isinstance(entry.event, CaseAssessed):
                continue
            if is_privileged(stream, entry):
                privileged.add(stream.id)
                continue
            facts = ((name, getattr(entry.event, name, None)) for name in _FACTS if is_own)
            details = {
                name.replace("_", " "): str(fact) for name, fact in facts if fact not in (None, ERASED)
            }
            for slot in sorted(taken & event.texts.keys()) if event else ():
                field, text = (event.fields[slot], event.texts[slot]) if event else ("", "")
                if field in LOOKUP_FIELDS or is_secret(entry.event.event_type, field):
                    continue
                theirs = is_own or entry.event.event_type == "account.contact_recorded"
                place = {"position": entry.position, "type": entry.event.event_type, "stream": stream.id}
                texts.append(HeldText(**place, field=field, text=text, theirs=theirs))
                name = _FIELD_NAMES.get(field, field.replace("_", " "))
                if field not in EXCERPT_FIELDS and text != details.get(name):
                    details[name] = f"{details[name]}\n{text}" if name in details else text
            if details or stream.kind in {"case", "reply", "transaction"}:
                what = entry.event.describe()
                records.append(
                    HeldRecord(
                        position=entry.position, at=entry.occurred_at, case=case, what=what, details=details
                    )
                )
    texts.sort(key=lambda text: text.position)
    return texts, sorted(records, key=lambda record: record.position), privileged


def _case_key(ledger: Reading, stream: Stream) -> str | None:
    cases = ledger.get_many(Case, [stream.id, *Links.of(stream).to(LinkKind.CASE)])
    return cases[0].key if cases else None


def _document(export: PersonExport) -> Iterator[str]:
    yield f"What we hold about {', '.join(export.names + export.addresses) or 'this person'}"
    if not export.records:
        yield "\nNothing."
    for record in export.records:
        yield f"\n{show_moment(record.at)}  {record.what}" + (f" (case {record.case})" if record.case else "")
        for name, text in record.details.items():
            yield f"  {name.capitalize()}: {textwrap.indent(text, '    ').lstrip()}"
    if export.files:
        yield "\nFiles"
        yield from (f"  {file.name}" for file in export.files)
    if export.withheld:
        yield "\nLeft out"
        yield from (f"  {reason.capitalize()}: {count:,}" for reason, count in export.withheld.items())
