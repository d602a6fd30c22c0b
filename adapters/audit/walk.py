"""Checks a chain one event at a time, whether the events come from a database or a bundle.

It runs for every event, so it works on bytes and plain dictionaries, and validates no model.
"""

import re
from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from typing import Any
from uuid import UUID

from pydantic_core import from_json

from adapters.ledger.records import FORMAT, GENESIS
from application.audit.ports import NEWER_CHECKPOINT, Checkpoint, Flaw, Verification
from domain.erasure.erasure import ErasureCleared
from domain.evidence import EvidenceStored

VAULT_REFERENCE = re.compile(rb'\{"\$vault": ?([0-9]+), ?"hmac": ?"([0-9a-f]{64})"\}')
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError)

_PROBLEMS_SHOWN = 20
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))
_DATA = b',"data":'
_STORED, _CLEARED = EvidenceStored.event_type, ErasureCleared.event_type

Texts = dict[int, tuple[bytes, bytes]]
"""Salt and text, by slot."""


class Withheld:
    """Stands for a file that a bundle says it leaves out."""


FileDigest = Callable[[str], str | type[Withheld] | None]
"""From an evidence stream's id to the SHA-256 of its file, or None if there is no file."""


class Walk:
    def __init__(self, ledger_id: UUID, checkpoints: Sequence[Checkpoint], file_digest: FileDigest) -> None:
        self.ledger_id, self.checkpoints = ledger_id, checkpoints
        self.position, self.hash = 0, GENESIS
        self.events = self.texts = self.files = self.erased_texts = self.erased_files = 0
        self._ledger, self._file_digest = str(ledger_id), file_digest
        self._signed_hashes = {checkpoint.position: GENESIS for checkpoint in checkpoints}
        self._flaws: list[Flaw] = []
        self._has_gaps = False
        # What is missing waits here, for the erasure further on that accounts for it.
        self._missing_slots: dict[int, int] = {}
        self._missing_files: dict[str, int] = {}

    def flag(self, position: int | None, code: str, cause: str) -> None:
        message = f"{cause[0].upper()}{cause[1:]}." if position is None else f"Position {position}: {cause}."
        self._flaws.append(Flaw(position=position, code=code, message=message))
        if len(self._flaws) > 10 * _PROBLEMS_SHOWN:
            self._keep_first_flaws()

    def left_out(self, position: int, record_digest: bytes) -> None:
        self._has_gaps = True
        self._link(position, record_digest, None)

    def event(
        self,
        position: int,
        record: bytes,
        stored_hash: bytes | None,
        texts: Texts,
        withheld: Collection[int] = (),
    ) -> dict[str, Any] | None:
        """Gives the record's fields before `data`, or None if it cannot be read."""
        self._link(position, sha256(record).digest(), stored_hash)
        self.events += 1
        try:
            # The hash covers `data`, which is most of a record, so it is parsed only where it is needed.
            head, has_data, data = record.partition(_DATA)
            fields: dict[str, Any] = from_json(head + b"}" if has_data else record, cache_strings="keys")
            if fields["position"] != position:
                self.flag(position, "misplaced", "the record was written for another position")
            if fields["ledger"] != self._ledger:
                self.flag(position, "foreign_record", "the record belongs to another ledger")
            if fields["format"] != FORMAT:
                self.flag(position, "unknown_format", "the record's format is unknown to this release")
            self._check_texts(position, data or record, texts, withheld)
            if (kind := fields["type"]) == _STORED:
                slot = from_json(record)["data"]["sha256"]["$vault"]
                self._check_file(position, fields["stream"], texts.get(slot))
            elif kind == _CLEARED:
                self._account_for(from_json(record)["data"])
        except MALFORMED:
            self.flag(position, "unreadable_record", "the record cannot be read")
            return None
        return fields

    def conclude(self, key_pinned: bool, is_whole: bool = True) -> Verification:
        """Without `is_whole`, reading broke off, and nothing can be said of what was not reached."""
        if is_whole:
            for position in self._missing_slots:
                self.flag(position, "text_missing", "a vault text is gone, and no erasure accounts for it")
            for position in self._missing_files.values():
                self.flag(
                    position, "file_missing", "the evidence file is gone, and no erasure accounts for it"
                )
            for checkpoint in self.checkpoints:
                self._compare(checkpoint)
        self._keep_first_flaws()
        return Verification(
            ok=not self._flaws,
            ledger_id=self.ledger_id,
            position=self.position,
            hash=self.hash.hex(),
            events=self.events,
            texts=self.texts,
            files=self.files,
            erased_texts=self.erased_texts,
            erased_files=self.erased_files,
            first_bad_position=self._flaws[0].position if self._flaws else None,
            problems=self._flaws,
            checkpoints=list(self.checkpoints),
            vouched_up_to=self._vouched_up_to() if is_whole else 0,
            key_pinned=key_pinned,
        )

    def _vouched_up_to(self) -> int:
        """A checkpoint vouches for nothing if there is a flaw under it, or one that has no place."""
        places = (flaw.position or 0 for flaw in self._flaws if flaw.code != NEWER_CHECKPOINT)
        first_flaw = min(places, default=self.position + 1)
        return max((one.position for one in self.checkpoints if one.position < first_flaw), default=0)

    def _link(self, position: int, record_digest: bytes, stored_hash: bytes | None) -> None:
        digest = sha256(self.hash + record_digest).digest()
        if position != self.position + 1:
            first = min(position, self.position + 1)
            self.flag(first, "event_missing", f"the chain goes from {self.position} to {position}")
        elif stored_hash is not None and digest != stored_hash:
            self.flag(
                position, "hash_mismatch", "the record does not give its hash, so one of them was changed"
            )
        # Going on from the stored hash keeps one changed row from flagging all that follow.
        self.position, self.hash = position, stored_hash or digest
        if position in self._signed_hashes:
            self._signed_hashes[position] = self.hash

    def _check_texts(self, position: int, record: bytes, texts: Texts, withheld: Collection[int]) -> None:
        found = 0
        for number, expected in VAULT_REFERENCE.findall(record):
            if row := texts.get(slot := int(number)):
                found += 1
                if keyed_hash(*row).encode() != expected:
                    self.flag(position, "text_altered", f"the vault text in slot {slot} was changed")
            elif slot not in withheld:
                self._missing_slots[position] = self._missing_slots.get(position, 0) | _bit(slot)
        self.texts += found
        if found != len(texts):
            self.flag(position, "text_added", "the vault holds a text that the record does not refer to")

    def _check_file(self, position: int, stream: str, recorded: tuple[bytes, bytes] | None) -> None:
        digest = self._file_digest(stream)
        if digest is None:
            self._missing_files[stream] = position
        elif isinstance(digest, str):
            self.files += 1
            if recorded is None or recorded[1] != digest.encode():
                self.flag(
                    position, "file_altered", f"the evidence file {stream} does not give its recorded hash"
                )

    def _account_for(self, cleared: dict[str, Any]) -> None:
        for texts in cleared["texts"]:
            position, slots = texts["position"], sum(map(_bit, texts["slots"]))
            missing = self._missing_slots.pop(position, 0)
            self.erased_texts += (missing & slots).bit_count()
            if missing & ~slots:
                self._missing_slots[position] = missing & ~slots
            if slots & ~missing and not self._has_gaps:
                self.flag(position, "text_returned", "a vault text that was erased is back")
        for stream in cleared["files"]:
            self.erased_files += self._missing_files.pop(stream, None) is not None

    def _compare(self, checkpoint: Checkpoint) -> None:
        signed = f"the checkpoint of {checkpoint.signed_at:%Y-%m-%d %H:%M} UTC"
        if checkpoint.ledger_id != self.ledger_id:
            self.flag(None, "foreign_checkpoint", f"{signed} is of another ledger, {checkpoint.ledger_id}")
        elif checkpoint.position > self.position:
            cause = f"the chain ends before it, but {signed} covers {checkpoint.position} events"
            self.flag(self.position + 1, "truncated", cause)
        elif self._signed_hashes[checkpoint.position].hex() != checkpoint.hash:
            cause = f"the hash differs from {signed}, so the chain was rewritten here or earlier"
            self.flag(checkpoint.position, "rewritten", cause)

    def _keep_first_flaws(self) -> None:
        self._flaws.sort(key=lambda flaw: (flaw.position is None, flaw.position or 0))
        del self._flaws[_PROBLEMS_SHOWN:]


def keyed_hash(salt: bytes, text: bytes) -> str:
    """HMAC-SHA256, spelled out: `hmac` spends longer setting OpenSSL up than hashing a short text."""
    key = (salt if len(salt) <= 64 else sha256(salt).digest()).ljust(64, b"\0")
    return sha256(key.translate(_OUTER_PAD) + sha256(key.translate(_INNER_PAD) + text).digest()).hexdigest()


def _bit(slot: int) -> int:
    if not 0 <= slot < 1_000_000:
        raise ValueError("no record has so many slots")
    return 1 << slot
