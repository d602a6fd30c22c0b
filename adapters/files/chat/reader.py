"""Tells the chat exports apart, as text or zipped with their media."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from adapters.charsets import decode_text
from adapters.files.archive import Archive
from adapters.files.chat.slack import read_slack_json, read_slack_zip
from adapters.files.chat.telegram import read_telegram
from adapters.files.chat.whatsapp import is_whatsapp, read_whatsapp
from adapters.files.layout import unwrapped
from application.readers.ports import File, FileContents, FileKind, ReadOptions
from application.readers.rows import MessageRow
from domain.names import person_key
from domain.signals import Party

_HEAD = 65_536
_TEXTS_TRIED = 20
_CHAT_KEY = re.compile(r'"(ts|date_unixtime|from_id|personal_information|chats)"\s*:')


def may_be_chat(head: str) -> bool:
    return bool(re.match(r"\s*[\[{]", unwrapped(head)) and _CHAT_KEY.search(head)) or is_whatsapp(head)


def read_chat(text: str, name: str, options: ReadOptions) -> FileContents | None:
    if not may_be_chat(text[:_HEAD]):
        return None
    chat = read_whatsapp(text, name, options) or _from_json(unwrapped(text), name)
    return chat and _with_staff(chat, options)


def read_chat_zip(
    archive: Archive, name: str, options: ReadOptions, read_attachment: Callable[[File], FileContents]
) -> FileContents | None:
    if slack := read_slack_zip(archive):
        return _with_staff(slack, options)
    paths = [path for path in archive.names if path.lower().endswith((".txt", "result.json"))]
    # Someone may have sent a text file in the chat, even the export of another.
    paths.sort(key=lambda path: (not path.endswith(("_chat.txt", "result.json")), "WhatsApp" not in path))
    for path in paths[:_TEXTS_TRIED]:
        text = archive.read(path).decode("utf-8-sig", "replace")
        if may_be_chat(text[:_HEAD]):
            own_name = name if path.endswith("_chat.txt") else path
            if chat := read_chat(decode_text(archive.read(path), options.encoding), own_name, options):
                media = [] if chat.unread else [other for other in archive.names if other != path]
                files = (File(other.rpartition("/")[2], archive.read(other)) for other in media)
                attachments = tuple((file, read_attachment(file)) for file in files if file.content)
                return replace(chat, media_type="application/zip", attachments=attachments)
    return None


def _from_json(text: str, name: str) -> FileContents | None:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not re.search(r'"type"\s*:\s*"message"', text[:_HEAD]):
            return None
        reason = f"line {error.lineno}: not valid JSON: {error.msg}; export the chat again"
        return FileContents(FileKind.CHAT, "application/json", "none", unread=reason, malformed=True)
    return read_telegram(data) or read_slack_json(data, name)


def _with_staff(chat: FileContents, options: ReadOptions) -> FileContents:
    """An export of a private chat does not say who is ours, and a name is no proof. `--map staff=` says."""
    staff = {person_key(name): name.strip() for name in options.columns.get("staff", "").split(",") if name}
    rows, open_authors = [], dict[str, None]()
    for numbered in chat.rows:
        if isinstance(row := numbered.value, MessageRow) and row.party is None and row.author:
            if person_key(row.author) in staff:
                numbered = replace(numbered, value=row.model_copy(update={"party": Party.SUPPORT}))
            elif not row.automatic:
                open_authors[row.author] = None
        rows.append(numbered)
    authors = {person_key(getattr(numbered.value, "author", None) or "") for numbered in rows}
    warnings = [
        f"--map staff: nobody called {staff[key]!r} writes in it" for key in staff if key not in authors
    ]
    has_staff = any(getattr(numbered.value, "party", None) for numbered in rows)
    if len(open_authors) > 1 and not (staff or has_staff):
        warnings.append(
            "the export does not say who is our staff, so each of these counts as the customer: "
            f"{', '.join(list(open_authors)[:10])}; name ours with --map 'staff=NAME, NAME'"
        )
    return replace(chat, rows=tuple(rows), warnings=(*chat.warnings, *(warnings if rows else ())))
