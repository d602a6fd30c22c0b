"""A photo and a sound for the example, drawn here so that the project ships no binary files."""

import io
import math
import struct
import wave
import zlib

_WIDTH, _HEIGHT = 480, 280
_STEEL, _SHADE, _BLACK, _UNLIT, _RED, _GREEN, _GREY = range(7)
_PALETTE = bytes.fromhex("aeb4b8 8f969b 191c1e 2c1a19 ff4a36 3f9b63 4b5256")
# Each segment's left, top, width and height.
_SEGMENTS = {
    "a": (8, 0, 36, 8),
    "b": (44, 6, 8, 34),
    "c": (44, 46, 8, 34),
    "d": (8, 78, 36, 8),
    "e": (0, 46, 8, 34),
    "f": (0, 6, 8, 34),
    "g": (8, 39, 36, 8),
}
_ERROR_E42 = ("adefg", "g", "bcfg", "abdeg")
_RATE = 8000


def panel_photo() -> bytes:
    """A PNG of an oven's panel, which shows E-42."""
    rows = [bytearray([_STEEL]) * _WIDTH for _ in range(_HEIGHT)]

    def paint(colour: int, left: int, top: int, width: int, height: int) -> None:
        for row in rows[top : top + height]:
            row[left : left + width] = bytes([colour]) * width

    paint(_SHADE, 54, 34, 380, 220)
    paint(_GREY, 50, 30, 380, 220)
    paint(_BLACK, 74, 52, 332, 126)
    for place, lit in enumerate(_ERROR_E42):
        for name, (left, top, width, height) in _SEGMENTS.items():
            paint(_RED if name in lit else _UNLIT, 100 + 76 * place + left, 72 + top, width, height)
    for place, colour in enumerate((_GREEN, _SHADE, _SHADE, _SHADE, _RED)):
        paint(colour, 74 + 70 * place, 198, 52, 30)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 3, 0, 0, 0),
        b"PLTE": _PALETTE,
        b"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def alarm_sound() -> bytes:
    """A WAV of three soft beeps."""
    length = _RATE // 4
    beep = bytes(
        round(128 + 30 * math.sin(math.pi * n / length) * math.sin(2 * math.pi * 880 * n / _RATE))
        for n in range(length)
    )
    out = io.BytesIO()
    with wave.open(out, "wb") as sound:
        sound.setparams((1, 1, _RATE, 0, "NONE", ""))
        sound.writeframes((beep + b"\x80" * length) * 3)
    return out.getvalue()
