"""Works out, without the lock, which vault rows and files an erasure takes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar
from uuid import UUID

from application.erasure.ports import HeldEvent, Vault
from application.erasure.watch import Hits, Watch, is_party, outside_secrets, slots_lost
from application.ledger.reading import Reading
from domain.cases.case import Case
from domain.erasure.events import Subject
from domain.erasure.texts import LOOKUP_FIELDS
from domain.evidence.events import EvidenceStored
from domain.evidence.evidence import Evidence
from domain.links import LinkKind, Links
from domain.model import ERASED
from domain.streams import Stream
from projections.indexes.cases import cases_ever_of
from projections.indexes.links import ever_linked_to

T = TypeVar("T")

BATCH = 200
_SHORTEST_COPY = 20


@dataclass
class Plan:
    slots: dict[UUID, dict[int, set[int]]] = field(default_factory=lambda: defaultdict(dict))
    """By stream, then by position."""
    files: set[UUID] = field(default_factory=set)
    whole: set[UUID] = field(default_factory=set)
    """The streams that are the subject's own."""
    commands: set[UUID] = field(default_factory=set)
    cases: set[UUID] = field(default_factory=set)
    """Those under which the subject's own streams are filed. Only for a person."""

    @property
    def texts(self) -> int:
        return sum(len(slots) for positions in self.slots.values() for slots in positions.values())

    @property
    def streams(self) -> list[UUID]:
        return sorted(self.slots.keys() | self.files)

    def take(self, event: HeldEvent, slots: Iterable[int]) -> None:
        if held := {slot for slot in slots if event.texts.get(slot, ERASED) != ERASED}:
            self.slots[event.stream].setdefault(event.position, set()).update(held)
            self.commands.add(event.command_id)
            # The file that a text was read from holds it too, perhaps compressed.
            if source := event.source_file:
                self.files.add(source)

    def take_files(self, ledger: Reading, vault: Vault) -> None:
        """A file's hash goes with it."""
        self.files = set(vault.file_ids(ledger.db, self.files | self.whole))
        for event in vault.held(ledger.db, self.files):
            self.take(event, (slot for slot, name in event.fields.items() if name in LOOKUP_FIELDS))


def plan_for(ledger: Reading, vault: Vault, subject: Subject) -> Plan:
    plan, watch = Plan(), Watch({UUID(int=0): subject})
    plan.whole = {*subject.streams, *_linked_streams(ledger, subject)}
    if subject.digests:
        _search_vault(ledger, vault, watch, plan)
    own = list(vault.held(ledger.db, plan.whole)) if subject.scope == "person" else []
    if own:
        plan.whole |= _attachments(ledger, vault, plan.whole | {id for e in own if (id := e.source_file)})
        _take_copies(ledger, vault, plan, own)
    for event in vault.held(ledger.db, plan.whole):
        plan.take(event, event.texts)
    if subject.digests:
        for id in set(vault.file_ids(ledger.db)) - plan.files - plan.whole:
            if file_hits(ledger, vault, watch, id):
                plan.files.add(id)
            ledger.forget()
    plan.take_files(ledger, vault)
    return plan


def file_hits(ledger: Reading, vault: Vault, watch: Watch, id: UUID) -> Hits:
    for text in vault.texts_in_file(ledger.session.files.get(id) or b""):
        if (hits := watch.candidates({0: text})) and (
            hits := watch.confirmed(ledger, ledger.get(Stream, id), hits)
        ):
            return hits
    return {}


def in_batches(items: Collection[T], size: int = BATCH) -> Iterator[list[T]]:
    listed = list(items)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def loaded(ledger: Reading, ids: Collection[UUID]) -> Iterator[Stream]:
    """In bounded memory."""
    for batch in in_batches(ids):
        yield from ledger.get_many(Stream, batch)
        ledger.forget()


def _linked_streams(ledger: Reading, subject: Subject) -> Iterator[UUID]:
    db, position = ledger.db, ledger.position
    for contact_id in subject.contacts:
        yield from ever_linked_to(db, contact_id, position)
    if subject.scope != "account":
        return
    accounts = set(subject.accounts)
    ever = {id for account in accounts for id in cases_ever_of(db, account, position)}
    own = accounts | {s.id for s in loaded(ledger, ever) if isinstance(s, Case) and s.account_id in accounts}
    yield from own
    for stream in loaded(ledger, {id for target in own for id in ever_linked_to(db, target, position)}):
        links = Links.of(stream)
        # What was misfiled here, and is now another account's, stays.
        if not own.isdisjoint(links.current) or not links.to(LinkKind.ACCOUNT):
            yield stream.id


def _search_vault(ledger: Reading, vault: Vault, watch: Watch, plan: Plan) -> None:
    for count, event in enumerate(vault.held(ledger.db)):
        if not count % BATCH:
            ledger.forget()
        if event.stream in plan.whole or not (hits := watch.candidates(event.texts)):
            continue
        stream = ledger.get(Stream, event.stream)
        if not (hits := watch.confirmed(ledger, stream, outside_secrets(event.type, event.fields, hits))):
            continue
        plan.take(event, slots_lost(event.type, event.fields, hits))
        if is_party(event.kind, event.fields, hits):
            plan.whole.add(event.stream)
        elif isinstance(stream, Evidence):
            plan.files.add(event.stream)


def _attachments(ledger: Reading, vault: Vault, carriers: set[UUID]) -> set[UUID]:
    found: set[UUID] = set()
    stored = (
        e for e in vault.held(ledger.db, vault.file_ids(ledger.db)) if e.type == EvidenceStored.event_type
    )
    for _, id, carrier in sorted((e.position, e.stream, e.data["attached_to"]) for e in stored):
        if carrier and (UUID(carrier) in carriers or UUID(carrier) in found):
            found.add(id)
    return found


def _take_copies(ledger: Reading, vault: Vault, plan: Plan, own: list[HeldEvent]) -> None:
    """Titles, risk summaries, briefings and replies repeat the person's words without naming them."""
    plan.cases = {id for stream in loaded(ledger, plan.whole) for id in Links.of(stream).to(LinkKind.CASE)}
    written = ((e.fields[slot], text) for e in own if e.kind == "message" for slot, text in e.texts.items())
    passages = {_flattened(text) for name, text in written if name in {"text", "subject", "quote"}}
    passages = {passage for passage in passages if len(passage) >= _SHORTEST_COPY}
    said = "\0".join(passages)

    def is_copy(text: str, is_of_case: bool) -> bool:
        is_excerpt = is_of_case and len(text) >= _SHORTEST_COPY and text in said
        return is_excerpt or any(passage in text for passage in passages)

    filed = {id for case in plan.cases for id in ever_linked_to(ledger.db, case, ledger.position)}
    for event in vault.held(ledger.db, plan.cases | filed):
        # Someone else's message or file may say the same thing in its own right, unless it quotes.
        slots = (
            s for s in event.texts if event.kind not in {"message", "evidence"} or event.fields[s] == "quoted"
        )
        plan.take(event, (s for s in slots if is_copy(_flattened(event.texts[s]), event.kind == "case")))


def _flattened(text: str) -> str:
    return " ".join(word for word in text.split() if word.strip(">")).rstrip("…")
