"""What auditing needs from the database and the signing keys."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from pydantic import Field

from application.ledger.use_cases import View
from domain.refusals import InvalidInput, RuleBroken, Unavailable

Progress = Callable[[int, int], None]
"""Hears how many events are done, and of how many."""

NEWER_CHECKPOINT = "newer_checkpoint"


class BadCheckpoint(InvalidInput):
    pass


class LedgerDamaged(RuleBroken):
    pass


class UnreadableRecord(Unavailable):
    def __init__(self, position: int) -> None:
        super().__init__(
            f"The record at position {position} cannot be read, so the ledger is damaged. "
            "An auditor can verify the chain, and a backup can restore it."
        )


class Checkpoint(View):
    ledger_id: UUID
    position: int
    hash: str = Field(description="The chain's hash at `position`, in hex.")
    signed_at: datetime
    key: str = Field(description="The Ed25519 public key, in base64.")
    note: str = Field(description="All of this, signed. Keep it outside the database.")


class Flaw(View):
    position: int | None = Field(description="Null where no one event is at fault.")
    code: str = Field(examples=["hash_mismatch"])
    message: str


class Verification(View):
    ok: bool
    ledger_id: UUID
    position: int = Field(description="The last position that was read.")
    hash: str
    events: int
    texts: int
    files: int
    erased_texts: int
    erased_files: int
    first_bad_position: int | None
    problems: list[Flaw] = Field(description="The first twenty, in order of position.")
    checkpoints: list[Checkpoint] = Field(description="Those that the chain was compared with.")
    vouched_up_to: int = Field(
        description="The last position that one of them vouches for, or 0. A rewrite after it would not show."
    )
    key_pinned: bool = Field(description="Whether the caller named the keys to trust.")

    @property
    def is_undecided(self) -> bool:
        """Nothing is wrong with a bundle, but a checkpoint is too new to be compared with it."""
        return not self.ok and all(problem.code == NEWER_CHECKPOINT for problem in self.problems)

    def require_ok(self) -> None:
        if not self.ok:
            raise LedgerDamaged(f"It does not verify. {self.problems[0].message}")


class SigningKey(View):
    key: str = Field(description="An Ed25519 public key, in base64.")
    current: bool = Field(description="Whether this node signs with it.")


class Notary(Protocol):
    """Signs the chain's head, and checks the chain against what was signed."""

    def checkpoint(self, now: datetime) -> Checkpoint:
        """Refuses a chain that does not verify."""

    def keep_checkpoint(self, now: datetime) -> Checkpoint | None:
        """Files one outside the database, unless the last one filed is still the head."""

    def keys(self) -> list[SigningKey]: ...

    def rotate(self) -> tuple[str | None, str]:
        """Gives the old public key and the new one."""

    def verify(
        self, notes: Sequence[str] = (), keys: Collection[str] = (), progress: Progress | None = None
    ) -> Verification: ...
