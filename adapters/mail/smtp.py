"""Sends mail through one SMTP server."""

import ipaddress
import re
import smtplib
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from email.headerregistry import Address
from urllib.parse import parse_qsl, unquote, urlsplit

from adapters.delivery_errors import unreachable
from adapters.mail.composing import ascii_domain, compose_mail, message_id
from adapters.mail.oauth import NoToken, Tokens
from application.delivery.ports import Envelope, MaybeSent, NotSent
from domain.delivery.channels import is_mailbox

# Amazon SES replaces the Message-ID, and answers with its own.
_SES_ANSWER = re.compile(rb"Ok <?([0-9a-zA-Z]{8,}(?:-[0-9a-zA-Z]+){2,})>?")
# Gmail and Exchange Online refuse with 5xx until the day's quota has cleared.
_OVER_QUOTA = re.compile(r"^5\.(4\.5|7\.23[23])\b|SubmissionQuotaExceeded")


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int
    implicit_tls: bool = False
    starttls: bool = True
    user: str | None = None
    password: str = field(default="", repr=False)

    @classmethod
    def from_url(cls, url: str) -> "SmtpServer":
        """Raises a ValueError that does not quote the URL, which may hold a password."""
        try:
            parts = urlsplit(url)
            port, options = parts.port, dict(parse_qsl(parts.query))
            is_sound = parts.scheme in {"smtp", "smtps"} and parts.path in {"", "/"} and not parts.fragment
        except ValueError:
            is_sound = False
        if not is_sound or not parts.hostname or options not in ({}, {"starttls": "off"}):
            raise ValueError(
                "write it like smtp://user:password@host:587 or smtps://host, with special characters "
                "percent-encoded; the only option is ?starttls=off"
            )
        implicit, user = parts.scheme == "smtps", unquote(parts.username or "") or None
        password = unquote(parts.password or "")
        if not f"{user}{password}".isascii():
            raise ValueError("the user name and the password must be ASCII")
        return cls(parts.hostname, port or (465 if implicit else 587), implicit, not options, user, password)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


@dataclass(frozen=True)
class SmtpSender:
    server: SmtpServer
    sender: Address
    timeout: float = 30
    tokens: Tokens | None = None

    def send(self, envelope: Envelope) -> str:
        if not is_mailbox(envelope.to):
            raise NotSent("bad_address", for_now=False)
        try:
            origin, to = ascii_domain(self.sender.addr_spec), ascii_domain(envelope.to)
        except UnicodeError:
            raise NotSent("bad_address", for_now=False) from None
        content = compose_mail(envelope, self.sender)
        smtp = self._connect()
        try:
            self._open_session(smtp)
            _name_parties(smtp, origin, to)
            answer = _hand_over(smtp, content)
        finally:
            with suppress(OSError):
                smtp.quit()
            smtp.close()
        renamed = _SES_ANSWER.fullmatch(answer)
        return (
            f"<{renamed[1].decode()}@email.amazonses.com>" if renamed else message_id(envelope, self.sender)
        )

    def _connect(self) -> smtplib.SMTP:
        host, port = self.server.host, self.server.port
        # Left to itself, smtplib looks this machine's name up in DNS, which can hang.
        name = ascii_domain(self.sender.addr_spec).rpartition("@")[2]
        try:
            if self.server.implicit_tls:
                context = ssl.create_default_context()
                return smtplib.SMTP_SSL(host, port, name, timeout=self.timeout, context=context)
            return smtplib.SMTP(host, port, name, timeout=self.timeout)
        except OSError as error:
            raise _before_data(error) from None

    def _open_session(self, smtp: smtplib.SMTP) -> None:
        server = self.server
        try:
            smtp.ehlo_or_helo_if_needed()
            if server.starttls and not server.implicit_tls:
                if smtp.has_extn("starttls"):
                    smtp.starttls(context=ssl.create_default_context())
                    smtp.ehlo_or_helo_if_needed()
                elif not server.is_loopback:
                    raise NotSent("tls_not_offered", for_now=True)
            if server.user and self.tokens and not server.password:
                sasl = self.tokens.sasl(server.user)
                # A server that refuses says why, and waits for an empty line.
                smtp.auth("XOAUTH2", lambda challenge=None: "" if challenge else sasl)
            elif server.user:
                smtp.login(server.user, server.password)
        except NoToken as error:
            raise NotSent(str(error), for_now=True) from None
        except OSError as error:
            raise _before_data(error) from None


def _name_parties(smtp: smtplib.SMTP, origin: str, to: str) -> None:
    options = [] if f"{origin}{to}".isascii() else ["SMTPUTF8"]
    if options and not smtp.has_extn("smtputf8"):
        raise NotSent("smtputf8_not_offered", for_now=False)
    try:
        _require_accepted(*smtp.mail(origin, options))
        _require_accepted(*smtp.rcpt(to))
    except OSError as error:
        raise _before_data(error) from None


def _hand_over(smtp: smtplib.SMTP, content: bytes) -> bytes:
    try:
        code, answer = smtp.data(content)
    except smtplib.SMTPDataError as refusal:
        # The server did not ask for the text, so it never had it.
        raise _refusal(refusal.smtp_code, refusal.smtp_error) from None
    except OSError:
        raise MaybeSent("no_answer") from None
    if not 200 <= code < 600:
        raise MaybeSent("unreadable_answer")
    _require_accepted(code, answer)
    return answer


def _require_accepted(code: int, answer: bytes) -> None:
    if not 200 <= code < 300:
        raise _refusal(code, answer)


def _refusal(code: int, answer: bytes | str) -> NotSent:
    if _OVER_QUOTA.search(answer if isinstance(answer, str) else answer.decode(errors="replace")):
        return NotSent("sending_quota", for_now=True, wait=timedelta(hours=1))
    # 530 asks for a login, which is a fault in our settings and not in the message.
    return NotSent(f"smtp_{code}", for_now=code < 500 or code == 530)


def _before_data(error: OSError) -> NotSent:
    if isinstance(error, smtplib.SMTPAuthenticationError | smtplib.SMTPNotSupportedError):
        return NotSent("login_refused", for_now=True)
    if isinstance(error, smtplib.SMTPResponseException):
        return NotSent(f"smtp_{error.smtp_code}", for_now=True)
    return unreachable(error)
