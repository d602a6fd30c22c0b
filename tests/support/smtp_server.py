"""A real SMTP server (aiosmtpd) on loopback, which keeps what it accepts."""

import asyncio
import ssl
from base64 import b64decode
from collections import deque
from email import message_from_bytes, policy
from threading import Event, Thread

from aiosmtpd.smtp import SMTP, AuthResult


class SmtpServer:
    """Serves inside `with`. With a trustme `certificate` it demands STARTTLS, or is `implicit_tls`."""

    def __init__(self, certificate=None, implicit_tls=False, login=None, bearer=None):
        self.acceptance = "250 OK"
        self._bearer = bearer
        self.mails = []
        """Parsed, each with its `recipients` and its `raw` bytes."""
        self.refusals = {}
        """The answer to `RCPT TO`, by address."""
        self.holding = Event()
        """Set while a mail is held by `hold_next`."""
        self._script, self._login = deque(), login
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if certificate else None
        if certificate:
            certificate.configure_cert(context)
        options = {"hostname": "mail.test", "enable_SMTPUTF8": True, "authenticator": self._authenticate}
        if certificate and not implicit_tls:
            options |= {"tls_context": context, "require_starttls": True}
        options |= {"auth_required": bool(login or bearer), "auth_require_tls": not implicit_tls}
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            self._loop.create_server(
                lambda: SMTP(self, **options), "127.0.0.1", 0, ssl=context if implicit_tls else None
            )
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"{'smtps' if implicit_tls else 'smtp'}://127.0.0.1:{self.port}"
        self._thread = Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def settings(self):
        return {"SMTP_URL": self.url, "MAIL_FROM": "Support <support@ovens.example>"}

    def mailbox(self, address):
        return [mail for mail in self.mails if address in mail.recipients]

    def answer_next(self, line):
        """The next mail is not kept, and gets this answer, such as `451 Try later`."""
        self._script.append(line)

    def drop_next(self):
        """The next mail is kept, and then its connection closes with no answer."""
        self._script.append("drop")

    def hold_next(self):
        """The next mail is kept, and is not answered while the server runs."""
        self._script.append("hold")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        step = self._script.popleft() if self._script else None
        if step not in (None, "drop", "hold"):
            return step
        mail = message_from_bytes(envelope.content.replace(b"\r\n", b"\n"), policy=policy.default)
        mail.recipients, mail.raw = envelope.rcpt_tos, envelope.content
        self.mails.append(mail)
        if step == "drop":
            server.transport.abort()
        if step == "hold":
            self.holding.set()
            await asyncio.sleep(60)
        return self.acceptance

    async def auth_XOAUTH2(self, server, arguments):
        if self._bearer and b64decode(arguments[1]).decode() == "user={}\1auth=Bearer {}\1\1".format(
            *self._bearer
        ):
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)

    def _authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(
            success=(given.login.decode(), given.password.decode()) == self._login, handled=False
        )

    async def _close(self):
        self._server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
