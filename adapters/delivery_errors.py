"""Turns what went wrong into a code. An error's own words may hold a token or an address."""

import ssl
from datetime import timedelta

from adapters.web import parse_retry_after
from application.delivery.ports import MaybeSent, NotSent

_USUAL_WAIT = timedelta(seconds=30)


def unreachable(error: object) -> NotSent:
    """For a failure before the whole request had left."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return NotSent("certificate_not_trusted", for_now=True)
    return NotSent("tls_failed" if isinstance(error, ssl.SSLError) else "unreachable", for_now=True)


def rate_limited(retry_after: object) -> NotSent:
    asked = parse_retry_after(str(retry_after))
    wait = _USUAL_WAIT if asked is None else max(asked, timedelta(seconds=1))
    return NotSent("rate_limited", for_now=True, wait=wait)


def unexpected(status: int) -> NotSent | MaybeSent:
    """For an HTTP answer that is not in the service's own format, or is a server's error."""
    # A gateway can fail after the service has posted the message.
    if status >= 500 or status < 300:
        return MaybeSent(f"http_{status}" if status >= 500 else "unreadable_answer")
    return NotSent(f"http_{status}", for_now=True)
