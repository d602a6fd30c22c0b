"""Posts messages with Slack's own SDK."""

import re
from http.client import HTTPException
from typing import Any
from urllib.error import URLError

import structlog
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from adapters.delivery_errors import rate_limited, unexpected, unreachable
from application.delivery.ports import Envelope, MaybeSent, NotSent, Thread
from domain.delivery.channels import as_chat

APPROVE, REJECT = "escalation_approve", "escalation_reject"

_SECTION_LENGTH = 3000
_STAMP = re.compile(r"[0-9]+\.[0-9]+")
_ERROR_CODE = re.compile(r"[a-z_]{1,60}")
_IN_DOUBT = {"fatal_error", "internal_error", "request_timeout"}
# An admin can put these right without the message changing.
_PASSING = {
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "not_authed",
    "not_in_channel",
    "service_unavailable",
    "token_expired",
    "token_revoked",
}

log = structlog.get_logger()


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


class SlackPoster:
    def __init__(self, token: str, base_url: str, timeout: float = 30) -> None:
        # By default the SDK repeats a call whose connection broke, which can post twice.
        self._client = WebClient(token, base_url, timeout=max(1, round(timeout)), retry_handlers=[])

    def send(self, envelope: Envelope) -> str | None:
        text = escaped(as_chat(envelope.subject, envelope.text))
        if envelope.internal and len(text) > _SECTION_LENGTH:
            text = re.sub(r"&\w*$", "", text[: _SECTION_LENGTH - 1]) + "…"
        try:
            answer = self._client.chat_postMessage(
                channel=envelope.to,
                text=text,
                blocks=_with_buttons(text, envelope.decision) if envelope.decision else None,
                thread_ts=_thread_stamp(envelope.thread) if envelope.thread else None,
                mrkdwn=False,
                link_names=False,
                unfurl_links=False,
                unfurl_media=False,
            )
        except SlackApiError as error:
            refusal = refusal_in(error.response)
            # So Slack speaks of a private channel too, until somebody invites the app.
            is_awaited = envelope.internal and refusal.cause == "channel_not_found"
            raise (NotSent(refusal.cause, for_now=True) if is_awaited else refusal) from None
        except URLError as error:
            raise unreachable(error.reason) from None
        except (OSError, HTTPException):
            raise MaybeSent("no_answer") from None
        return f"{answer.get('channel') or envelope.to}:{answer['ts']}" if answer.get("ts") else None


def _thread_stamp(thread: Thread) -> str | None:
    """A thread is named by its first message, never by a reply in it."""
    stamp = (thread.grandparent or thread.parent).rpartition(":")[2]
    return stamp if _STAMP.fullmatch(stamp) else None


def _with_buttons(text: str, value: str) -> list[dict[str, Any]]:
    buttons = [
        {"type": "button", "action_id": action, "value": value, "style": style, "text": _plain(label)}
        for action, label, style in ((APPROVE, "Approve", "primary"), (REJECT, "Reject", "danger"))
    ]
    return [{"type": "section", "text": _plain(text)}, {"type": "actions", "elements": buttons}]


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": text, "emoji": False}


def refusal_in(response: Any) -> NotSent | MaybeSent:
    # The SDK gives a plain dict where it could not read the body.
    if isinstance(response, dict):
        status, headers, data = response.get("status", 0), response.get("headers", {}), None
    else:
        status, headers, data = response.status_code, response.headers, response.data
    code = str(data.get("error")) if isinstance(data, dict) else ""
    if status == 429 or code in {"ratelimited", "rate_limited"}:
        return rate_limited({name.lower(): value for name, value in headers.items()}.get("retry-after"))
    if status >= 500 or not _ERROR_CODE.fullmatch(code):
        return unexpected(status)
    return MaybeSent(code) if code in _IN_DOUBT else NotSent(code, for_now=code in _PASSING)


class SlackWhisperer:
    def __init__(self, token: str, base_url: str) -> None:
        self._client = WebClient(token, base_url, timeout=10)

    def tell(self, conversation: str, user: str, text: str) -> None:
        try:
            self._client.chat_postEphemeral(channel=conversation, user=user, text=escaped(text))
        except (SlackClientError, OSError, HTTPException) as error:
            # The decision stands, and the case shows it.
            log.warning("click_not_answered", error=type(error).__name__)
