"""Reads from Slack's Web API: people, files, and the history of channels."""

import time
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from http.client import HTTPException
from typing import Any

import structlog
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from adapters.slack.receiving import read_event
from adapters.slack.sending import refusal_in
from application.delivery.ports import NotSent
from application.inbox.ports import Arrival
from application.jobs import RetryLater

THREADS_WATCHED = timedelta(days=30)
"""Slack lists a reply only under its thread, so older threads than this are not looked into."""
MAX_PAGES = 500

Fields = Mapping[str, Any]

_USER_SECONDS = 600
_USERS_KEPT = 10_000
_NOT_FOR_US = {"channel_not_found", "not_in_channel", "thread_not_found"}

log = structlog.get_logger()


class Refused(RetryLater):
    """Slack's own code is the cause."""

    def __init__(self, cause: str, for_good: bool, after: timedelta | None) -> None:
        super().__init__(cause, after)
        self.cause, self.for_good = cause, for_good


class SlackWorkspace:
    def __init__(self, token: str, base_url: str) -> None:
        self._client = WebClient(token, base_url, timeout=30)
        # Slack waits three seconds for a webhook's answer.
        self._hurried = WebClient(token, base_url, timeout=2, retry_handlers=[])
        self._users: dict[str, tuple[float, Fields | None]] = {}
        self._listed: dict[str, Fields] = {}
        self._own: Fields | None = None

    def user(self, id: str) -> Fields | None:
        until, user = self._users.get(id, (0, None))
        if time.monotonic() < until:
            return user
        try:
            user = _call(self._hurried, "users.info", user=id).get("user")
        except Refused as refusal:
            log.warning("slack_user_not_known", cause=refusal.cause)
            return None
        if len(self._users) >= _USERS_KEPT:
            self._users.clear()
        self._users[id] = time.monotonic() + _USER_SECONDS, user
        return user

    def file(self, id: str) -> Fields:
        return _call(self._client, "files.info", file=id).get("file") or {}

    def conversations(self) -> list[str]:
        kinds = "public_channel,private_channel,im"
        found = self._pages("users.conversations", "channels", types=kinds, exclude_archived="true")
        try:
            self._listed = {channel["id"]: channel for channel in found}
        except Refused as refusal:
            if refusal.cause != "missing_scope" and not refusal.for_good:
                raise
            log.warning("slack_channels_not_listed", cause=refusal.cause)
        return list(self._listed)

    def since(self, conversation: str, moment: datetime) -> list[Arrival]:
        start, found = moment.timestamp(), dict[str, Fields]()
        oldest = f"{(moment - THREADS_WATCHED).timestamp():.6f}"
        for message in self._messages("conversations.history", channel=conversation, oldest=oldest):
            found[message["ts"]] = message
            if float(message.get("latest_reply") or 0) > start:
                thread = self._messages("conversations.replies", channel=conversation, ts=message["ts"])
                found |= {reply["ts"]: reply for reply in thread}
        changed = [message for message in found.values() if _changed_at(message) > start]
        changed.sort(key=lambda message: float(message["ts"]))
        deliveries = (
            one for message in changed for one in read_event(self._event(conversation, message), self)
        )
        return [delivery for delivery in deliveries if isinstance(delivery, Arrival)]

    def _event(self, conversation: str, message: Fields) -> Fields:
        """As Slack would have posted it, so that both ways in are read alike."""
        own = self._own = self._own or _call(self._client, "auth.test")
        listed = self._listed.get(conversation, {})
        event = {"subtype": "message_changed", "message": message} if "edited" in message else dict(message)
        event |= {"type": "message", "channel": conversation}
        return {
            "type": "event_callback",
            "authorizations": [{**own, "is_bot": True}],
            # A channel that is not listed may well be shared.
            "is_ext_shared_channel": listed.get("is_ext_shared", True),
            "event": event | ({"channel_type": "im"} if conversation.startswith("D") else {}),
        }

    def _messages(self, method: str, **arguments: str) -> Iterator[Fields]:
        try:
            yield from self._pages(method, "messages", **arguments)
        except Refused as refusal:
            if refusal.cause not in _NOT_FOR_US:
                raise
            log.warning("slack_history_not_read", cause=refusal.cause)

    def _pages(self, method: str, key: str, **arguments: str) -> Iterator[Fields]:
        for _ in range(MAX_PAGES):
            answer = _call(self._client, method, limit="500", **arguments)
            yield from answer.get(key) or ()
            if not (cursor := (answer.get("response_metadata") or {}).get("next_cursor")):
                return
            arguments["cursor"] = cursor
        raise RetryLater("history_too_long")


def _changed_at(message: Fields) -> float:
    return float((message.get("edited") or message)["ts"])


def _call(client: WebClient, method: str, **arguments: str) -> Fields:
    try:
        data = client.api_call(method, params=arguments).data
    except SlackApiError as error:
        refusal = refusal_in(error.response)
        raise Refused(
            refusal.cause,
            for_good=isinstance(refusal, NotSent) and not refusal.for_now,
            after=refusal.wait if isinstance(refusal, NotSent) else None,
        ) from None
    except (OSError, HTTPException):
        raise Refused("unreachable", for_good=False, after=None) from None
    return data if isinstance(data, dict) else {}
