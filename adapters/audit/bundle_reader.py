"""Verifies a bundle with no database, and loads one into a temporary ledger for replay."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from pydantic_core import from_json
from sqlalchemy import URL

from adapters.audit.archives import Archive, reading
from adapters.audit.notary import check_keys
from adapters.audit.notes import read_checkpoint
from adapters.audit.walk import MALFORMED, Walk, Withheld
from adapters.ledger.store import SqlStore
from adapters.ledger.tables import events, vault
from application.audit.ports import NEWER_CHECKPOINT, Checkpoint, Verification

EVENTS, REPORT, EVIDENCE = "events.jsonl", "report.html", "evidence/"

_MAX_LINE = 512 * 1024 * 1024
_ROWS_AT_ONCE = 1000


def verify_bundle(file: IO[bytes], notes: Sequence[str] = (), keys: Collection[str] = ()) -> Verification:
    with reading(file, "bundle") as bundle:
        return _verify(bundle, notes, keys)


def load_bundle(
    file: IO[bytes], path: Path, keys: Collection[str] = ()
) -> tuple[str, Verification, datetime]:
    """Fills a new SQLite file from a bundle that verifies. Gives its URL, and when the bundle was made."""
    url = URL.create("sqlite", database=str(path)).render_as_string()
    with reading(file, "bundle") as bundle:
        (verification := _verify(bundle, (), keys)).require_ok()
        with closing(SqlStore(url)) as store, store.writing() as session:
            session.bookmarks.put("ledger_id", str(bundle.manifest.ledger_id))
            for event_rows, text_rows in _rows(bundle):
                for table, rows in ((events, event_rows), (vault, text_rows)):
                    if rows:
                        session.db.execute(table.insert(), rows)
        return url, verification, bundle.manifest.created_at


def _verify(bundle: Archive, notes: Sequence[str], keys: Collection[str]) -> Verification:
    manifest, given = bundle.manifest, [read_checkpoint(note) for note in notes]
    withheld = set(map(str, manifest.withheld_files))

    def file_digest(stream: str) -> str | type[Withheld] | None:
        return Withheld if stream in withheld else bundle.digest_of(EVIDENCE + stream)

    newer = [checkpoint for checkpoint in given if _is_newer(checkpoint, bundle.checkpoint)]
    compared = [bundle.checkpoint, *(checkpoint for checkpoint in given if checkpoint not in newer)]
    walk = Walk(manifest.ledger_id, compared, file_digest)
    is_whole = _walk_lines(bundle, walk)
    if is_whole and walk.position > manifest.position:
        walk.flag(manifest.position + 1, "unsigned", "the bundle's checkpoint does not cover it")
    for cause in bundle.altered():
        walk.flag(None, "member_altered", f"the bundle's member {cause}")
    for checkpoint in newer:
        cause = (
            f"the checkpoint is newer than the bundle: it is at position {checkpoint.position}, and the "
            f"bundle ends at {manifest.position}. Compare with an earlier checkpoint, or export a new bundle"
        )
        walk.flag(None, NEWER_CHECKPOINT, cause)
    # A newer checkpoint may be signed by a key that did not exist when the bundle was made.
    check_keys(walk, compared + newer if keys else compared, keys or {*manifest.keys, bundle.checkpoint.key})
    return walk.conclude(bool(keys), is_whole)


def _is_newer(given: Checkpoint, own: Checkpoint) -> bool:
    """One that was signed earlier, and still reaches further, shows that the chain was cut."""
    return (
        given.ledger_id == own.ledger_id
        and given.position > own.position
        and given.signed_at >= own.signed_at
    )


def _walk_lines(bundle: Archive, walk: Walk) -> bool:
    try:
        for line in _lines(bundle):
            position = int(line["position"])
            if "digest" in line:
                if bundle.manifest.case_id is None:
                    walk.flag(position, "event_missing", "a bundle of the whole ledger leaves it out")
                walk.left_out(position, bytes.fromhex(line["digest"]))
                continue
            texts = {int(t["slot"]): (bytes.fromhex(t["salt"]), t["text"].encode()) for t in line["texts"]}
            walk.event(
                position, line["record"].encode(), bytes.fromhex(line["hash"]), texts, line["withheld"]
            )
    except MALFORMED:
        walk.flag(walk.position + 1, "unreadable", f"its line in {EVENTS} cannot be read")
        return False
    return True


def _lines(bundle: Archive) -> Iterator[dict[str, Any]]:
    with bundle.zip.open(EVENTS) as member:
        while line := member.readline(_MAX_LINE):
            yield from_json(line)


def _rows(bundle: Archive) -> Iterator[tuple[list[dict[str, Any]], list[dict[str, Any]]]]:
    event_rows: list[dict[str, Any]] = []
    text_rows: list[dict[str, Any]] = []
    for line in (line for line in _lines(bundle) if "record" in line):
        record = from_json(line["record"])
        event_rows.append(
            {name: record[name] for name in ("position", "version", "type")}
            | {name: UUID(record[name]) for name in ("stream", "command_id")}
            | {"recorded_at": datetime.fromisoformat(record["recorded_at"])}
            | {"record": line["record"].encode(), "hash": bytes.fromhex(line["hash"])}
        )
        text_rows += (
            {
                "position": line["position"],
                "slot": t["slot"],
                "salt": bytes.fromhex(t["salt"]),
                "text": t["text"],
            }
            for t in line["texts"]
        )
        if len(event_rows) == _ROWS_AT_ONCE:
            yield event_rows, text_rows
            event_rows, text_rows = [], []
    yield event_rows, text_rows
