"""A zip file, unpacked in memory and within limits."""

import io
import zipfile
import zlib

from application.readers.ports import UnreadableFile

MAX_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 200 * 1024 * 1024

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)
_DAMAGED = "the zip container is damaged or cut short; save or export the file again"


class Archive:
    def __init__(self, content: bytes) -> None:
        if content.count(b"PK\x01\x02") > MAX_MEMBERS:
            raise UnreadableFile(f"the archive holds over {MAX_MEMBERS:,} files; split it")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            raise UnreadableFile(_DAMAGED) from None
        self._members = {_name(member): member for member in self._zip.infolist() if not member.is_dir()}
        self._bytes_left = MAX_UNPACKED_BYTES

    @property
    def names(self) -> list[str]:
        """Without the hidden files that macOS adds."""
        return [name for name in self._members if not name.rpartition("/")[2].startswith(".")]

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def read(self, name: str) -> bytes:
        member = self._members[name]
        if member.flag_bits & 1:
            raise UnreadableFile("the archive is encrypted; unpack it and add its files")
        # zipfile does not bound what bzip2 and LZMA unpack to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableFile("the archive's compression is not read; unpack it and add its files")
        self._bytes_left -= member.file_size
        if self._bytes_left < 0:
            raise UnreadableFile(f"the file unpacks to over {MAX_UNPACKED_BYTES >> 20} MB; split it")
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _DAMAGE:
            raise UnreadableFile(_DAMAGED) from None


def _name(member: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without setting the flag that says so."""
    name = member.filename.replace("\\", "/")
    try:
        return name if member.flag_bits & 0x800 else name.encode("cp437").decode()
    except UnicodeError:
        return name
