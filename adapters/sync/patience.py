"""Waits out a short rate limit, so that a long read need not start again."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from adapters.web import parse_retry_after
from application.sync.ports import SourceUnavailable

T = TypeVar("T")

MAX_RECORDS = 200_000

_RETRIES = 3
_SHORT_WAIT = timedelta(seconds=10)
_USUAL_WAIT = timedelta(minutes=1)


def patiently(request: Callable[[], T]) -> T:
    for _ in range(_RETRIES):
        try:
            return request()
        except SourceUnavailable as trouble:
            if trouble.wait is None or trouble.wait > _SHORT_WAIT:
                raise
            time.sleep(trouble.wait.total_seconds())
    return request()


def busy(service: str, status: int, retry_after: str | None) -> SourceUnavailable:
    wait = parse_retry_after(retry_after)
    if wait is None and status == 429:
        wait = _USUAL_WAIT
    when = "later" if wait is None else f"in {wait.total_seconds():.0f} seconds"
    return SourceUnavailable(f"{service} answered {status}. Try again {when}.", wait)
