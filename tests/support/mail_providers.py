"""Stand-ins for what mail providers do beyond the standards: token endpoints, and an IMAP front."""

import json
import re
import socket
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.http_server import Answer, StandIn

TENANT, CLIENT, SECRET, REFRESH_TOKEN = "ovens.example", "client-1", "client~secret", "refresh-1"


class TokenServer(StandIn):
    """Microsoft's client-credentials grant, and Google's for a service account or a refresh token."""

    def __init__(self, certificate, token):
        super().__init__(certificate)
        self.token, self.granted, self.subjects = token, 0, []
        self.grants = True
        self._key = rsa.generate_private_key(65537, 2048)

    def settings(self, provider, folder):
        if provider == "microsoft":
            given = {"TENANT": TENANT, "CLIENT_ID": CLIENT, "CLIENT_SECRET": SECRET, "LOGIN_URL": self.origin}
            return {f"MAIL_MICROSOFT_{name}": value for name, value in given.items()}
        pem = self._key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        key = {
            "service_account": {"client_email": "desk@project.example", "private_key": pem.decode()},
            "authorized_user": {"client_id": CLIENT, "client_secret": SECRET, "refresh_token": REFRESH_TOKEN},
        }[provider]
        path = folder / "google.json"
        path.write_text(json.dumps(key | {"type": provider, "token_uri": f"{self.origin}/token"}))
        return {"MAIL_GOOGLE_CREDENTIALS": path}

    def respond(self, request):
        base = f"{self.origin}/{TENANT}"
        if request.path == f"/{TENANT}/v2.0/.well-known/openid-configuration":
            places = {
                "authorization_endpoint": "oauth2/v2.0/authorize",
                "token_endpoint": "oauth2/v2.0/token",
            }
            return Answer({name: f"{base}/{path}" for name, path in (places | {"issuer": "v2.0"}).items()})
        if not (self.grants and self._is_due(request.path, request.fields)):
            return Answer({"error": "invalid_client" if request.fields else "invalid_tenant"}, 400)
        self.granted += 1
        return Answer({"access_token": self.token, "token_type": "Bearer", "expires_in": 3599})

    def _is_due(self, path, fields):
        if assertion := fields.get("assertion"):
            claims = jwt.decode(assertion, self._key.public_key(), ["RS256"], options={"verify_aud": False})
            self.subjects.append(claims["sub"])
            return claims["scope"] == "https://mail.google.com/"
        wanted = {
            "/token": {"grant_type": "refresh_token", "refresh_token": REFRESH_TOKEN},
            f"/{TENANT}/oauth2/v2.0/token": {
                "grant_type": "client_credentials",
                "scope": "https://outlook.office365.com/.default",
            },
        }.get(path)
        return wanted and (wanted | {"client_id": CLIENT, "client_secret": SECRET}).items() <= fields.items()


class ImapFront:
    """Before Dovecot. Like NetEase it wants `ID` before a folder, and like Yahoo it keeps some mails back."""

    def __init__(self, dovecot):
        self.withheld = set()
        front = self

        class Handler(StreamRequestHandler):
            def handle(self):
                with socket.create_connection(("127.0.0.1", dovecot.port)) as behind, suppress(OSError):
                    Thread(target=self._answer, args=(behind,), daemon=True).start()
                    is_introduced = False
                    for line in self.rfile:
                        tag, _, command = line.partition(b" ")
                        is_introduced |= command.startswith(b"ID (")
                        fetched = re.match(rb"UID FETCH (\d+) ", command)
                        if command.startswith((b"SELECT", b"EXAMINE")) and not is_introduced:
                            self.wfile.write(tag + b" NO EXAMINE Unsafe Login.\r\n")
                        elif fetched and int(fetched[1]) in front.withheld:
                            self.wfile.write(tag + b" NO [UNAVAILABLE] UID FETCH Server error\r\n")
                        else:
                            behind.sendall(line)
                    behind.shutdown(socket.SHUT_RDWR)

            def _answer(self, behind):
                with suppress(OSError, ValueError), behind.makefile("rb") as lines:
                    for line in lines:
                        self.wfile.write(line.replace(b" STARTTLS", b""))

        self._server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, folder):
        return f"imap://{folder.user.replace('@', '%40')}@127.0.0.1:{self._server.server_address[1]}"
