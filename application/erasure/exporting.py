"""What is held about a person, in a form that can be handed to them."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from uuid import UUID

from pydantic import Field

from application.audit.access_log import log_export
from application.erasure.people import identify_person
from application.erasure.planning import Plan, loaded, plan_for
from application.erasure.ports import HeldEvent, Vault
from application.erasure.records import is_privileged
from application.erasure.requests import ALSO, FileView, file_views
from application.ledger.callers import ADMINS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, View, use_case
from application.readers.ports import File
from domain.accounts.account import Account, ContactRecorded
from domain.actors import Role
from domain.cases.assessments import CaseAssessed
from domain.cases.case import Case
from domain.erasure.texts import EXCERPT_FIELDS, LOOKUP_FIELDS, is_secret
from domain.events import Event
from domain.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import ERASED, Line, Model
from domain.moments import Moment, show_moment
from domain.streams import Stream
from projections.indexes.accounts import holders, keys_sought
from projections.owners import given_away, owners_of

DOCUMENT_FILE = "your-data.txt"

_FIELD_NAMES = {"sender": "from", "recipients": "to", "source_id": "message id", "quoted": "earlier mail"}
_SPEAK_FOR_THEMSELVES = frozenset({"case", "reply", "transaction"})
"""Kinds of stream whose events say something even without text, such as a credit."""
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


@use_case(*ADMINS, Role.AUDITOR, area="erasure")
def export_person(call: Call, request: PersonQuery) -> PersonExport:
    return _gathered(call, request, with_files=False).export


@use_case(*ADMINS, Role.AUDITOR, area="erasure")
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
            "accounts that are not known to be theirs": len(identity.doubted_accounts),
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
        if file.other_accounts or not owners_of(ledger, file) <= accounts:
            return True
        return file.id not in plan.whole and file.reading is not None and file.reading.event.rows > 1

    return {file.id for file in ledger.get_many(Evidence, plan.files) if is_mixed(file)}


def _held(
    ledger: Reading, vault: Vault, plan: Plan, mixed: set[UUID]
) -> tuple[list[HeldText], list[HeldRecord], set[UUID]]:
    """The last are the streams of which something is withheld as privileged."""
    ids = (plan.whole | set(plan.streams)) - mixed
    said = {event.position: _texts(plan, event) for event in vault.held(ledger.db, ids)}
    texts, records, privileged = list[HeldText](), list[HeldRecord](), set[UUID]()
    for stream in loaded(ledger, ids):
        is_own, case = stream.id in plan.whole, _case_key(ledger, stream)
        gone = {*given_away(ledger, stream), *_misfiled_contacts(ledger, stream)} if is_own else ()
        for entry in (entry for entry in stream.history if entry.position not in gone):
            found = said.get(entry.position, [])
            if not (is_own or found) or isinstance(entry.event, CaseAssessed):
                continue
            if is_privileged(stream, entry):
                privileged.add(stream.id)
                continue
            texts += found
            details = _details(entry.event, found, is_own)
            if details or stream.kind in _SPEAK_FOR_THEMSELVES:
                when = {"position": entry.position, "at": entry.occurred_at}
                records.append(HeldRecord(**when, case=case, what=entry.event.describe(), details=details))
    in_order = attrgetter("position")
    return sorted(texts, key=in_order), sorted(records, key=in_order), privileged


def _misfiled_contacts(ledger: Reading, stream: Stream) -> Iterator[int]:
    """The positions of those that were removed, and are another account's."""
    for entry in stream.entries(ContactRecorded):
        contact = entry.event
        if isinstance(stream, Account) and contact.contact_id not in stream.contacts:
            keys = keys_sought("email", contact.email or "") | keys_sought("phone", contact.phone or "")
            if set(holders(ledger.db, keys)) - owners_of(ledger, stream):
                yield entry.position


def _texts(plan: Plan, event: HeldEvent) -> list[HeldText]:
    theirs = event.stream in plan.whole or event.type == ContactRecorded.event_type
    place = {"position": event.position, "type": event.type, "stream": event.stream, "theirs": theirs}
    return [
        HeldText(**place, field=field, text=event.texts[slot])
        for slot in sorted(plan.slots.get(event.stream, {}).get(event.position, ()))
        if (field := event.fields[slot]) not in LOOKUP_FIELDS and not is_secret(event.type, field)
    ]


def _details(event: Event, texts: list[HeldText], with_facts: bool) -> dict[str, str]:
    facts = {name: getattr(event, name, None) for name in _FACTS if with_facts}
    lines = {name: [str(fact)] for name, fact in facts.items() if fact not in (None, ERASED)}
    for held in texts:
        if held.field not in EXCERPT_FIELDS and held.text not in lines.setdefault(held.field, []):
            lines[held.field].append(held.text)
    return {_FIELD_NAMES.get(name, name.replace("_", " ")): "\n".join(said) for name, said in lines.items()}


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
