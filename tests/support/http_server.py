"""The frame of the local stand-ins for chat services."""

import json
import ssl
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Received:
    path: str
    headers: object
    fields: dict
    """From the query, and from a JSON or form body."""


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class StandIn:
    """Serves on loopback inside `with`. A subclass's `respond` turns a `Received` into an `Answer`."""

    def __init__(self, certificate=None):
        self.requests = []
        self.holding = Event()
        """Set while a call is held by `hold_next`."""
        self._script, self._released = deque(), Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def answer_next(self, body, status=200, headers=None):
        """The next call has no effect, and gets this answer."""
        self._script.append(lambda _: Answer(body, status, headers or {}))

    def drop_next(self):
        """The next call takes effect, and then its connection closes with no answer."""
        self._script.append(lambda request: self.respond(request) and None)

    def hold_next(self):
        """The next call takes effect, and is not answered while the server runs."""

        def hold(request):
            self.respond(request)
            self.holding.set()
            self._released.wait(60)

        self._script.append(hold)

    def respond(self, request):
        raise NotImplementedError

    def _handler(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                is_json = self.headers.get_content_type() == "application/json" and body
                fields = dict(parse_qsl(url.query)) | (json.loads(body) if is_json else dict(parse_qsl(body)))
                request = Received(unquote(url.path), self.headers, fields)
                stand_in.requests.append(request)
                respond = stand_in._script.popleft() if stand_in._script else stand_in.respond
                if answer := respond(request):
                    self._write(answer)

            do_GET = do_POST

            def _write(self, answer):
                is_raw = isinstance(answer.body, bytes)
                body = answer.body if is_raw else json.dumps(answer.body).encode()
                media_type = "application/octet-stream" if is_raw else "application/json"
                self.send_response(answer.status)
                for name, value in ({"Content-Type": media_type} | answer.headers).items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
