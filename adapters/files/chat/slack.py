"""Slack's workspace export: the whole zip, one day's JSON file, or a saved `conversations.history` answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from adapters.charsets import decode_text
from adapters.files.archive import Archive
from adapters.files.chat.export import Message, chat_contents, party_of_channel
from adapters.files.layout import one_line, tidy
from adapters.signatures import ZIP
from application.readers.ports import FileContents, UnreadableFile
from application.readers.rows import MessageRow

READER = "slack/1"

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SPOKEN = (None, "bot_message", "file_share", "file_comment", "thread_broadcast", "me_message")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")


def read_slack_json(data: Any, file_name: str) -> FileContents | None:
    messages = data.get("messages") if isinstance(data, dict) else data
    if not isinstance(messages, list) or not any(map(_is_message, messages[:20])):
        return None
    path = PurePosixPath(file_name.replace("\\", "/"))
    stated = (
        (data.get("channel_name") or data.get("channel") or data.get("name"))
        if isinstance(data, dict)
        else None
    )
    stated = stated.get("name") if isinstance(stated, dict) else stated
    # A day's file says nothing of its channel; only its folder or its own name can.
    name = str(stated or _DAY.sub("", path.stem).strip("-_ ") or path.parent.name).lstrip("#")
    channel = SlackChannel(name, name, _profiles(messages))
    return chat_contents(READER, "application/json", ((message, channel.row) for message in messages))


def read_slack_zip(archive: Archive) -> FileContents | None:
    paths = sorted(map(PurePosixPath, archive.names))
    days = [path for path in paths if path.suffix == ".json" and _DAY.fullmatch(path.stem)]
    if not days:
        return None

    def listed(*file_names: str) -> Iterator[Message]:
        for path in (path for path in paths if path.name in file_names):
            yield from (entry for entry in _load(archive, path) if isinstance(entry, dict))

    users = {str(user.get("id")): user for user in listed("users.json")}
    ids = {
        str(entry.get("name")): str(entry.get("id"))
        for entry in listed("channels.json", "groups.json", "mpims.json")
    }

    def messages() -> Iterator[tuple[Any, Any]]:
        for day in days:
            channel = SlackChannel(ids.get(day.parent.name, day.parent.name), day.parent.name, users)
            yield from ((message, channel.row) for message in _load(archive, day))

    return chat_contents(READER, ZIP, messages())


def _is_message(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and "ts" in entry
        and (entry.get("type") == "message" or {"user", "text"} <= entry.keys())
    )


def _profiles(messages: list[Any]) -> dict[str, Message]:
    known = (
        entry for entry in messages if isinstance(entry, dict) and isinstance(entry.get("user_profile"), dict)
    )
    return {str(entry.get("user")): entry["user_profile"] for entry in known}


def _load(archive: Archive, path: PurePosixPath) -> list[Any]:
    try:
        data = json.loads(decode_text(archive.read(str(path))))
    except json.JSONDecodeError as error:
        raise UnreadableFile(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    if not isinstance(data, list):
        raise UnreadableFile(f"{path}: expected a list, as Slack exports it")
    return data


def _person(user: Message) -> str | None:
    profile = user.get("profile") or {}
    return one_line(
        user.get("real_name") or profile.get("real_name") or user.get("display_name") or user.get("name")
    )


@dataclass
class SlackChannel:
    """Turns a channel's messages into rows. Exports and live events lay them out alike."""

    id: str
    name: str
    users: dict[str, Message] = field(default_factory=dict)

    def row(self, message: Message) -> MessageRow | None:
        if message.get("subtype") not in _SPOKEN:
            return None
        cards = [card.get("text") or card.get("fallback") or "" for card in message.get("attachments") or ()]
        text = tidy(self._plain(message.get("text") or "\n".join(cards)))
        files = tuple(filter(None, (one_line(file.get("name")) for file in message.get("files") or ())))
        if not text and not files:
            return None
        stamp, thread = str(message.get("ts")), message.get("thread_ts")
        if not re.fullmatch(r"\d{9,10}|\d{1,10}\.\d+", stamp):
            raise ValueError("ts: is not a Slack time, such as 1777887000.000200")
        user = self.users.get(str(message.get("user"))) or message.get("user_profile") or {}
        home = message.get("user_team")
        is_guest = (
            user.get("is_restricted")
            or user.get("is_stranger")
            or home not in (None, message.get("source_team", home))
        )
        return MessageRow(
            party=None if is_guest else party_of_channel(self.name),
            text=text,
            author=_person(user) or one_line(message.get("username") or message.get("user_name")),
            sender=message.get("user") or message.get("bot_id"),
            channel="slack",
            conversation=one_line(self.name and f"#{self.name}"),
            occurred_at=datetime.fromtimestamp(int(stamp.partition(".")[0]), UTC),
            source_id=self._source_id(stamp),
            in_reply_to=self._source_id(thread) if thread and thread != stamp else None,
            automatic=message.get("subtype") == "bot_message" or bool(message.get("bot_id")),
            attachments=files,
        )

    def _source_id(self, stamp: str) -> str:
        return f"{self.id}:{stamp}"

    def _plain(self, text: str) -> str:
        return _MARKUP.sub(self._shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    def _shown(self, markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign == "@":
            return f"@{_person(self.users.get(target, {})) or label or target}"
        if sign:
            return f"#{label or target}" if sign == "#" else label or f"@{target}"
        return label if label and target.endswith(label) else f"{label} ({target})" if label else target
