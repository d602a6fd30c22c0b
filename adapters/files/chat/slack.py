"""Slack's workspace export: the whole zip, one day's JSON file, or a saved `conversations.history` answer."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from adapters.charsets import decode_text
from adapters.files.archive import Archive
from adapters.files.chat.export import Message, chat_contents, party_of_channel
from adapters.files.chat.slack_content import forwards_in, words_in
from adapters.files.chat.slack_people import Workspace
from adapters.files.layout import one_line, tidy
from adapters.signatures import ZIP
from application.readers.ports import FileContents, UnreadableFile
from application.readers.rows import MessageRow
from domain.signals import Party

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
    channel = SlackChannel(name, name, _profiles(messages), Workspace.of_messages(messages))
    return chat_contents(READER, "application/json", ((message, channel.rows) for message in messages))


def read_slack_zip(archive: Archive) -> FileContents | None:
    paths = sorted(map(PurePosixPath, archive.names))
    days = [path for path in paths if path.suffix == ".json" and _DAY.fullmatch(path.stem)]
    if not days:
        return None

    def listed(*file_names: str) -> Iterator[Message]:
        for path in (path for path in paths if path.name in file_names):
            yield from (entry for entry in _load(archive, path) if isinstance(entry, dict))

    users = {str(user.get("id")): user for user in listed("users.json")}
    workspace = Workspace.of_users(list(users.values()))
    ids = {
        str(entry.get("name")): str(entry.get("id"))
        for entry in listed("channels.json", "groups.json", "mpims.json")
    }

    def messages() -> Iterator[tuple[Any, Any]]:
        for day in days:
            channel = SlackChannel(
                ids.get(day.parent.name, day.parent.name), day.parent.name, users, workspace
            )
            yield from ((message, channel.rows) for message in _load(archive, day))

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


def file_name(file: Message) -> str:
    """In a Slack Connect channel, a file comes as no more than its id."""
    return one_line(file.get("name") or file.get("title")) or "unnamed"


def _person(user: Message) -> str | None:
    profile = user.get("profile") or {}
    return one_line(
        user.get("real_name") or profile.get("real_name") or user.get("display_name") or user.get("name")
    )


@dataclass(frozen=True)
class Said:
    """One writer's share of a message."""

    row: MessageRow
    files: Sequence[Message]
    is_relayed: bool


@dataclass
class SlackChannel:
    """Turns a channel's messages into rows. Exports and live events lay them out alike."""

    id: str
    name: str
    users: dict[str, Message] = field(default_factory=dict)
    workspace: Workspace = field(default_factory=Workspace)

    def rows(self, message: Message) -> list[MessageRow]:
        return [said.row for said in self.read(message)]

    def read(self, message: Message) -> list[Said]:
        """The writer's own words, then each message that they forward, which is someone else's."""
        if message.get("subtype") not in _SPOKEN:
            return []
        parts = [(part, tidy(self._plain(words_in(part)))) for part in (message, *forwards_in(message))]
        parts = [(part, text) for part, text in parts if text or part.get("files")]
        stamp, thread = str(message.get("ts")), message.get("thread_ts")
        if parts and not re.fullmatch(r"\d{9,10}|\d{1,10}\.\d+", stamp):
            raise ValueError("ts: is not a Slack time, such as 1777887000.000200")
        found: list[Said] = []
        for part, text in parts:
            files, is_own = part.get("files") or (), part is message
            is_bots = message.get("subtype") == "bot_message" or bool(message.get("bot_id"))
            parent = thread if thread and thread != stamp else stamp if found else None
            row = MessageRow(
                party=self._party(message) if is_own else None,
                text=text,
                author=self._author(message) if is_own else one_line(part.get("author_name")),
                sender=message.get("user") or message.get("bot_id") if is_own else None,
                channel="slack",
                conversation=one_line(self.name and f"#{self.name}"),
                occurred_at=datetime.fromtimestamp(int(stamp.partition(".")[0]), UTC),
                source_id=self._source_id(f"{stamp}+{len(found)}" if found else stamp),
                in_reply_to=self._source_id(parent) if parent else None,
                automatic=is_bots and is_own,
                attachments=tuple(file_name(file) for file in files),
            )
            is_card = (
                not (part.get("text") or part.get("blocks")) and bool(part.get("attachments")) and bool(text)
            )
            found.append(Said(row, files, is_relayed=not is_own or is_card))
        return found

    def _user(self, message: Message) -> Message:
        return self.users.get(str(message.get("user"))) or message.get("user_profile") or {}

    def _author(self, message: Message) -> str | None:
        return _person(self._user(message)) or one_line(message.get("username") or message.get("user_name"))

    def _party(self, message: Message) -> Party | None:
        is_ours = self.workspace.has(message, self._user(message))
        if is_ours is False:
            return None
        return party_of_channel(self.name) or (Party.SUPPORT if is_ours else None)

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
