"""Writes a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO

from domain.refusals import InvalidInput


def draft_for(path: Path) -> Path:
    return path.parent / f".draft-{token_hex(8)}"


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[IO[bytes]]:
    """A private draft beside `path`, which takes its name once the block has ended well."""
    if path.exists() and not path.is_file():
        raise InvalidInput("is not a regular file; name a file to write", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft or draft_for(path)
    try:
        with _created(draft, path) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _created(draft: Path, path: Path) -> IO[bytes]:
    try:
        return open(draft, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600))
    except OSError as error:
        # The user knows nothing of the draft's name.
        raise OSError(error.errno, error.strerror, str(path.absolute())) from None
