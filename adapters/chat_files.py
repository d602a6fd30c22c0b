"""Fetches the files that chat messages point at."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, urljoin, urlsplit

from adapters import web
from adapters.delivery_errors import rate_limited
from adapters.slack.receiving import remote_file
from adapters.slack.workspace import Refused, SlackWorkspace
from adapters.telegram.sending import TelegramApi
from application.delivery.ports import MaybeSent, NotSent
from application.inbox.ports import FileUnavailable
from application.jobs import RetryLater
from application.readers.ports import File
from domain.delivery.channels import Channel
from domain.routing.passage import RemoteFile

MAX_BYTES = {Channel.SLACK: 50 * 2**20, Channel.TELEGRAM: 20 * 2**20}
MAX_REDIRECTS = 5

_TIMEOUT = 60
_SLACK = {"slack.com", "slack-gov.com"}


@dataclass(frozen=True)
class Downloader:
    slack_token: str | None = field(repr=False)
    slack_api_url: str
    telegram: TelegramApi | None

    def fetch(self, channel: str, file: RemoteFile) -> File:
        if channel == Channel.SLACK and re.fullmatch("F[A-Z0-9]+", file.reference):
            file = self._described(file.reference)
        if (file.size or 0) > MAX_BYTES[Channel(channel)]:
            raise FileUnavailable("too_large")
        return File(
            file.name, self._from_slack(file) if channel == Channel.SLACK else self._from_telegram(file)
        )

    def _described(self, id: str) -> RemoteFile:
        if not self.slack_token:
            raise FileUnavailable("no_bot_token")
        try:
            return remote_file(SlackWorkspace(self.slack_token, self.slack_api_url).file(id))
        except Refused as refusal:
            if refusal.for_good:
                raise FileUnavailable(refusal.cause) from None
            raise

    def _from_slack(self, file: RemoteFile) -> bytes:
        if not self.slack_token:
            raise FileUnavailable("no_bot_token")
        api, url = urlsplit(self.slack_api_url), file.reference
        domain = re.escape(api.netloc)
        # The token goes along, so it goes to Slack's file hosts alone. Enterprise Grid redirects among them.
        hosts = (
            rf"https://files[a-z0-9-]*\.{domain}/" if api.netloc in _SLACK else f"{api.scheme}://{domain}/"
        )
        for _ in range(MAX_REDIRECTS + 1):
            if url != file.reference and "redir=" in url:  # To the workspace's sign-in page.
                raise RetryLater("token_refused")
            if not re.match(hosts, url):
                raise FileUnavailable("not_hosted_by_slack")
            url = quote(url, safe="%/:=&?~+!$,;'@()*[]")
            answer = _get(url, {"Authorization": f"Bearer {self.slack_token}"}, Channel.SLACK)
            if not 300 <= answer.status < 400:
                break
            url = urljoin(url, answer.headers.get("Location", ""))
        else:
            raise FileUnavailable("too_many_redirects")
        content = _content(answer, Channel.SLACK)
        if (
            answer.headers.get("Content-Type", "").lower().startswith("text/html")
            and len(content) != file.size
        ):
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
        url = f"{api.base_url.rstrip('/')}/file/bot{api.token}/{quote(path)}"
        return _content(_get(url, {}, Channel.TELEGRAM), Channel.TELEGRAM)


def _get(url: str, headers: dict[str, str], channel: Channel) -> web.Answer:
    """Passes on no library's error, which could give the token away."""
    try:
        return web.request("GET", url, timeout=_TIMEOUT, limit=MAX_BYTES[channel] + 1, headers=headers)
    except web.NoAnswer as error:
        raise RetryLater("cut_short" if isinstance(error, web.CutShort) else "unreachable") from None


def _content(answer: web.Answer, channel: Channel) -> bytes:
    if answer.status in {404, 410}:
        raise FileUnavailable("gone")
    if answer.status >= 300:
        wait = rate_limited(answer.headers.get("Retry-After")).wait if answer.status == 429 else None
        raise RetryLater(f"http_{answer.status}", wait)
    if len(answer.body) > MAX_BYTES[channel]:
        raise FileUnavailable("too_large")
    return answer.body
