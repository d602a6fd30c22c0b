"""The journal of erasures: a file for each, which holds ids and keyed digests, and no name."""

from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from pydantic import ValidationError

from adapters.backup.drafts import replacing
from application.erasure.ports import JournalEntry
from domain.refusals import InvalidInput


@dataclass(frozen=True)
class FileJournal:
    root: Path
    ledger_id: UUID

    def note(self, entry: JournalEntry) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.root / str(self.ledger_id) / f"{entry.id}.json") as file:
            file.write(entry.model_dump_json().encode())

    def entries(self) -> list[JournalEntry]:
        found = []
        for path in sorted((self.root / str(self.ledger_id)).glob("*.json")):
            try:
                found.append(JournalEntry.model_validate_json(path.read_bytes()))
            except ValidationError:
                raise InvalidInput("is damaged, so that erasure cannot be repeated", str(path)) from None
        return found
