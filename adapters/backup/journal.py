"""The journal: erasures and precautions, a file for each, kept outside the database. It names nobody."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import UUID, uuid4

from pydantic import ValidationError

from adapters.ledger.records import decode
from adapters.staging import replacing
from application.erasure.ports import JournalEntry
from domain.events import Entry, Event
from domain.refusals import InvalidInput


@dataclass(frozen=True)
class FileJournal:
    root: Path
    ledger_id: UUID

    @property
    def folder(self) -> Path:
        return self.root / str(self.ledger_id)

    @property
    def ids(self) -> set[str]:
        """Its own, and those of the journals that were copied into it."""
        return {path.stem for path in self._files("journal")}

    @property
    def exists(self) -> bool:
        """False for a folder that no journal of this ledger was ever kept in."""
        return bool(self.ids or self._files("json"))

    def begin(self) -> str:
        """Gives its id. From now on, an erasure that it lacks did not happen."""
        if not self.ids:
            self._write(f"{uuid4()}.journal", b"")
        return min(self.ids)

    def note(self, entry: JournalEntry) -> None:
        self._write(f"{entry.id}.json", entry.model_dump_json().encode())

    def entries(self) -> list[JournalEntry]:
        found = []
        for path in self._files("json"):
            try:
                found.append(JournalEntry.model_validate_json(path.read_bytes()))
            except ValidationError:
                raise InvalidInput("is damaged, so that erasure cannot be repeated", str(path)) from None
        return found

    def note_precautions(self, records: Iterable[bytes]) -> None:
        """As the chain has them, and so without personal text."""
        for record in records:
            self._write(f"{sha256(record).hexdigest()}.record", record)

    def precautions(self) -> dict[bytes, Entry[Event]]:
        records = {path: path.read_bytes() for path in self._files("record")}
        for path, record in records.items():
            if sha256(record).hexdigest() != path.stem:
                raise InvalidInput("is damaged, so that a revocation or hold cannot be repeated", str(path))
        return {record: decode(record, {}) for record in records.values()}

    def note_successor(self, successor: "FileJournal") -> None:
        """The ledger was restored into another home, and may have gone on there."""
        place = os.fsencode(successor.root)
        self._write(f"{sha256(place).hexdigest()}.successor", place)

    def successors(self) -> list["FileJournal"]:
        places = (os.fsdecode(path.read_bytes()) for path in self._files("successor"))
        return [FileJournal(Path(place), self.ledger_id) for place in places]

    def forget_successors(self) -> None:
        for path in self._files("successor"):
            path.unlink(missing_ok=True)

    def _files(self, ending: str) -> list[Path]:
        # Unlike `glob`, this does not take a folder that cannot be read for an empty one.
        try:
            return sorted(path for path in self.folder.iterdir() if path.suffix == f".{ending}")
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _write(self, name: str, content: bytes) -> None:
        with suppress(FileNotFoundError):
            if (self.folder / name).read_bytes() == content:
                return
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.folder / name) as file:
            file.write(content)
