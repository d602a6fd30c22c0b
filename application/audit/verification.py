"""Verification, checkpoints and signing keys."""

from datetime import timedelta
from typing import Protocol

from pydantic import Field

from application.audit.ports import Checkpoint, Notary, SigningKey, Verification
from application.ledger.callers import ADMINS, AUDITORS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from domain.audit import AuditNote, KeyRotated
from domain.model import Code, Model
from projections.paging import Page


class CheckpointSchedule(Protocol):
    @property
    def every(self) -> timedelta | None:
        """None when scheduled checkpoints are off."""


class Comparison(Model):
    checkpoints: tuple[str, ...] = Field(
        default=(), max_length=1000, description="Signed notes that were kept elsewhere.", examples=[[]]
    )
    keys: tuple[Code, ...] = Field(
        default=(),
        max_length=100,
        description="The public keys to trust. By default, those that the ledger has used.",
        examples=[[]],
    )


class RotatedKey(Receipt):
    key: str
    previous_key: str | None


@use_case(*AUDITORS)
def verify_ledger(call: Call, against: Comparison) -> Verification:
    return call.ledger.ports[Notary].verify(against.checkpoints, against.keys)


@use_case(*AUDITORS)
def sign_checkpoint(call: Call) -> Checkpoint:
    return call.ledger.ports[Notary].checkpoint(call.ledger.clock())


@use_case(*AUDITORS, *ADMINS)
def list_keys(call: Call) -> Page[SigningKey]:
    return Page(items=call.ledger.ports[Notary].keys(), next=None)


@use_case(*ADMINS)
def rotate_key(call: Call) -> RotatedKey:
    """Checkpoints that the old key signed stay valid. The old private key is gone."""
    return _record_rotation(call.step, *call.ledger.ports[Notary].rotate())


@command(*ADMINS)
def _record_rotation(tx: Transaction, previous: str | None, key: str) -> RotatedKey:
    note = AuditNote.start(KeyRotated(key=key, previous_key=previous), tx.by)
    tx.save(note)
    return RotatedKey(id=note.id, key=key, previous_key=previous)
