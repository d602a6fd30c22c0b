"""Writes bundles. docs/format.md describes them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import IO, Any
from uuid import UUID

from pydantic_core import from_json, to_json

from adapters.audit import html
from adapters.audit.archives import writing
from adapters.audit.bundle_reader import EVENTS, EVIDENCE, REPORT, verify_bundle
from adapters.audit.notary import SqlNotary, noted_keys, opened
from adapters.audit.snapshot import Snapshot
from adapters.audit.walk import MALFORMED, Texts
from application.audit.bundles import LedgerSummary, Selection
from application.audit.ports import LedgerDamaged, Verification
from application.audit.replay import Replay
from domain.erasure.texts import fields_by_slot, is_secret
from domain.evidence import EvidenceStored
from domain.labels import TOPIC_FIELDS
from domain.names import code_key
from domain.refusals import Unavailable

_SOURCE = re.compile(rb'"source":\{"evidence_id":"([0-9a-f-]{36})"')
_OF_A_SHARED_FILE = {"name", "sha256"}


class ExportOvertaken(Unavailable):
    pass


@dataclass(frozen=True)
class ZipBundler:
    notary: SqlNotary

    def write(
        self, out: IO[bytes], up_to: int, now: datetime, report: str, selection: Selection | None
    ) -> Verification:
        key = self.notary.signing_key()
        with opened(self.notary.engine) as tables, writing(out) as archive:
            contents = _Contents(tables, up_to, selection)
            checkpoint = self.notary.sign_at(tables, up_to, now, key)
            with archive.member(EVENTS) as member:
                for line in contents.lines():
                    member.write(to_json(line) + b"\n")
            for id in contents.files:
                if (content := tables.file(id)) is not None:
                    archive.add(f"{EVIDENCE}{id}", content)
            archive.add(REPORT, report.encode())
            facts = {
                "created_at": now,
                "keys": noted_keys(tables.db),
                "withheld_files": contents.withheld_files,
            }
            archive.seal("bundle", checkpoint, key, facts | {"case_id": selection and selection.case_id})
        out.seek(0)
        return verify_bundle(out)

    def verify(
        self, bundle: IO[bytes], notes: Sequence[str] = (), keys: Collection[str] = ()
    ) -> Verification:
        return verify_bundle(bundle, notes, keys)

    def case_report(self, replay: Replay) -> str:
        return html.case_report(replay)

    def ledger_report(self, summary: LedgerSummary) -> str:
        return html.ledger_report(summary)


class _Contents:
    def __init__(self, tables: Snapshot, up_to: int, selection: Selection | None) -> None:
        self.files: list[UUID] = []
        self.withheld_files: list[UUID] = []
        self._tables, self._up_to, self._is_whole = tables, up_to, selection is None
        self._own = {id.hex.encode() for id in selection.own} if selection else set()
        self._related = {id.hex.encode() for id in selection.related} if selection else set()
        self._topics = selection.topics if selection else frozenset()
        self._given_away = selection.given_away if selection else frozenset()
        self._shared = _files_of_others(tables, selection) if selection else set()

    def lines(self) -> Iterator[dict[str, Any]]:
        for (position, record, digest, columns, _), texts in self._tables.events():
            stream = columns[:32]
            if position > self._up_to:
                if columns.endswith(b" erasure.cleared"):
                    raise ExportOvertaken("An erasure began during the export. Export again.")
            elif self._is_whole or stream in self._own or stream in self._related:
                try:
                    yield {"position": position, "hash": digest.hex()} | self._shown(stream, record, texts)
                except MALFORMED:
                    raise LedgerDamaged(
                        f"Position {position} cannot be read. Run `caseledger audit verify`."
                    ) from None
            else:
                yield {"position": position, "digest": sha256(record).hexdigest()}

    def _shown(self, stream: bytes, record: bytes, texts: Texts) -> dict[str, Any]:
        parsed = from_json(record)
        is_own, is_shared = self._is_whole or stream in self._own, stream in self._shared
        fields = fields_by_slot(parsed["data"]) if texts else {}
        shown = {
            slot
            for slot in texts
            if is_own
            and parsed["position"] not in self._given_away
            and not is_secret(parsed["type"], fields[slot])
            and (not is_shared or fields[slot] in _OF_A_SHARED_FILE)
        }
        labels = (slot for slot in texts if fields[slot] in TOPIC_FIELDS)
        shown |= {slot for slot in labels if code_key(texts[slot][1].decode()) in self._topics}
        if parsed["type"] == EvidenceStored.event_type:
            is_held = parsed["data"]["sha256"]["$vault"] in texts
            (self.withheld_files if is_held and (is_shared or not is_own) else self.files).append(
                UUID(parsed["stream"])
            )
        return {
            "record": record.decode(),
            "texts": [
                {"slot": s, "salt": texts[s][0].hex(), "text": texts[s][1].decode()} for s in sorted(shown)
            ],
            "withheld": sorted(texts.keys() - shown),
        }


def _files_of_others(tables: Snapshot, selection: Selection) -> set[bytes]:
    """The files that hold another account's rows."""
    ours, found = {id.hex.encode() for id in selection.account_streams}, set()
    for (_, record, _, columns, _), _ in tables.events():
        if columns[:32] not in ours:
            found |= {id.replace(b"-", b"") for id in _SOURCE.findall(record)}
        elif columns.endswith(b" evidence.read"):
            others = from_json(record)["data"].get("other_accounts", ())
            found.update(columns[:32] for id in others if UUID(id).hex.encode() not in ours)
    return found
