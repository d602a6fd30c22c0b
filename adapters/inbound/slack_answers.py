"""Tells whoever clicked a button what came of it."""

from http.client import HTTPException

import structlog
from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError

from adapters.outbound.slack import escaped

log = structlog.get_logger()


class SlackWhisperer:
    def __init__(self, token: str, base_url: str) -> None:
        self._client = WebClient(token, base_url, timeout=10)

    def tell(self, conversation: str, user: str, text: str) -> None:
        try:
            self._client.chat_postEphemeral(channel=conversation, user=user, text=escaped(text))
        except (SlackClientError, OSError, HTTPException) as error:
            # The decision stands, and the case shows it.
            log.warning("click_not_answered", error=type(error).__name__)
