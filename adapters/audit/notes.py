"""Checkpoints, and other text signed with Ed25519 in the layout of a C2SP signed note."""

import json
import re
from base64 import b64decode, b64encode
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from uuid import UUID

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from application.audit.ports import BadCheckpoint, Checkpoint

MAX_NOTE_BYTES = 16 * 1024

_NOTE = re.compile(r"((?:[^\n]+\n)+)\n— (\S+) (\S+)\n")
_CHECKPOINT = re.compile(r"caseledger/(\S{36})\n(0|[1-9][0-9]{0,17})\n(\S{44})\ntime (\S+)\nkey (\S{44})\n")


def public_key_of(key: Ed25519PrivateKey) -> str:
    return b64encode(key.public_key().public_bytes_raw()).decode()


def sign(text: str, ledger_id: UUID, key: Ed25519PrivateKey) -> str:
    name = f"caseledger/{ledger_id}"
    signature = _key_id(name, key.public_key().public_bytes_raw()) + key.sign(text.encode())
    return f"{text}\n— {name} {b64encode(signature).decode()}\n"


def signed_text(note: str, ledger_id: UUID, public_key: str) -> str | None:
    """The note's text, if this key signed it for this ledger."""
    parts = _NOTE.fullmatch(note)
    if not parts or parts[2] != f"caseledger/{ledger_id}":
        return None
    try:
        raw, signature = b64decode(public_key, validate=True), b64decode(parts[3], validate=True)
        Ed25519PublicKey.from_public_bytes(raw).verify(signature[4:], parts[1].encode())
    except (InvalidSignature, ValueError):
        return None
    is_canonical = b64encode(signature).decode() == parts[3]
    return parts[1] if is_canonical and signature[:4] == _key_id(parts[2], raw) else None


def sign_checkpoint(
    ledger_id: UUID, position: int, digest: bytes, now: datetime, key: Ed25519PrivateKey
) -> Checkpoint:
    text = (
        f"caseledger/{ledger_id}\n{position}\n{b64encode(digest).decode()}\n"
        f"time {now.astimezone(UTC).isoformat(timespec='seconds')}\nkey {public_key_of(key)}\n"
    )
    return read_checkpoint(sign(text, ledger_id, key))


def read_checkpoint(text: str) -> Checkpoint:
    """Takes a note, or the JSON that holds one, and checks its signature against the key that it names."""
    if len(text) > MAX_NOTE_BYTES:
        raise BadCheckpoint("is far too long to be one", "checkpoint")
    text = text.removeprefix("\ufeff").strip()
    if text.startswith("{"):
        return _from_json(text)
    note = "".join(f"{line.rstrip()}\n" for line in text.splitlines())
    try:
        if not (lines := _CHECKPOINT.match(note)):
            raise ValueError
        ledger_id, digest = UUID(lines[1]), b64decode(lines[3], validate=True)
        signed_at = datetime.fromisoformat(lines[4])
    except ValueError:
        raise BadCheckpoint("is not what `caseledger audit checkpoint` prints", "checkpoint") from None
    if signed_text(note, ledger_id, lines[5]) is None:
        raise BadCheckpoint("its signature does not match its text, so it was altered", "checkpoint")
    return Checkpoint(
        ledger_id=ledger_id,
        position=int(lines[2]),
        hash=digest.hex(),
        signed_at=signed_at,
        key=lines[5],
        note=note,
    )


def note_in(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(2 * MAX_NOTE_BYTES + 4)
    # PowerShell redirects output as UTF-16.
    return content.decode("utf-16" if content[:2] in {BOM_UTF16_LE, BOM_UTF16_BE} else "utf-8", "replace")


def _from_json(text: str) -> Checkpoint:
    try:
        stated = Checkpoint.model_validate(json.loads(text))
    except (ValueError, RecursionError):
        raise BadCheckpoint("is not what `caseledger audit checkpoint` prints", "checkpoint") from None
    if stated.note.lstrip().startswith("{") or read_checkpoint(stated.note) != stated:
        raise BadCheckpoint("its fields differ from its signed note, so it was altered", "checkpoint")
    return stated


def _key_id(name: str, public_key: bytes) -> bytes:
    return sha256(name.encode() + b"\n\x01" + public_key).digest()[:4]
