"""The container of bundles and backups: a ZIP file whose members a signed manifest lists."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any, Literal
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import BaseModel, ValidationError

from adapters.audit.notes import MAX_NOTE_BYTES, read_checkpoint, sign, signed_text
from application.audit.ports import BadCheckpoint, Checkpoint
from domain.refusals import InvalidInput

Kind = Literal["bundle", "backup"]

MANIFEST, SIGNATURE, CHECKPOINT = "manifest.json", "manifest.sig", "checkpoint.txt"
VERSION = 1

_MAX_MANIFEST = 256 * 1024 * 1024
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class BadArchive(InvalidInput):
    pass


class Manifest(BaseModel):
    format: str
    version: int = VERSION
    ledger_id: UUID
    position: int
    created_at: datetime
    case_id: UUID | None = None
    keys: list[str] = []
    """The public keys that the ledger has signed with."""
    withheld_files: list[UUID] = []
    members: dict[str, str] = {}
    """The SHA-256 of each."""


class _Hashing:
    def __init__(self, file: IO[bytes]) -> None:
        self.digest, self._file = hashlib.sha256(), file

    def write(self, content: bytes) -> None:
        self.digest.update(content)
        self._file.write(content)


class ArchiveWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members: dict[str, str] = {}

    @contextmanager
    def member(self, name: str) -> Iterator[_Hashing]:
        with self._archive.open(name, "w", force_zip64=True) as file:
            yield (hashing := _Hashing(file))
        self._members[name] = hashing.digest.hexdigest()

    def add(self, name: str, content: bytes) -> None:
        self._archive.writestr(name, content)
        self._members[name] = hashlib.sha256(content).hexdigest()

    def seal(
        self, kind: Kind, checkpoint: Checkpoint, key: Ed25519PrivateKey, facts: Mapping[str, Any]
    ) -> None:
        self.add(CHECKPOINT, checkpoint.note.encode())
        manifest = Manifest(
            format=f"caseledger-{kind}",
            ledger_id=checkpoint.ledger_id,
            position=checkpoint.position,
            members=self._members,
            **facts,
        )
        content = manifest.model_dump_json(indent=2).encode()
        self._archive.writestr(MANIFEST, content)
        self._archive.writestr(SIGNATURE, sign(_statement(content), manifest.ledger_id, key))


@contextmanager
def writing(out: IO[bytes]) -> Iterator[ArchiveWriter]:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield ArchiveWriter(archive)


@dataclass(frozen=True)
class Archive:
    zip: zipfile.ZipFile
    manifest: Manifest
    checkpoint: Checkpoint

    def altered(self) -> Iterator[str]:
        """How the members differ from the manifest."""
        names = [name for name in self.zip.namelist() if not name.endswith("/")]
        if len(set(names)) != len(names):
            yield "two members have one name"
        yield from (
            f"{name} was added" for name in sorted({*names} - {MANIFEST, SIGNATURE, *self.manifest.members})
        )
        yield from (f"{name} is missing" for name in sorted(self.manifest.members.keys() - set(names)))
        for name in sorted(self.manifest.members.keys() & set(names)):
            if self.digest_of(name) != self.manifest.members[name]:
                yield f"{name} was changed"

    def digest_of(self, name: str) -> str | None:
        if name not in self.zip.NameToInfo:
            return None
        digest = hashlib.sha256()
        with self.zip.open(name) as member:
            while chunk := member.read(1 << 20):
                digest.update(chunk)
        return digest.hexdigest()


@contextmanager
def reading(file: IO[bytes], kind: Kind) -> Iterator[Archive]:
    """Refuses what is not of this kind, or not as it was signed. It does not yet check the members."""
    if not zipfile.is_zipfile(file):
        file.seek(0)
        cause = (
            "is cut short" if file.read(2) == b"PK" else f"is not a Caseledger {kind}, which is a ZIP file"
        )
        raise BadArchive(cause, kind)
    try:
        with zipfile.ZipFile(file) as archive:
            if not all(map(_is_plain, archive.infolist())):
                raise BadArchive("is encrypted or damaged", kind)
            yield _opened(archive, kind)
    except _ZIP_ERRORS as error:
        raise BadArchive(f"is damaged ({error or 'it ends early'})", kind) from None


def _is_plain(member: zipfile.ZipInfo) -> bool:
    is_deflated = member.compress_type in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    return is_deflated and not member.flag_bits & 1 and 0 <= member.header_offset < 2**60


def _opened(archive: zipfile.ZipFile, kind: Kind) -> Archive:
    def read(name: str, most: int) -> bytes:
        if name not in archive.NameToInfo:
            raise BadArchive(f"is not a whole Caseledger {kind}: it has no {name}", kind)
        if archive.getinfo(name).file_size > most:
            raise BadArchive(f"its {name} is far too large", kind)
        return archive.read(name)

    content = read(MANIFEST, _MAX_MANIFEST)
    manifest = _manifest(content, kind)
    try:
        checkpoint = read_checkpoint(read(CHECKPOINT, MAX_NOTE_BYTES).decode())
    except BadCheckpoint as error:
        raise BadArchive(f"{CHECKPOINT}: {error.reason}", kind) from None
    signed = signed_text(read(SIGNATURE, MAX_NOTE_BYTES).decode(), checkpoint.ledger_id, checkpoint.key)
    if signed != _statement(content) or (manifest.ledger_id, manifest.position) != (
        checkpoint.ledger_id,
        checkpoint.position,
    ):
        raise BadArchive("its manifest is not the one that was signed, so it was altered", kind)
    return Archive(archive, manifest, checkpoint)


def _manifest(content: bytes, kind: Kind) -> Manifest:
    try:
        stated = json.loads(content)
        found, version = stated["format"], int(stated["version"])
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
        found, version = None, 0
    if found != f"caseledger-{kind}":
        other = {"caseledger-bundle": "an audit bundle", "caseledger-backup": "a backup"}.get(str(found))
        raise BadArchive(f"is {other}, not a {kind}" if other else f"is not a Caseledger {kind}", kind)
    if version > VERSION:
        raise BadArchive("was written by a newer release. Upgrade Caseledger", kind)
    try:
        return Manifest.model_validate(stated)
    except ValidationError:
        raise BadArchive("its manifest is damaged", kind) from None


def _statement(manifest: bytes) -> str:
    return f"caseledger manifest\n{hashlib.sha256(manifest).hexdigest()}\n"
