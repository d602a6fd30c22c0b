"""How a form says to read its file, and how a file stays with its form from a preview to the import."""

import base64
import binascii

from api.console.forms import CARRIED, Submission
from api.rest.routes.imports import ReadFlags
from application.readers.ports import File, ReadOptions
from domain.refusals import InvalidInput

MAX_CARRIED_BYTES = 8 * 1024 * 1024
_PIECE = 500_000
"""A form's field holds at most a megabyte."""


def read_options(sent: Submission) -> ReadOptions:
    columns = {name.removeprefix("column."): sent[name] for name in sent.fields if name.startswith("column.")}
    return sent.parse(ReadFlags, map=[f"{field}={to}" for field, to in columns.items() if to]).options


def file_in(sent: Submission) -> File | None:
    """The one that was chosen, else the one that the form carried."""
    if sent.file or not sent[f"{CARRIED}name"]:
        return sent.file
    try:
        content = base64.b64decode("".join(sent.ticked(f"{CARRIED}piece")), validate=True)
    except (binascii.Error, ValueError):
        raise InvalidInput("did not arrive whole. Choose it again", "file") from None
    return File(sent[f"{CARRIED}name"], content)


def carrying(file: File | None) -> dict[str, str]:
    """Hidden fields, so that the server keeps nothing of a file that was only previewed."""
    if file is None or len(file.content) > MAX_CARRIED_BYTES:
        return {}
    text = base64.b64encode(file.content).decode()
    pieces = {f"{CARRIED}piece_{at}": text[at : at + _PIECE] for at in range(0, len(text), _PIECE)}
    return {f"{CARRIED}name": file.name} | pieces
