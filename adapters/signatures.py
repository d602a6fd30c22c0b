"""Tells a file's format from its first bytes."""

import re

PDF = "application/pdf"
ZIP = "application/zip"
OLE = "application/x-ole-storage"
BINARY = "application/octet-stream"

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
        # PDF readers allow a little rubbish before the header.
        (rb"[^!-~]{0,1024}+%PDF-\d", PDF),
    )
)


def binary_type(content: bytes) -> str | None:
    """The media type of a format that has a signature."""
    return next((media_type for pattern, media_type in _SIGNATURES if pattern.match(content)), None)
