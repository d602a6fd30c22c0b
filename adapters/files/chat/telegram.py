"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from datetime import UTC, date, datetime
from functools import partial
from typing import Any

from adapters.files.chat.export import Message, chat_contents, party_of_channel
from adapters.files.chat.telegram_content import other_content, rich_text
from adapters.files.layout import one_line, tidy
from adapters.tables.dates import written_moment
from application.readers.ports import FileContents
from application.readers.rows import MessageRow
from domain.signals import Party

READER = "telegram/1"


def read_telegram(data: Any) -> FileContents | None:
    if not isinstance(data, dict):
        return None
    listed = data["chats"].get("list") if isinstance(data.get("chats"), dict) else [data]
    chats = [chat for chat in listed if _is_chat(chat)] if isinstance(listed, list) else []
    if not chats:
        return None
    messages = ((message, partial(_rows, chat)) for chat in chats for message in chat["messages"])
    return chat_contents(READER, "application/json", messages)


def _is_chat(chat: Any) -> bool:
    if not isinstance(chat, dict) or not isinstance(chat.get("messages"), list):
        return False
    first = (message for message in chat["messages"][:20] if isinstance(message, dict))
    return any(
        message.get("type") in ("message", "service") and {"id", "date"} <= message.keys()
        for message in first
    )


def _rows(chat: Message, message: Message) -> list[MessageRow]:
    if message.get("type") == "service":
        return []
    pieces = message.get("text") or ""
    said = pieces if isinstance(pieces, str) else "".join(map(_piece, pieces))
    text = tidy("\n".join((said or rich_text(message.get("rich_message")), other_content(message))))
    file = _file_name(message)
    if not text and not file:
        return []
    if message.get("id") is None:
        raise ValueError("id: is missing")
    forwarded_from = one_line(message.get("forwarded_from"))
    sender = None if forwarded_from else one_line(str(message.get("from_id") or "").removeprefix("user"))
    parent = message.get("reply_to_message_id")
    prefix = chat.get("id") or chat.get("name")
    row = MessageRow(
        party=None if forwarded_from else _party(chat),
        text=text,
        author=forwarded_from or one_line(message.get("from")),
        sender=sender,
        channel="telegram",
        conversation=one_line(str(chat.get("name") or chat.get("id") or "")),
        occurred_at=_moment(message),
        source_id=f"{prefix}:{message['id']}",
        in_reply_to=f"{prefix}:{parent}" if parent else None,
        automatic=chat.get("type") == "bot_chat" and sender == str(chat.get("id")),
        attachments=(file,) if file else (),
    )
    return [row]


def _file_name(message: Message) -> str | None:
    path = message.get("file") or message.get("photo") or ""
    # In place of a path, an export without media has a remark in brackets.
    if not path.startswith("("):
        return one_line(path.rpartition("/")[2] or message.get("file_name"))
    kind = "photo" if "photo" in message else str(message.get("media_type") or "file").replace("_", " ")
    return one_line(message.get("file_name") or f"{kind} (not in the export)")


def _party(chat: Message) -> Party | None:
    """On Telegram, a public group or one named "support" is where customers write."""
    is_team = str(chat.get("type")) in ("private_group", "private_supergroup", "private_channel")
    party = party_of_channel(str(chat.get("name") or "")) if is_team else None
    return None if party is Party.SUPPORT else party


def _piece(piece: Any) -> str:
    if isinstance(piece, str):
        return piece
    return f"{piece.get('text', '')} ({piece['href']})" if piece.get("href") else str(piece.get("text", ""))


def _moment(message: Message) -> date:
    """`date` is in the exporting computer's zone, which older exports do not state."""
    seconds = str(message.get("date_unixtime"))
    try:
        if seconds.isdecimal() and len(seconds) <= 10:
            return datetime.fromtimestamp(int(seconds), UTC)
        return written_moment(str(message.get("date")))
    except ValueError as error:
        raise ValueError(f"date: {error}") from None
