"""One mail, whether it came as MIME, as saved text or inside a forward."""

from dataclasses import dataclass, field

from application.intake.ports import File


@dataclass(frozen=True)
class Attachment:
    file: File
    named: bool = True
    """False for a picture pasted into the body, whose name is made up."""


@dataclass
class Letter:
    headers: dict[str, str]
    """By lower-case English name, unfolded, with encoded words still in them."""
    body: str = ""
    charset: str | None = None
    attachments: list[Attachment] = field(default_factory=list)
    enclosed: list["Letter"] = field(default_factory=list)
    """Mail that was forwarded as an attachment."""
    warnings: list[str] = field(default_factory=list)
