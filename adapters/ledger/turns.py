"""A fair queue for this process's writers, in which one can hand its open transaction to the next.

Or it keeps the turn, and runs the next one's errand itself, which is quicker than waking another thread.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class _Waiter(Generic[T]):
    joins: bool
    errand: Callable[[T], None] | None = None
    called: Lock = field(default_factory=Lock)
    handed: T | None = None
    is_served: bool = False


class Turns(Generic[T]):
    def __init__(self) -> None:
        self._lock = Lock()
        self._taken = False
        self._waiting: deque[_Waiter[T]] = deque()
        self._served: list[_Waiter[T]] = []

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def take(
        self, timeout: float, joins: bool = False, errand: Callable[[T], None] | None = None
    ) -> T | None:
        """Waits for the turn, or raises TimeoutError. One that `joins` may be handed something with it.

        If another runs its `errand`, it gets what that ran on, and no turn.
        """
        with self._lock:
            if not self._taken:
                self._taken = True
                return None
            waiter = _Waiter[T](joins, errand)
            waiter.called.acquire()
            self._waiting.append(waiter)
        try:
            if not waiter.called.acquire(timeout=timeout):
                raise TimeoutError
        except BaseException:
            with self._lock:
                if waiter in self._waiting:
                    self._waiting.remove(waiter)
                    raise
            # The turn came at that very moment, and others now depend on this thread to pass it on.
            if waiter.is_served:
                waiter.called.acquire()
        return waiter.handed

    def hand_over(self, shared: T) -> bool:
        """Passes the turn on with `shared`, if the next in line joins. Otherwise the caller keeps it."""
        with self._lock:
            if not self._waiting or not self._waiting[0].joins:
                return False
            waiter = self._waiting.popleft()
            waiter.handed = shared
            waiter.called.release()
            return True

    def run_errand(self, shared: T) -> bool:
        """Runs that of the next in line, if it has one. Its thread sleeps on until the turn is released."""
        with self._lock:
            if not self._waiting or (errand := self._waiting[0].errand) is None:
                return False
            waiter = self._waiting.popleft()
            waiter.handed, waiter.is_served = shared, True
            self._served.append(waiter)
        errand(shared)
        return True

    def release(self) -> None:
        with self._lock:
            served, self._served = self._served, []
            if self._waiting:
                self._waiting.popleft().called.release()
            else:
                self._taken = False
        for waiter in served:
            waiter.called.release()
