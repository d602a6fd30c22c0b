"""Tells a file's format from its first bytes, or from the parts of its container."""

import re
import zipfile
import zlib
from typing import BinaryIO

import olefile

PDF = "application/pdf"
ZIP = "application/zip"
OLE = "application/x-ole-storage"
BINARY = "application/octet-stream"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLS = "application/vnd.ms-excel"
ODS = "application/vnd.oasis.opendocument.spreadsheet"

_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
# By a part that only this format has at the top of its container: its media type, and its name.
_CONTAINED = {
    "xl/workbook.bin": ("application/vnd.ms-excel.sheet.binary.macroenabled.12", "a binary workbook (XLSB)"),
    "xl/workbook.xml": (XLSX, "an Excel workbook"),
    "word/document.xml": (
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        "a Word document",
    ),
    "ppt/presentation.xml": (
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        "a PowerPoint presentation",
    ),
    "index/document.iwa": ("application/x-iwork", "an Apple Numbers, Pages or Keynote file"),
    "workbook": (XLS, "an Excel workbook"),
    "book": (XLS, "an Excel workbook"),
    "worddocument": ("application/msword", "an old Word document (.doc)"),
    "powerpoint document": ("application/vnd.ms-powerpoint", "an old PowerPoint presentation (.ppt)"),
    "visiodocument": ("application/vnd.visio", "a Visio drawing"),
    "__properties_version1.0": ("application/vnd.ms-outlook", "an Outlook message (.msg)"),
    "encryptedpackage": (
        "application/x-encrypted-office",
        "an Office file that is encrypted with a password",
    ),
}
_NAMES = dict(_CONTAINED.values()) | {
    ZIP: "a zip archive",
    OLE: "a Microsoft compound file",
    PDF: "a PDF",
    ODS: "an OpenDocument spreadsheet (ODS)",
    f"{_OPEN_DOCUMENT}text": "an OpenDocument text (ODT)",
    f"{_OPEN_DOCUMENT}presentation": "an OpenDocument presentation (ODP)",
    f"{_OPEN_DOCUMENT}graphics": "an OpenDocument drawing (ODG)",
    "application/epub+zip": "an EPUB book",
    "application/rtf": "an RTF document",
    "application/gzip": "a gzip archive",
    "application/x-bzip2": "a bzip2 archive",
    "application/x-xz": "an xz archive",
    "application/x-tar": "a tar archive",
    "application/x-7z-compressed": "a 7-Zip archive",
    "application/vnd.rar": "a RAR archive",
    "application/vnd.ms-outlook-pst": "an Outlook mailbox (PST)",
    "application/vnd.sqlite3": "an SQLite database",
    "application/vnd.apache.parquet": "a Parquet table",
}

_SIGNATURES = tuple(
    (re.compile(pattern, re.DOTALL), media_type)
    for pattern, media_type in (
        (rb"PK(\x03\x04|\x05\x06)", ZIP),
        (rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", OLE),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"II\*\x00|MM\x00\*", "image/tiff"),
        (rb"BM.{4}\x00{4}", "image/bmp"),
        (rb"RIFF.{4}WEBP", "image/webp"),
        (rb"\x00.{3}ftypavi[fs]", "image/avif"),
        (rb"\x00.{3}ftyp(hei[cxms]|hev[cx]|m[is]f1)", "image/heic"),
        (rb"(RIFF|RF64).{4}WAVE", "audio/wav"),
        (rb"OggS\x00", "audio/ogg"),
        (rb"fLaC[\x00\x80]", "audio/flac"),
        (rb"#!AMR", "audio/amr"),
        (rb"\x00.{3}ftyp", "audio/mp4"),
        (rb"\x1a\x45\xdf\xa3", "audio/webm"),
        (rb"\xff[\xf0\xf1\xf8\xf9]", "audio/aac"),
        # Layer I is left out: its frames start like UTF-16's byte order mark.
        (rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]", "audio/mpeg"),
        (rb"\{\\rtf1", "application/rtf"),
        (rb"\x1f\x8b\x08", "application/gzip"),
        (rb"7z\xbc\xaf", "application/x-7z-compressed"),
        (rb"Rar!\x1a", "application/vnd.rar"),
        (rb"BZh[1-9]1AY&SY", "application/x-bzip2"),
        (rb"\xfd7zXZ\x00", "application/x-xz"),
        (rb".{257}ustar(\x0000|  \x00)", "application/x-tar"),
        (rb"!BDN.{4}SM", "application/vnd.ms-outlook-pst"),
        (rb"SQLite format 3\x00", "application/vnd.sqlite3"),
        (rb"PAR1\x15", "application/vnd.apache.parquet"),
        # PDF readers allow a little rubbish before the header.
        (rb"[^!-~]{0,1024}+%PDF-\d", PDF),
    )
)


class DamagedContainer(ValueError):
    pass


def binary_type(content: bytes) -> str | None:
    """The media type of a format that has a signature."""
    return next((media_type for pattern, media_type in _SIGNATURES if pattern.match(content)), None)


def media_type_of(source: BinaryIO) -> str | None:
    """Like `binary_type`, but tells apart the formats that share a container. Raises DamagedContainer."""
    try:
        source.seek(0)
        media_type = binary_type(source.read(2048))
        source.seek(0)
        return _in_zip(source) if media_type == ZIP else _in_ole(source) if media_type == OLE else media_type
    finally:
        source.seek(0)


def describe(media_type: str) -> str:
    """Such as "an RTF document"."""
    family = {"image": "a picture", "audio": "a recording"}.get(media_type.partition("/")[0])
    return _NAMES.get(media_type) or family or "of an unknown kind"


def _in_zip(source: BinaryIO) -> str:
    try:
        with zipfile.ZipFile(source) as archive:
            members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
            stated = members.get("mimetype")
            if stated and not stated.flag_bits & 1 and stated.compress_type <= zipfile.ZIP_DEFLATED:
                with archive.open(stated) as part:
                    named = part.read(100).decode("ascii", "replace").strip().removesuffix("-template")
                if named in _NAMES:
                    return named
    except NotImplementedError:
        return ZIP
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError):
        raise DamagedContainer(
            "the zip container is damaged or cut short; save or export the file again"
        ) from None
    found = (media_type for part, (media_type, _) in _CONTAINED.items() if "/" in part and part in members)
    return next(found, XLSX if any(name.startswith("xl/workbook") for name in members) else ZIP)


def _in_ole(source: BinaryIO) -> str:
    try:
        with olefile.OleFileIO(source) as container:
            parts = {entry.name.lower() for entry in container.root.kids}
    except Exception:  # olefile lets through whatever a broken directory makes it raise.
        source.seek(0)
        is_locked = "EncryptedPackage".encode("utf-16-le") in source.read(1 << 20)
        what = "encrypted Office file" if is_locked else "Office file"
        raise DamagedContainer(f"the {what} is damaged or cut short; save or export it again") from None
    return next((media_type for part, (media_type, _) in _CONTAINED.items() if part in parts), OLE)
