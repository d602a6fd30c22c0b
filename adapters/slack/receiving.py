"""Slack's Events API and its interactivity, which share one request URL."""

import hmac
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from adapters.files.chat.slack import SlackChannel
from adapters.files.layout import one_line
from application.inbox.clicks import Click
from application.inbox.ports import Arrival, Deletion, Delivery, Unusable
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


def read_event(payload: Any) -> Delivery | None:
    """None for the echo of our own post, which the ledger has already."""
    try:
        event = payload["event"] if payload["type"] == "event_callback" else {}
        if event.get("type") not in {"message", "app_mention"}:
            return unused(payload, "not_a_message")
        return _read_message(payload, event)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        return unused(payload, "malformed")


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


def _read_message(payload: Fields, event: Fields) -> Delivery | None:
    channel = event["channel"]
    if not isinstance(channel, str) or not channel:
        return unused(payload, "malformed")
    is_edit = event.get("subtype") == "message_changed"
    message = event["message"] if is_edit else event
    if _is_ours(payload, event.get("previous_message") or message):
        return None
    if event.get("subtype") == "message_deleted":
        return Deletion(Channel.SLACK.value, f"{channel}:{event['deleted_ts']}")
    if message.get("subtype") == "tombstone":
        return Deletion(Channel.SLACK.value, f"{channel}:{message['ts']}")
    # Without the channel's name: anyone can name a channel, so only a binding gives it a party.
    row = next(iter(SlackChannel(channel, "").rows(message)), None)
    if row is None:
        return unused(payload, "not_a_message")
    arrival = Arrival(
        row.model_copy(update={"conversation": one_line(channel)}),
        _proof(payload, message),
        parents=(row.in_reply_to,) if row.in_reply_to else (),
        is_direct=event.get("channel_type") == "im",
        files=tuple(map(_file, (message.get("files") or ())[:MAX_FILES])),
    )
    # A link's preview comes as a change too, with the text as it was.
    if is_edit and (message.get("text") or not row.text):
        stamp = (message.get("edited") or {}).get("ts") or event.get("event_ts") or event.get("ts")
        revised_at = datetime.fromtimestamp(float(stamp), UTC) if stamp else None
        return replace(arrival, is_revision=True, revised_at=revised_at)
    return arrival


def _installation(payload: Fields) -> Fields:
    return next(iter(payload.get("authorizations") or ()), {})


def _is_ours(payload: Fields, message: Fields) -> bool:
    app = message.get("app_id") or (message.get("bot_profile") or {}).get("app_id")
    own = _installation(payload)
    is_our_user = own.get("is_bot") and message.get("user") and message.get("user") == own.get("user_id")
    return bool(is_our_user or (app and app == payload.get("api_app_id")))


def _proof(payload: Fields, message: Fields) -> Proof:
    if not message.get("text") and message.get("attachments"):
        return Proof.RELAYED
    ours = _installation(payload).get("team_id") or payload.get("team_id")
    home = message.get("user_team") or message.get("team")
    profile = message.get("user_profile") or {}
    is_guest = profile.get("is_restricted") or profile.get("is_ultra_restricted")
    is_foreign = home != ours if home and ours else payload.get("is_ext_shared_channel")
    return Proof.OUTSIDER if is_guest or is_foreign else Proof.MEMBER


def _file(file: Fields) -> RemoteFile:
    url = file.get("url_private_download") or file.get("url_private") or ""
    size = file.get("size")
    return RemoteFile(
        name=one_line(file.get("name")) or "unnamed",
        reference=url,
        size=size if isinstance(size, int) and 0 <= size < 2**53 else None,
    )
