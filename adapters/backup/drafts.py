"""Writes a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from domain.refusals import InvalidInput


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private draft beside `path`, which takes its name once the block has ended well."""
    if path.exists() and not path.is_file():
        raise InvalidInput("is not a regular file; name a file to write", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft = NamedTemporaryFile(dir=path.parent, prefix=".draft-", delete=False)  # noqa: SIM115
    except OSError as error:
        # The user knows nothing of the draft's name.
        raise OSError(error.errno, error.strerror, str(path.absolute())) from None
    with draft:
        try:
            yield draft.file
            draft.flush()
            os.fsync(draft.fileno())
        except BaseException:
            Path(draft.name).unlink()
            raise
    Path(draft.name).replace(path)


def replacing_archive(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Replaces an earlier archive, but no other file: a slip must not overwrite the ledger itself."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if existing.read(2) != b"PK":
                raise InvalidInput(
                    "exists and is no ZIP file, so it is left alone; choose another name", str(path)
                )
    return replacing(path)
