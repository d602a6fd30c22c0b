"""Answers that are files."""

from urllib.parse import quote

from fastapi import Response


def download(content: bytes, name: str, media_type: str = "application/octet-stream") -> Response:
    """Always an attachment in a sandbox, so that nothing uploaded can run as one of our pages."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return Response(content, headers=headers, media_type=media_type)
