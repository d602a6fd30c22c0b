"""A file's bytes are kept once, however many cases it is filed under."""

import hashlib
from collections.abc import Sequence
from uuid import UUID

from application.intake.ports import MAX_FILE_BYTES, File
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from domain.evidence.events import EvidenceStored
from domain.evidence.evidence import Evidence
from domain.links import Link
from domain.refusals import TooLarge
from projections.indexes.fingerprints import with_fingerprint

READ_EVIDENCE = "read_evidence"
"""The job that reads a stored file into every case that it is filed under. Its key is the evidence's id."""

_MAX_NAME = 500


def digest_of(file: File) -> str:
    if len(file.content) > MAX_FILE_BYTES:
        raise TooLarge(f"A file has at most {MAX_FILE_BYTES >> 20} MiB. Split it.")
    return hashlib.sha256(file.content).hexdigest()


def stored_as(ledger: Reading, sha256: str) -> Evidence | None:
    known = with_fingerprint(ledger.db, Evidence, sha256)
    return ledger.find(Evidence, known) if known else None


def store_file(
    tx: Transaction,
    file: File,
    sha256: str,
    media_type: str,
    links: Sequence[Link],
    attached_to: UUID | None = None,
) -> Evidence:
    """Gives the ledger's copy if it has one, without adding links to it."""
    if known := stored_as(tx, sha256):
        return known
    stored = EvidenceStored(
        name=file.name[-_MAX_NAME:] or "unnamed",
        sha256=sha256,
        size=len(file.content),
        media_type=media_type,
        links=tuple(links),
        attached_to=attached_to,
    )
    evidence = Evidence.start(stored, tx.by)
    tx.session.files.put(evidence.id, file.content)
    tx.save(evidence)
    return evidence
