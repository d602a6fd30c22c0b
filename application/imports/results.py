from typing import Any

from pydantic import Field

from application.intake.rows import Rejection
from application.ledger.use_cases import Receipt


class ImportResult(Receipt):
    """Each record of the file is counted once: imported, updated, unchanged or rejected."""

    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: tuple[Rejection, ...] = ()
    unmatched: int = Field(default=0, description="Records for which no account was found.")
    warnings: tuple[str, ...] = ()
    rows: tuple[dict[str, Any], ...] | None = Field(
        default=None,
        exclude_if=lambda rows: rows is None,
        description="Only in a dry run: the records as they were understood.",
    )
