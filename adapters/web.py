"""What the callers of other services' HTTP APIs share."""

import logging
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

LONGEST_WAIT = timedelta(days=1)

# It logs each URL, and Telegram's hold the token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class NoAnswer(Exception):
    """The request may have arrived."""


class NotConnected(NoAnswer):
    """The request did not leave whole."""

    def __init__(self, error: BaseException) -> None:
        while not isinstance(error, OSError) and (inner := error.__cause__ or error.__context__):
            error = inner
        super().__init__(str(error))
        self.reason = error


class CutShort(NoAnswer):
    pass


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes


def request(method: str, url: str, *, timeout: float, limit: int, **options: Any) -> Answer:
    """Reads up to `limit` bytes. Follows no redirect, which could give a token away."""
    import httpx  # Slow to load, and most commands call nobody.

    response, body = None, bytearray()
    try:
        with (
            httpx.Client(
                headers={"User-Agent": "caseledger", "Accept-Encoding": "identity"},
                timeout=timeout,
                # The system's certificates and proxies, as Slack's library uses them.
                verify=ssl.create_default_context(),
                proxy=_proxy(url),
                trust_env=False,
            ) as client,
            client.stream(method, url, **options) as response,
        ):
            for chunk in response.iter_raw():
                body += chunk
                if len(body) >= limit:
                    break
    except (httpx.ReadError, httpx.ReadTimeout, httpx.RemoteProtocolError) as error:
        is_cut_short = response is not None and isinstance(error, httpx.RemoteProtocolError)
        raise (CutShort if is_cut_short else NoAnswer)(str(error)) from None
    except (httpx.TransportError, httpx.InvalidURL) as error:
        raise NotConnected(error) from None
    return Answer(response.status_code, response.headers, bytes(body[:limit]))


def _proxy(url: str) -> str | None:
    place = urlsplit(url)
    proxy = None if proxy_bypass(place.netloc) else getproxies().get(place.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def parse_retry_after(header: str | None) -> timedelta | None:
    """The wait that a `Retry-After` header asks for, in seconds or as a date. None if it is unreadable."""
    text = (header or "").strip()[:100]
    try:
        if text.replace(".", "", 1).isdecimal():
            seconds = float(text)
        else:
            moment = parsedate_to_datetime(text)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
    return timedelta(seconds=min(max(seconds, 0), LONGEST_WAIT.total_seconds()))
