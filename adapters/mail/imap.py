"""Reads one IMAP folder, and changes nothing in it, not even a flag."""

import hashlib
import logging
import ssl
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from adapters.mail.oauth import NoToken, Tokens
from adapters.mail.receiving import read_mail, unusable_mail
from application.inbox.ports import Mail, Unusable
from application.jobs import RetryLater
from domain.delivery.channels import Channel

MAX_MAIL_BYTES = 50 * 2**20
TRIES = 3
"""Before a mail that the server refuses is listed as unusable."""
MAX_REFUSED = 100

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
    def from_url(cls, url: str, password: str | None, has_tokens: bool = False) -> "ImapServer":
        try:
            parts = urlsplit(url)
            port = parts.port or (993 if parts.scheme == "imaps" else 143)
        except ValueError:
            parts = urlsplit("")
        password = password or unquote(parts.password or "")
        if parts.scheme not in {"imap", "imaps"} or not (parts.hostname and parts.username):
            raise ValueError("must be like imaps://support%40example.com@imap.example.com/INBOX")
        if not (password or has_tokens):
            raise ValueError("has no password; set CASELEDGER_IMAP_PASSWORD, or OAuth as in docs/mail.md")
        folder = unquote(parts.path.strip("/")) or "INBOX"
        return cls(parts.hostname, port, parts.scheme == "imaps", unquote(parts.username), password, folder)

    @property
    def is_local(self) -> bool:
        try:
            return self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False


@dataclass
class _Place:
    """The last mail looked at, and how often each of those that the server kept back was asked for."""

    validity: str
    last: int
    refused: dict[int, int]
    _tried: set[int] = field(default_factory=set)

    @classmethod
    def at(cls, bookmark: str | None) -> "_Place":
        validity, last, *refused = (bookmark or ":0").split(":")
        return cls(validity, int(last), {int(uid): int(n) for uid, n in (one.split("x") for one in refused)})

    def __str__(self) -> str:
        return ":".join([self.validity, str(self.last), *(f"{uid}x{n}" for uid, n in self.refused.items())])

    def enter(self, validity: str) -> None:
        """Once the validity changes, the old numbers mean nothing, and repeats are told by their ids."""
        if validity != self.validity:
            self.validity, self.last, self.refused = validity, 0, {}

    def to_try_again(self, present: Collection[int]) -> list[int]:
        """Those that were given up take turns, one in each poll."""
        self.refused = {uid: tries for uid, tries in self.refused.items() if uid in present}
        turn = [] if self._tried else self._given_up[:1]
        return [
            *turn,
            *(uid for uid, tries in self.refused.items() if tries < TRIES and uid not in self._tried),
        ]

    def passed(self, uid: int, *, was_given: bool) -> bool:
        """Whether that was the try after which it is given up."""
        if not was_given and uid not in self.refused and len(self.refused) >= MAX_REFUSED:
            if not self._given_up:
                raise RetryLater("imap_fetch_refused")
            del self.refused[self._given_up[0]]
        self._tried.add(uid)
        self.last, tries = max(self.last, uid), self.refused.pop(uid, 0) + 1
        if not was_given:
            self.refused[uid] = min(tries, TRIES)
        return not was_given and tries == TRIES

    @property
    def _given_up(self) -> list[int]:
        return [uid for uid, tries in self.refused.items() if tries >= TRIES]


@dataclass(frozen=True)
class ImapMailbox:
    server: ImapServer
    pause_seconds: float
    authserv_id: str | None = None
    since: date | None = None
    tokens: Tokens | None = None

    @property
    def name(self) -> str:
        place = (self.server.host, self.server.user, self.server.folder, str(self.since))
        return hashlib.sha256(repr(place).encode()).hexdigest()[:16]

    def after(self, bookmark: str | None) -> Iterator[tuple[str, Mail | Unusable | None]]:
        place = _Place.at(bookmark)
        while True:
            with self._connected() as imap:
                for uid in self._due(imap, place):
                    is_lost = False
                    try:
                        mail = self._fetch(imap, uid)
                    except (IMAPClientAbortError, OSError):
                        # Dovecot's way of refusing a mail that it cannot read.
                        mail, is_lost = None, True
                    is_given_up = place.passed(uid, was_given=mail is not None)
                    yield str(place), self._refusal(place, uid) if is_given_up else mail
                    if is_lost:
                        break
                else:
                    imap.logout()
                    return

    def _due(self, imap: IMAPClient, place: _Place) -> Iterator[int]:
        with _refused_as("imap_folder_not_found"):
            folder = imap.select_folder(self.server.folder, readonly=True)
        place.enter(str(folder.get(b"UIDVALIDITY", 0)))
        with _refused_as("imap_search_refused"):
            present = imap.search(["UID", ",".join(map(str, place.refused))]) if place.refused else []
        yield from place.to_try_again(present)
        yield from self._uids(imap, place.last)

    def _refusal(self, place: _Place, uid: int) -> Unusable:
        note = f"The server will not give the mail with UID {uid} in {self.server.folder}. Look at it there."
        return Unusable(Channel.EMAIL.value, "refused", note, f"{self.name}:{place.validity}:{uid}")

    def _uids(self, imap: IMAPClient, last: int) -> Iterator[int]:
        since = ["SINCE", self.since] if self.since else []
        with _refused_as("imap_search_refused"):
            newest = max(imap.search(["UID", "*"]), default=0)
            for first in range(last + 1, newest + 1, _UIDS_AT_ONCE):
                span = f"{first}:{min(first + _UIDS_AT_ONCE - 1, newest)}"
                yield from sorted(imap.search(["UID", span, *since]))

    def _fetch(self, imap: IMAPClient, uid: int) -> Mail | None:
        """None if the server refuses it, or it was deleted meanwhile."""
        try:
            parts = imap.fetch([uid], [f"BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>"]).get(uid, {})
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            return None
        content = parts.get(b"BODY[]<0>", parts.get(b"BODY[]"))
        if not content:
            return None
        if len(content) > MAX_MAIL_BYTES:
            return unusable_mail(content[:65_536], "too_large")
        return read_mail(content, self.authserv_id, self.server.user)

    @contextmanager
    def _connected(self) -> Iterator[IMAPClient]:
        server, trusted, imap = self.server, ssl.create_default_context(), None
        try:
            imap = IMAPClient(
                server.host, server.port, ssl=server.implicit_tls, ssl_context=trusted, timeout=_TIMEOUT
            )
            self._secure_and_sign_in(imap, trusted)
            yield imap
        except NoToken as error:
            raise RetryLater(f"imap_{error}") from None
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
        with _refused_as("imap_login_refused"):
            if self.tokens and not server.password:
                # A server that refuses says why, and waits for an empty line. `oauth2_login` sends none.
                answers = iter([self.tokens.sasl(server.user)])
                imap.sasl_login("XOAUTH2", lambda _: next(answers, ""))
            else:
                sign_in = imap.plain_login if imap.has_capability("AUTH=PLAIN") else imap.login
                sign_in(server.user, server.password)
        if imap.has_capability("ID"):
            # NetEase opens no folder for a program that has not said who it is.
            with suppress(IMAPClientError):
                imap.id_({"name": "Caseledger", "vendor": "Caseledger"})


@contextmanager
def _refused_as(cause: str) -> Iterator[None]:
    try:
        yield
    except IMAPClientAbortError:
        raise  # The connection broke.
    except (IMAPClientError, UnicodeError):
        raise RetryLater(cause) from None
