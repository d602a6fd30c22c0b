from collections.abc import Collection
from typing import Any, Protocol

from domain.marks import MarkKind

Proposed = dict[str, Any]
"""As the model gave it, and so not to be trusted."""


class NoAnswer(Exception):
    """The model is down or slow, or its server refused the request."""


class UnusableAnswer(Exception):
    pass


class LanguageModel(Protocol):
    """It is given one text and no tools."""

    @property
    def name(self) -> str: ...

    def marks(self, text: str, kinds: Collection[MarkKind]) -> list[Proposed]:
        """Each with a `kind` and a `quote`, and a demand with its `subject` and `deadline`."""

    def terms(self, text: str) -> list[Proposed]:
        """Each with a `term` and a `quote`."""
