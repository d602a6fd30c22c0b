from typing import Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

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
        default=None, description="Only in a dry run: the records as they were understood."
    )

    @model_serializer(mode="wrap")
    def _rows_only_in_a_dry_run(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # With a return type, the OpenAPI schema would be that type's instead of this model's.
        return {name: value for name, value in serialize(self).items() if name != "rows" or value is not None}
