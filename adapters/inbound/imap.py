"""Reads one IMAP folder, and changes nothing in it, not even a flag."""

import base64
import hashlib
import imaplib
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from adapters.inbound.mail import read_mail, unusable_mail
from application.inbound.ports import Mail
from application.jobs.worker import RetryLater

MAX_MAIL_BYTES = 50 * 2**20

_TIMEOUT = 60
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_UIDS_AT_ONCE = 20_000
"""The library refuses an answer's line of over a megabyte."""


@dataclass(frozen=True)
class ImapServer:
    host: str
    port: int
    implicit_tls: bool
    user: str = field(repr=False)
    password: str = field(repr=False)
    folder: str

    @classmethod
    def from_url(cls, url: str, password: str | None) -> "ImapServer":
        try:
            parts = urlsplit(url)
            port = parts.port or (993 if parts.scheme == "imaps" else 143)
        except ValueError:
            parts = urlsplit("")
        password = password or unquote(parts.password or "")
        if parts.scheme not in {"imap", "imaps"} or not (parts.hostname and parts.username):
            raise ValueError("must be like imaps://support%40example.com@imap.example.com/INBOX")
        if not password:
            raise ValueError("has no password; set CASELEDGER_IMAP_PASSWORD")
        folder = unquote(parts.path.strip("/")) or "INBOX"
        return cls(parts.hostname, port, parts.scheme == "imaps", unquote(parts.username), password, folder)

    @property
    def is_local(self) -> bool:
        try:
            return self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False


@dataclass(frozen=True)
class ImapMailbox:
    server: ImapServer
    pause_seconds: float
    authserv_id: str | None = None
    since: date | None = None

    @property
    def name(self) -> str:
        place = (self.server.host, self.server.user, self.server.folder, str(self.since))
        return hashlib.sha256(repr(place).encode()).hexdigest()[:16]

    def after(self, bookmark: str | None) -> Iterator[tuple[str, Mail]]:
        with self._connected() as imap:
            if imap.select(_quoted(_utf7(self.server.folder)), readonly=True)[0] != "OK":
                raise RetryLater("imap_folder_not_found")
            validity = int(imap.response("UIDVALIDITY")[1][0] or 0)
            known_validity, _, last = (bookmark or "").partition(":")
            # Once the validity changes, the old numbers mean nothing, and repeats are told by their ids.
            for uid in self._uids(imap, int(last) if known_validity == str(validity) else 0):
                if mail := self._fetch(imap, uid):
                    yield f"{validity}:{uid}", mail

    def _uids(self, imap: imaplib.IMAP4, last: int) -> Iterator[int]:
        since = self.since and f"SINCE {self.since.day}-{_MONTHS[self.since.month - 1]}-{self.since.year}"
        newest = max(_search(imap, "UID *"), default=0)
        for first in range(last + 1, newest + 1, _UIDS_AT_ONCE):
            span = f"UID {first}:{min(first + _UIDS_AT_ONCE - 1, newest)}"
            yield from _search(imap, f"{span} {since}" if since else span)

    def _fetch(self, imap: imaplib.IMAP4, uid: int) -> Mail | None:
        """None if it was deleted meanwhile."""
        status, parts = imap.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>)")
        if status != "OK":
            raise RetryLater("imap_fetch_refused")
        content = next((part[1] for part in parts if isinstance(part, tuple)), None)
        if content is None:
            return None
        if len(content) > MAX_MAIL_BYTES:
            return unusable_mail(content[:65_536], "too_large")
        return read_mail(content, self.authserv_id)

    @contextmanager
    def _connected(self) -> Iterator[imaplib.IMAP4]:
        imap = None
        try:
            imap = self._open()
            self._secure_and_sign_in(imap)
            yield imap
            imap.logout()
        except ssl.SSLCertVerificationError:
            raise RetryLater("imap_certificate_not_trusted") from None
        except OSError:
            raise RetryLater("imap_unreachable") from None
        except imaplib.IMAP4.error:
            # Its message may quote the server, or the password.
            raise RetryLater("imap_refused") from None
        finally:
            if imap:
                with suppress(OSError):
                    imap.shutdown()

    def _open(self) -> imaplib.IMAP4:
        host, port = self.server.host, self.server.port
        if self.server.implicit_tls:
            return imaplib.IMAP4_SSL(host, port, ssl_context=ssl.create_default_context(), timeout=_TIMEOUT)
        return imaplib.IMAP4(host, port, timeout=_TIMEOUT)

    def _secure_and_sign_in(self, imap: imaplib.IMAP4) -> None:
        server = self.server
        if not server.implicit_tls:
            if "STARTTLS" in imap.capabilities:
                imap.starttls(ssl.create_default_context())
            elif not server.is_local:
                raise RetryLater("imap_offers_no_tls")
        try:
            if "AUTH=PLAIN" in imap.capabilities:
                imap.authenticate("PLAIN", lambda _: f"\0{server.user}\0{server.password}".encode())
            else:
                imap.login(_quoted(server.user), server.password)
        except (imaplib.IMAP4.error, UnicodeError):
            raise RetryLater("imap_login_refused") from None


def _search(imap: imaplib.IMAP4, criteria: str) -> list[int]:
    status, lines = imap.uid("SEARCH", criteria)
    if status != "OK":
        raise RetryLater("imap_search_refused")
    return sorted(int(uid) for line in lines for uid in (line or b"").split())


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _utf7(name: str) -> str:
    """A folder's name, as RFC 3501 spells it."""

    def shifted(run: re.Match[str]) -> str:
        return f"&{base64.b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return re.sub(r"[^ -~]+", shifted, name.replace("&", "&-"))
