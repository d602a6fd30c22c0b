"""Wording is slow to read, so a command reads it before it takes the ledger lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, TypeVarTuple, cast

from domain.refusals import TooLarge, Unavailable

A = TypeVar("A")
Arguments = TypeVarTuple("Arguments")


class WordingChanged(Unavailable):
    pass


class Reader:
    """Calls a slow, pure function once for the same arguments. It lives for one request, like the text."""

    def __init__(self) -> None:
        self._is_locked = False
        self._known: list[tuple[object, tuple[Any, ...], object]] = []

    def __call__(self, read: Callable[[*Arguments], A], *arguments: *Arguments) -> A:
        result = self._result(read, *arguments)
        if isinstance(result, TooLarge):
            raise result
        return cast(A, result)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """While the ledger is locked, it only remembers."""
        self._is_locked = True
        try:
            yield
        finally:
            self._is_locked = False

    def _result(self, read: Callable[[*Arguments], object], *arguments: *Arguments) -> object:
        for function, given, known in self._known:
            if function is read and given == arguments:
                return known
        if self._is_locked:
            raise WordingChanged("The reply or the policy changed while the text was being read. Try again.")
        try:
            result = read(*arguments)
        except TooLarge as refusal:
            result = refusal
        self._known.append((read, arguments, result))
        return result
