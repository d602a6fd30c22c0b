"""The policy's retention periods. Both count from the day on which a case was closed."""

from pydantic import Field

from domain.model import Model


class RetentionRules(Model):
    keep_days: int | None = Field(
        default=None,
        ge=0,
        le=36_600,
        description="An erasure is refused while it would touch a case that is open, or closed for less.",
    )
    erase_after_days: int | None = Field(
        default=None, ge=1, le=36_600, description="A case closed for longer loses its texts and files."
    )
