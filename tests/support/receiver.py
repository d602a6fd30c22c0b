"""A webhook receiver on loopback, which can refuse, hang, or be down."""

import json
import ssl
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

HANG, DRIP = "hang", "drip"


@dataclass
class Delivery:
    path: str
    headers: dict
    body: bytes
    answer: object
    client_port: int

    @property
    def event(self):
        return json.loads(self.body)


class Receiver:
    """Each request takes the next of `script`, else `usual`: a status, (status, headers), HANG or DRIP."""

    def __init__(self, certificate=None):
        self.deliveries, self.script, self.usual = [], deque(), 204
        self.port, self._certificate, self._released = 0, certificate, Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/hook"

    @property
    def accepted(self):
        return [delivery.event for delivery in self.deliveries if delivery.answer == 204]

    def start(self):
        """On the same port as before."""
        self._released = Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.receiver, self._server.released = self, self._released
        self._server.handle_error = lambda *_: None
        self.port = self._server.server_port
        if self._certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._certificate.configure_cert(context)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        receiver, released = self.server.receiver, self.server.released
        body = self.rfile.read(int(self.headers["Content-Length"]))
        answer = receiver.script.popleft() if receiver.script else receiver.usual
        headers = {name.lower(): value for name, value in self.headers.items()}
        receiver.deliveries.append(Delivery(self.path, headers, body, answer, self.client_address[1]))
        if answer in (HANG, DRIP):
            self.close_connection = True
            if answer == DRIP:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not released.wait(0.05):
                self.wfile.write(b"z" if answer == DRIP else b"")
            return
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in (headers | {"Content-Length": "0"}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def eventually(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
