"""Calls Telegram's Bot API. Its URLs hold the token, so no library's error is ever passed on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from adapters import web
from adapters.delivery_errors import rate_limited, unexpected, unreachable
from application.delivery.ports import Envelope, MaybeSent, NotSent, Thread
from domain.delivery.channels import CHAT_LENGTH, Channel, as_chat, chat_length

_MAX_ANSWER_BYTES = 1_000_000
_TOPICS = {"forum": "message_thread_id", "direct": "direct_messages_topic_id"}
_CAUSES = {400: "bad_request", 401: "token_refused", 403: "blocked_by_recipient", 404: "token_refused"}


class ChatMigrated(NotSent):
    def __init__(self, chat_id: int) -> None:
        super().__init__("chat_migrated", for_now=False)
        self.chat_id = chat_id


@dataclass(frozen=True)
class TelegramApi:
    token: str = field(repr=False)
    base_url: str = "https://api.telegram.org"
    timeout: float = 30

    def call(self, method: str, parameters: Mapping[str, Any]) -> Any:
        """Gives the answer's `result`. Raises `NotSent` or `MaybeSent`."""
        url = f"{self.base_url.rstrip('/')}/bot{self.token}/{method}"
        try:
            response = web.request(
                "POST", url, timeout=self.timeout, limit=_MAX_ANSWER_BYTES, json=parameters
            )
        except web.NotConnected as error:
            raise unreachable(error.reason) from None
        except web.NoAnswer:
            raise MaybeSent("no_answer") from None
        answer = _parsed(response.body)
        if answer.get("ok") is True:
            return answer.get("result")
        raise _refusal(response.status, answer, response.headers.get("Retry-After"))


@dataclass(frozen=True)
class TelegramPoster:
    api: TelegramApi

    def send(self, envelope: Envelope) -> str | None:
        text, most = as_chat(envelope.subject, envelope.text), CHAT_LENGTH[Channel.TELEGRAM]
        if envelope.internal and chat_length(text) > most:
            text = text.encode("utf-16-le")[: 2 * (most - 1)].decode("utf-16-le", "ignore") + "…"
        # With no `parse_mode`, markup stays text.
        message = {"chat_id": envelope.to, "text": text, "link_preview_options": {"is_disabled": True}}
        try:
            sent = self.api.call(
                "sendMessage", message | (_place(envelope.thread) if envelope.thread else {})
            )
        except ChatMigrated as moved:
            # The group became a supergroup, whose messages are numbered afresh.
            sent = self.api.call("sendMessage", message | {"chat_id": str(moved.chat_id)})
        try:
            return f"{sent['chat']['id']}:{sent['message_id']}"
        except (KeyError, TypeError):
            return None


def _place(thread: Thread) -> dict[str, Any]:
    place: dict[str, Any] = {}
    if _is_id(parent := thread.parent.rpartition(":")[2]):
        place["reply_parameters"] = {"message_id": int(parent), "allow_sending_without_reply": True}
    kind, _, topic = (thread.topic or "").partition(":")
    if kind in _TOPICS:
        place[_TOPICS[kind]] = int(topic)
    return place


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 11


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(body)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def _refusal(status: int, answer: Mapping[str, Any], retry_after: str | None) -> NotSent | MaybeSent:
    hints = answer.get("parameters") or {}
    if status == 429:
        return rate_limited(hints.get("retry_after", retry_after))
    if answer.get("ok") is not False or status not in _CAUSES:
        return unexpected(status)
    if isinstance(moved_to := hints.get("migrate_to_chat_id"), int):
        return ChatMigrated(moved_to)
    # A failure or a rate limit while it downloads a file comes out as a 400.
    if "temporarily unavailable" in str(answer.get("description")):
        return NotSent("temporarily_unavailable", for_now=True)
    cause = "chat_not_found" if "chat not found" in str(answer.get("description")) else _CAUSES[status]
    return NotSent(cause, for_now=cause == "token_refused")
