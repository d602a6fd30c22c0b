"""The updates that Telegram posts to a bot's webhook."""

import hmac
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from adapters.files.chat.telegram_content import blocks_in, other_content, rich_text
from adapters.files.layout import one_line, tidy
from application.inbox.ports import Arrival, ChatMoved, Delivery, Unusable
from application.readers.rows import MessageRow
from domain.delivery.channels import Channel
from domain.refusals import Unauthenticated
from domain.routing.passage import RemoteFile
from domain.routing.speakers import Proof

KINDS = ("message", "edited_message", "channel_post", "edited_channel_post")
MAX_FILES = 20

Fields = Mapping[str, Any]

_MEDIA = {
    "document": "document",
    "voice": "voice.ogg",
    "audio": "audio.mp3",
    "video": "video.mp4",
    "video_note": "video.mp4",
    "voice_note": "voice.ogg",
    "animation": "animation.mp4",
}
_SUPERGROUPS = 10**12


class BadSecretToken(Unauthenticated):
    pass


def require_secret(secret: str, given: str) -> None:
    if not hmac.compare_digest(secret.encode(), given.encode()):
        raise BadSecretToken("X-Telegram-Bot-Api-Secret-Token does not match. Register the webhook again.")


def unused(update: Any, cause: str) -> Unusable:
    # Told by its body: update ids start again after an idle week.
    return Unusable(Channel.TELEGRAM.value, cause, json.dumps(update, ensure_ascii=False, sort_keys=True))


def read_update(update: Any) -> Delivery:
    try:
        kind = next((kind for kind in KINDS if kind in update), None)
        delivery = kind and (_move(update[kind]) or _arrival(update[kind], kind.startswith("edited")))
        return delivery or unused(update, "not_a_message")
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError):
        return unused(update, "malformed")


def _move(message: Fields) -> ChatMoved | None:
    """A group became a supergroup. Telegram says so in both chats."""
    own = message["chat"]["id"]
    old, new = message.get("migrate_from_chat_id", own), message.get("migrate_to_chat_id", own)
    return ChatMoved(Channel.TELEGRAM.value, str(int(old)), str(int(new))) if old != new else None


def _arrival(message: Fields, is_edit: bool) -> Arrival | None:
    rich = message.get("rich_message")
    text = tidy("\n".join((_text(message) or rich_text(rich), other_content(message))))
    files = tuple(filter(None, map(_file, (message, *blocks_in(rich)))))
    if not text and not files:
        return None
    chat, chat_id = message["chat"], int(message["chat"]["id"])
    origin = message.get("forward_origin") or message.get("forward_from")
    is_relayed = bool(origin or message.get("forward_date"))
    # Someone who posts as a chat has a stand-in user that all such posts share.
    writer = message.get("sender_chat") or message.get("from") or chat
    parent = message.get("reply_to_message") or {}
    # In a forum, every message of a topic counts as a reply to the topic's creation.
    parent_id = None if "forum_topic_created" in parent else parent.get("message_id")
    row = MessageRow(
        text=text,
        author=_original_author(origin or {}) if is_relayed else _name(writer),
        sender=None if is_relayed else str(int(writer["id"])),
        channel=Channel.TELEGRAM.value,
        conversation=str(chat_id),
        occurred_at=_moment(message.get("date")),
        source_id=f"{_as_exported(chat_id)}:{int(message['message_id'])}",
        in_reply_to=f"{_as_exported(chat_id)}:{int(parent_id)}" if parent_id else None,
        automatic=bool(writer.get("is_bot")),
        attachments=tuple(file.name for file in files),
    )
    is_private = chat.get("type", "private" if chat_id > 0 else None) == "private"
    is_open_to_all = chat.get("username") and chat.get("type") in {"group", "supergroup"}
    return Arrival(
        row,
        Proof.RELAYED if is_relayed else Proof.OUTSIDER if is_open_to_all else Proof.IDENTIFIED,
        parents=(row.in_reply_to, f"{chat_id}:{parent_id}") if row.in_reply_to else (),
        is_direct=is_private or "direct_messages_topic" in message,
        files=files[:MAX_FILES],
        is_revision=is_edit,
        revised_at=_moment(message.get("edit_date")) if is_edit else None,
        topic=_topic(message),
    )


def _topic(message: Fields) -> str | None:
    """A channel's direct messages are one chat, with a topic for each person."""
    if direct := message.get("direct_messages_topic"):
        return f"direct:{int(direct['topic_id'])}"
    # Outside a forum, a chain of replies has a thread id too, and Telegram takes no message for it.
    return f"forum:{int(message['message_thread_id'])}" if message.get("is_topic_message") else None


def _as_exported(chat_id: int) -> int:
    """A supergroup's id without its -100, so that an export and a live delivery are one message."""
    return -chat_id - _SUPERGROUPS if chat_id < -_SUPERGROUPS else chat_id


def _moment(seconds: Any) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None


def _text(message: Fields) -> str:
    """With each hidden link after its label. Offsets count UTF-16 units."""
    units = (message.get("text") or message.get("caption") or "").encode("utf-16-le")
    entities = message.get("entities") or message.get("caption_entities") or ()
    links = [(one["offset"] + one["length"], one["url"]) for one in entities[:200] if one.get("url")]
    for end, url in sorted(links, reverse=True):
        units = units[: 2 * end] + f" ({url})".encode("utf-16-le") + units[2 * end :]
    return units.decode("utf-16-le", "replace")


def _file(message: Fields) -> RemoteFile | None:
    if sizes := message.get("photo"):
        media, name = max(sizes, key=lambda size: size.get("width", 0) * size.get("height", 0)), "photo.jpg"
    elif kind := next((kind for kind in _MEDIA if kind in message), None):
        media, name = message[kind], _MEDIA[kind]
    else:
        return None
    size = media.get("file_size")
    return RemoteFile(
        name=one_line(media.get("file_name")) or name,
        reference=media["file_id"],
        size=size if isinstance(size, int) and 0 <= size < 2**53 else None,
    )


def _name(who: Fields) -> str | None:
    person = " ".join(filter(None, (who.get("first_name"), who.get("last_name"))))
    return one_line(person or who.get("title") or who.get("username"))


def _original_author(origin: Fields) -> str | None:
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or origin
    return _name(who) or one_line(origin.get("sender_user_name"))
