"""Outlook's own formats, .msg and winmail.dat, are read by turning them into MIME."""

import io
import subprocess
import sys
from contextlib import suppress

from adapters.files.mail import outlook_process
from adapters.signatures import OLE, DamagedContainer, binary_type, media_type_of
from application.readers.ports import UnreadableFile

MSG = "application/vnd.ms-outlook"
TNEF = "application/vnd.ms-tnef"
MAX_SECONDS = 20


def outlook_type(content: bytes) -> str | None:
    if content.startswith(outlook_process.TNEF_SIGNATURE):
        return TNEF
    with suppress(DamagedContainer):
        if binary_type(content) == OLE and media_type_of(io.BytesIO(content)) == MSG:
            return MSG
    return None


def as_mime(content: bytes) -> bytes:
    noun = "winmail.dat" if outlook_type(content) == TNEF else "Outlook .msg"
    command = [sys.executable, "-P", outlook_process.__file__]
    try:
        return subprocess.run(
            command, input=content, capture_output=True, timeout=MAX_SECONDS, check=True
        ).stdout
    except subprocess.TimeoutExpired:
        raise UnreadableFile(
            f"the {noun} took over {MAX_SECONDS} seconds to read; save the mail as .eml"
        ) from None
    except subprocess.CalledProcessError:
        raise UnreadableFile(f"this {noun} could not be read; save the mail as .eml") from None
