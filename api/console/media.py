"""The few kinds of uploaded file that a page may show, none of which can carry script."""

import re

from fastapi import Response

from adapters.signatures import binary_type
from api.rest.problems import UnsupportedMediaType

SHOWN_TYPES = frozenset(
    {
        *("image/jpeg", "image/png", "image/gif", "image/webp"),
        *("audio/mpeg", "audio/wav", "audio/ogg", "audio/flac", "audio/mp4", "audio/aac", "audio/webm"),
    }
)

_RANGE = re.compile(r"bytes=([0-9]{1,12})-([0-9]{0,12})")


def shown(content: bytes, wanted_range: str) -> Response:
    """The type comes from the file's first bytes, never from its name or its uploader."""
    if (media_type := binary_type(content)) not in SHOWN_TYPES:
        raise UnsupportedMediaType("Only photos and sound are shown. Download this file instead.")
    headers = {
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Accept-Ranges": "bytes",
        # Each fetch is logged, so coming back to a case's page should not fetch again.
        "Cache-Control": "private, max-age=600",
        "Vary": "Cookie",
    }
    # Browsers seek in sound, and Safari plays it at all, only by ranges.
    if wanted := _RANGE.fullmatch(wanted_range):
        first, last = int(wanted[1]), min(int(wanted[2] or len(content)), len(content) - 1)
        if first <= last:
            headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
            return Response(content[first : last + 1], 206, headers, media_type)
    return Response(content, 200, headers, media_type)
