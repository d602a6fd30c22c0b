"""Slack's Events API and its interactivity, which share one request URL."""

import hmac
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from adapters.files.chat.slack import SlackChannel, file_name
from adapters.files.layout import one_line
from adapters.slack.people import installation, proof_of
from application.inbox.clicks import Click
from application.inbox.ports import Arrival, Deletion, Delivery, Directory, Unusable
from domain.delivery.channels import Channel
from domain.refusals import Unauthenticated
from domain.routing.passage import RemoteFile
from domain.routing.speakers import Proof

TOLERANCE_SECONDS = 300
MAX_FILES = 20

Fields = Mapping[str, Any]

_SECRETS = {"token", "response_url", "response_urls", "trigger_id", "bot_access_token"}


class BadSignature(Unauthenticated):
    pass


def require_fresh(timestamp: str, now: datetime) -> None:
    if (
        not re.fullmatch(r"[0-9]{1,12}", timestamp)
        or abs(now.timestamp() - int(timestamp)) > TOLERANCE_SECONDS
    ):
        raise BadSignature("X-Slack-Request-Timestamp is missing, or over five minutes off our clock.")


def require_signed(secret: str, timestamp: str, signature: str, body: bytes) -> None:
    expected = hmac.digest(secret.encode(), b"v0:%s:%s" % (timestamp.encode(), body), "sha256")
    if not hmac.compare_digest(f"v0={expected.hex()}".encode(), signature.encode()):
        raise BadSignature("X-Slack-Signature does not match. Check the app's signing secret.")


def unused(payload: Any, cause: str) -> Unusable:
    fields = payload if isinstance(payload, dict) else {"body": payload}
    body = json.dumps({k: v for k, v in fields.items() if k not in _SECRETS}, ensure_ascii=False)
    return Unusable(Channel.SLACK.value, cause, body, str(fields.get("event_id") or ""))


def read_event(payload: Any, directory: Directory | None = None) -> list[Delivery]:
    """A message, then each that it forwards. Nothing for the echo of our own post, which the ledger has."""
    try:
        event = payload["event"] if payload["type"] == "event_callback" else {}
        if event.get("type") not in {"message", "app_mention"}:
            return [unused(payload, "not_a_message")]
        return _read_message(payload, event, directory)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        return [unused(payload, "malformed")]


def read_click(payload: Any) -> Click | None:
    try:
        action = payload["actions"][0] if payload["type"] == "block_actions" else {}
        # The names that the outgoing message gave its buttons.
        approves = {"escalation_approve": True, "escalation_reject": False}[action["action_id"]]
        place = payload.get("channel") or {}
        return Click(
            user=str(payload["user"]["id"]),
            approves=approves,
            value=str(action["value"]),
            id=str(action.get("action_ts") or "")[:100] or None,
            conversation=place.get("id"),
        )
    except (TypeError, LookupError, AttributeError):
        return None


def _read_message(payload: Fields, event: Fields, directory: Directory | None) -> list[Delivery]:
    channel = event["channel"]
    if not isinstance(channel, str) or not channel:
        return [unused(payload, "malformed")]
    is_edit = event.get("subtype") == "message_changed"
    message, previous = event["message"] if is_edit else event, event.get("previous_message") or {}
    if _is_ours(payload, previous or message):
        return []
    # Without the channel's name: anyone can name a channel, so only a binding gives it a party.
    reader = SlackChannel(channel, "")
    if event.get("subtype") == "message_deleted" or message.get("subtype") == "tombstone":
        own = f"{channel}:{event.get('deleted_ts') or message['ts']}"
        ids = dict.fromkeys([own, *(row.source_id or own for row in reader.rows(previous))])
        return [Deletion(Channel.SLACK.value, id) for id in ids]
    arrivals: list[Arrival] = []
    for said in reader.read(message):
        row = said.row.model_copy(update={"conversation": one_line(channel)})
        parents = (arrivals[0].row.source_id if arrivals else None, row.in_reply_to)
        arrival = Arrival(
            row,
            Proof.RELAYED if said.is_relayed else proof_of(payload, message, directory),
            parents=tuple(dict.fromkeys(filter(None, parents))),
            is_direct=event.get("channel_type") == "im",
            files=tuple(map(remote_file, said.files[:MAX_FILES])),
        )
        # A link's preview comes as a change too, with the text as it was.
        if is_edit and not said.is_relayed and (message.get("text") or not row.text):
            stamp = (message.get("edited") or {}).get("ts") or event.get("event_ts") or event.get("ts")
            revised_at = datetime.fromtimestamp(float(stamp), UTC) if stamp else None
            arrival = replace(arrival, is_revision=True, revised_at=revised_at)
        arrivals.append(arrival)
    return [*arrivals] or [unused(payload, "not_a_message")]


def _is_ours(payload: Fields, message: Fields) -> bool:
    app = message.get("app_id") or (message.get("bot_profile") or {}).get("app_id")
    own = installation(payload)
    is_our_user = own.get("is_bot") and message.get("user") and message.get("user") == own.get("user_id")
    is_our_bot = message.get("bot_id") and message.get("bot_id") == own.get("bot_id")
    return bool(is_our_user or is_our_bot or (app and app == payload.get("api_app_id")))


def remote_file(file: Fields) -> RemoteFile:
    """In a Slack Connect channel a file comes as no more than its id, for `files.info`."""
    size = file.get("size")
    return RemoteFile(
        name=file_name(file),
        reference=file.get("url_private_download") or file.get("url_private") or file.get("id") or "",
        size=size if isinstance(size, int) and 0 <= size < 2**53 else None,
    )
