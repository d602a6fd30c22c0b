"""Reads one IMAP folder, and changes nothing in it, not even a flag."""

import hashlib
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from adapters.mail.receiving import read_mail, unusable_mail
from application.inbox.ports import Mail
from application.jobs import RetryLater

MAX_MAIL_BYTES = 50 * 2**20

# At the debug level it logs its conversation with the server.
logging.getLogger("imapclient").setLevel(logging.WARNING)

_TIMEOUT = 60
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
            with _refused_as("imap_folder_not_found"):
                folder = imap.select_folder(self.server.folder, readonly=True)
            validity = folder.get(b"UIDVALIDITY", 0)
            known_validity, _, last = (bookmark or "").partition(":")
            # Once the validity changes, the old numbers mean nothing, and repeats are told by their ids.
            for uid in self._uids(imap, int(last) if known_validity == str(validity) else 0):
                if mail := self._fetch(imap, uid):
                    yield f"{validity}:{uid}", mail

    def _uids(self, imap: IMAPClient, last: int) -> Iterator[int]:
        since = ["SINCE", self.since] if self.since else []
        with _refused_as("imap_search_refused"):
            newest = max(imap.search(["UID", "*"]), default=0)
            for first in range(last + 1, newest + 1, _UIDS_AT_ONCE):
                span = f"{first}:{min(first + _UIDS_AT_ONCE - 1, newest)}"
                yield from sorted(imap.search(["UID", span, *since]))

    def _fetch(self, imap: IMAPClient, uid: int) -> Mail | None:
        """None if it was deleted meanwhile."""
        with _refused_as("imap_fetch_refused"):
            parts = imap.fetch([uid], [f"BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>"]).get(uid, {})
        content = parts.get(b"BODY[]<0>", parts.get(b"BODY[]"))
        if content is None:
            return None
        if len(content) > MAX_MAIL_BYTES:
            return unusable_mail(content[:65_536], "too_large")
        return read_mail(content, self.authserv_id)

    @contextmanager
    def _connected(self) -> Iterator[IMAPClient]:
        server, trusted, imap = self.server, ssl.create_default_context(), None
        try:
            imap = IMAPClient(
                server.host, server.port, ssl=server.implicit_tls, ssl_context=trusted, timeout=_TIMEOUT
            )
            self._secure_and_sign_in(imap, trusted)
            yield imap
            imap.logout()
        except ssl.SSLCertVerificationError:
            raise RetryLater("imap_certificate_not_trusted") from None
        except OSError:
            raise RetryLater("imap_unreachable") from None
        except IMAPClientError:
            # Its message may quote the server, or the password.
            raise RetryLater("imap_refused") from None
        finally:
            if imap:
                with suppress(OSError):
                    imap.shutdown()

    def _secure_and_sign_in(self, imap: IMAPClient, trusted: ssl.SSLContext) -> None:
        server = self.server
        if not server.implicit_tls:
            if imap.has_capability("STARTTLS"):
                imap.starttls(trusted)
            elif not server.is_local:
                raise RetryLater("imap_offers_no_tls")
        sign_in = imap.plain_login if imap.has_capability("AUTH=PLAIN") else imap.login
        with _refused_as("imap_login_refused"):
            sign_in(server.user, server.password)


@contextmanager
def _refused_as(cause: str) -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise  # The connection broke.
    except (IMAPClientError, UnicodeError):
        raise RetryLater(cause) from None
