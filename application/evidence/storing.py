"""A file is kept once for each account that has it, so that nothing noted of it reaches another."""

import hashlib
from collections.abc import Sequence
from uuid import UUID

from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.readers.ports import MAX_FILE_BYTES, File
from domain.evidence import Evidence, EvidenceStored
from domain.links import Link, LinkKind
from domain.messages import Message
from domain.refusals import TooLarge
from projections.holds import Holds
from projections.indexes.fingerprints import UNFILED, with_fingerprint
from projections.owners import owners_of

READ_EVIDENCE = "read_evidence"
"""The job that reads a stored file into every case that it is filed under. Its key is the evidence's id."""

_MAX_NAME = 500


def digest_of(file: File) -> str:
    if len(file.content) > MAX_FILE_BYTES:
        raise TooLarge(f"A file has at most {MAX_FILE_BYTES >> 20} MiB. Split it.")
    return hashlib.sha256(file.content).hexdigest()


def accounts_of(*carriers: Message | Evidence) -> list[Link]:
    links = (link for carrier in carriers for link in carrier.links.current.values())
    return list(dict.fromkeys(link for link in links if link.kind is LinkKind.ACCOUNT))


def stored_as(
    ledger: Reading, sha256: str, links: Sequence[Link] = (), attached_to: UUID | None = None
) -> Evidence | None:
    """The copy that belongs with these links: their one account's, else the one that its carrier brought."""
    accounts = [link.id for link in links if link.kind is LinkKind.ACCOUNT]
    for known in ledger.get_many(
        Evidence, with_fingerprint(ledger.db, Evidence, sha256, accounts or [attached_to or UNFILED])
    ):
        if accounts:
            belongs = owners_of(ledger, known) >= set(accounts)
        else:
            belongs = known.stored.event.attached_to == attached_to and not known.stored.event.links
        # What was erased is stored afresh where a hold asks for it.
        if belongs and not (known.is_erased and Holds(ledger).cover(link.id for link in links)):
            return known
    return None


def store_file(
    tx: Transaction,
    file: File,
    sha256: str,
    media_type: str,
    links: Sequence[Link],
    attached_to: UUID | None = None,
) -> Evidence:
    """Gives the account's copy if it has one, without adding links to it."""
    if known := stored_as(tx, sha256, links, attached_to):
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
