"""Working copies and drafts, which are written whole or not at all, and never left behind."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp
from threading import current_thread, main_thread
from typing import IO

from adapters.locks import locking
from domain.refusals import InvalidInput

_PREFIX, _LOCK, _DRAFT = ".staging-", "lock", "draft"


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


@contextmanager
def staging(home: Path) -> Iterator[Path]:
    """A private folder in the home. It is locked while in use, so that `sweep` knows an abandoned one."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep(home)
    with _unwinding_when_stopped(), ExitStack() as stack:
        while True:
            folder = Path(mkdtemp(dir=home, prefix=_PREFIX))
            try:
                if stack.enter_context(locking(folder / _LOCK)) and (folder / _LOCK).exists():
                    break
            except OSError:
                # Unless another process swept it before it was locked.
                if folder.exists():
                    raise
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@contextmanager
def replacing_archive(path: Path, folder: Path) -> Iterator[IO[bytes]]:
    """Replaces an earlier archive, but no other file: a slip must not overwrite the ledger itself.

    The draft has to lie beside `path`, so the staging `folder` says where it is.
    """
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if existing.read(2) != b"PK":
                raise InvalidInput(
                    "exists and is no ZIP file, so it is left alone; choose another name", str(path)
                )
    draft = draft_for(path.absolute())
    with replacing(folder / _DRAFT) as pointer:
        pointer.write(os.fsencode(draft))
    with replacing(path, draft) as out:
        yield out


def sweep(home: Path) -> bool:
    """Deletes what killed commands left. False if a working copy remains, as one in use does."""
    for folder in home.glob(f"{_PREFIX}*"):
        with suppress(OSError), locking(folder / _LOCK) as is_abandoned:
            if is_abandoned:
                with suppress(FileNotFoundError):
                    Path(os.fsdecode((folder / _DRAFT).read_bytes())).unlink()
                shutil.rmtree(folder)
    return not any(home.glob(f"{_PREFIX}*"))


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """By default these signals end the process on the spot."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP") if current_thread() is main_thread() else ():
            if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
