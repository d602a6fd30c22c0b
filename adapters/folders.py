"""An evidence folder on disk, and the folder that outputs go to."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from application.readers.ports import MAX_FILE_BYTES, File
from domain.model import storable
from domain.refusals import InvalidInput, TooLarge

MAX_FILES = 2000
MAX_FOLDER_BYTES = 2 * 1024**3

_LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The files that could not be loaded, each with the cause."""


def load_folder(
    folder: Path, skipping: Collection[Path] = (), skipped_if: Collection[Callable[[File], bool]] = ()
) -> Listing:
    """Its files at any depth, named by their path. Hidden files and linked folders are passed over."""
    if not folder.is_dir():
        raise InvalidInput("is not a folder" if folder.exists() else "there is no such folder", str(folder))
    listing, total = Listing(), 0
    for count, path in enumerate(_walk(folder, {path.resolve() for path in skipping}), 1):
        name = storable(path.relative_to(folder).as_posix())
        try:
            size = path.stat().st_size
            if not path.is_file():
                continue
            if size > MAX_FILE_BYTES:
                listing.left_out[name] = f"it is over {MAX_FILE_BYTES >> 20} MiB; split it"
                continue
            total += size
            if count > MAX_FILES or total > MAX_FOLDER_BYTES:
                raise TooLarge(
                    f"{folder}: a folder has at most {MAX_FILES:,} files and 2 GiB. Take it in parts."
                )
            file = File(name, path.read_bytes())
            if not any(is_skipped(file) for is_skipped in skipped_if):
                listing.files.append(file)
        except OSError as error:
            listing.left_out[name] = error.strerror or "it cannot be opened"
    if not listing.files:
        causes = "".join(f"\n{name}: {cause}" for name, cause in listing.left_out.items())
        raise InvalidInput(f"holds no file to read{causes}", str(folder))
    return listing


def require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InvalidInput(f"{nearest} is not a folder that can be written to", "--out")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """All are written aside first, so that a full disk leaves the last run's outputs whole."""
    folder.mkdir(parents=True, exist_ok=True)
    aside = {name: folder / f".{name}.{os.getpid()}" for name in files}
    try:
        for name, content in files.items():
            aside[name].write_bytes(content)
        for name, path in aside.items():
            path.replace(folder / name)
    finally:
        for path in aside.values():
            path.unlink(missing_ok=True)


def _walk(folder: Path, skipping: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in _LITTER or path.resolve() in skipping:
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path, skipping)
