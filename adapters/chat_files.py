"""Fetches the files that chat messages point at."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from adapters import web
from adapters.delivery_errors import rate_limited
from adapters.telegram.sending import TelegramApi
from application.delivery.ports import MaybeSent, NotSent
from application.inbox.ports import FileUnavailable
from application.jobs import RetryLater
from domain.delivery.channels import Channel
from domain.routing.passage import RemoteFile

MAX_BYTES = {Channel.SLACK: 50 * 2**20, Channel.TELEGRAM: 20 * 2**20}

_TIMEOUT = 60
_SLACK_FILES = {"slack.com": "https://files.slack.com", "slack-gov.com": "https://files.slack-gov.com"}


@dataclass(frozen=True)
class Downloader:
    slack_token: str | None = field(repr=False)
    slack_api_url: str
    telegram: TelegramApi | None

    def fetch(self, channel: str, file: RemoteFile) -> bytes:
        if (file.size or 0) > MAX_BYTES[Channel(channel)]:
            raise FileUnavailable("too_large")
        return self._from_slack(file) if channel == Channel.SLACK else self._from_telegram(file)

    def _from_slack(self, file: RemoteFile) -> bytes:
        if not self.slack_token:
            raise FileUnavailable("no_bot_token")
        api = urlsplit(self.slack_api_url)
        origin = _SLACK_FILES.get(api.netloc, f"{api.scheme}://{api.netloc}")
        # The token goes along, so it goes to Slack's file host alone.
        if not file.reference.startswith(f"{origin}/"):
            raise FileUnavailable("not_hosted_by_slack")
        url = quote(file.reference, safe="%/:=&?~+!$,;'@()*[]")
        content, media_type = _get(url, {"Authorization": f"Bearer {self.slack_token}"}, Channel.SLACK)
        if media_type == "text/html" and len(content) != file.size:
            # Slack answers a token without `files:read` with its sign-in page.
            raise RetryLater("token_refused")
        return content

    def _from_telegram(self, file: RemoteFile) -> bytes:
        if (api := self.telegram) is None:
            raise FileUnavailable("no_bot_token")
        try:
            described = api.call("getFile", {"file_id": file.reference})
        except NotSent as refusal:
            if not refusal.for_now:
                raise FileUnavailable(refusal.cause) from None
            raise RetryLater(refusal.cause, refusal.wait) from None
        except MaybeSent as doubt:
            raise RetryLater(doubt.cause) from None
        path = described.get("file_path") if isinstance(described, dict) else None
        if not isinstance(path, str) or not re.fullmatch(r"[^/].*", path) or ".." in path.split("/"):
            raise FileUnavailable("no_file_path")
        return _get(f"{api.base_url.rstrip('/')}/file/bot{api.token}/{quote(path)}", {}, Channel.TELEGRAM)[0]


def _get(url: str, headers: dict[str, str], channel: Channel) -> tuple[bytes, str]:
    """Passes on no library's error, which could give the token away."""
    try:
        answer = web.request("GET", url, timeout=_TIMEOUT, limit=MAX_BYTES[channel] + 1, headers=headers)
    except web.NoAnswer as error:
        raise RetryLater("cut_short" if isinstance(error, web.CutShort) else "unreachable") from None
    if answer.status in {404, 410}:
        raise FileUnavailable("gone")
    if answer.status >= 300:
        wait = rate_limited(answer.headers.get("Retry-After")).wait if answer.status == 429 else None
        raise RetryLater(f"http_{answer.status}", wait)
    if len(answer.body) > MAX_BYTES[channel]:
        raise FileUnavailable("too_large")
    return answer.body, answer.headers.get("Content-Type", "").partition(";")[0].strip().lower()
