"""What an import needs from the file readers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal, Protocol

from application.readers.ports import File, FileContents, ReadOptions, Report, Row
from application.readers.rows import Numbered, Rejection
from domain.model import Model

ImportKind = Literal["tickets", "accounts", "transactions", "messages", "grants", "outages", "complaints"]
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Enclosing(Numbered[Row]):
    """A mail, with the files that were attached to it."""

    files: tuple[tuple[File, FileContents], ...]


class ExportReader(Protocol):
    def __call__(
        self, source: BinaryIO, name: str, kind: ImportKind, options: ReadOptions, warn: Warn, report: Report
    ) -> Iterator[Numbered[Row] | Rejection]:
        """Raises `UnreadableFile` before the first row if the file is unusable or ambiguous as a whole."""


class ContractReader(Protocol):
    def __call__(self, file: File, encoding: str | None = None) -> Model:
        """The proposed terms, each with its page and quotation. Raises `UnreadableFile`."""
