"""The part of the policy that governs replies."""

from typing import Annotated

from pydantic import Field

from domain.model import Code, Model
from domain.replies.kinds import KINDS, ReplyKind

MAX_BANNED_PHRASES = 1_000

Phrases = Annotated[tuple[Code, ...], Field(max_length=MAX_BANNED_PHRASES)]


class ReplyRules(Model):
    banned_phrases: Phrases = ()
    """Banned in every kind of reply."""
    banned_phrases_by_kind: dict[ReplyKind, Phrases] = Field(default_factory=dict)
    """Banned in one kind, on top of that kind's own."""
    word_limits: dict[ReplyKind, Annotated[int, Field(gt=1)] | None] = Field(default_factory=dict)
    """Replaces a kind's own limit; null lifts it."""
    preapproved_templates: tuple[ReplyKind, ...] = ()
    """Kinds whose unedited template needs no approver, if it holds no money and no admission."""
    self_approval: bool = False
    """Whether a manager may approve their own reply, if it holds no money and no admission."""

    def word_limit(self, kind: ReplyKind) -> int | None:
        return self.word_limits.get(kind, KINDS[kind].word_limit)

    def banned_in(self, kind: ReplyKind) -> tuple[str, ...]:
        by_policy = (*self.banned_phrases, *self.banned_phrases_by_kind.get(kind, ()))
        return tuple(dict.fromkeys((*KINDS[kind].banned_phrases, *by_policy)))
